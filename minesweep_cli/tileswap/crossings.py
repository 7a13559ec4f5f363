"""A lower bound on the swaps to a win, which changes by one at most with each swap.

Above the line between two rows there must be as many tiles of each colour as there are rows. Every tile too
many must cross that line, and a swap carries one tile down across one line. The same goes for columns, and
vertical and horizontal swaps are different swaps, so all lines add up.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from minesweep_cli.tileswap.puzzle import Swap, legal_swaps, size_of

_COLOURS = 10


@cache
def swaps_by_line(size: int) -> list[tuple[int, int, int]]:
    """Each swap's two tiles, and where the line between them begins in `surplus`."""
    return [
        (first, second, _COLOURS * (first % size if second == first + 1 else size - 1 + first // size))
        for first, second in legal_swaps(size)
    ]


def surplus_of(board: Sequence[int]) -> list[int]:
    """For each line and colour, the tiles too many on its first side."""
    size, surplus = size_of(board), []
    for strips in ([board[n::size] for n in range(size)], [board[n * size : (n + 1) * size] for n in range(size)]):
        before = [0] * _COLOURS
        for strip in strips[:-1]:
            for colour in range(1, size + 1):
                before[colour] += strip.count(colour) - 1
            surplus += before
    return surplus


def lower_bound(surplus: list[int]) -> int:
    return sum(map(abs, surplus)) // 2


def changes(board: Sequence[int], surplus: list[int]) -> Iterator[tuple[int, Swap, int]]:
    """For each swap of unlike tiles: what it adds to the bound (-1, 0 or 1), the swap, and its line."""
    for first, second, line in swaps_by_line(size_of(board)):
        leaving, coming = board[first], board[second]
        if leaving != coming:
            yield 1 - (surplus[line + leaving] > 0) - (surplus[line + coming] < 0), (first, second), line


def after(surplus: list[int], board: Sequence[int], swap: Swap, line: int) -> list[int]:
    """`board` is the one before the swap."""
    surplus = surplus.copy()
    surplus[line + board[swap[0]]] -= 1
    surplus[line + board[swap[1]]] += 1
    return surplus
