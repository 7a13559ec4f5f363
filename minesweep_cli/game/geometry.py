"""Which cells touch. A cell is one integer, `y * cols + x`."""

from functools import lru_cache

MAX_SIDE = 1000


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
