"""Writes the text at the top of the HTML page: who won, and which gates (checks such as `--min-win-rate`) failed."""

from collections.abc import Mapping

from minesweep_cli.reports.wording import lead_in_points, milliseconds, percent
from minesweep_cli.text import count
from minesweep_cli.verdicts.gates import Gates
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.score import Score


def conclusion(report: Report) -> str:
    """Return the page's first sentence, which says who won and whether the lead could be chance."""
    rows = report.standings if report.alone_among else report.current
    playing = [row for row in rows if row.tally.total.games]
    if not playing:
        if len(rows) == 1 and rows[0].controller.load_error:
            return f"{rows[0].controller.label} did not load."
        if all(row.controller.load_error for row in rows):
            return "No controller loaded."
        return "No game has been played."
    ranked = [row for row in playing if row.rank]
    if len(ranked) > 1 and not any(row.tally.total.wins for row in ranked):
        return "No controller won a game."
    if len(ranked) > 1:
        sentence = _who_leads(report, ranked[0], ranked[1])
    elif ranked:
        sentence = _own_result(report, ranked[0])
    else:
        sentence = _own_result(report, playing[0])
    return f"So far, {sentence}" if report.unplayed else sentence


def subtitle(report: Report) -> str:
    """Return the line that counts the page's controllers, or one controller's versions, and its games."""
    games = count(sum(row.tally.total.games for row in report.standings), "game")
    if len(report.standings) == 1:
        return games
    if not report.has_rivals:
        return f"{count(len(report.standings), 'version')}, {games}"
    controllers = count(len(report.current), "controller")
    if earlier := len(report.standings) - len(report.current):
        return f"{controllers}, {count(earlier, 'earlier version')}, {games}"
    return f"{controllers}, {games}"


def _own_result(report: Report, row: Standing) -> str:
    """Return a sentence that gives one controller's wins and win rate, for a page with no other ranked controller."""
    score = row.tally.total
    subject = row.controller.label
    if report.alone_among and report.has_rivals and row.rank:
        subject += f" ranks {row.rank} of {report.alone_among}, and"
    low, high = map(percent, score.judged_interval)
    won = f"won {score.wins:,} of {count(score.games, 'game')}"
    return f"{subject} {won}: {_rate(score)} (95% interval {low} to {high})."


def _who_leads(report: Report, first: Standing, second: Standing) -> str:
    """Say which controller ranks first, and whether its lead over any rival may be chance."""
    name = first.controller.label
    unbeaten = report.unbeaten()
    if not unbeaten:
        verb = "leads" if report.unplayed else "won"
        return f"{name} {verb}, and the lead is real: {_lead(first, second)}."
    text = f"{name} ranks first, but its lead may be chance: {_lead(first, unbeaten[0])}."
    if len(unbeaten) > 1:
        text += f" Its lead over {count(len(unbeaten) - 1, 'other')} may be chance too."
    return text


def _rate(score: Score) -> str:
    rate = percent(score.judged_rate)
    return f"{rate} adjusted for luck" if score.adjusted else rate


def _lead(leader: Standing, rival: Standing) -> str:
    """Return a phrase that gives the size of one controller's lead over another.

    The phrase compares their win rates, or their times if the win rates are equal. If the two played different numbers
    of games, it compares their win rates on the layouts that both played.
    """
    ours, theirs = leader.tally.total, rival.tally.total
    rival_name = rival.controller.label
    paired = leader.pairings.get(rival.number)
    if ours.games != theirs.games and paired:
        shared = count(paired.layout_count, "layout")
        return f"{lead_in_points(paired)} points of win rate against {rival_name}, on the {shared} that both played"
    if ours.judged_rate != theirs.judged_rate:
        return f"{_rate(ours)} against {percent(theirs.judged_rate)} for {rival_name}"
    quicker, slower = milliseconds(leader.ranked_seconds), milliseconds(rival.ranked_seconds)
    return f"a {leader.rank_by} of {quicker} ms against {slower} ms for {rival_name}, both winning {_rate(ours)}"


def failed_gates(failures: Mapping[str, str], gates: Gates, score: Score, slowdown: float | None = None) -> list[str]:
    """Return the reason for each failed gate, which is a check such as `--min-win-rate`.

    For a win rate or a time, the reason also says by how much the controller missed the limit.
    """
    missed_by = {}
    if gates.min_win_rate is not None and not score.reaches(gates.min_win_rate):
        missed_by["min_win_rate"] = f" That is {100 * (gates.min_win_rate - score.judged_rate):.3g} points short."
    if slowdown and gates.max_slowdown:
        missed_by["too_slow"] = f" That is {slowdown / gates.max_slowdown - 1:,.1%} over the limit."
    return [reason + missed_by.get(gate, "") for gate, reason in failures.items()]
