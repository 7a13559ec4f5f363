"""Sums up the field, which is all the entrants of a run, so that one entrant's report can show it without names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from minesweep_cli.verdicts.grades import Grade, entrants_among
from minesweep_cli.verdicts.ranking import Standing


class Spread(NamedTuple):
    """Holds the best and the median value of one figure among the entrants."""

    best: float
    median: float


class Field(NamedTuple):
    """Holds the best and median figures of the entrants. An entrant with nothing playable has a win rate of 0."""

    entrants: int
    win_rate: Spread
    suite_win_rates: Mapping[str, Spread]  # This is empty unless the run has several suites.
    seconds: Spread | None  # These are the times by which the entrants who won a game are ranked.
    score: Spread | None  # These are the marks, if there is a rubric.


def field_of(standings: Sequence[Standing], grades: Mapping[int, Grade]) -> Field | None:
    """Return the figures of the entrants who have no games missing, or None if there are fewer than two of them."""
    rows = [row for row in entrants_among(standings) if not row.missing]
    if len(rows) < 2:
        return None
    suite_win_rates = {}
    for suite in rows[0].tally.by_suite:
        suite_win_rates[suite] = _spread([row.tally.by_suite[suite].judged_rate for row in rows], max)
    times = [seconds for row in rows if (seconds := row.ranked_seconds) is not None]
    marks = [grades[row.number].score for row in rows if row.number in grades]
    return Field(
        entrants=len(rows),
        win_rate=_spread([row.tally.total.judged_rate for row in rows], max),
        suite_win_rates=suite_win_rates,
        seconds=_spread(times, min) if times else None,
        score=_spread(marks, max) if marks else None,
    )


def _spread(values: Sequence[float], best: Callable[[Iterable[float]], float]) -> Spread:
    from statistics import median  # The import is slow, and only an entrant's own report needs it.

    return Spread(best(values), median(values))
