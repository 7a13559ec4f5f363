"""Computes the confidence interval of one win rate, and compares two controllers that played the same layouts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, exp, lgamma, log, sqrt

ALPHA = 0.05  # A difference is significant if its p-value is below this.
Z95 = 1.959963984540054  # A normal variable lies within this many standard deviations of its mean 95% of the time.
Z80 = 0.8416212335729143  # This is the 80th percentile of the standard normal distribution.
_ROUNDING_ERROR = 1e-6


def wilson(rate: float, layouts: int) -> tuple[float, float]:
    """Return the 95% confidence interval of a win rate that was seen on this many layouts (Wilson 1927)."""
    if not layouts:
        return 0.0, 1.0
    spread = Z95**2 / layouts
    centre = (rate + spread / 2) / (1 + spread)
    half_width = sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    low = 0.0 if rate == 0 else centre - half_width
    high = 1.0 if rate == 1 else centre + half_width
    return low, high


@lru_cache(maxsize=4096)
def mcnemar(only_first: int, only_second: int) -> float:
    """Return the exact two-sided p-value of McNemar's test, for two controllers that played the same layouts.

    `only_first` counts the layouts that only the first controller won, and `only_second` those that only the second
    won. The p-value is the probability that tosses of a fair coin split at least as unevenly as these two counts.
    """
    tosses = only_first + only_second
    fewer = min(only_first, only_second)
    # `ways` is proportional to the binomial coefficient, and each value comes from the one before. The sum starts in
    # the middle with an integer so large that whatever rounds down to 0 is too small to show in a float. That happens
    # within about 20·√n steps, so a million tosses take 20,000 steps.
    heads = tosses // 2
    ways = 1 << 1200
    tail = total = 0
    while ways:
        both_sides = ways if 2 * heads == tosses else 2 * ways
        total += both_sides
        if heads <= fewer:
            tail += both_sides
        ways = ways * heads // (tosses - heads + 1)
        heads -= 1
    return tail / total


@lru_cache(maxsize=16384)
def quick_mcnemar(only_first: int, only_second: int) -> float:
    """Return the p-value of `mcnemar` in floating point, which is many times as quick and good to about 9 digits.

    It serves to test all the pairs of a leaderboard, whose p-values are never shown.
    """
    tosses = only_first + only_second
    fewer = min(only_first, only_second)
    chance = exp(lgamma(tosses + 1) - lgamma(fewer + 1) - lgamma(tosses - fewer + 1) - tosses * log(2))
    tail, negligible = 0.0, chance * 1e-12
    for heads in range(fewer, -1, -1):
        tail += chance
        chance *= heads / (tosses - heads + 1)
        if chance <= negligible:
            break
    return min(1.0, 2 * tail)


def holm(p_values: Sequence[float]) -> list[bool]:
    """Tell for each p-value whether it is significant after Holm's correction for multiple tests (Holm 1979).

    The chance of one or more false positives among all the tests is at most 5%.
    """
    limit = holm_limit(p_values, len(p_values))
    return [p_value <= limit for p_value in p_values]


def holm_limit(p_values: Iterable[float], test_count: int) -> float:
    """Return the largest of `test_count` p-values that is significant after Holm's correction, or 0 if none is."""
    limit, tests_left = 0.0, test_count
    doubtful = []  # Only these are kept and sorted. The others pass or fail wherever they stand in the order.
    for p_value in p_values:
        if p_value * test_count < ALPHA:
            limit = max(limit, p_value)
            tests_left -= 1
        elif p_value < ALPHA:
            doubtful.append(p_value)
    doubtful.sort()
    for p_value in doubtful:
        if p_value * tests_left >= ALPHA:
            break
        limit = p_value
        tests_left -= 1
    return limit


@dataclass(slots=True)
class PairedTest:
    """Compares two controllers that played the same layouts.

    Each layout may be played several times. A controller "leads" on a layout if it has the higher win rate there, and
    the size of its lead is the difference between the two win rates.
    """

    layout_count: int = 0  # Both controllers played this many layouts.
    only_first: int = 0  # The first controller leads on this many layouts.
    only_second: int = 0
    first_lead: float = 0.0  # This is the sum of the first controller's leads.
    second_lead: float = 0.0
    squares: float = 0.0  # This is the sum of the squares of both controllers' leads.

    def add(self, gain: float, layouts: int = 1) -> None:
        """Record the result of a layout, or of several `layouts` that had the same result.

        `gain` is the second controller's win rate on the layout minus the first controller's.
        """
        self.layout_count += layouts
        self.squares += gain * gain * layouts
        if gain > 0:
            self.only_second += layouts
            self.second_lead += gain * layouts
        elif gain < 0:
            self.only_first += layouts
            self.first_lead -= gain * layouts

    def mirrored(self) -> "PairedTest":
        """Return the same test with the two controllers swapped."""
        return PairedTest(
            self.layout_count, self.only_second, self.only_first, self.second_lead, self.first_lead, self.squares
        )

    @property
    def difference(self) -> float:
        """Return the second controller's win rate minus the first controller's."""
        return (self.second_lead - self.first_lead) / max(1, self.layout_count)

    @property
    def p_value(self) -> float:
        """Return the two-sided p-value of the hypothesis that the two controllers are equally strong."""
        return mcnemar(*self.whole_tosses)

    @property
    def whole_tosses(self) -> tuple[int, int]:
        """Return the smaller and the larger count for McNemar's test, both rounded towards a draw."""
        fewer, more = sorted(self._tosses)
        whole_fewer = ceil(fewer - _ROUNDING_ERROR)
        return whole_fewer, max(whole_fewer, int(more + _ROUNDING_ERROR))

    @property
    def _tosses(self) -> tuple[float, float]:
        """Return the two counts for McNemar's test, which treats each layout that is not a draw as a coin toss.

        If each layout is played once, the counts are the numbers of layouts that only the first and only the second
        controller won. If layouts are repeated, the leads in win rate differ in size. They are then converted to the
        numbers of coin tosses that have the same mean and variance. Counting each lead as one toss would be wrong, as
        the steadier of two equally strong controllers may lead on far more layouts.
        """
        if not self.squares:
            return 0.0, 0.0
        scale = (self.first_lead + self.second_lead) / self.squares
        return self.first_lead * scale, self.second_lead * scale

    @property
    def interval(self) -> tuple[float, float]:
        """Return the 95% confidence interval of the difference in win rate.

        The interval excludes zero exactly when the p-value is below ALPHA. It is Bonett and Price's interval (2012),
        with the variance taken from the squared differences on each layout. To make it agree with the p-value, the end
        that is nearer to zero is replaced by `_test_based_limit` in two cases. In the first, the difference is
        significant and that limit is tighter. In the second, the difference is not significant but the interval would
        exclude zero.
        """
        layout_count = self.layout_count + 2  # Bonett and Price add one imaginary win for each controller.
        centre = abs(self.second_lead - self.first_lead) / layout_count
        half_width = Z95 * sqrt(((self.squares + 2) / layout_count - centre**2) / layout_count)
        near = max(-1.0, centre - half_width)
        far = min(1.0, centre + half_width)
        if self.p_value < ALPHA:
            near = max(near, self._test_based_limit())
        elif near > 0:
            near = max(-1.0, self._test_based_limit())
        return (near, far) if self.difference >= 0 else (-far, -near)

    def _test_based_limit(self) -> float:
        """Return a lower 95% confidence limit for the absolute difference in win rate.

        The limit is derived from the observed difference and its p-value, by the method of Miettinen (1976).
        """
        from statistics import NormalDist  # This module is slow to import, and a leaderboard does not need it.

        one_sided = min(0.49, max(self.p_value, 1e-300) / 2)
        deviations = -NormalDist().inv_cdf(one_sided)
        return abs(self.difference) * (1 - Z95 / deviations)

    @property
    def layouts_to_settle(self) -> int | None:
        """Return how many layouts are needed for an 80% chance of a significant result (Connor 1987).

        This assumes that the difference seen so far is the true difference. Return None if there is no difference.
        """
        first, second = self._tosses
        if abs(first - second) < _ROUNDING_ERROR:
            return None
        disagreement = (first + second) / self.layout_count
        lead = abs(first - second) / self.layout_count
        needed = ((Z95 * sqrt(disagreement) + Z80 * sqrt(max(0, disagreement - lead**2))) / lead) ** 2
        needed += 2 / lead  # The exact test is stricter than the one that Connor's formula assumes.
        return rounded_up(max(needed, self.layout_count + 1))


def rounded_up(number: float) -> int:
    """Return the number rounded up to two significant digits, or to a whole number if it is below 100."""
    digit_count = len(str(int(number)))
    step: int = 10 ** max(0, digit_count - 2)
    return ceil(number / step) * step
