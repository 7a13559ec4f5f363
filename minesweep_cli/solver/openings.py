"""This module knows how to begin a game: the first click, and the early guesses in which the look-ahead is wrong.

Those guesses are in the book, `book.txt`, which `python training openings` writes.
"""

from functools import cache

from minesweep_cli.game.layout import FirstClick
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.deduction import settle
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.tables import BOOK_FILE, read_table

# A position is early, and recurs from game to game, while no more than this many of its cells are open or proven.
MAX_EARLY_DECIDED = 14
# With this share of mined cells or more, a first click that opens an area is best made one cell further in.
_DENSE = 0.18
_BOOK = read_table(BOOK_FILE)


def first_click(rows: int, cols: int, mines: int, rule: FirstClick | None) -> tuple[int, int]:
    """Return the `(y, x)` of the best first click."""
    if rule != "opening":
        return 0, 0  # A corner has the fewest neighbours, and so most often shows a 0.
    inset = 3 if mines >= _DENSE * rows * cols else 2
    return min(inset, (rows - 1) // 2), min(inset, (cols - 1) // 2)


@cache
def book_for(rows: int, cols: int, mines: int) -> dict[object, int]:
    """Return the book's guesses for one board, each under the `key_of` its position. Most boards have none."""
    guesses = {}
    for line in _BOOK:
        board, guess, opened = line[:3], line[3], line[4:]
        if board == [rows, cols, mines]:
            position = Position(rows, cols, mines)
            position.see(list(zip(opened[::2], opened[1::2], strict=True)))
            settle(position, Budget())
            guesses[key_of(position)] = guess
    return guesses


def key_of(position: Position) -> object:
    """Return a value that is equal for two positions of one board only if they are the same."""
    return bytes(position.state), frozenset(position.clues.items())
