"""A UC Irvine world: `rows cols`, then the start as `x y` from 1 at the bottom left, then rows of 0 and 1."""

import re

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats import mbf
from minesweep_cli.layouts.formats.lines import PAIR, SEPARATORS, TextParser, board_text, packed


def recognise(lines: list[str], text: str) -> TextParser | None:
    if not (size := PAIR.fullmatch(lines[0])) or size[1].startswith("0") or not _is_world(lines):
        return None
    # Hex at two bytes a line begins as a world does.
    return mbf.read_hex if len(lines) > 1 and mbf.is_hex_in_pairs(lines, text) else read_world


def read_world(text: str, where: str) -> Layout:
    board = board_text(text, where)
    header, *rest = board.filled()
    size = PAIR.fullmatch(header.text)
    if not size:
        raise board.error(header, 'a world begins with its size; write "rows cols" here')
    height, width = map(int, size.groups())
    board.check_size(header, height, width)
    if not rest:
        raise board.error(header, "the board is cut short after its size; copy the file again")
    start_line, rows = rest[0], packed(rest[1:])
    start = PAIR.fullmatch(start_line.text)
    if not start:
        problem = 'a world has its start here; add it as "x y", or delete the size line to have a grid with no start'
        raise board.error(start_line, problem)
    if width == 2 and len(rest) == height and {*start.groups()} <= {"0", "1"}:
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
    """For lines that begin with two numbers: whether a world follows, as opposed to a grid."""
    rest = "".join(lines[1:])
    if any(sign in rest for sign in "*.|") or (lines[0].split() in (["1", "0"], ["1", "1"]) and _two_columns(lines)):
        return False
    if len(lines) == 1:
        return True
    if PAIR.fullmatch(lines[1]):  # two columns of scores begin so too, but go on with longer numbers
        return len(lines) == 2 or any(not re.search("[2-9][0-9]|[0-9][2-9]", line) for line in lines[2:])
    # Spaced rows of 0 and 1 are a world that has lost its start; a lone number is what is left of one.
    spaced = len(lines[1].split()) > 1 and not rest.strip(f"01{SEPARATORS}")
    return spaced or (len(lines) == 2 and len(rest.strip()) <= 4 and bool(rest.strip(f"01{SEPARATORS}")))


def _two_columns(lines: list[str]) -> bool:
    return all(len(words := line.split()) == 2 and {*words} <= {"0", "1"} for line in lines)
