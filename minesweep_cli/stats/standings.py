"""Decides which differences between the controllers on a leaderboard are statistically significant.

Controllers are compared by their wins, and by their times where the wins are equal.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from math import dist, log, sqrt

from minesweep_cli.stats.luck import AdjustedPair, Mean
from minesweep_cli.stats.paired import Z95, PairedTest, holm

# This maps each win rate that a controller had on some layout to those layouts, given as the set bits of an integer.
LayoutsByWinRate = Mapping[float, int]
# `pairings[first][second]` compares the controllers with those numbers.
Pairings = dict[int, dict[int, PairedTest]]

LEAST_TIME_RATIO = 1.25  # Two processes that run the same code can differ by nearly this factor for a whole run.
# The logarithm of a time ratio usually varies from batch to batch with this standard deviation. That assumption counts
# for as much as `_USUAL_WEIGHT` batches do, so it has little effect when a run has many batches.
_USUAL_SPREAD = 0.35
_USUAL_WEIGHT = 3


def pair_all(controllers: Mapping[int, LayoutsByWinRate]) -> Pairings:
    """Compare every controller with every other, in both directions, on the layouts that both have played."""
    pairings: Pairings = {number: {} for number in controllers}
    for (first, ours), (second, theirs) in combinations(controllers.items(), 2):
        paired = pairings[first][second] = PairedTest()
        mirrored = pairings[second][first] = PairedTest()
        for (our_rate, our_layouts), (their_rate, their_layouts) in product(ours.items(), theirs.items()):
            layout_count = (our_layouts & their_layouts).bit_count()
            paired.add(their_rate - our_rate, layout_count)
            mirrored.add(our_rate - their_rate, layout_count)
    return pairings


def adjust_pairings(pairings: Pairings, scores: Mapping[int, Mapping[int, float]]) -> None:
    """Replace each comparison in `pairings` with one that goes by the controllers' luck-adjusted scores.

    `scores[number][index]` is the adjusted score of the controller with that number on the layout with that index.
    """
    # Most controllers have played the same layouts, so for speed each one's scores are put in order only once.
    indexes = {number: tuple(sorted(by_index)) for number, by_index in scores.items()}
    ordered_scores = {number: _scores_at(indexes[number], by_index) for number, by_index in scores.items()}
    for first, second in combinations(pairings, 2):
        if indexes[first] == indexes[second]:
            ours, theirs = ordered_scores[first], ordered_scores[second]
        else:
            shared = [index for index in indexes[first] if index in scores[second]]
            ours, theirs = _scores_at(shared, scores[first]), _scores_at(shared, scores[second])
        gain = sum(theirs) - sum(ours)
        squares = dist(ours, theirs) ** 2  # This is the quickest way to sum the squares of the differences.
        pairings[first][second] = AdjustedPair(pairings[first][second], Mean(len(ours), gain, squares))
        pairings[second][first] = AdjustedPair(pairings[second][first], Mean(len(ours), -gain, squares))


def real_leads(pairings: Pairings) -> set[tuple[int, int]]:
    """Return the numbers `(winner, loser)` of each pair of controllers whose difference in wins is significant.

    The test is corrected for the number of pairs that are compared.
    """
    pairs = [(first, second) for first in pairings for second in pairings[first] if first < second]
    p_values = [pairings[first][second].p_value for first, second in pairs]
    leads = set()
    for (first, second), is_significant in zip(pairs, holm(p_values), strict=True):
        if is_significant:
            second_is_ahead = pairings[first][second].difference > 0
            leads.add((second, first) if second_is_ahead else (first, second))
    return leads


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


def _scores_at(indexes: Sequence[int], scores: Mapping[int, float]) -> tuple[float, ...]:
    return tuple([scores[index] for index in indexes])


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
