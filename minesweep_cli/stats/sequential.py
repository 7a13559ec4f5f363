"""Decides when a comparison of a candidate with a baseline has seen enough layouts to give its verdict.

A layout's gain is the candidate's win rate on it minus the baseline's. Two sequential probability ratio tests run side
by side, which is Sobel and Wald's three-way test: a mean gain of zero against `+margin`, and against `-margin`.

The tests must get the layouts in the order of `in_order`. The order in which games finish would bias them, since lost
games are short.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from heapq import merge
from math import exp, inf, log
from typing import Literal

from minesweep_cli.stats.luck import UNSEEN, Mean

Verdict = Literal["better", "worse", "inconclusive"]

# An order lists a run's strata, which are ranges of layouts that are alike. Results files store each stratum as its
# first index, the index after its last, and whether its layouts are shuffled.
Order = Sequence[tuple[int, int, bool]]

DEFAULT_MARGIN = 0.02
_FALSE_ALARM = 0.025  # This is the chance that an equal candidate is called better, and also that it is called worse.
_MISS = 0.05  # This is the chance that a difference as large as the margin goes unnoticed.
_RATIO_TO_ACCEPT = (1 - _MISS) / _FALSE_ALARM
_LOG_RATIO_TO_REJECT = log(_MISS / (1 - _FALSE_ALARM))
# A difference far beyond the margin is detected sooner from the winnings of a gambler who bets on the leader on every
# layout. Three gamblers stake these shares of their money, and each one's winnings make up a tenth of the evidence.
_STAKES = (0.2, 0.4, 0.7)
_WEIGHT_OF_A_BET = 0.1
_SIGNS: dict[Verdict, int] = {"better": 1, "worse": -1}
_RATE_EVIDENCE = log(1000)  # A win rate is clearly off a threshold if chance would put it there once in 1,000 times.


class _ThreeWayTest:
    """Decides whether a candidate controller is better than a baseline, worse, or within a margin of it.

    This base class turns likelihood ratios into that verdict. Each subclass computes the ratios in its own way.
    """

    def __init__(self, margin: float) -> None:
        self.verdict: Verdict | None = None  # "inconclusive" means that the difference is smaller than the margin.
        self._margin = margin
        self._still_possible = dict(_SIGNS)

    def _decide(self, log_ratio: Callable[[float], float]) -> Verdict | None:
        """Weigh the evidence so far, and return the verdict if there is one.

        `log_ratio` gives the logarithm of the likelihood ratio of a given mean gain against a mean gain of zero.
        """
        for verdict, sign in list(self._still_possible.items()):
            at_the_margin = log_ratio(sign * self._margin)
            winnings = sum(map(exp, self._log_winnings(sign)))
            evidence = (1 - _WEIGHT_OF_A_BET * len(_STAKES)) * exp(at_the_margin) + _WEIGHT_OF_A_BET * winnings
            if evidence >= _RATIO_TO_ACCEPT:
                self.verdict = verdict
            elif at_the_margin <= _LOG_RATIO_TO_REJECT:
                del self._still_possible[verdict]
        if not self._still_possible:
            self.verdict = "inconclusive"
        return self.verdict

    def _log_winnings(self, sign: int) -> Iterator[float]:
        """Yield three measures of the evidence that the candidate is far better (`sign` 1) or far worse (`sign` -1).

        Each measure is the logarithm of the factor by which a gambler's money has grown, from betting on that result on
        every layout. The three gamblers bet with different stakes. A subclass may use likelihood ratios in place of
        such bets.
        """
        raise NotImplementedError


class SequentialTest(_ThreeWayTest):
    """Compares a candidate controller with a baseline, one layout at a time, until there is a verdict.

    Each layout gives a gain, which is the candidate's win rate minus the baseline's. The test assumes only that the
    gains lie between -1 and 1.
    """

    def __init__(self, margin: float) -> None:
        super().__init__(margin)
        self._gains = Counter[float]()
        self._layout_count = 0

    def add(self, gain: float) -> Verdict | None:
        """Record the next layout's gain, and return the verdict, or None if there is no verdict yet.

        The gain is the candidate's win rate on that layout minus the baseline's.
        """
        self._gains[gain] += 1
        self._layout_count += 1
        # A draw moves the evidence very little, so after a draw it is weighed only at every tenth layout.
        if gain == 0 and self._layout_count % 10 != 0:
            return None
        misfit_of_zero = self._misfit(0.0)
        return self._decide(lambda mean: misfit_of_zero - self._misfit(mean))

    def _log_winnings(self, sign: int) -> Iterator[float]:
        for stake in _STAKES:
            yield sum(count * log(1 + sign * stake * gain) for gain, count in self._gains.items())

    def _misfit(self, mean: float) -> float:
        """Return how strongly the layouts seen so far speak against the claim that the true mean gain is `mean`.

        A layout's gain is the candidate's win rate on it minus the baseline's.

        The result is the log-likelihood of the best-fitting mean minus the log-likelihood of `mean`, by Owen's
        empirical likelihood. That is the maximum of a concave function of one Lagrange multiplier, which the code calls
        `tilt`. Newton's method finds the maximum, within bounds that narrow at each step.
        """
        deviations = [(gain - mean, count) for gain, count in self._gains.items()]
        # The bracket allows for gains of 1 and -1, which are possible whether or not they have been seen.
        low = -1 / (1 - mean)
        high = 1 / (1 + mean)
        tilt = 0.0
        for _ in range(30):
            slope = curvature = 0.0
            for deviation, count in deviations:
                term = deviation / (1 + tilt * deviation)
                slope += count * term
                curvature += count * term * term
            if slope * slope <= 1e-9 * curvature:
                break
            if slope > 0:
                low = tilt
            else:
                high = tilt
            tilt += slope / curvature
            if not low < tilt < high:
                tilt = (low + high) / 2
        return sum(count * log(1 + tilt * deviation) for deviation, count in deviations)


class AdjustedSequentialTest(_ThreeWayTest):
    """Compares a candidate controller with a baseline by their luck-adjusted scores, one layout at a time.

    The difference between two such scores is unbounded, so this test assumes that it is normally distributed.
    """

    def __init__(self, margin: float) -> None:
        super().__init__(margin)
        self._gains = Mean()

    def add(self, gain: float) -> Verdict | None:
        """Record the next layout's gain, and return the verdict, or None if there is no verdict yet.

        The gain is the candidate's luck-adjusted score on that layout minus the baseline's.
        """
        self._gains.add(gain)
        return self._decide(self._log_ratio)

    def _log_winnings(self, sign: int) -> Iterator[float]:
        # An unbounded gain could lose more than the stake, so the likelihood ratios of large gains stand in for bets.
        for large_gain in (3 * self._margin, 0.2, 0.6):
            yield self._log_ratio(sign * large_gain)

    def _log_ratio(self, mean: float) -> float:
        """Return the log-likelihood ratio of two hypotheses: that the true mean gain is `mean`, and that it is zero.

        A gain is the candidate's score on a layout minus the baseline's. Both likelihoods use the same variance, which
        is estimated on the assumption that the mean gain is zero.
        """
        gains = self._gains
        log_ratio = mean * (gains.total - gains.layout_count * mean / 2) * gains.layout_count / (gains.squares + UNSEEN)
        return min(50.0, log_ratio)  # The limit keeps `exp` from overflowing.


class StoppingRule:
    """Decides when a comparison of a candidate controller with a baseline may stop.

    The sequential test must have reached a verdict. If a minimum win rate is required, the candidate must also be
    clearly above or clearly below that rate.
    """

    def __init__(self, margin: float, min_win_rate: float | None, *, adjusted: bool = False) -> None:
        """Start a comparison in which `margin` is the smallest difference in win rate that matters.

        `adjusted` says that `add` will be given luck-adjusted scores in place of plain win rates.
        """
        self.test = AdjustedSequentialTest(margin) if adjusted else SequentialTest(margin)
        self.is_adjusted = adjusted
        self.is_done = False
        self._min_win_rate = min_win_rate
        self._layout_count = 0
        self._candidate_wins = 0.0

    def add(self, baseline: float, candidate: float) -> None:
        """Count the two controllers' win rates on the next layout, and set `is_done` if the comparison may end."""
        self._layout_count += 1
        self._candidate_wins += candidate
        if not self.test.verdict:
            self.test.add(candidate - baseline)
        if self.test.verdict:
            self.is_done = self._is_win_rate_clear()

    def _is_win_rate_clear(self) -> bool:
        """Tell whether the candidate's win rate is clearly above or clearly below the required minimum.

        Return True if no minimum is required.
        """
        if not self._min_win_rate:
            return True
        rate = max(0.0, self._candidate_wins / self._layout_count)
        # By Chernoff's bound, a candidate with exactly the required rate shows a rate this far off with a chance of at
        # most exp(-layouts * divergence).
        return self._layout_count * _divergence(rate, self._min_win_rate) >= _RATE_EVIDENCE


def in_order(order: Order) -> Iterator[int]:
    """Yield the indexes of all layouts, in the order in which the sequential test takes them.

    `order` lists the strata, which are ranges of similar layouts. The strata are interleaved, so that whenever the test
    stops, it has seen about the same fraction of each stratum.

    A stored run resumes in this order, so the order must never change.
    """
    strata = [_spread_evenly(start, stop, is_shuffled) for start, stop, is_shuffled in order]
    return (index for _, index in merge(*strata))


def _spread_evenly(start: int, stop: int, is_shuffled: bool) -> Iterator[tuple[float, int]]:
    """Yield `(key, index)` for each layout index in `range(start, stop)`, in a fixed shuffled order if `is_shuffled`.

    The keys rise in even steps between 0 and 1. Merging several ranges by their keys therefore interleaves them evenly.
    """
    indexes = sorted(range(start, stop), key=_fixed_draw) if is_shuffled else range(start, stop)
    phase = _fixed_draw(-start - 1)  # The key is negative, so that it differs from every key of the shuffle.
    for step, index in enumerate(indexes):
        yield (step + phase) / len(indexes), index


def _fixed_draw(key: int) -> float:
    """Return a number between 0 and 1 that looks random, but is the same for this key on every machine."""
    return int.from_bytes(blake2b(b"%d" % key, digest_size=6).digest()) / 2**48


def _divergence(seen: float, true: float) -> float:
    """Return the Kullback–Leibler divergence of the observed win rate `seen` from the win rate `true`."""
    divergence = 0.0
    for seen_share, true_share in ((seen, true), (1 - seen, 1 - true)):  # These are the shares of wins and of losses.
        if seen_share <= 0:
            continue
        if true_share == 0:
            return inf
        divergence += seen_share * log(seen_share / true_share)
    return divergence
