"""This module computes a lower bound on the swaps that a TileSwap board needs, and how each swap changes that bound.

A line here is the border between two adjacent rows or two adjacent columns. On a solved board, the rows above a line
hold as many tiles of each colour as there are such rows. Every tile too many must cross the line, and a swap carries
one tile down across one line. The same goes for columns. No swap crosses two lines, so the needs of all lines add up.

The "surplus" is a flat list. Its entry `line + colour` is how many tiles of that colour too many lie above the line, or
to its left, and is negative if there are too few. So a line is named by the index at which its entries begin.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from minesweep_cli.tileswap.puzzle import MAX_SIZE, Swap, legal_swaps, size_of

_ENTRIES_PER_LINE = MAX_SIZE + 1  # Colours count from 1, so each line's first entry is unused.


def surplus_of(board: Sequence[int]) -> list[int]:
    """Return, for each line between columns and then between rows, how many tiles of each colour must cross it."""
    size = size_of(board)
    columns = [board[n::size] for n in range(size)]
    rows = [board[n * size : (n + 1) * size] for n in range(size)]
    surplus = []
    for strips in (columns, rows):
        before_the_line = [0] * _ENTRIES_PER_LINE
        for strip in strips[:-1]:
            for colour in range(1, size + 1):
                before_the_line[colour] += strip.count(colour) - 1
            surplus += before_the_line
    return surplus


def lower_bound(surplus: list[int]) -> int:
    """Return a number of swaps that any solution needs at least. One swap changes this number by at most one."""
    return sum(map(abs, surplus)) // 2


def bound_changes(board: Sequence[int], surplus: list[int]) -> Iterator[tuple[int, Swap, int]]:
    """Yield `(change, swap, line)` for each swap of two different colours.

    `change` is what the swap adds to the lower bound: -1, 0 or 1. `line` is the line that the two tiles cross.
    """
    for first, second, line in _swaps_with_lines(size_of(board)):
        leaving, arriving = board[first], board[second]
        if leaving != arriving:
            change = 1
            if surplus[line + leaving] > 0:
                change -= 1
            if surplus[line + arriving] < 0:
                change -= 1
            yield change, (first, second), line


def surplus_after(surplus: list[int], board: Sequence[int], swap: Swap, line: int) -> list[int]:
    """Return the surplus as it is after a swap across this line. `surplus` and `board` are from before the swap."""
    surplus = surplus.copy()
    surplus[line + board[swap[0]]] -= 1
    surplus[line + board[swap[1]]] += 1
    return surplus


@cache
def _swaps_with_lines(size: int) -> list[tuple[int, int, int]]:
    """Return the two tiles of each legal swap, with the line that lies between them."""
    found = []
    for first, second in legal_swaps(size):
        row, col = divmod(first, size)
        is_sideways = second == first + 1
        line_number = col if is_sideways else size - 1 + row
        found.append((first, second, _ENTRIES_PER_LINE * line_number))
    return found
