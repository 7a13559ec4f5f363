"""A comparison in words, the same in every format."""

from collections.abc import Iterator
from itertools import islice

from minesweep_cli.reports.wording import milliseconds, mixed_hosts, percent
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.text import count, one_line

_LAYOUTS_SHOWN = 20


def points(difference: float) -> str:
    return f"{difference * 100:+.{2 if abs(difference) < 0.01 else 1}f}"


def verdict(result: Comparison) -> str:
    duel = result.duel
    low, high = map(points, duel.interval)
    if result.verdict != "inconclusive":
        claim = f"is {result.verdict} than"
    elif result.within_margin and result.margin:
        claim = f"is within {result.margin * 100:g} points of"
    else:
        claim = "cannot be told from"
    p_value = "p < 0.0001" if duel.p_value < 1e-4 else f"p = {duel.p_value:.2g}"
    return one_line(
        f"{'Inconclusive: ' if result.verdict == 'inconclusive' else ''}"
        f"{result.candidate.name} {claim} {result.baseline.name}: {points(duel.difference)} points of win rate "
        f"on {count(duel.layouts, 'layout')} (95% interval {low} to {high}; {p_value})."
    )


def too_slow(result: Comparison) -> str:
    return f"Too slow: {result.slowdown:.2f}× the baseline's time, past --max-slowdown {result.max_slowdown:g}."


def notes(result: Comparison) -> list[str]:
    lines = [f"Unfinished: {count(result.unfinished, 'layout')} not played by both."] * bool(result.unfinished)
    if result.too_slow:
        lines.append(too_slow(result))
    if result.verdict == "inconclusive" and not result.within_margin:
        if needed := result.duel.layouts_to_settle:
            lines.append(
                f"If this difference is real, about {needed:,} games, each on its own layout, would settle it."
            )
        else:
            lines.append("Neither is ahead, so there is no telling how many games would settle it.")
    if result.decided_early:
        lines.append("The sequential test decided; the interval and p take no account of its stopping early.")
    elif result.margin:
        lines.append("The layouts ran out before the sequential test could decide; raise --games.")
    return lines + mixed_hosts(result.baseline.store.setup.hosts | result.candidate.store.setup.hosts)


def headings(result: Comparison) -> list[str]:
    return [
        "",
        one_line(f"baseline: {result.baseline.name}"),
        one_line(f"candidate: {result.candidate.name}"),
        "change",
    ]


def figures(result: Comparison) -> list[list[str]]:
    """Rows under `headings`."""
    duel, where = result.duel, " where both won" if result.both_won else ""
    return [
        ["wins/games", *(f"{score.wins}/{score.games}" for score in result.scores), ""],
        ["win rate", *(percent(score.win_rate) for score in result.scores), points(duel.difference)],
        ["layouts won alone", str(duel.only_first), str(duel.only_second), ""],
        [f"moves{where}", *(f"{moves:.1f}" for moves in result.moves), f"{result.moves[1] - result.moves[0]:+.1f}"],
        [f"ms{where}", *map(milliseconds, result.seconds), f"{result.slowdown:.2f}×" if result.slowdown else "-"],
    ]


def differing(result: Comparison) -> Iterator[tuple[str, str]]:
    """For each side that won layouts alone: a heading, and the first of them."""
    duel = result.duel
    for side, sign, total in ((result.baseline, -1, duel.only_first), (result.candidate, 1, duel.only_second)):
        if total:
            won = (one_line(pair.layout) for pair in result.differing() if pair.gain * sign > 0)
            more = f" and {total - _LAYOUTS_SHOWN:,} more" if total > _LAYOUTS_SHOWN else ""
            how = "Won more often" if side.store.setup.repeat > 1 else "Won only"
            yield one_line(f"{how} by {side.name}"), ", ".join(islice(won, min(total, _LAYOUTS_SHOWN))) + more
