"""Starting boards. Each has N tiles of every colour, so it can be solved, and none is solved already."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from minesweep_cli.tileswap.filling import fits
from minesweep_cli.tileswap.puzzle import Board, legal_swaps, repeats, swapped

_Item = TypeVar("_Item")


def shuffled_board(size: int, swaps: int, rng: Random) -> Board:
    """A random winning board, after so many random swaps."""
    while True:
        tiles: list[int] = []
        for _ in range(size * size):
            tiles.append(_pick([colour for colour in range(1, size + 1) if fits(tiles, colour, size)], rng))
        board = tuple(tiles)
        for _ in range(swaps):
            board = swapped(board, _pick(legal_swaps(size), rng))
        if repeats(board):
            return board


def random_board(size: int, rng: Random) -> Board:
    while True:
        board = tuple(sorted([*range(1, size + 1)] * size, key=lambda _: rng.random()))
        if repeats(board):
            return board


def _pick(items: Sequence[_Item], rng: Random) -> _Item:
    return items[int(rng.random() * len(items))]  # of a generator's methods, only this one is the same in every Python
