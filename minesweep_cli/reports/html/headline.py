"""What the page says first: who won, and which gates failed."""

from collections.abc import Mapping

from minesweep_cli.reports.wording import milliseconds, percent, points
from minesweep_cli.results.gates import Gates
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.tally import Score
from minesweep_cli.text import count


def conclusion(results: Results) -> str:
    """Who won, and whether the lead is real."""
    rows = results.standings if results.alone_among else results.current
    playing = [row for row in rows if row.tally.total.games]
    if not (ranked := [row for row in playing if row.rank] or playing[:1]):
        is_broken = len(rows) == 1 and rows[0].controller.load_error
        return f"{rows[0].controller.label} did not load." if is_broken else "No game has been played."
    if len(ranked) > 1 and not any(row.tally.total.wins for row in ranked):
        return "No controller won a game."
    first, score = ranked[0], ranked[0].tally.total
    name = "So far, " * bool(results.unplayed) + first.controller.label
    if len(ranked) == 1:
        place = f" ranks {first.rank} of {results.alone_among}, and" * bool(results.alone_among and first.rank)
        low, high = map(percent, score.judged_interval)
        won = f"won {score.wins:,} of {count(score.games, 'game')}"
        return f"{name}{place} {won}: {_rate(score)} (95% interval {low} to {high})."
    if unbeaten := results.unbeaten():
        others = f" Its lead over {count(len(unbeaten) - 1, 'other')} may be chance too." * (len(unbeaten) > 1)
        return f"{name} ranks first, but its lead may be chance: {_lead(first, unbeaten[0])}.{others}"
    return f"{name} {'leads' if results.unplayed else 'won'}, and the lead is real: {_lead(first, ranked[1])}."


def _rate(score: Score) -> str:
    return percent(score.judged_rate) + " adjusted for luck" * bool(score.adjusted)


def _lead(first: Standing, second: Standing) -> str:
    ours, theirs, rival = first.tally.total, second.tally.total, second.controller.label
    if ours.games != theirs.games and (paired := first.pairings.get(second.number)):
        shared = count(paired.layouts, "layout")
        return f"{points(-paired.difference or 0)} points of win rate against {rival}, on the {shared} that both played"
    if ours.judged_rate != theirs.judged_rate:
        return f"{_rate(ours)} against {percent(theirs.judged_rate)} for {rival}"
    quicker, slower = (milliseconds(score.won_seconds(0.5)) for score in (ours, theirs))
    return f"a median of {quicker} ms against {slower} ms for {rival}, both winning {_rate(ours)}"


def failed_gates(failures: Mapping[str, str], gates: Gates, score: Score, slowdown: float | None = None) -> list[str]:
    """Each reason, and then by how much, where that is a figure."""
    margins = {}
    if not score.reaches(gates.min_win_rate):
        margins["min_win_rate"] = f" That is {100 * ((gates.min_win_rate or 0) - score.judged_rate):.3g} points short."
    if slowdown and gates.max_slowdown:
        margins["too_slow"] = f" That is {slowdown / gates.max_slowdown - 1:,.1%} over the limit."
    return [reason + margins.get(gate, "") for gate, reason in failures.items()]
