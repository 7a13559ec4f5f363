"""A board: which cells touch, and where its mines lie. A cell is one integer, `y * cols + x`."""

from functools import lru_cache
from typing import Literal, NamedTuple

MAX_SIDE = 1000
FirstClick = Literal["safe", "opening", "any"]


@lru_cache(maxsize=16)
def steps(rows: int, cols: int) -> list[tuple[int, ...]]:
    """For each cell, what to add to it to reach each neighbour.

    Cells along the same walls share one tuple, so a million cells cost a million pointers.
    """

    def around(y: int, x: int) -> tuple[int, ...]:
        return tuple(
            dy * cols + dx
            for dy in (-1, 0, 1)
            for dx in (-1, 0, 1)
            if (dy or dx) and 0 <= y + dy < rows and 0 <= x + dx < cols
        )

    def row(y: int) -> list[tuple[int, ...]]:
        return [around(y, 0), *[around(y, 1)] * (cols - 2), around(y, cols - 1)][:cols]

    return (row(0) + row(1) * (rows - 2) + row(rows - 1))[: rows * cols]


def neighbours(rows: int, cols: int, cell: int) -> list[int]:
    return [cell + step for step in steps(rows, cols)[cell]]


def window(size: int, focus: int, room: int) -> range:
    """As many rows or columns around `focus` as there is room for."""
    first = max(0, min(focus - room // 2, size - room))
    return range(first, min(size, first + room))


class Layout(NamedTuple):
    rows: int
    cols: int
    mines: tuple[int, ...]
    start: int | None = None
    first_click: FirstClick = "any"
    # The cells that follow `mines` in the layout's random order: they take the mines that a first click moves.
    spares: tuple[int, ...] = ()
    opened: tuple[int, ...] = ()  # safe cells that the referee opens after the start

    @property
    def given(self) -> tuple[int, ...]:
        """All the cells that the referee opens before the first move."""
        return self.opened if self.start is None else (self.start, *self.opened)

    def mines_after(self, first_cell: int) -> tuple[int, ...]:
        """The mines of a game whose first move opens `first_cell`."""
        if self.first_click == "any":
            return self.mines
        clear = {first_cell}
        if self.first_click == "opening":
            clear.update(neighbours(self.rows, self.cols, first_cell))
        if clear.isdisjoint(self.mines):
            return self.mines
        return tuple(cell for cell in self.mines + self.spares if cell not in clear)[: len(self.mines)]

    def grid(self) -> list[str]:
        """A string for each row: `*` a mine, `.` safe."""
        cells = ["."] * (self.rows * self.cols)
        for mine in self.mines:
            cells[mine] = "*"
        return ["".join(cells[at : at + self.cols]) for at in range(0, len(cells), self.cols)]
