"""The interval of one win rate, and tests of two controllers on the same layouts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, sqrt

ALPHA = 0.05
Z95 = 1.959963984540054
Z80 = 0.8416212335729143


def wilson(rate: float, layouts: int) -> tuple[float, float]:
    """The 95% score interval of a win rate (Wilson 1927)."""
    if not layouts:
        return 0.0, 1.0
    spread = Z95**2 / layouts
    centre = (rate + spread / 2) / (1 + spread)
    half = sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


@lru_cache(maxsize=4096)
def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value: how often a fair coin splits the disagreements this unevenly.

    Binomials are integers in proportion to the middle one, each from its neighbour. They fall below the
    smallest float within about 20·√n steps, so a million games take 20,000 steps.
    """
    tosses, fewer = only_first + only_second, min(only_first, only_second)
    heads, ways = tosses // 2, 1 << 1200
    tail = total = 0
    while ways:
        both_sides = ways if 2 * heads == tosses else 2 * ways
        total += both_sides
        if heads <= fewer:
            tail += both_sides
        ways = ways * heads // (tosses - heads + 1)
        heads -= 1
    return tail / total


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which differences hold, with a 5% chance of any false one among them all (Holm 1979)."""
    holds = [False] * len(p_values)
    for done, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] * (len(p_values) - done) >= ALPHA:
            break
        holds[index] = True
    return holds


@dataclass(slots=True)
class PairedTest:
    """Two controllers on the same layouts. With repeats, a layout goes to whoever won it more often."""

    layouts: int = 0
    only_first: int = 0
    only_second: int = 0
    first_lead: float = 0.0  # the sum of its leads in win rate, on the layouts that went to it
    second_lead: float = 0.0
    squares: float = 0.0  # of all those leads

    def add(self, gain: float, layouts: int = 1) -> None:
        """`gain` is the second's win rate on a layout, less the first's."""
        self.layouts += layouts
        self.squares += gain * gain * layouts
        if gain > 0:
            self.only_second += layouts
            self.second_lead += gain * layouts
        elif gain < 0:
            self.only_first += layouts
            self.first_lead -= gain * layouts

    @property
    def difference(self) -> float:
        return (self.second_lead - self.first_lead) / (self.layouts or 1)

    @property
    def p_value(self) -> float:
        fewer, more = sorted(self._tosses)
        return mcnemar(ceil(fewer - 1e-6), max(ceil(fewer - 1e-6), int(more + 1e-6)))

    @property
    def _tosses(self) -> tuple[float, float]:
        """The layouts won by each side alone. Leads of unequal size count as the tosses of equal mean and variance.

        Counting who took each layout would not do: of two equal controllers, the steadier may take far more.
        """
        scale = (self.first_lead + self.second_lead) / (self.squares or 1)
        return self.first_lead * scale, self.second_lead * scale

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the difference. It leaves out zero exactly when the p-value is below ALPHA.

        It is Bonett and Price's (2012), with the squares of the leads for their variance. The end nearer to zero gives
        way to the test-based one (Miettinen 1976) where that is tighter after a significant test, or where it alone
        agrees with a test that is not.
        """
        from statistics import NormalDist  # slow to import, and a leaderboard needs no interval of a difference

        layouts = self.layouts + 2
        centre = abs(self.second_lead - self.first_lead) / layouts
        half = Z95 * sqrt(((self.squares + 2) / layouts - centre**2) / layouts)
        near, far = max(-1.0, centre - half), min(1.0, centre + half)
        if (significant := self.p_value < ALPHA) or near > 0:
            deviations = -NormalDist().inv_cdf(min(0.49, max(self.p_value, 1e-300) / 2))
            test_based = abs(self.difference) * (1 - Z95 / deviations)
            near = max(near, test_based) if significant else max(-1.0, test_based)
        return (near, far) if self.difference >= 0 else (-far, -near)

    @property
    def layouts_to_settle(self) -> int | None:
        """How many would show the difference seen so far, four times in five (Connor 1987)."""
        first, second = self._tosses
        if abs(first - second) < 1e-6:
            return None
        split, lead = (first + second) / self.layouts, abs(first - second) / self.layouts
        # The last term pays for the exact test, which is stricter than the formula's.
        needed = ((Z95 * sqrt(split) + Z80 * sqrt(max(0, split - lead**2))) / lead) ** 2 + 2 / lead
        return rounded_up(max(needed, self.layouts + 1))


def rounded_up(number: float) -> int:
    """To two digits."""
    step: int = 10 ** max(0, len(str(int(number))) - 2)
    return ceil(number / step) * step
