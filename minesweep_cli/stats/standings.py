"""Decides whether one of two controllers is significantly quicker, which ranks those whose wins are equal."""

from collections.abc import Sequence
from math import log, sqrt

from minesweep_cli.stats.paired import Z95

LEAST_TIME_RATIO = 1.25  # Two processes that run the same code can differ by nearly this factor for a whole run.
# The logarithm of a time ratio usually varies from batch to batch with this standard deviation. That assumption counts
# for as much as `_USUAL_WEIGHT` batches do, so it has little effect when a run has many batches.
_USUAL_SPREAD = 0.35
_USUAL_WEIGHT = 3


def time_lead(games: Sequence[tuple[float, int, int]]) -> int:
    """Return 1 if the first of two controllers is clearly the quicker, -1 if the second is, and 0 if neither is.

    A controller is clearly quicker if, with 95% confidence, it is quicker by a factor of at least LEAST_TIME_RATIO.

    `games` has a tuple for each layout that both controllers won. The tuple holds `log(second's time / first's time)`,
    the batch number of the first controller's game, and the batch number of the second controller's game.
    """
    if not games:
        return 0
    # The games of a batch share the machine's noise, so this is a t-test in which each batch is one sample.
    medians = _medians_of_batches(games)
    mean = sum(medians) / len(medians)
    degrees_of_freedom = len(medians) - 1 + _USUAL_WEIGHT
    # The last factor allows for single games, which are noisier than the median of a batch.
    usual_squares = _USUAL_WEIGHT * _USUAL_SPREAD**2 * (1 + 2 / len(games))
    variance = (usual_squares + sum((median - mean) ** 2 for median in medians)) / degrees_of_freedom
    uncertainty = _t95(degrees_of_freedom) * sqrt(variance / len(medians))
    if abs(mean) - uncertainty < log(LEAST_TIME_RATIO):
        return 0
    return 1 if mean > 0 else -1


def typical_log_ratio(games: Sequence[tuple[float, int, int]]) -> float:
    """Return the logarithm of the ratio of times that `time_lead` tests. `games` is as for that function, not empty."""
    medians = _medians_of_batches(games)
    return sum(medians) / len(medians)


def _medians_of_batches(games: Sequence[tuple[float, int, int]]) -> list[float]:
    """Group the games by the batch in which they were played, and return each group's median log time ratio.

    Each item of `games` holds the logarithm of the ratio of two controllers' times, and then each controller's batch
    number. The two controllers' batches differ, so the games are grouped by those of the controller with fewer batches.
    """
    by_batch_of_first: dict[int, list[float]] = {}
    by_batch_of_second: dict[int, list[float]] = {}
    for log_ratio, batch_of_first, batch_of_second in games:
        by_batch_of_first.setdefault(batch_of_first, []).append(log_ratio)
        by_batch_of_second.setdefault(batch_of_second, []).append(log_ratio)
    by_batch = min(by_batch_of_first, by_batch_of_second, key=len)
    return [_median(log_ratios) for log_ratios in by_batch.values()]


def _median(values: list[float]) -> float:
    """Return the median. The standard library's `statistics` has one too, but is slow to import."""
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def _t95(degrees_of_freedom: int) -> float:
    """Return the critical value of Student's t distribution for a two-sided test at the 5% level.

    The value comes from Fisher's series, which is within 1% for three or more degrees of freedom.
    """
    z = Z95
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + sum(term / degrees_of_freedom**power for power, term in enumerate(terms, 1))
