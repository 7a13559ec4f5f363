"""Splits a position into regions that share no cell, and counts each one's layouts without listing them.

Cells that touch the same clues form a group. A sweep takes one group at a time; its state is the mines given so far to
each clue that is still open, four bits each. Paths that reach one state merge. Solved regions are remembered, since a
move changes few of them.
"""

from collections.abc import Iterator, Sequence
from math import comb

from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.position import Clue, Position

Edge = tuple[int, int, int]  # a state, the mines put in the group, the next state
Group = tuple[tuple[int, ...], list[int]]  # the indexes of its clues, and its cells

_WAYS = [[comb(cells, mines) for mines in range(cells + 1)] for cells in range(9)]
_CACHE_STEPS = 300_000  # a region's cost is a fair measure of its memory


class NoLayout(Exception):
    def __init__(self, clue: Clue) -> None:
        self.clue = clue


class Region:
    """Clues that share cells, directly or not, and so must be solved together."""

    def __init__(self, clues: Sequence[Clue], budget: Budget) -> None:
        before = budget.left
        groups = _in_sweep_order(clues)
        self.groups = [cells for _, cells in groups]
        self.layers = list(_layers(clues, groups, budget))
        self.safe: list[int] = []  # whatever the mine total
        self.mines: list[int] = []
        self.layouts = self._prune()
        self.cost = before - budget.left
        self._counts: Counts | None = None

    def counts(self, budget: Budget) -> "Counts":
        if self._counts:
            budget.spend(self._counts.cost)  # a cache must not change what fits in a budget
        else:
            self._counts = Counts(self, budget)
        return self._counts

    def _prune(self) -> int:
        """Drop the edges that lead nowhere, and note the groups that are always empty or always full."""
        ahead = {0: 1}
        for index in reversed(range(len(self.groups))):
            cells = self.groups[index]
            ways = _WAYS[len(cells)]
            self.layers[index] = edges = [edge for edge in self.layers[index] if edge[2] in ahead]
            here: dict[int, int] = {}
            seen = 0
            for state, mines, after in edges:
                here[state] = here.get(state, 0) + ways[mines] * ahead[after]
                seen |= 1 << mines
            if seen == 1:
                self.safe += cells
            elif seen == 1 << len(cells):
                self.mines += cells
            ahead = here
        return ahead[0]


class Counts:
    """A region's layouts by the mines they hold: `layouts[i]` hold `fewest + i`.

    `mined[g][i]` of those have a mine on any one cell of group `g`. Each list is a polynomial, and is kept as
    one integer with a slot for each coefficient, so that Python's own arithmetic does the convolutions.
    """

    def __init__(self, region: Region, budget: Budget) -> None:
        before = budget.left
        slot = region.layouts.bit_length()
        behind: list[tuple[int, dict[int, int]]] = []
        low, values = 0, {0: 1}
        for cells, edges in zip(region.groups, region.layers, strict=True):
            behind.append((low, values))
            ways = _WAYS[len(cells)]
            following: dict[int, int] = {}
            for state, mines, after in edges:
                following[after] = following.get(after, 0) + (values[state] * ways[mines] << mines * slot)
            low, values = _trimmed(low, following, slot)
            budget.spend(len(edges) * (1 + (following[after].bit_length() >> 11) ** 2))
        self.fewest = low
        slots = range(0, values[0].bit_length(), slot)
        mask = (1 << slot) - 1
        self.layouts = [values[0] >> at & mask for at in slots]

        self.mined: list[list[int]] = []
        low, ahead = 0, {0: 1}
        for cells, edges in zip(reversed(region.groups), reversed(region.layers), strict=True):
            low_behind, values = behind.pop()
            ways, ways_mined, mined = _WAYS[len(cells)], _WAYS[len(cells) - 1], 0
            here: dict[int, int] = {}
            for state, mines, after in edges:
                rest = ahead[after] << mines * slot
                here[state] = here.get(state, 0) + rest * ways[mines]
                if mines:
                    mined += values[state] * rest * ways_mined[mines - 1]
            mined = mined << (low_behind + low) * slot >> self.fewest * slot
            self.mined.append([mined >> at & mask for at in slots])
            low, ahead = _trimmed(low, here, slot)
        self.mined.reverse()
        self.cost = before - budget.left


def _trimmed(low: int, values: dict[int, int], slot: int) -> tuple[int, dict[int, int]]:
    """Shift away the empty low slots, which would make every product longer."""
    union = 0
    for value in values.values():
        union |= value
    empty = ((union & -union).bit_length() - 1) // slot
    if not empty:
        return low, values
    return low + empty, {state: value >> empty * slot for state, value in values.items()}


def _in_sweep_order(clues: Sequence[Clue]) -> list[Group]:
    """Always finish the open clue that has least left to do, so that few are open at once."""
    clues_of: dict[int, tuple[int, ...]] = {}
    for index, (cells, _) in enumerate(clues):
        for cell in cells:
            clues_of[cell] = (*clues_of.get(cell, ()), index)
    groups: dict[tuple[int, ...], list[int]] = {}
    for cell in sorted(clues_of):
        groups.setdefault(clues_of[cell], []).append(cell)
    left: list[list[tuple[int, ...]]] = [[] for _ in clues]
    for touching in groups:
        for index in touching:
            left[index].append(touching)
    order = []
    open_clues = {0: 0}
    while open_clues:
        for touching in left[min(open_clues, key=open_clues.__getitem__)].copy():
            order.append((touching, groups[touching]))
            for index in touching:
                left[index].remove(touching)
                if left[index]:
                    open_clues[index] = len(left[index])
                else:
                    open_clues.pop(index, None)
    return order


def _layers(clues: Sequence[Clue], groups: list[Group], budget: Budget) -> Iterator[list[Edge]]:
    room = [len(cells) for cells, _ in clues]
    shifts: dict[int, int] = {}
    spare_shifts: list[int] = []
    states = {0}
    for touching, cells in groups:
        size, one_mine, closed, bounds = len(cells), 0, 0, []
        for index in touching:
            if index not in shifts:
                shifts[index] = spare_shifts.pop() if spare_shifts else 4 * len(shifts)
            room[index] -= size
            one_mine += 1 << shifts[index]
            bounds.append((shifts[index], clues[index][1], room[index]))
        for index in touching:
            if not room[index]:
                spare_shifts.append(shifts.pop(index))
                closed += clues[index][1] << spare_shifts[-1]
        budget.spend(len(states) * (1 + len(touching)))
        edges = []
        for state in states:
            fewest, most = 0, size
            for shift, need, rest in bounds:
                need -= state >> shift & 15
                if need < most:
                    most = need
                if need - rest > fewest:
                    fewest = need - rest
            while fewest <= most:
                edges.append((state, fewest, state + fewest * one_mine - closed))
                fewest += 1
        if not edges:
            raise NoLayout(clues[min(touching, key=room.__getitem__)])
        states = {edge[2] for edge in edges}
        yield edges


class _Cache(dict[frozenset[Clue], Region]):
    steps = 0

    def keep(self, key: frozenset[Clue], region: Region) -> None:
        if self.steps > _CACHE_STEPS:
            self.clear()
            self.steps = 0
        self[key] = region
        self.steps += region.cost


_solved = _Cache()


def regions_of(position: Position, budget: Budget) -> Iterator[Region]:
    for clues in _connected(position):
        key = frozenset(clues)
        if region := _solved.get(key):
            budget.spend(region.cost)
        else:
            try:
                region = Region(sorted(key, key=lambda clue: (sorted(clue[0]), clue[1])), budget)
            except NoLayout as failure:
                raise position.clash(next(at for at, clue in position.clues.items() if clue == failure.clue)) from None
            _solved.keep(key, region)
        yield region


def _connected(position: Position) -> Iterator[list[Clue]]:
    clues_of: dict[int, list[Clue]] = {}
    for clue in position.clues.values():
        for cell in clue[0]:
            if cell in clues_of:
                clues_of[cell].append(clue)
            else:
                clues_of[cell] = [clue]
    while clues_of:
        clues = clues_of.popitem()[1]
        for cells, _ in clues:  # it grows as we go
            for cell in cells:
                if cell in clues_of:
                    clues += clues_of.pop(cell)
        yield clues
