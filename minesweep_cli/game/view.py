"""This module holds the board as a Python controller sees it, and keeps that board up to date during a game."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING

from minesweep_cli.game.cell import Cell, blank_cells
from minesweep_cli.game.layout import FirstClick
from minesweep_cli.game.packing import FLAG, LargeTurn
from minesweep_cli.kernel import kernel

if TYPE_CHECKING:
    from numpy import int8
    from numpy.typing import NDArray

Move = tuple[bool, int, int]
"""A move is `(use_flag, y, x)`. The row comes before the column, and both count from 0 at the top left."""


class Grid(list[list[Cell]]):
    """Holds the board that a controller's `reveal` receives. `grid[y][x]` is the same Cell object all game long.

    `changed` lists the `(y, x)` of the cells that were opened or flagged since the previous call of `reveal`.

    `first_click` is what the rules promise for a first move that opens a cell: "safe" that it is no mine, "opening"
    that it shows a 0, and "any" nothing. It is None if the referee has opened cells before the first move.
    """

    def __init__(self, rows: int, cols: int, mine_count: int, first_click: FirstClick | None = "any") -> None:
        self._fill(blank_cells(rows * cols, used=[]), rows, cols, mine_count, first_click)

    def _fill(self, cells: list[Cell], rows: int, cols: int, mine_count: int, first_click: FirstClick | None) -> None:
        self[:] = [cells[at : at + cols] for at in range(0, len(cells), cols)]
        self.rows = rows
        self.cols = cols
        self.mine_count = mine_count
        self.first_click = first_click
        self.changed: list[tuple[int, int]] = []

    def to_numpy(self) -> "NDArray[int8]":
        """Return the counts as a NumPy int8 array of rows × cols, with −1 for a hidden or flagged cell."""
        import numpy

        counts = [[-1 if cell.mine_count_hint is None else cell.mine_count_hint for cell in row] for row in self]
        return numpy.array(counts, numpy.int8)


class View:
    """Keeps a controller's Grid up to date.

    The view has its own references to the cells, because a controller may rearrange or overwrite the grid's lists.
    """

    def __init__(self, rows: int, cols: int, mine_count: int, first_click: FirstClick | None = "any") -> None:
        self.cells: list[Cell] = []
        self.new_game(rows, cols, mine_count, first_click)

    def new_game(self, rows: int, cols: int, mine_count: int, first_click: FirstClick | None) -> None:
        """Replace the grid with a new one, in which every cell is hidden."""
        self.grid = Grid.__new__(Grid)  # This frees the last grid, unless the controller has kept it.
        self.cells = blank_cells(rows * cols, used=self.cells)
        self.grid._fill(self.cells, rows, cols, mine_count, first_click)
        self.points = _points(rows, cols)
        # Every turn replaces `grid.changed` with a new list, whether Python or the C kernel applies the turn. So as
        # long as `grid.changed` is still this first list, no turn has been applied.
        self._changed_at_first = self.grid.changed
        # Each long `changed` list is kept until the game ends, so that no timed turn has to free one.
        self._long_lists: list[list[tuple[int, int]]] = []
        # The first use of new memory is slow, so the list for a flood over much of the board is made beforehand.
        self._spare_list = [(0, 0)] * (rows * cols)

    def update(self, changes: Iterable[int]) -> Grid:
        """Apply a turn's packed changes to the grid, and return the grid."""
        cells, points = self.cells, self.points
        changed = []
        for change in changes:
            idx = change >> 4
            shown = change & 15
            cell = cells[idx]
            if shown == FLAG:
                cell.use_flag = True
            else:
                cell.use_flag = False
                cell.is_revealed = True
                cell.mine_count_hint = shown
            changed.append(points[idx])
        self.grid.changed = changed
        return self.grid

    def update_large(self, turn: LargeTurn) -> Grid:
        """Apply a turn that changes many cells to the grid, and return the grid."""
        cells = self.cells
        may_have_flags = bool(turn.flagged) or self.grid.changed is not self._changed_at_first
        for idx in turn.flagged:
            cells[idx].use_flag = True
        for start, end in zip(turn.span_starts, turn.span_ends, strict=True):
            if may_have_flags:
                for cell in cells[start:end]:
                    cell.use_flag = False
                    cell.is_revealed = True
                    cell.mine_count_hint = 0
            else:  # No cell has a flag to clear before the first turn, which saves a third of the work.
                for cell in cells[start:end]:
                    cell.is_revealed = True
                    cell.mine_count_hint = 0
        for idx, count in zip(turn.numbered, turn.counts, strict=True):
            cells[idx].mine_count_hint = count
        self.grid.changed = self._points_of(turn.listed)
        self._long_lists.append(self.grid.changed)
        return self.grid

    def _points_of(self, listed: Sequence[int]) -> list[tuple[int, int]]:
        """Return a new list of the `(y, x)` of the listed cells."""
        points = self.points
        if not kernel:
            return [points[idx] for idx in listed]
        if len(listed) <= len(self._spare_list) <= 4 * len(listed):
            picked = self._spare_list
            self._spare_list = []
            del picked[len(listed) :]
        else:
            picked = [(0, 0)] * len(listed)
        kernel.pick(picked, points, listed)
        return picked


@lru_cache(maxsize=1)
def _points(rows: int, cols: int) -> list[tuple[int, int]]:
    """Return a `(y, x)` tuple for each cell of the board.

    The tuples are made before a game, so that no time is spent on allocating or freeing them during a turn.
    """
    return list(product(range(rows), range(cols)))
