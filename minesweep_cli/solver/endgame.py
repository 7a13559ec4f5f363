"""Perfect play once few layouts remain: a search of the whole game tree, over sets of layouts as bits."""

from functools import cache
from itertools import combinations
from operator import itemgetter

from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.regions import Region

# A cell, the layouts in which it is safe, and those split by the count that it would show.
Choice = tuple[int, int, list[int]]


def perfect_guess(position: Position, odds: Odds, budget: Budget) -> tuple[int | None, int]:
    """The best cell, and how many layouts best play wins. No cell: none would tell anything."""
    cells = position.unknown_cells()
    bits = {cell: 1 << index for index, cell in enumerate(cells)}
    layouts = _list_layouts(position, odds, bits, budget)
    budget.spend(len(layouts) * (1 + len(cells) // 16))
    table = "".join([format(layout, f"0{len(cells)}b") for layout in layouts])
    mined = {cell: int(table[index :: len(cells)], 2) for index, cell in enumerate(reversed(cells))}
    everything = (1 << len(layouts)) - 1
    choices = []
    for cell in cells:
        by_count = [everything & ~mined[cell]]
        for near in position.unknown_around(cell):
            mine = mined[near]
            by_count = [same & ~mine | fewer & mine for same, fewer in zip([*by_count, 0], [0, *by_count], strict=True)]
        choices.append((cell, everything & ~mined[cell], [part for part in by_count if part]))
    return _Search(budget, weight=1 + len(layouts) // 2048).best(everything, choices)


class _Search:
    def __init__(self, budget: Budget, weight: int) -> None:
        self._budget = budget
        self._weight = weight
        self._wins: dict[int, int] = {}

    def best(self, layouts: int, choices: list[Choice]) -> tuple[int | None, int]:
        self._budget.spend(len(choices) * self._weight)
        # A cell that can show only one count tells nothing, here or deeper: it is all risk.
        living: list[Choice] = []
        for index, (cell, safe, by_count) in enumerate(choices):
            if safe := safe & layouts:
                parts = [part for shown in by_count if (part := shown & safe)]
                if len(parts) > 1:
                    if safe == layouts:
                        living += choices[index + 1 :]
                        return cell, sum([self._count_wins(part, living) for part in parts])
                    living.append((cell, safe, parts))
        best_cell, best = None, 1
        ranked = [(safe.bit_count(), cell, parts) for cell, safe, parts in living]
        for wins, cell, parts in sorted(ranked, key=itemgetter(0), reverse=True):
            if wins <= best:
                break
            for part in sorted(parts, key=int.bit_count):
                wins -= part.bit_count() - self._count_wins(part, living)
                if wins <= best:
                    break
            else:
                best_cell, best = cell, wins
        return best_cell, best

    def _count_wins(self, layouts: int, choices: list[Choice]) -> int:
        if not layouts & layouts - 1:
            return 1
        if layouts not in self._wins:
            self._wins[layouts] = self.best(layouts, choices)[1]
        return self._wins[layouts]


def _list_layouts(position: Position, odds: Odds, bits: dict[int, int], budget: Budget) -> list[int]:
    by_region = [_region_layouts(region, bits, budget) for region in odds.regions]
    interior = [bits[cell] for cell in odds.interior_cells(position)]

    @cache
    def rest(index: int, mines: int) -> list[int]:
        if index == len(by_region):
            return list(map(sum, combinations(interior, mines)))
        found = []
        for own, layouts in by_region[index].items():
            if own <= mines:
                found += [layout | other for other in rest(index + 1, mines - own) for layout in layouts]
        return found

    return rest(0, position.mines_left)


def _region_layouts(region: Region, bits: dict[int, int], budget: Budget) -> dict[int, list[int]]:
    """By the mines they hold."""
    budget.spend(region.layouts)
    reached = {0: [0]}
    for cells, edges in zip(region.groups, region.layers, strict=True):
        following: dict[int, list[int]] = {}
        for state, mines, after in edges:
            for chosen in map(sum, combinations([bits[cell] for cell in cells], mines)):
                following.setdefault(after, []).extend([layout | chosen for layout in reached[state]])
        reached = following
    by_mines: dict[int, list[int]] = {}
    for layout in reached[0]:
        by_mines.setdefault(layout.bit_count(), []).append(layout)
    return by_mines
