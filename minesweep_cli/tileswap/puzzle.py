"""This module holds the rules of TileSwap, without any input or output.

A board of size N is a tuple of its colours, which are 1 to N, row by row. A tile is an index into that tuple, and a
swap is a pair of tiles.
"""

from collections.abc import Sequence
from functools import cache
from math import isqrt

MIN_SIZE, MAX_SIZE = 2, 9

Board = tuple[int, ...]
Swap = tuple[int, int]


class PuzzleError(ValueError):
    """Raised for a board or a move that the rules do not allow. The message is written for the player."""


def size_of(board: Sequence[int]) -> int:
    """Return the board's number of rows, which is also its number of columns and of colours."""
    return isqrt(len(board))


@cache
def legal_swaps(size: int) -> list[Swap]:
    """Return every pair of tiles that share a side, in sorted order."""
    across = [(tile, tile + 1) for tile in range(size * size) if (tile + 1) % size]
    down = [(tile, tile + size) for tile in range(size * (size - 1))]
    return sorted(across + down)


def swapped(board: Board, swap: Swap) -> Board:
    tiles = list(board)
    tiles[swap[0]], tiles[swap[1]] = board[swap[1]], board[swap[0]]
    return tuple(tiles)


def repeats(board: Board) -> int:
    """Return the number of repeated colours on the board, which is 0 if the board is solved.

    A tile counts once if its colour occurs earlier in its row, and once more if its colour occurs earlier in its
    column.
    """
    size = size_of(board)
    distinct = sum(len(set(board[n * size : (n + 1) * size])) + len(set(board[n::size])) for n in range(size))
    return 2 * len(board) - distinct


def is_repeated(board: Board, tile: int) -> bool:
    """Tell whether another tile in the same row or column has this tile's colour."""
    size = size_of(board)
    row, col = divmod(tile, size)
    return board[row * size : (row + 1) * size].count(board[tile]) > 1 or board[col::size].count(board[tile]) > 1


def as_typed(swap: Swap, size: int) -> list[int]:
    """Return a swap as a player types it: row, column, row, column, each counted from 1."""
    return [number + 1 for tile in swap for number in divmod(tile, size)]


class Puzzle:
    """Holds a game of TileSwap in progress. It remembers every earlier board, so that moves can be undone."""

    def __init__(self, start: Board) -> None:
        self.size = size_of(start)
        self._boards = [start]

    @property
    def start(self) -> Board:
        return self._boards[0]

    @property
    def board(self) -> Board:
        return self._boards[-1]

    @property
    def moves(self) -> int:
        return len(self._boards) - 1

    @property
    def is_solved(self) -> bool:
        return not repeats(self.board)

    def swap(self, row1: int, col1: int, row2: int, col2: int) -> None:
        """Swap two adjacent tiles, or raise PuzzleError. Rows and columns count from 1, as players type them."""
        for row, col in ((row1, col1), (row2, col2)):
            if not (1 <= row <= self.size and 1 <= col <= self.size):
                raise PuzzleError(f"({row}, {col}) is off the board: rows and columns go from 1 to {self.size}.")
        if abs(row1 - row2) + abs(col1 - col2) != 1:
            raise PuzzleError(f"({row1}, {col1}) and ({row2}, {col2}) are not adjacent: they must share a side.")
        first = (row1 - 1) * self.size + col1 - 1
        second = (row2 - 1) * self.size + col2 - 1
        self._boards.append(swapped(self.board, (first, second)))

    def undo(self) -> None:
        if not self.moves:
            raise PuzzleError("There is nothing to undo.")
        self._boards.pop()

    def restart(self) -> None:
        del self._boards[1:]
