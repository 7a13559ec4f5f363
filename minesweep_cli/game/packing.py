"""Moves and changed cells as integers, and lists of those as bytes.

A move is `cell << 1 | use_flag`. A change is `cell << 4 | shown`, where `shown` is a count or FLAG. Only this package
knows that: `rules` and `view` shift bits in their inner loops, and all other code calls these functions.
"""

import sys
from array import array
from collections.abc import Iterable, Sequence

OFF_BOARD = -1
ALL_UNCOVERED = -2  # no move: a course bot has now chosen every safe cell itself
FLAG = 9

_BIG_ENDIAN = sys.byteorder == "big"


def pack_move(use_flag: int, y: int, x: int, rows: int, cols: int) -> int:
    return (y * cols + x) << 1 | use_flag if 0 <= y < rows and 0 <= x < cols else OFF_BOARD


def unpack_move(move: int, cols: int) -> tuple[bool, int, int]:
    return (bool(move & 1), *divmod(move >> 1, cols))


def opening(cell: int) -> int:
    """The move that opens a cell."""
    return cell << 1


def cell_of(move: int) -> int:
    return move >> 1


def is_flag(move: int) -> bool:
    return bool(move & 1)


def opened_by(moves: Iterable[int]) -> list[int]:
    """The cells of those that are no flags."""
    return [move >> 1 for move in moves if not move & 1]


def unpack_change(change: int) -> tuple[int, int]:
    return change >> 4, change & 15


def opened_cells(changes: Iterable[int]) -> list[tuple[int, int]]:
    """Each cell that the changes open, with its count. Flags are left out."""
    return [(change >> 4, change & 15) for change in changes if change & 15 != FLAG]


def pack(numbers: Iterable[int]) -> bytes:
    """Little-endian 32-bit integers, so that a results file reads the same everywhere."""
    packed = array("i", numbers)
    if _BIG_ENDIAN:
        packed.byteswap()
    return packed.tobytes()


def unpack(data: bytes) -> Sequence[int]:
    numbers = array("i", data)
    if _BIG_ENDIAN:
        numbers.byteswap()
    return numbers
