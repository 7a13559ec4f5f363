"""The board as a Python controller sees it."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from minesweep_cli.game.packing import FLAG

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
        self._cols = cols

    def update(self, changes: Iterable[int]) -> Grid:
        cells, cols = self.cells, self._cols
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
            changed.append((idx // cols, idx % cols))
        self.grid.changed = changed
        return self.grid
