"""Says when a comparison has seen enough. Feed it layouts as `in_order` gives them, never as they finish.

Two generalised SPRTs run side by side (Sobel and Wald's three-way test): no difference against `+margin`,
and against `-margin`. Each likelihood is the best that any distribution with that mean can give the gains.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from heapq import merge
from math import exp, inf, log
from typing import Literal

from minesweep_cli.stats.luck import UNSEEN, Mean

Verdict = Literal["better", "worse", "inconclusive"]

# The strata of a run. For each: its first index, the one past the last, and whether to shuffle them.
Order = Sequence[tuple[int, int, bool]]

DEFAULT_MARGIN = 0.02
_FALSE_ALARM, _MISS = 0.025, 0.05  # for each direction
# A difference far beyond the margin shows sooner in a plain bet on the leader, so three bets share the evidence.
_BETS, _BET_SHARE = (0.2, 0.4, 0.7), 0.1
_DIRECTIONS: dict[Verdict, int] = {"better": 1, "worse": -1}
_RATE_EVIDENCE = log(1000)


class _ThreeWayTest:
    """The decision that both tests share. They differ in their likelihoods."""

    def __init__(self, margin: float) -> None:
        self.verdict: Verdict | None = None  # "inconclusive" here means: within the margin
        self._margin = margin
        self._open = dict(_DIRECTIONS)

    def _decide(self, log_ratio: Callable[[float], float], bets: Callable[[int], Iterator[float]]) -> Verdict | None:
        """`log_ratio` is of a mean against zero. `bets` gives the logarithm of what each has won, for a sign."""
        for verdict, sign in list(self._open.items()):
            ratio = log_ratio(sign * self._margin)
            evidence = (1 - _BET_SHARE * len(_BETS)) * exp(ratio) + _BET_SHARE * sum(map(exp, bets(sign)))
            if evidence >= (1 - _MISS) / _FALSE_ALARM:
                self.verdict = verdict
            elif ratio <= log(_MISS / (1 - _FALSE_ALARM)):
                del self._open[verdict]
        if not self._open:
            self.verdict = "inconclusive"
        return self.verdict


class SequentialTest(_ThreeWayTest):
    def __init__(self, margin: float) -> None:
        super().__init__(margin)
        self._gains = Counter[float]()
        self._layouts = 0

    def add(self, gain: float) -> Verdict | None:
        """`gain` is the candidate's win rate on the next layout, less the baseline's."""
        self._gains[gain] += 1
        self._layouts += 1
        if not gain and self._layouts % 10:  # a draw moves the evidence too little to look each time
            return None
        if_equal = self._misfit(0.0)
        return self._decide(lambda mean: if_equal - self._misfit(mean), self._bets)

    def _bets(self, sign: int) -> Iterator[float]:
        return (sum(n * log(1 + sign * bet * gain) for gain, n in self._gains.items()) for bet in _BETS)

    def _misfit(self, mean: float) -> float:
        """The log-likelihood that the gains lose by having to have this mean (Owen's empirical likelihood).

        It is the maximum over `tilt` of a concave sum, found by Newton's method inside a shrinking bracket.
        """
        gains = [(gain - mean, n) for gain, n in self._gains.items()]
        low, high, tilt = -1 / (1 - mean), 1 / (1 + mean), 0.0  # gains of 1 and -1 are possible, seen or not
        for _ in range(30):
            slope = curve = 0.0
            for gain, n in gains:
                term = gain / (1 + tilt * gain)
                slope += n * term
                curve += n * term * term
            if slope * slope <= 1e-9 * curve:
                break
            low, high = (tilt, high) if slope > 0 else (low, tilt)
            tilt += slope / curve
            if not low < tilt < high:
                tilt = (low + high) / 2
        return sum(n * log(1 + tilt * gain) for gain, n in gains)


class AdjustedSequentialTest(_ThreeWayTest):
    """The same test for gains of any size, with normal likelihoods. Larger changes take the place of the bets."""

    def __init__(self, margin: float) -> None:
        super().__init__(margin)
        self._gains = Mean()

    def add(self, gain: float) -> Verdict | None:
        self._gains.add(gain)
        return self._decide(self._log_ratio, self._larger_changes)

    def _larger_changes(self, sign: int) -> Iterator[float]:
        return (self._log_ratio(sign * change) for change in (3 * self._margin, 0.2, 0.6))

    def _log_ratio(self, mean: float) -> float:
        """Of this mean against zero, at the variance that the gains have if it is zero."""
        gains = self._gains
        return min(50.0, mean * (gains.total - gains.layouts * mean / 2) * gains.layouts / (gains.squares + UNSEEN))


class StoppingRule:
    """Ends a comparison when its verdict is in, and the candidate is clearly above or below any least win rate."""

    def __init__(self, margin: float, min_win_rate: float | None, *, adjusted: bool = False) -> None:
        self.test = AdjustedSequentialTest(margin) if adjusted else SequentialTest(margin)
        self.is_adjusted = adjusted
        self.is_done = False
        self._least = min_win_rate
        self._layouts, self._wins = 0, 0.0

    def add(self, baseline: float, candidate: float) -> None:
        """Their win rates on the next layout."""
        self._layouts += 1
        self._wins += candidate
        if self.test.verdict or self.test.add(candidate - baseline):
            rate = max(0.0, self._wins / self._layouts)
            # Chernoff's bound: at the least rate itself, one this far off has a chance of exp(-n * divergence) at most.
            self.is_done = not self._least or self._layouts * _divergence(rate, self._least) >= _RATE_EVIDENCE


def in_order(order: Order) -> Iterator[int]:
    """Positions, such that however few are taken, they are a fair sample: every stratum gives its share.

    A stored run resumes in this order, so it must never change.
    """

    def placed(start: int, stop: int, shuffled: bool) -> Iterator[tuple[float, int]]:
        indexes = sorted(range(start, stop), key=_fixed_draw) if shuffled else range(start, stop)
        phase = _fixed_draw(~start)
        return (((step + phase) / len(indexes), index) for step, index in enumerate(indexes))

    return (index for _, index in merge(*(placed(*stratum) for stratum in order)))


def _fixed_draw(key: int) -> float:
    return int.from_bytes(blake2b(b"%d" % key, digest_size=6).digest()) / 2**48


def _divergence(seen: float, true: float) -> float:
    """Kullback and Leibler's, between two win rates."""
    return sum(p * log(p / q) if q else inf for p, q in ((seen, true), (1 - seen, 1 - true)) if p > 0)
