"""This module packs a move or a changed cell into one integer, and a list of such integers into bytes.

A move is `cell << 1 | use_flag`. A change is `cell << 4 | shown`, where `shown` is a count or FLAG. For speed,
`minefield.py`, `view.py` and the kernel shift these bits themselves. All other code calls the functions here.
"""

import sys
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from minesweep_cli.game.layout import neighbours

OFF_BOARD = -1  # This stands for any move outside the board.
# A bot from a university course sends this in place of a move, to claim that it has opened every safe cell.
ALL_UNCOVERED = -2
FLAG = 9
MAX_SMALL_TURN = 126  # A turn with more changes is a large turn. The kernel's `turns.h` has the same limit.

_BIG_ENDIAN = sys.byteorder == "big"


def pack_move(use_flag: int, y: int, x: int, rows: int, cols: int) -> int:
    """Return a move as one integer, which is OFF_BOARD if the cell is not on the board."""
    return (y * cols + x) << 1 | use_flag if 0 <= y < rows and 0 <= x < cols else OFF_BOARD


def unpack_move(move: int, cols: int) -> tuple[bool, int, int]:
    """Return a packed move as `(use_flag, y, x)`."""
    return (bool(move & 1), *divmod(move >> 1, cols))


def opening(cell: int) -> int:
    """Return the packed move that opens a cell."""
    return cell << 1


def cell_of(move: int) -> int:
    return move >> 1


def is_flag(move: int) -> bool:
    return bool(move & 1)


def opened_by(moves: Iterable[int]) -> list[int]:
    """Return the cells that these packed moves open. Moves that set a flag are left out."""
    return [move >> 1 for move in moves if not move & 1]


def unpack_change(change: int) -> tuple[int, int]:
    """Return a packed change as its cell and what that cell shows, which is a count or FLAG."""
    return change >> 4, change & 15


def opened_cells(changes: Iterable[int]) -> list[tuple[int, int]]:
    """Return `(cell, count)` for each cell that these packed changes open. Flags are left out."""
    return [(change >> 4, change & 15) for change in changes if change & 15 != FLAG]


def changed_cells(changes: Iterable[int]) -> list[int]:
    return [change >> 4 for change in changes]


def chosen_cells(changes: Iterable[int], rows: int, cols: int) -> list[int]:
    """Return the cells that these packed changes open, except those that opened automatically as neighbours of a 0."""
    chosen = []
    flooded: set[int] = set()
    for cell, count in opened_cells(changes):
        if cell not in flooded:
            chosen.append(cell)
        if not count:
            flooded.update(neighbours(rows, cols, cell))
    return chosen


class LargeTurn(NamedTuple):
    """Holds a turn that changes many cells, in a form that a worker can apply quickly.

    The referee prepares this form while the controller's clock is stopped. Most cells of a flood are zeros that lie
    side by side. So a worker sets the flags, opens whole spans of cells as zeros, and then corrects the other counts.
    """

    listed: Sequence[int]  # The controller is told of these cells, in this order.
    flagged: Sequence[int]  # A flood may have opened one of these cells later in the turn.
    span_starts: Sequence[int]  # A span is a run of consecutive open cells. It begins with this cell.
    span_ends: Sequence[int]  # A span ends before this cell.
    numbered: Sequence[int]  # These open cells have a count above 0.
    counts: Sequence[int]  # Each count belongs to the cell at the same place in `numbered`.


def arrange(changes: Sequence[int], listed: Iterable[int]) -> LargeTurn:
    """Convert a turn's packed changes into a LargeTurn, which a worker can apply faster.

    `listed` holds the cells that will be reported to the controller as changed.
    """
    flagged, starts, ends, numbered, counts = (array("i") for _ in range(5))
    end = -1  # The current span ends before this cell.
    for change in sorted(changes):
        cell, shown = change >> 4, change & 15
        if shown == FLAG:
            flagged.append(cell)
            continue
        if shown:
            numbered.append(cell)
            counts.append(shown)
        if cell != end:
            if starts:
                ends.append(end)
            starts.append(cell)
        end = cell + 1
    if starts:
        ends.append(end)
    return LargeTurn(array("i", listed), flagged, starts, ends, numbered, counts)


def pack_large_turn(turn: LargeTurn) -> bytes:
    """Return a LargeTurn as bytes, in which each field is its length followed by its numbers.

    The numbers are in this machine's byte order, as the bytes never leave the machine.
    """
    packed = array("i")
    for field in turn:
        packed.append(len(field))
        packed.extend(field)
    return packed.tobytes()


def unpack_large_turn(data: memoryview) -> LargeTurn:
    """Return the LargeTurn that `pack_large_turn` packed. Its fields are views of `data`, not copies."""
    numbers = data.cast("i")
    fields = []
    at = 0
    while at < len(numbers):
        end = at + 1 + numbers[at]
        fields.append(numbers[at + 1 : end])
        at = end
    return LargeTurn(*fields)


def pack(numbers: Iterable[int]) -> bytes:
    """Return the numbers as little-endian 32-bit integers, so that a results file reads the same on every machine."""
    packed = array("i", numbers)
    if _BIG_ENDIAN:
        packed.byteswap()
    return packed.tobytes()


def unpack(data: bytes) -> Sequence[int]:
    """Return the numbers that `pack` turned into these bytes."""
    numbers = array("i", data)
    if _BIG_ENDIAN:
        numbers.byteswap()
    return numbers
