"""Says when a comparison has seen enough. Feed it layouts in their order, never as they finish.

Two generalised SPRTs run side by side (Sobel and Wald's three-way test): no difference against `+margin`,
and against `-margin`. Each likelihood is the best that any distribution with that mean can give the gains.
"""

from collections import Counter
from math import exp, log
from typing import Literal

Verdict = Literal["better", "worse", "inconclusive"]

DEFAULT_MARGIN = 0.02
_FALSE_ALARM, _MISS = 0.025, 0.05  # for each direction
# A difference far beyond the margin shows sooner in a plain bet on the leader, so three bets share the evidence.
_BETS, _BET_SHARE = (0.2, 0.4, 0.7), 0.1
_DIRECTIONS: dict[Verdict, int] = {"better": 1, "worse": -1}


class SequentialTest:
    def __init__(self, margin: float) -> None:
        self.verdict: Verdict | None = None  # "inconclusive" here means: within the margin
        self._margin = margin
        self._gains = Counter[float]()
        self._open = dict(_DIRECTIONS)
        self._layouts = 0

    def add(self, gain: float) -> Verdict | None:
        """`gain` is the candidate's win rate on the next layout, less the baseline's."""
        self._gains[gain] += 1
        self._layouts += 1
        if not gain and self._layouts % 10:  # a draw moves the evidence too little to look each time
            return None
        if_equal = self._misfit(0.0)
        for verdict, sign in list(self._open.items()):
            ratio = if_equal - self._misfit(sign * self._margin)
            bets = (sum(n * log(1 + sign * bet * gain) for gain, n in self._gains.items()) for bet in _BETS)
            evidence = (1 - _BET_SHARE * len(_BETS)) * exp(ratio) + _BET_SHARE * sum(map(exp, bets))
            if evidence >= (1 - _MISS) / _FALSE_ALARM:
                self.verdict = verdict
            elif ratio <= log(_MISS / (1 - _FALSE_ALARM)):
                del self._open[verdict]
        if not self._open:
            self.verdict = "inconclusive"
        return self.verdict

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
