"""This module describes a board: which cells touch, and where the mines lie. A cell is one integer, `y * cols + x`."""

from functools import lru_cache
from typing import Literal, NamedTuple

MAX_SIDE = 1000
# The first click may be guaranteed to be "safe", or to show a 0 ("opening"). With "any", it may hit a mine.
FirstClick = Literal["safe", "opening", "any"]


@lru_cache(maxsize=16)
def steps(rows: int, cols: int) -> list[tuple[int, ...]]:
    """Return, for each cell, the numbers to add to that cell to reach each of its neighbours.

    Most cells share their tuple with others, so a board of a million cells costs little more than a million pointers.
    """

    def around(y: int, x: int) -> tuple[int, ...]:
        return tuple(
            dy * cols + dx
            for dy in (-1, 0, 1)
            for dx in (-1, 0, 1)
            if (dy or dx) and 0 <= y + dy < rows and 0 <= x + dx < cols
        )

    def row(y: int) -> list[tuple[int, ...]]:
        left, middle, right = around(y, 0), around(y, 1), around(y, cols - 1)
        return ([left] + [middle] * (cols - 2) + [right])[:cols]  # The slice is for a board with one column.

    return (row(0) + row(1) * (rows - 2) + row(rows - 1))[: rows * cols]  # The slice is for a board with one row.


def neighbours(rows: int, cols: int, cell: int) -> list[int]:
    return [cell + step for step in steps(rows, cols)[cell]]


def window(size: int, focus: int, room: int) -> range:
    """Return the range of rows, or of columns, to draw when there is space for only `room` of them.

    The board has `size` rows or columns. The range is centred on the index `focus`, as far as the board's edges allow.
    """
    first = max(0, min(focus - room // 2, size - room))
    return range(first, min(size, first + room))


class Briefing(NamedTuple):
    """Holds all that a controller may know of a game before its clock starts."""

    rows: int
    cols: int
    mine_count: int
    first_click: FirstClick | None  # This is None if the referee opens cells before the controller's first move.
    start: int | None = None  # Only an agent for UC Irvine's course CS171 is told this cell, for its constructor.


class Layout(NamedTuple):
    """Holds one board with its mines, and says how a game on that board begins."""

    rows: int
    cols: int
    mines: tuple[int, ...]
    start: int | None = None  # The referee opens this cell before the first move.
    first_click: FirstClick = "any"
    # If a first click has to move mines away, they go to these cells, which follow `mines` in the layout's shuffle.
    spares: tuple[int, ...] = ()
    opened: tuple[int, ...] = ()  # The referee also opens these safe cells, after the start.

    @property
    def given(self) -> tuple[int, ...]:
        """Return all the cells that the referee opens before the first move."""
        return self.opened if self.start is None else (self.start, *self.opened)

    def briefing(self) -> Briefing:
        """Return what every controller is told before a game on this layout."""
        return Briefing(self.rows, self.cols, len(self.mines), None if self.given else self.first_click)

    def kept_clear(self, first_cell: int) -> set[int]:
        """Return the cells that must hold no mine if a protected first click opens `first_cell`."""
        clear = {first_cell}
        if self.first_click == "opening":
            clear.update(neighbours(self.rows, self.cols, first_cell))
        return clear

    def mines_after(self, first_cell: int) -> tuple[int, ...]:
        """Return the cells of the mines after the game's first move has opened `first_cell`.

        If the layout guarantees a safe first click, or a 0, any mines in the way are moved to other cells.
        """
        if self.first_click == "any" or (self.first_click == "safe" and first_cell not in self.mines):
            return self.mines
        clear = self.kept_clear(first_cell)
        if clear.isdisjoint(self.mines):
            return self.mines
        return tuple(cell for cell in self.mines + self.spares if cell not in clear)[: len(self.mines)]

    def grid(self) -> list[str]:
        """Return the board as a string for each row, with `*` for a mine and `.` for a safe cell."""
        cells = ["."] * (self.rows * self.cols)
        for mine in self.mines:
            cells[mine] = "*"
        return ["".join(cells[at : at + self.cols]) for at in range(0, len(cells), self.cols)]
