"""The exact chance of a mine on every unknown cell: joins the regions and the interior by the mine total."""

from functools import cached_property, lru_cache
from math import comb, prod
from operator import mul

from minesweep_cli.solver.budget import Budget, ImpossiblePosition
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.regions import Counts, Region, regions_of

_comb = lru_cache(maxsize=1024)(comb)


class Odds:
    """The interior is the unknown cells that touch no clue; they all have one risk."""

    def __init__(self, position: Position, budget: Budget) -> None:
        self.regions = list(regions_of(position, budget))
        self.groups: list[tuple[float, list[int]]] = []  # the risk of each group of frontier cells
        self.safe: list[int] = []  # by the integers: a tiny risk may round to 0.0
        self.mines: list[int] = []
        counted = [(region, region.counts(budget)) for region in self.regions]
        self.interior = position.unknown - sum(len(cells) for region in self.regions for cells in region.groups)
        spare = position.mines_left - sum(counts.fewest for _, counts in counted)
        varying = [(region, counts) for region, counts in counted if len(counts.layouts) > 1]
        span = sum(len(counts.layouts) - 1 for _, counts in varying)

        # Index j of each list below stands for j mines beyond the fewest that the regions can hold.
        first, last = max(0, spare - self.interior), min(span, spare)
        if first > last:
            raise _wrong_total(spare)
        budget.spend((last + 1) * (span + 1) * (1 + span // 64) // 8)
        weights = [0] * first + _relative_ways(self.interior, spare - first, last - first)
        before = [[1]]
        for _, counts in varying:
            before.append(_convolve(before[-1], counts.layouts)[: last + 1])
        weighted = list(map(mul, before.pop(), weights))
        total = sum(weighted)
        if not total:
            raise _wrong_total(spare)
        self._scale = total, weights[first], spare - first

        after = weights
        for region, counts in reversed(varying):
            behind, own = before.pop(), counts.layouts
            self._add(region, counts, [sum(map(mul, behind, after[j:])) for j in range(len(own))], total)
            after = [sum(map(mul, own, after[j : j + len(own)])) for j in range(len(behind))]
        self._fixed = [(region, counts) for region, counts in counted if len(counts.layouts) == 1]
        for region, counts in self._fixed:
            self._add(region, counts, [1], region.layouts)

        inside = sum(ways * (spare - j) for j, ways in enumerate(weighted))
        self.interior_risk = inside / (total * self.interior) if self.interior else 1.0
        if self.interior and inside in (0, total * self.interior):
            (self.mines if inside else self.safe).extend(self.interior_cells(position))

    @cached_property
    def layouts(self) -> int:
        """How many layouts fit the position."""
        total, unit, mines = self._scale
        fixed: int = prod(region.layouts for region, _ in self._fixed)
        return int(total * _comb(self.interior, mines) // unit * fixed)

    @cached_property
    def frontier(self) -> dict[int, float]:
        return {cell: risk for risk, cells in self.groups for cell in cells}

    def interior_cells(self, position: Position) -> list[int]:
        frontier = self.frontier
        return [cell for cell in position.unknown_cells() if cell not in frontier]

    def risk(self, cell: int) -> float:
        """Of an unknown cell."""
        return self.frontier.get(cell, self.interior_risk)

    def safest(self, position: Position) -> int:
        return min(position.unknown_cells(), key=self.risk)

    def _add(self, region: Region, counts: Counts, outside: list[int], total: int) -> None:
        for cells, mined in zip(region.groups, counts.mined, strict=True):
            ways = sum(map(mul, mined, outside))
            self.groups.append((ways / total, cells))
            if not ways:
                self.safe += cells
            elif ways == total:
                self.mines += cells


@lru_cache(maxsize=256)
def _relative_ways(cells: int, most: int, fewer: int) -> list[int]:
    """Integers in the ratios of C(cells, most), C(cells, most - 1), ...: far smaller on a large board."""
    ways = [prod(range(cells - most + 1, cells - most + fewer + 1))]
    for mines in range(most, most - fewer, -1):
        ways.append(ways[-1] * mines // (cells - mines + 1))
    return ways


def _convolve(first: list[int], second: list[int]) -> list[int]:
    result = [0] * (len(first) + len(second) - 1)
    for i, factor in enumerate(second):
        for j, value in enumerate(first, i):
            result[j] += factor * value
    return result


def _wrong_total(spare: int) -> ImpossiblePosition:
    if spare < 0:
        return ImpossiblePosition("the clues need more mines than the board has")
    return ImpossiblePosition("no layout that fits the clues has that many mines")
