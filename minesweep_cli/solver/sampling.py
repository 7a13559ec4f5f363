"""This module draws arrangements of mines that fit a position, each with exactly the same chance.

Every choice is weighted by the whole number of arrangements that it leaves, so nothing is ever drawn and rejected. The
first choice is how many mines each region holds. The second is a path backwards through each region's graph, which
`regions.py` describes.
"""

from collections.abc import Sequence
from random import Random

from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.deduction import settle
from minesweep_cli.solver.odds import Odds, convolve
from minesweep_cli.solver.position import MINE, Position
from minesweep_cli.solver.regions import WAYS, Edge, Region, count_forwards


class Sampler:
    """Draws arrangements for one position. The same random numbers give the same ones, whichever moves led there."""

    def __init__(self, position: Position, budget: Budget) -> None:
        """Count the position's arrangements. This may raise ImpossiblePosition or BudgetExceeded."""
        position = position.copy()
        settle(position, budget)
        self._odds = Odds(position, budget)
        self._proven_mines = [cell for cell, state in enumerate(position.state) if state == MINE]
        self._interior = self._odds.interior_cells(position)
        in_reading_order = sorted(self._odds.regions, key=lambda region: region.groups[0])
        self._regions = [_RegionSampler(region, budget) for region in in_reading_order]
        # A spare mine is one beyond the fewest that a region can hold. `_before[n][j]` counts the arrangements of the
        # first n regions that hold j spare mines in all.
        self._before = [[1]]
        for region in self._regions:
            self._before.append(convolve(self._before[-1], region.counts.arrangements))

    def draw(self, random: Random) -> list[int]:
        """Return the cells of all the mines of one arrangement, in reading order."""
        spare = _weighted_index(self._odds.spare_weights, random)
        mines = self._proven_mines + random.sample(self._interior, self._odds.spare - spare)
        for index in reversed(range(len(self._regions))):
            region, earlier = self._regions[index], self._before[index]
            weights = []
            for own_spare, own_ways in enumerate(region.counts.arrangements):
                rest = spare - own_spare
                weights.append(own_ways * earlier[rest] if 0 <= rest < len(earlier) else 0)
            own_spare = _weighted_index(weights, random)
            mines += region.draw(region.counts.fewest + own_spare, random)
            spare -= own_spare
        return sorted(mines)


class _RegionSampler:
    """Draws arrangements of one region that hold a given number of mines."""

    def __init__(self, region: Region, budget: Budget) -> None:
        self.counts = region.counts(budget)
        self._groups = region.groups
        self._slot = region.arrangement_count.bit_length()
        self._tallies = count_forwards(region, self._slot, budget)
        self._edges_into: list[dict[int, list[Edge]]] = []  # For each group, this lists the edges by their end.
        for edges in region.layers:
            by_end: dict[int, list[Edge]] = {}
            for edge in sorted(edges):
                by_end.setdefault(edge[2], []).append(edge)
            self._edges_into.append(by_end)

    def draw(self, mine_count: int, random: Random) -> list[int]:
        """Return the cells of the mines in one of the region's arrangements with this many mines."""
        mines = []
        state = 0
        for index in reversed(range(len(self._groups))):
            cells, edges = self._groups[index], self._edges_into[index][state]
            weights = []
            for before, in_group, _ in edges:
                weights.append(WAYS[len(cells)][in_group] * self._ways_to(index, before, mine_count - in_group))
            state, in_group, _ = edges[_weighted_index(weights, random)]
            mines += random.sample(cells, in_group)
            mine_count -= in_group
        return mines

    def _ways_to(self, group_count: int, state: int, mine_count: int) -> int:
        """Return the number of ways to reach this state by putting this many mines on the first groups."""
        low, packed = self._tallies[group_count]
        if mine_count < low:
            return 0
        return (packed[state] >> (mine_count - low) * self._slot) % (1 << self._slot)


def _weighted_index(weights: Sequence[int], random: Random) -> int:
    """Choose an index with a chance in proportion to its weight. `random.choices` would round large weights."""
    pick = random.randrange(sum(weights))
    index = 0
    while pick >= weights[index]:
        pick -= weights[index]
        index += 1
    return index
