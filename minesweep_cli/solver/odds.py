"""This module computes the exact chance of a mine on every unknown cell.

`regions.py` splits the clues into independent regions, and counts the arrangements of mines in each region separately.
This module combines those counts, using the board's total number of mines. Any mines that are not in a region must lie
in the interior, which is the unknown cells that touch no clue. The same code in C is `kernel/odds.h`.
"""

from functools import cached_property, lru_cache
from math import comb, prod
from operator import mul

from minesweep_cli.solver.budget import Budget, ImpossiblePosition
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.regions import Counts, Region, regions_of

_comb = lru_cache(maxsize=1024)(comb)


class Odds:
    """Holds each unknown cell's risk, which is the exact chance that the cell is a mine.

    The unknown cells that touch a clue form the frontier. The other unknown cells form the interior, and they all have
    the same risk.
    """

    def __init__(self, position: Position, budget: Budget) -> None:
        self.regions = list(regions_of(position, budget))
        self.groups: list[tuple[float, list[int]]] = []  # Each entry is (a risk, frontier cells that have that risk).
        # These cells are proven by whole-number counts. A risk of 0.0 proves nothing, as a tiny one may round to that.
        self.safe: list[int] = []
        self.mines: list[int] = []
        counted = [(region, region.counts(budget)) for region in self.regions]
        frontier_size = sum(len(cells) for region in self.regions for cells in region.groups)
        self.interior_size = position.unknown - frontier_size
        # A fixed region has the same number of mines in all its arrangements, so the mine total cannot affect it.
        self._fixed = [(region, counts) for region, counts in counted if len(counts.arrangements) == 1]
        varying = [(region, counts) for region, counts in counted if len(counts.arrangements) > 1]
        # This many mines are left over if every region holds as few as it can.
        self.spare = position.mines_left - sum(counts.fewest for _, counts in counted)
        # Item j is proportional to the number of arrangements in which the regions hold j of those spare mines.
        self.spare_weights = self._join(varying, self.spare, budget)
        for region, counts in self._fixed:
            self._add_groups(region, counts, [1], region.arrangement_count)
        self.interior_risk = 1.0
        if self.interior_size:
            self._weigh_interior(position, self.spare_weights, self.spare)

    @cached_property
    def arrangement_count(self) -> int:
        """Return how many arrangements of mines fit the position."""
        fixed: int = prod(region.arrangement_count for region, _ in self._fixed)
        return int(self._total * _comb(self.interior_size, self._most_interior_mines) // self._first_weight * fixed)

    @cached_property
    def frontier(self) -> dict[int, float]:
        """Return the risk of each unknown cell that touches a clue."""
        return {cell: risk for risk, cells in self.groups for cell in cells}

    def interior_cells(self, position: Position) -> list[int]:
        """Return the unknown cells that touch no clue."""
        frontier = self.frontier
        return [cell for cell in position.unknown_cells() if cell not in frontier]

    def risk(self, cell: int) -> float:
        """Return the chance that an unknown cell is a mine."""
        return self.frontier.get(cell, self.interior_risk)

    def safest(self, position: Position) -> int:
        """Return the unknown cell that is least likely to be a mine. In a tie, return the first in reading order."""
        return min(position.unknown_cells(), key=self.risk)

    def _join(self, varying: list[tuple[Region, Counts]], spare: int, budget: Budget) -> list[int]:
        """Record the risks of the cells in the `varying` regions, whose number of mines is not fixed.

        `spare` is the number of mines that are left over if every region holds as few as it can. Return a list whose
        item j is proportional to the number of arrangements in which the regions hold j of those spare mines. The local
        lists are indexed by a number of spare mines too.
        """
        span = sum(len(counts.arrangements) - 1 for _, counts in varying)
        first = max(0, spare - self.interior_size)
        last = min(span, spare)
        if first > last:
            raise _wrong_total(spare)
        budget.spend((last + 1) * (span + 1) * (1 + span // 64) // 8)
        interior_weights = [0] * first + _relative_ways(self.interior_size, spare - first, last - first)

        # Going forwards, `before[n]` counts the arrangements of the first n regions together.
        before = [[1]]
        for _, counts in varying:
            before.append(convolve(before[-1], counts.arrangements)[: last + 1])
        weighted = list(map(mul, before.pop(), interior_weights))
        total = sum(weighted)
        if not total:
            raise _wrong_total(spare)

        # Going backwards, `after` weighs the ways to fill the later regions and the interior.
        after = interior_weights
        for region, counts in reversed(varying):
            earlier = before.pop()
            own = counts.arrangements
            outside = [sum(map(mul, earlier, after[j:])) for j in range(len(own))]
            self._add_groups(region, counts, outside, total)
            after = [sum(map(mul, own, after[j : j + len(own)])) for j in range(len(earlier))]

        # The weights are only in proportion to the true counts. `arrangement_count` scales them back with these.
        self._total = total
        self._first_weight = interior_weights[first]
        self._most_interior_mines = spare - first
        return weighted

    def _add_groups(self, region: Region, counts: Counts, outside: list[int], total: int) -> None:
        """Record the chance of a mine for each group of cells in the region.

        `outside[j]` is proportional to the number of ways to fill the rest of the board, if this region holds j more
        mines than its minimum. `total` is the number of all arrangements, on the same scale.
        """
        for cells, mined in zip(region.groups, counts.mined, strict=True):
            ways = sum(map(mul, mined, outside))
            self.groups.append((ways / total, cells))
            if not ways:
                self.safe += cells
            elif ways == total:
                self.mines += cells

    def _weigh_interior(self, position: Position, weighted: list[int], spare: int) -> None:
        """Record the chance of a mine on the interior cells, which are the unknown cells that touch no clue.

        `weighted[j]` is proportional to the number of arrangements in which the interior holds `spare - j` mines.
        """
        mined = sum(weight * (spare - j) for j, weight in enumerate(weighted))
        all_mined = self._total * self.interior_size
        self.interior_risk = mined / all_mined
        if not mined:
            self.safe += self.interior_cells(position)
        elif mined == all_mined:
            self.mines += self.interior_cells(position)


@lru_cache(maxsize=256)
def _relative_ways(cells: int, most: int, fewer: int) -> list[int]:
    """Return integers in the same ratios as C(cells, most), C(cells, most - 1), ..., C(cells, most - fewer).

    On a large board they are far smaller than those binomial coefficients, and so are faster to multiply.
    """
    ways = [prod(range(cells - most + 1, cells - most + fewer + 1))]
    for mines in range(most, most - fewer, -1):
        ways.append(ways[-1] * mines // (cells - mines + 1))
    return ways


def convolve(first: list[int], second: list[int]) -> list[int]:
    """Return the product of two polynomials, each given as a list of coefficients."""
    result = [0] * (len(first) + len(second) - 1)
    for i, factor in enumerate(second):
        for j, value in enumerate(first, i):
            result[j] += factor * value
    return result


def _wrong_total(spare: int) -> ImpossiblePosition:
    if spare < 0:
        return ImpossiblePosition("the clues need more mines than the board has")
    return ImpossiblePosition("no layout that fits the clues has that many mines")
