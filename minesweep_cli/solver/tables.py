"""This module reads the tables that `python training` makes for the solver."""

import os  # `pathlib` would slow the start of every worker that uses the solver.

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "weights.txt")
BOOK_FILE = os.path.join(os.path.dirname(__file__), "book.txt")


def read_table(path: str) -> list[list[int]]:
    """Return the rows of whole numbers in a table, in which `#` begins a line of comment."""
    with open(path, encoding="utf-8") as lines:
        return [list(map(int, line.split())) for line in lines if not line.startswith("#")]
