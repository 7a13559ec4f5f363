"""This module makes the starting board of a TileSwap game, at random or from typed text. It also parses typed moves."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar
from unicodedata import normalize

from minesweep_cli.tileswap.filling import fits
from minesweep_cli.tileswap.puzzle import MAX_SIZE, MIN_SIZE, Board, PuzzleError, legal_swaps, repeats, swapped

_Item = TypeVar("_Item")
MAX_TEXT = 64 * 1024
_SEPARATORS = r"""[\s,;|()\[\]{}"'\u200b]+"""


def shuffled_board(size: int, swaps: int, rng: Random) -> Board:
    """Return an unsolved board, made by applying this many random swaps to a random solved board."""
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
    """Return an unsolved board on which all the tiles lie at random."""
    while True:
        board = tuple(sorted([*range(1, size + 1)] * size, key=lambda _: rng.random()))
        if repeats(board):
            return board


def _pick(items: Sequence[_Item], rng: Random) -> _Item:
    """Return a random item. This avoids `rng.choice`, as only `rng.random` is sure to be the same in every Python."""
    return items[int(rng.random() * len(items))]


def read_board(text: str, where: str) -> Board:
    """Read a board from text, or raise a PuzzleError whose message begins with `where`.

    The text has a line of colours for each row, with or without separators. `#` starts a comment.
    """
    if len(text) > MAX_TEXT:
        raise PuzzleError(f"{where}: is over {MAX_TEXT // 1024} KiB, too long for a board; give rows of numbers")
    rows = list(_numbered_rows(text, where))
    size = len(rows)
    if not MIN_SIZE <= size <= MAX_SIZE:
        raise PuzzleError(f"{where}: a board has {MIN_SIZE} to {MAX_SIZE} rows, a line each, and this has {size}")
    for number, row in rows:
        if len(row) != size:
            raise PuzzleError(f"{where}:{number}: this row has {len(row)} tiles; a board of {size} rows needs {size}")
        for colour in row:
            if not 1 <= colour <= size:
                raise PuzzleError(f"{where}:{number}: there is no colour {colour} on this board; use 1 to {size}")
    board = tuple(colour for _, row in rows for colour in row)
    counts = Counter(board)
    if any(counts[colour] != size for colour in range(1, size + 1)):
        found = ", ".join(f"{counts[colour]} of colour {colour}" for colour in range(1, size + 1))
        raise PuzzleError(f"{where}: cannot be solved: it needs {size} tiles of each colour, and has {found}")
    return board


def _numbered_rows(text: str, where: str) -> Iterator[tuple[int, list[int]]]:
    """Yield the line number and the colours of each row of a typed board."""
    for number, line in enumerate(normalize("NFKC", text).split("\n"), 1):
        if re.fullmatch(r"\s*(```\w*|[-+=|\s]*)\s*", line):  # This is a Markdown fence, or a rule in a table.
            continue
        without_comment = line.partition("#")[0]
        for piece in re.split(r"\]\s*,?\s*\[", without_comment):  # A line may hold several rows: [[1, 2], [2, 1]].
            if colours := _colours(piece, f"{where}:{number}"):
                yield number, colours


def read_move(line: str) -> list[int]:
    """Return the four numbers of a typed move, which are row, column, row and column, or raise PuzzleError."""
    words = _words(normalize("NFKC", line))
    if len(words) != 4 or not all(re.fullmatch(r"-?[0-9]{1,9}", word) for word in words):
        raise PuzzleError("That is not a move. Type row and column of two tiles, such as 1 1 1 2.")
    return list(map(int, words))


def _colours(line: str, where: str) -> list[int]:
    """Return the colours in one typed row. A colour may be written as a spreadsheet would, such as "2.0"."""
    words = _words(line)
    for word in words:
        if not re.fullmatch(r"[0-9]{1,9}(\.0+)?", word):
            raise PuzzleError(f"{where}: {word[:20]!r} is not a colour; write numbers, and begin a comment with #")
    numbers = [word.partition(".")[0] for word in words]
    if len(numbers) == 1:  # In a row without separators, each digit is a colour.
        return [int(digit) for digit in numbers[0]]
    return [int(number) for number in numbers]


def _words(line: str) -> list[str]:
    return [word for word in re.split(_SEPARATORS, line) if word]
