"""Reads a board file of SJTU's Minesweeper course.

Such a file has a line `rows cols`, then rows of `X` for a mine and `.` for a safe cell, and then the start as `r c`.
"""

import re

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import PAIR, SEPARATORS, TextParser, board_text, packed

_ROW = re.compile(f"[.xX{SEPARATORS}]+")
_NUMBERS = re.compile(f"[-0-9{SEPARATORS}]+")


def recognise(lines: list[str], text: str) -> TextParser | None:
    """Return the parser if a size line stands above rows with an X, and nothing but lines of numbers follows them."""
    if not PAIR.fullmatch(lines[0]):
        return None
    others = [line for line in lines[1:] if not _NUMBERS.fullmatch(line)]
    if not others or not all(map(_ROW.fullmatch, others)) or not _ROW.fullmatch(lines[1]):
        return None
    return read_sjtu if re.search("[xX]", "".join(others)) else None


def read_sjtu(text: str, where: str) -> Layout:
    """Return the layout of one of the course's board files, including its start."""
    board = board_text(text, where)
    header, *rest = board.filled()
    height, width = board.read_size(header, "a board of SJTU's course")
    row_count = next((index for index, line in enumerate(rest) if _NUMBERS.fullmatch(line.text)), len(rest))
    rows, below = packed(rest[:row_count]), rest[row_count:]
    board.check_cells(rows, ".xX", "write X for a mine and . for a safe cell")
    board.check_shape(header, height, width, rows, "rows, then columns")
    if not below:
        problem = '"X" is a mine in some grids and an unknown cell in others'
        mend = 'add the start below as "row column", as in SJTU\'s files, or write * for a mine'
        raise board.error(rows[-1], f"{problem}; {mend}")
    start = PAIR.fullmatch(below[0].text)
    if not start or len(below) > 1:
        problem = 'the rows must be followed by the start alone, as "row column"; a list of moves is no layout'
        raise board.error(below[1] if start else below[0], problem)
    y, x = map(int, start.groups())
    counting = "the row comes first, and both count from 0 at the top left"
    if not (0 <= y < height and 0 <= x < width):
        raise board.error(below[0], f"the start {y} {x} is off the board; choose a cell on it ({counting})")
    if rows[y].text[x] != ".":
        problem = f"the start {y} {x} is on a mine, in line {rows[y].number}; choose a safe cell ({counting})"
        raise board.error(below[0], problem)
    return board.layout(rows, "xX")._replace(start=y * width + x)
