"""Tells which leads on a leaderboard are beyond chance: in wins, and among equal wins in time."""

from collections.abc import Mapping, Sequence
from itertools import combinations, compress, product
from math import dist, log, sqrt

from minesweep_cli.stats.luck import AdjustedPair, Mean
from minesweep_cli.stats.paired import Z95, PairedTest, holm

# For each win rate that a controller had on some layout: those layouts, as the set bits of an integer.
LayoutsByWinRate = Mapping[float, int]
Pairings = dict[int, dict[int, PairedTest]]  # by the first controller's number, then the second's

LEAST_TIME_RATIO = 1.25  # two processes that run the same code can differ by nearly this for a whole run
# The spread of log time ratios from batch to batch is taken to be this, until there are batches enough to tell.
_USUAL_SPREAD, _USUAL_WEIGHT = 0.35, 3


def pair_all(controllers: Mapping[int, LayoutsByWinRate]) -> Pairings:
    pairings: Pairings = {number: {} for number in controllers}
    for (first, ours), (second, theirs) in combinations(controllers.items(), 2):
        pairings[first][second], pairings[second][first] = paired, mirrored = PairedTest(), PairedTest()
        for (our_rate, our_layouts), (their_rate, their_layouts) in product(ours.items(), theirs.items()):
            shared = (our_layouts & their_layouts).bit_count()
            paired.add(their_rate - our_rate, shared)
            mirrored.add(our_rate - their_rate, shared)
    return pairings


def adjust_pairings(pairings: Pairings, scores: Mapping[int, Mapping[int, float]]) -> None:
    """Let each pair be judged by its adjusted scores. `scores` has each controller's score on each of its layouts."""
    layouts = {number: tuple(sorted(each)) for number, each in scores.items()}
    in_order = {number: tuple(map(each.__getitem__, layouts[number])) for number, each in scores.items()}
    for first, second in combinations(pairings, 2):
        ours, theirs = in_order[first], in_order[second]
        if layouts[first] != layouts[second]:
            shared = [layout for layout in layouts[first] if layout in scores[second]]
            ours, theirs = (tuple(map(scores[number].__getitem__, shared)) for number in (first, second))
        gain, squares = sum(theirs) - sum(ours), dist(ours, theirs) ** 2
        pairings[first][second] = AdjustedPair(pairings[first][second], Mean(len(ours), gain, squares))
        pairings[second][first] = AdjustedPair(pairings[second][first], Mean(len(ours), -gain, squares))


def real_leads(pairings: Pairings) -> set[tuple[int, int]]:
    """Each (winner, loser) whose lead holds when all pairs are tested at once."""
    pairs = [(first, second) for first in pairings for second in pairings[first] if first < second]
    holding = compress(pairs, holm([pairings[first][second].p_value for first, second in pairs]))
    return {(second, first) if pairings[first][second].difference > 0 else (first, second) for first, second in holding}


def time_lead(games: Sequence[tuple[float, int, int]]) -> int:
    """1 if the first controller is the quicker by LEAST_TIME_RATIO or more, beyond chance; -1 if the second is; else 0.

    Each item is a layout that both won: the log of the second's time over the first's, and each one's batch. A batch's
    games share their noise, so this is a t-test on the medians of batches, of whichever controller had fewer.
    """
    if not games:
        return 0
    groupings: list[dict[int, list[float]]] = [{}, {}]
    for log_ratio, *batches in games:
        for grouping, batch in zip(groupings, batches, strict=True):
            grouping.setdefault(batch, []).append(log_ratio)
    medians = [_median(ratios) for ratios in min(groupings, key=len).values()]
    mean, freedom = sum(medians) / len(medians), len(medians) - 1 + _USUAL_WEIGHT
    usual = _USUAL_WEIGHT * _USUAL_SPREAD**2 * (1 + 2 / len(games))  # a single game is noisier than a batch
    variance = (usual + sum((median - mean) ** 2 for median in medians)) / freedom
    if abs(mean) - _t95(freedom) * sqrt(variance / len(medians)) < log(LEAST_TIME_RATIO):
        return 0
    return 1 if mean > 0 else -1


def _median(values: list[float]) -> float:
    values.sort()
    return (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2


def _t95(freedom: int) -> float:
    """Student's two-sided 95% point, by Fisher's series: within 1% from three degrees of freedom on."""
    z = Z95
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
