"""Reads a "world", which is the board file of UC Irvine's Minesweeper course project.

A world has a line `rows cols`, then the start as `x y`, counted from 1 at the bottom left, then rows of 0 and 1.
"""

import re

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats import mbf
from minesweep_cli.layouts.formats.lines import PAIR, SEPARATORS, TextParser, board_text, packed


def recognise(lines: list[str], text: str) -> TextParser | None:
    """Return a parser if the file begins with a size line, and the lines after it are not a plain grid."""
    size = PAIR.fullmatch(lines[0])
    if not size or size[1].startswith("0") or not _is_world(lines):
        return None
    # An MBF board in hex, with two bytes on each line, also begins with two lines of two numbers.
    if len(lines) > 1 and mbf.is_hex_in_pairs(lines, text):
        return mbf.read_hex
    return read_world


def read_world(text: str, where: str) -> Layout:
    """Parse a board in UC Irvine's "world" format, and return its layout, including the starting cell."""
    board = board_text(text, where)
    header, *rest = board.filled()
    height, width = board.read_size(header, "a world")
    if not rest:
        raise board.error(header, "the board is cut short after its size; copy the file again")
    start_line = rest[0]
    rows = packed(rest[1:])
    start = PAIR.fullmatch(start_line.text)
    if not start:
        advice = 'add it as "x y", or give --board-format grid to play without one'
        raise board.error(start_line, f"this looks like a UC Irvine world without its start; {advice}")
    if width == 2 and len(rest) == height and set(start.groups()) <= {"0", "1"}:
        raise board.error(
            start_line,
            "this reads two ways: as the start of a world that lacks a row, or as a grid's first row; "
            "add the row, or write the grid with * and .",
        )
    board.check_cells(rows, "01", "in a world, write 1 for a mine and 0 for a safe cell")
    board.check_shape(header, height, width, rows, "rows, then columns")
    layout = board.layout(rows, "1")
    x, y = map(int, start.groups())
    counting = "x is the column and y the row, from 1 at the bottom left"
    if not (1 <= x <= width and 1 <= y <= height):
        problem = f"the start {x} {y} is off the board; keep it within {width} {height} ({counting})"
        raise board.error(start_line, problem)
    row = rows[height - y]
    if row.text[x - 1] == "1":
        problem = f"the start {x} {y} is on a mine, in line {row.number}; choose a safe cell ({counting})"
        raise board.error(start_line, problem)
    return layout._replace(start=(height - y) * width + x - 1)


def _is_world(lines: list[str]) -> bool:
    """Tell whether the lines are a board in UC Irvine's "world" format, perhaps damaged, rather than a plain grid.

    The caller has checked that the first line is two numbers.
    """
    rest = "".join(lines[1:])
    if any(sign in rest for sign in "*.|"):
        return False
    if lines[0].split() in (["1", "0"], ["1", "1"]) and _is_grid_of_two_columns(lines):
        return False
    if len(lines) == 1:
        return True
    if PAIR.fullmatch(lines[1]):
        # A table of scores in two columns begins like this too, but every later line of it has a longer number.
        return len(lines) == 2 or any(not re.search("[2-9][0-9]|[0-9][2-9]", line) for line in lines[2:])
    if not rest.strip(f"01{SEPARATORS}"):
        # Spaced rows of 0 and 1 are a world that has lost its start. Without spaces, they are a plain grid.
        return len(lines[1].split()) > 1
    # A lone short number is what is left of a world that was cut off within its start.
    return len(lines) == 2 and len(rest.strip()) <= 4


def _is_grid_of_two_columns(lines: list[str]) -> bool:
    """Tell whether every line consists of two cells separated by whitespace, each of them 0 or 1."""
    rows = [line.split() for line in lines]
    return all(len(cells) == 2 and set(cells) <= {"0", "1"} for cells in rows)
