"""Moves and changed cells as integers, and lists of those as bytes.

A move is `cell << 1 | use_flag`. A change is `cell << 4 | shown`, where `shown` is a count or FLAG.
"""

import sys
from array import array
from collections.abc import Iterable, Sequence

OFF_BOARD = -1
FLAG = 9

_BIG_ENDIAN = sys.byteorder == "big"


def pack_move(use_flag: int, y: int, x: int, rows: int, cols: int) -> int:
    return (y * cols + x) << 1 | use_flag if 0 <= y < rows and 0 <= x < cols else OFF_BOARD


def unpack_move(move: int, cols: int) -> tuple[bool, int, int]:
    return (bool(move & 1), *divmod(move >> 1, cols))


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
