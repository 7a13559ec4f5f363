"""This module keeps track of what is known of a board, and applies the two rules that need only one clue.

If all of a clue's mines have been found, its other neighbours are safe. If the number of mines that a clue still needs
equals the number of its unknown neighbours, all those neighbours are mines. The same code in C is `kernel/position.h`.
"""

from collections.abc import Iterable, Sequence

from minesweep_cli.game.layout import steps
from minesweep_cli.solver.budget import ImpossiblePosition

# These are the states of a cell. SAFE and MINE are for hidden cells that have been proven so.
# UNKNOWN is 0, so inner loops can use the faster test `not state[cell]`.
UNKNOWN, OPEN, SAFE, MINE = range(4)

# A clue is held as its unknown neighbours and its "need", which is the number of mines among those neighbours.
Clue = tuple[frozenset[int], int]


class Position:
    """Holds what is visible of a board, and what has been proven from that. A cell is one integer, `y * cols + x`."""

    __slots__ = ("clues", "cols", "mines_left", "rows", "safe", "state", "steps", "unknown")

    def __init__(self, rows: int, cols: int, mines: int) -> None:
        self.rows, self.cols = rows, cols
        self.steps = steps(rows, cols)
        self.state = bytearray(rows * cols)
        self.clues: dict[int, Clue] = {}  # This maps each open cell that still has unknown neighbours to its clue.
        self.safe: set[int] = set()  # These cells are proven safe, but are not open yet.
        self.unknown = rows * cols  # This is the number of unknown cells.
        self.mines_left = mines  # This many mines lie among the unknown cells.

    def copy(self) -> "Position":
        twin = Position.__new__(Position)
        twin.rows, twin.cols = self.rows, self.cols
        twin.steps = self.steps
        twin.state = self.state.copy()
        twin.clues = self.clues.copy()
        twin.safe = self.safe.copy()
        twin.unknown = self.unknown
        twin.mines_left = self.mines_left
        return twin

    def unknown_cells(self) -> list[int]:
        return [cell for cell, state in enumerate(self.state) if not state]

    def unknown_around(self, cell: int) -> list[int]:
        state = self.state
        return [cell + step for step in self.steps[cell] if not state[cell + step]]

    def mines_around(self, cell: int) -> int:
        """Return how many of the cell's neighbours are proven mines."""
        return [self.state[cell + step] for step in self.steps[cell]].count(MINE)

    def see(self, opened: Sequence[tuple[int, int]]) -> None:
        """Record newly opened cells, and mark the safe cells and mines that single clues then prove.

        Each item of `opened` is `(cell, count)`.
        """
        state, clues, all_steps = self.state, self.clues, self.steps  # Local names are faster in the loops.
        changed_clues: list[int] = []
        for cell, _ in opened:
            if state[cell] == UNKNOWN:
                self.unknown -= 1
                if clues:
                    self._remove_from_clues(cell, 0, changed_clues)
            elif state[cell] == SAFE:
                self.safe.remove(cell)
            elif state[cell] == MINE:
                raise self.clash(cell)
            state[cell] = OPEN
        for cell, need in opened:
            unknown_neighbours = []
            for step in all_steps[cell]:
                neighbour_state = state[cell + step]
                if not neighbour_state:
                    unknown_neighbours.append(cell + step)
                elif neighbour_state == MINE:
                    need -= 1
            if unknown_neighbours or need:
                clues[cell] = frozenset(unknown_neighbours), need
                changed_clues.append(cell)
        self._apply_rules(changed_clues)

    def decide(self, safe: Iterable[int], mines: Iterable[int]) -> None:
        """Mark the given cells as safe or as mines, and then mark any further cells that single clues prove.

        The caller has proven the given cells, for example by combining several clues.
        """
        changed_clues: list[int] = []
        self._mark(safe, 0, changed_clues)
        self._mark(mines, 1, changed_clues)
        self._apply_rules(changed_clues)

    def clash(self, clue: int) -> ImpossiblePosition:
        return clash_at(clue, self.cols)

    def _apply_rules(self, changed_clues: list[int]) -> None:
        """Mark the unknown neighbours of each changed clue, if that clue alone proves them all safe or all mines.

        Marking a cell changes the other clues around it, so those clues are checked too.
        """
        clues = self.clues
        for clue in changed_clues:  # `_mark` appends to this list during the loop.
            if clue not in clues:
                continue
            cells, need = clues[clue]
            if 0 < need < len(cells):
                continue
            if need and need != len(cells):
                raise self.clash(clue)
            del clues[clue]
            if cells:
                self._mark(cells, 1 if need else 0, changed_clues)

    def _mark(self, cells: Iterable[int], mines_each: int, changed_clues: list[int]) -> None:
        """Mark the cells as mines if `mines_each` is 1, or as safe if it is 0. Known cells are skipped."""
        state = self.state
        for cell in cells:
            if not state[cell]:
                self.unknown -= 1
                if mines_each:
                    state[cell] = MINE
                    self.mines_left -= 1
                else:
                    state[cell] = SAFE
                    self.safe.add(cell)
                self._remove_from_clues(cell, mines_each, changed_clues)

    def _remove_from_clues(self, cell: int, mines: int, changed_clues: list[int]) -> None:
        """Remove a newly known cell from the clues around it, and append those clues to `changed_clues`.

        `mines` is 1 if the cell is a mine, and 0 if it is safe.
        """
        clues = self.clues
        removed = {cell}
        for step in self.steps[cell]:
            clue = cell + step
            if clue in clues:
                cells, need = clues[clue]
                clues[clue] = cells - removed, need - mines
                changed_clues.append(clue)


def clash_at(clue: int, cols: int) -> ImpossiblePosition:
    """Return the error to raise for a clue that no arrangement of mines can satisfy."""
    y, x = divmod(clue, cols)
    return ImpossiblePosition(f"the clue at ({y}, {x}) clashes with the cells around it", (y, x))
