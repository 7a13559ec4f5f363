"""Splits a position into independent regions, and remembers solved ones: a move changes few of them."""

from collections.abc import Iterator

from minesweep_cli.solver.errors import Budget
from minesweep_cli.solver.position import Clue, Position
from minesweep_cli.solver.sweep import NoLayout, Region

_CACHE_STEPS = 300_000  # a region's cost is a fair measure of its memory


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
