"""This module computes a lower bound on the swaps that a TileSwap board needs, and how each swap changes that bound.

A "line" here is the border between two adjacent rows or two adjacent columns. On a solved board, the n rows above a
line hold exactly n tiles of each colour. Any excess tile must therefore cross the line, and one swap carries only one
tile down across it. The same goes for columns. No swap crosses two lines, so the numbers of swaps that the lines need
can be added up.

The "surplus" is a flat list with an entry for each line and colour. A line is identified by the index at which its
entries begin. `surplus[line + colour]` is the number of excess tiles of that colour above the line, or to its left. It
is negative if there are too few tiles of that colour.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from minesweep_cli.tileswap.puzzle import MAX_SIZE, Swap, legal_swaps, size_of

_ENTRIES_PER_LINE = MAX_SIZE + 1  # Colours count from 1, so each line's first entry is unused.


def surplus_of(board: Sequence[int]) -> list[int]:
    """Return the board's surplus, which says how many tiles of each colour must cross each line to solve the board.

    A line is the border between two adjacent columns or rows. The lines between columns come first in the list. An
    entry is positive for tiles that must move right or down, and negative for tiles that must move left or up.
    """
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
    """Return a lower bound on the number of swaps in any solution. One swap changes this bound by at most one."""
    return sum(map(abs, surplus)) // 2


def bound_changes(board: Sequence[int], surplus: list[int]) -> Iterator[tuple[int, Swap, int]]:
    """Yield `(change, swap, line)` for each legal swap of two tiles that differ in colour.

    `change` is -1, 0 or 1, and is what the swap adds to the lower bound on the number of swaps still needed. `line`
    identifies the border between two rows or two columns that the tiles cross.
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
    """Return a copy of `surplus` that is updated for one swap.

    The surplus counts the tiles of each colour that must still cross each border between two rows or two columns.
    `line` identifies the border that this swap crosses. `surplus` and `board` are from before the swap.
    """
    surplus = surplus.copy()
    surplus[line + board[swap[0]]] -= 1
    surplus[line + board[swap[1]]] += 1
    return surplus


@cache
def _swaps_with_lines(size: int) -> list[tuple[int, int, int]]:
    """Return `(first tile, second tile, line)` for each legal swap.

    `line` identifies the border between two rows or two columns that separates the tiles.
    """
    found = []
    for first, second in legal_swaps(size):
        row, col = divmod(first, size)
        is_sideways = second == first + 1
        line_number = col if is_sideways else size - 1 + row
        found.append((first, second, _ENTRIES_PER_LINE * line_number))
    return found
