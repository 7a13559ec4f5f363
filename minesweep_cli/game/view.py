"""The board as a Python controller sees it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import TYPE_CHECKING

from minesweep_cli.game.packing import FLAG, LargeTurn
from minesweep_cli.kernel import kernel

if TYPE_CHECKING:
    from numpy import int8
    from numpy.typing import NDArray

Move = tuple[bool, int, int]
"""`(use_flag, y, x)`: row first, 0-based, from the top left."""


class Cell:
    """One cell. `idx` is `y * cols + x`; `mine_count_hint` is None until the cell is open."""

    def __init__(self, idx: int) -> None:
        self.idx = idx
        self.use_flag = False
        self.is_revealed = False
        self.mine_count_hint: int | None = None

    def __repr__(self) -> str:
        return f"Cell({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class Grid(list[list[Cell]]):
    """`grid[y][x]`, the same objects all game long. `changed` lists the `(y, x)` new since the last call."""

    def __init__(self, rows: int, cols: int, mine_count: int) -> None:
        cells = list(map(Cell, range(rows * cols)))
        super().__init__([cells[at : at + cols] for at in range(0, len(cells), cols)])
        self.rows = rows
        self.cols = cols
        self.mine_count = mine_count
        self.changed: list[tuple[int, int]] = []

    def to_numpy(self) -> "NDArray[int8]":
        """The counts as an int8 array of rows × cols, with −1 for a hidden or flagged cell. It needs NumPy."""
        import numpy

        counts = [[-1 if cell.mine_count_hint is None else cell.mine_count_hint for cell in row] for row in self]
        return numpy.array(counts, numpy.int8)


class View:
    """Keeps a grid up to date, through references of its own: a controller may write to the grid."""

    def __init__(self, rows: int, cols: int, mine_count: int) -> None:
        self.grid = Grid(rows, cols, mine_count)
        self.cells = list(chain.from_iterable(self.grid))
        self.points = _points(rows, cols)
        self._nothing_changed = self.grid.changed  # Every turn replaces this list, also in the kernel.
        self._long_lists: list[list[tuple[int, int]]] = []  # These are kept, so that no turn has to free one.
        # The first use of new memory is slow, so the list for a flood over much of the board is made beforehand.
        self._spare_list = [(0, 0)] * (rows * cols)

    def update(self, changes: Iterable[int]) -> Grid:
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
        """Do what `update` does. The kernel leaves the cells to these loops, as Python sets attributes faster."""
        cells = self.cells
        may_have_flags = bool(turn.flagged) or self.grid.changed is not self._nothing_changed
        for idx in turn.flagged:
            cells[idx].use_flag = True
        for start, end in zip(turn.span_starts, turn.span_ends, strict=True):
            if may_have_flags:
                for cell in cells[start:end]:
                    cell.use_flag = False
                    cell.is_revealed = True
                    cell.mine_count_hint = 0
            else:  # The controller has not seen the grid yet, so an opening saves a third of the work.
                for cell in cells[start:end]:
                    cell.is_revealed = True
                    cell.mine_count_hint = 0
        for idx, count in zip(turn.numbered, turn.counts, strict=True):
            cells[idx].mine_count_hint = count
        self.grid.changed = self._points_of(turn.listed)
        self._long_lists.append(self.grid.changed)
        return self.grid

    def _points_of(self, listed: Sequence[int]) -> list[tuple[int, int]]:
        points = self.points
        if not kernel:
            return [points[idx] for idx in listed]
        if len(listed) <= len(self._spare_list) <= 4 * len(listed):
            picked, self._spare_list = self._spare_list, []
            del picked[len(listed) :]
        else:
            picked = [(0, 0)] * len(listed)
        kernel.pick(picked, points, listed)
        return picked


@lru_cache(maxsize=1)
def _points(rows: int, cols: int) -> list[tuple[int, int]]:
    """Return the `(y, x)` of each cell. These are made before a game, so that no turn has to make or free one."""
    return list(product(range(rows), range(cols)))
