"""Compares the wins of any two controllers on a leaderboard, and decides which leads are more than chance.

A thousand controllers make half a million pairs. So no pair's test is kept, and each is worked out when it is needed.
"""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import comb, dist
from typing import NamedTuple

from minesweep_cli.stats.luck import AdjustedPair, Mean
from minesweep_cli.stats.paired import PairedTest, holm_limit, quick_mcnemar

# This maps each win rate that a controller had on some layout to those layouts, given as the set bits of an integer.
LayoutsByWinRate = Mapping[float, int]


class AdjustedScores(NamedTuple):
    """Holds one controller's luck-adjusted score on each board that it has finished, in little memory."""

    indexes: Sequence[int]  # These identify the boards, in ascending order.
    scores: Sequence[float]
    total: float

    @classmethod
    def of(cls, by_index: Mapping[int, float]) -> "AdjustedScores":
        indexes = sorted(by_index)
        scores = array("d", [by_index[index] for index in indexes])
        has_no_gap = indexes and indexes[-1] - indexes[0] + 1 == len(indexes)
        return cls(range(indexes[0], indexes[-1] + 1) if has_no_gap else array("I", indexes), scores, sum(scores))

    def gains_of(self, rival: "AdjustedScores") -> Mean:
        """Return the rival's score minus this controller's, over the boards that both have finished."""
        ours, theirs = self, rival
        if self.indexes != rival.indexes:
            ours, theirs = self._shared_with(rival), rival._shared_with(self)
        squares = dist(ours.scores, theirs.scores) ** 2  # This is the quickest way to sum the squared differences.
        return Mean(len(ours.scores), theirs.total - ours.total, squares)

    def _shared_with(self, rival: "AdjustedScores") -> "AdjustedScores":
        wanted = set(rival.indexes)
        return self.of(
            {index: score for index, score in zip(self.indexes, self.scores, strict=True) if index in wanted}
        )


class Pairings:
    """Tests any two of a leaderboard's controllers, which are given by their numbers, on the layouts that both played.

    If `adjusted` holds the controllers' luck-adjusted scores, the tests go by those.
    """

    def __init__(
        self, layouts: Mapping[int, LayoutsByWinRate], adjusted: Mapping[int, AdjustedScores] | None = None
    ) -> None:
        self.numbers = layouts.keys()
        self._layouts = layouts
        self._adjusted = adjusted
        self._limit = holm_limit(self._p_values(), comb(len(layouts), 2))

    def test(self, first: int, second: int) -> PairedTest:
        paired = self._test_by_wins(first, second)
        if self._adjusted:
            return AdjustedPair(paired, self._adjusted[first].gains_of(self._adjusted[second]))
        return paired

    def leads(self, first: int, second: int) -> bool:
        """Tell whether `first` leads `second` in wins by more than chance, with all pairs tested at once."""
        return self._p_value(first, second) <= self._limit and self.test(first, second).difference < 0

    def _test_by_wins(self, first: int, second: int) -> PairedTest:
        if first > second:  # Both directions add their floats in the same order, so that they agree exactly.
            return self._test_by_wins(second, first).mirrored()
        paired = PairedTest()
        for (our_rate, ours), (their_rate, theirs) in product(
            self._layouts[first].items(), self._layouts[second].items()
        ):
            if shared := ours & theirs:
                paired.add(their_rate - our_rate, shared.bit_count())
        return paired

    def _p_value(self, first: int, second: int) -> float:
        if self._adjusted:
            return self._adjusted[first].gains_of(self._adjusted[second]).p_value
        return quick_mcnemar(*self._test_by_wins(first, second).whole_tosses)

    def _p_values(self) -> Iterator[float]:
        """Yield the p-value of every pair."""
        layouts = self._layouts.values()
        if self._adjusted or any(each.keys() - {0.0, 1.0} for each in layouts):
            for first, second in combinations(self.numbers, 2):
                yield self._p_value(first, second)
            return
        # Each layout was either won or lost, as is usual, so two counts make a test.
        results = [(each.get(1.0, 0), each.get(0.0, 0)) for each in layouts]
        for (our_wins, our_losses), (their_wins, their_losses) in combinations(results, 2):
            yield quick_mcnemar((our_wins & their_losses).bit_count(), (their_wins & our_losses).bit_count())


class Rivals(Mapping[int, PairedTest]):
    """Maps the number of each of a controller's rivals to a test in which that controller is the first."""

    def __init__(self, pairings: Pairings, number: int) -> None:
        self._pairings = pairings
        self._number = number

    def __contains__(self, rival: object) -> bool:
        return rival != self._number and rival in self._pairings.numbers and self._number in self._pairings.numbers

    def __getitem__(self, rival: int) -> PairedTest:
        if rival not in self:
            raise KeyError(rival)
        return self._pairings.test(self._number, rival)

    def __iter__(self) -> Iterator[int]:
        return (rival for rival in self._pairings.numbers if rival in self)

    def __len__(self) -> int:
        return len(self._pairings.numbers) - 1 if self._number in self._pairings.numbers else 0

    def is_beaten(self, rival: int) -> bool:
        """Tell whether the controller leads this rival in wins by more than chance, with all pairs tested at once."""
        return rival in self and self._pairings.leads(self._number, rival)


NO_RIVALS = Rivals(Pairings({}), 0)
