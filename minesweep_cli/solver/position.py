"""What is known of a board, kept up to date by the two rules that need one clue."""

from collections.abc import Iterable, Sequence

from minesweep_cli.game.layout import steps
from minesweep_cli.solver.budget import ImpossiblePosition

UNKNOWN, OPEN, SAFE, MINE = range(4)

Clue = tuple[frozenset[int], int]  # its unknown neighbours, and the mines among them


class Position:
    __slots__ = ("clues", "cols", "mines_left", "rows", "safe", "state", "steps", "unknown")

    def __init__(self, rows: int, cols: int, mines: int) -> None:
        self.rows, self.cols = rows, cols
        self.steps = steps(rows, cols)
        self.state = bytearray(rows * cols)
        self.clues: dict[int, Clue] = {}  # only those that the two rules leave undecided
        self.safe: set[int] = set()  # proven, and not yet open
        self.unknown = rows * cols
        self.mines_left = mines

    def copy(self) -> "Position":
        twin = Position.__new__(Position)
        twin.rows, twin.cols, twin.steps = self.rows, self.cols, self.steps
        twin.state, twin.clues, twin.safe = self.state.copy(), self.clues.copy(), self.safe.copy()
        twin.unknown, twin.mines_left = self.unknown, self.mines_left
        return twin

    def unknown_cells(self) -> list[int]:
        return [cell for cell, state in enumerate(self.state) if not state]

    def unknown_around(self, cell: int) -> list[int]:
        state = self.state
        return [cell + step for step in self.steps[cell] if not state[cell + step]]

    def mines_around(self, cell: int) -> int:
        return [self.state[cell + step] for step in self.steps[cell]].count(MINE)

    def see(self, opened: Sequence[tuple[int, int]]) -> None:
        """Take in newly opened cells, each with its count."""
        state, clues, all_steps = self.state, self.clues, self.steps
        touched: list[int] = []
        for cell, _ in opened:
            if state[cell] == UNKNOWN:
                self.unknown -= 1
                if clues:
                    self._strike(cell, 0, touched)
            elif state[cell] == SAFE:
                self.safe.remove(cell)
            elif state[cell] == MINE:
                raise self.clash(cell)
            state[cell] = OPEN
        for cell, need in opened:
            cells = []
            for step in all_steps[cell]:
                near = state[cell + step]
                if not near:
                    cells.append(cell + step)
                elif near == MINE:
                    need -= 1
            if cells or need:
                clues[cell] = frozenset(cells), need
                touched.append(cell)
        self._settle(touched)

    def decide(self, safe: Iterable[int], mines: Iterable[int]) -> None:
        """Take in what harder reasoning has proven."""
        touched: list[int] = []
        self._mark(safe, 0, touched)
        self._mark(mines, 1, touched)
        self._settle(touched)

    def clash(self, clue: int) -> ImpossiblePosition:
        return clash_at(clue, self.cols)

    def _settle(self, touched: list[int]) -> None:
        clues = self.clues
        for clue in touched:  # it grows as we go
            if clue in clues:
                cells, need = clues[clue]
                if not 0 < need < len(cells):
                    if need and need != len(cells):
                        raise self.clash(clue)
                    del clues[clue]
                    if cells:
                        self._mark(cells, 1 if need else 0, touched)

    def _mark(self, cells: Iterable[int], mine: int, touched: list[int]) -> None:
        state = self.state
        for cell in cells:
            if not state[cell]:
                self.unknown -= 1
                if mine:
                    state[cell] = MINE
                    self.mines_left -= 1
                else:
                    state[cell] = SAFE
                    self.safe.add(cell)
                self._strike(cell, mine, touched)

    def _strike(self, cell: int, mine: int, touched: list[int]) -> None:
        """Take a decided cell out of the clues around it."""
        clues, gone = self.clues, {cell}
        for step in self.steps[cell]:
            if (clue := cell + step) in clues:
                cells, need = clues[clue]
                clues[clue] = cells - gone, need - mine
                touched.append(clue)


def clash_at(clue: int, cols: int) -> ImpossiblePosition:
    y, x = divmod(clue, cols)
    return ImpossiblePosition(f"the clue at ({y}, {x}) clashes with the cells around it", (y, x))
