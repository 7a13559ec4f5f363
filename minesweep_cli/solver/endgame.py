"""This module plays perfectly once few arrangements of mines remain, by searching the whole game tree.

The arrangements are listed and numbered. A set of arrangements is then one integer, with a bit for each member. The
twin in C is `kernel/endgame.h`.
"""

from functools import cache
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple

from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.regions import Region

# A choice is (a cell, the set of arrangements in which it is safe, that set split by the count that the cell shows).
# It is a plain tuple, because the search makes very many of them.
Choice = tuple[int, int, list[int]]


class BestPlay(NamedTuple):
    """Holds the best cell to open next, and the number of arrangements of mines in which perfect play then wins."""

    cell: int | None  # This is None if no cell would tell the player enough to win more than one arrangement.
    wins: int


def perfect_guess(position: Position, odds: Odds, budget: Budget) -> BestPlay:
    """Return the guess that wins in the most arrangements of mines, if all later moves are perfect too."""
    everything, choices = _choices(position, odds, budget)
    return BestPlay(*_Search(budget, everything).best(everything, choices))


def perfect_wins(position: Position, odds: Odds, budget: Budget, count: int) -> dict[int, int]:
    """Return the `count` best cells to open, each with the number of arrangements in which perfect play then wins.

    Unlike `perfect_guess`, this allows the position to have safe cells that are not open yet. It has no twin in C.
    """
    everything, choices = _choices(position, odds, budget)
    search = _Search(budget, everything)
    best: list[tuple[int, int]] = []
    for cell, safe_in, by_count in sorted(choices, key=lambda choice: -choice[1].bit_count()):
        wins_to_beat = best[-1][1] if len(best) == count else 0
        if safe_in.bit_count() <= wins_to_beat:  # A cell cannot win in more arrangements than it is safe in.
            break
        best.append((cell, sum(search.count_wins(part, choices) for part in by_count)))
        best = sorted(best, key=itemgetter(1), reverse=True)[:count]
    return dict(best)


def _choices(position: Position, odds: Odds, budget: Budget) -> tuple[int, list[Choice]]:
    """Return the set of all the position's arrangements, and a choice for each hidden cell that may be safe."""
    cells = position.unknown_cells()
    bits = {cell: 1 << index for index, cell in enumerate(cells)}
    arrangements = _list_arrangements(position, odds, bits, budget)
    budget.spend(len(arrangements) * (1 + len(cells) // 16))
    # Each arrangement is a set of cells, but the search needs each cell's set of arrangements. The quickest way to
    # transpose the bits is to write them as rows of binary digits, and to slice out the columns.
    digits = "".join([format(arrangement, f"0{len(cells)}b") for arrangement in arrangements])
    mined_in = {cell: int(digits[column :: len(cells)], 2) for column, cell in enumerate(reversed(cells))}
    everything = (1 << len(arrangements)) - 1
    choices = []
    for cell in [*sorted(position.safe), *cells]:
        safe_in = everything & ~mined_in.get(cell, 0)
        neighbours_mined_in = [mined_in[neighbour] for neighbour in position.unknown_around(cell)]
        choices.append((cell, safe_in, _split_by_count(safe_in, neighbours_mined_in)))
    return everything, choices


def _split_by_count(arrangements: int, neighbours_mined_in: list[int]) -> list[int]:
    """Split a set of arrangements by how many of a cell's neighbours are mines, and return the non-empty parts."""
    by_count = [arrangements]
    for mined in neighbours_mined_in:
        # An arrangement keeps its count if this neighbour is safe, and moves up by one if it is a mine.
        pairs = zip([*by_count, 0], [0, *by_count], strict=True)
        by_count = [(same & ~mined) | (one_fewer & mined) for same, one_fewer in pairs]
    return [part for part in by_count if part]


class _Search:
    """Searches the game tree for perfect play.

    For each set of possible arrangements of mines, it caches the number of arrangements in which perfect play wins.
    """

    def __init__(self, budget: Budget, everything: int) -> None:
        """Prepare to search among the arrangements in the set `everything`. The larger it is, the more a step costs."""
        self._budget = budget
        self._steps_per_choice = 1 + everything.bit_length() // 2048
        self._wins: dict[int, int] = {}

    def best(self, arrangements: int, choices: list[Choice]) -> tuple[int | None, int]:
        """Return the best cell to open, and the number of arrangements in which perfect play then wins.

        `arrangements` is the set of the arrangements of mines that are still possible, with one bit for each. The cell
        is None if no cell leads to a win in more than one arrangement.
        """
        self._budget.spend(len(choices) * self._steps_per_choice)
        # A cell that can show only one count tells the player nothing, now or later, so it is dropped.
        useful: list[Choice] = []
        for index, (cell, safe_in, by_count) in enumerate(choices):
            safe_in &= arrangements
            if not safe_in:
                continue
            parts = [part for shown in by_count if (part := shown & safe_in)]  # One pass is faster than two.
            if len(parts) > 1:
                if safe_in == arrangements:  # This cell tells something at no risk, so no other can be better.
                    useful += choices[index + 1 :]
                    return cell, sum([self.count_wins(part, useful) for part in parts])
                useful.append((cell, safe_in, parts))

        best_cell = None
        most_wins = 1
        # `wins` starts as the number of arrangements that survive the guess, and falls as each part is searched. A
        # cell is given up as soon as it cannot beat the best so far.
        ranked = [(safe_in.bit_count(), cell, parts) for cell, safe_in, parts in useful]
        for wins, cell, parts in sorted(ranked, key=itemgetter(0), reverse=True):
            if wins <= most_wins:
                break
            for part in sorted(parts, key=int.bit_count):
                wins -= part.bit_count() - self.count_wins(part, useful)
                if wins <= most_wins:
                    break
            if wins > most_wins:
                best_cell, most_wins = cell, wins
        return best_cell, most_wins

    def count_wins(self, arrangements: int, choices: list[Choice]) -> int:
        """Return the number of arrangements in which perfect play wins.

        `arrangements` is the set of the arrangements of mines that are still possible, with one bit for each.
        """
        if not arrangements & (arrangements - 1):  # Only one bit is set, so the player knows every mine.
            return 1
        if arrangements not in self._wins:
            _, self._wins[arrangements] = self.best(arrangements, choices)
        return self._wins[arrangements]


def _list_arrangements(position: Position, odds: Odds, bits: dict[int, int], budget: Budget) -> list[int]:
    """Return every arrangement that fits the position. Each is the sum of `bits[cell]` over its mines."""
    by_region = [_region_arrangements(region, bits, budget) for region in odds.regions]
    interior = [bits[cell] for cell in odds.interior_cells(position)]

    @cache
    def ways_from(index: int, mines: int) -> list[int]:
        """Return every way to place this many mines on the regions `by_region[index:]` and the interior together.

        The interior is the unknown cells that touch no clue.
        """
        if index == len(by_region):
            return list(map(sum, combinations(interior, mines)))
        found = []
        for own_mines, own_ways in by_region[index].items():
            if own_mines <= mines:
                found += [own | rest for rest in ways_from(index + 1, mines - own_mines) for own in own_ways]
        return found

    return ways_from(0, position.mines_left)


def _region_arrangements(region: Region, bits: dict[int, int], budget: Budget) -> dict[int, list[int]]:
    """Return the arrangements of one region, keyed by the number of mines that they hold."""
    budget.spend(region.arrangement_count)
    reached = {0: [0]}  # This maps each state of the region's sweep to the partial arrangements that lead to it.
    for cells, edges in zip(region.groups, region.layers, strict=True):
        following: dict[int, list[int]] = {}
        for state, mines, after in edges:
            for chosen in map(sum, combinations([bits[cell] for cell in cells], mines)):
                following.setdefault(after, []).extend([partial | chosen for partial in reached[state]])
        reached = following
    by_mines: dict[int, list[int]] = {}
    for arrangement in reached[0]:
        by_mines.setdefault(arrangement.bit_count(), []).append(arrangement)
    return by_mines
