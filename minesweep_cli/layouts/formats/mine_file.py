"""Reads a `.mine` file, which has a header `WIDTHxHEIGHTxMINES` and then a row of the board on each line."""

import re

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import Line, TextParser, board_text, packed
from minesweep_cli.text import count

HEADER = re.compile(r"([0-9]{1,9})[xX×]([0-9]{1,9})[xX×]([0-9]{1,9})")
_DAMAGED_OR_WHOLE_HEADER = re.compile(r"\s*[1-9][0-9]* *[xX×] *[0-9]+ *(?:[xX×][ 0-9]*)?[\s,;]*")
_MINE_SIGNS = "MmF?"
_SAFE_SIGNS = "Hh012345678"
_LEGEND = "write H or 0 to 8 for a safe cell, and M, m, F or ? for a mine"


def recognise(lines: list[str], text: str) -> TextParser | None:
    """Return the `.mine` parser if the first line is a WIDTHxHEIGHTxMINES header, even a truncated one."""
    return read_mine_file if _DAMAGED_OR_WHOLE_HEADER.fullmatch(lines[0]) else None


def without_text_below(lines: list[Line], signs: str) -> list[Line]:
    """Return the lines below a header, without any lines of text at their end, where a solver may sign its file.

    A line is text if it has two different letters that are not among the `signs` of cells. A line with only one such
    letter is kept, since it may be a row with a typing error.
    """
    cell_letters = set(f"M{signs}".upper())
    end = len(lines)
    while end and len(set(filter(str.isalpha, lines[end - 1].text.upper())) - cell_letters) > 1:
        end -= 1
    return lines[:end]


def read_mine_file(text: str, where: str) -> Layout:
    """Return the layout of a `.mine` file. The rows must show as many mines as the header states."""
    board = board_text(text, where)
    header, *lines = packed(board.filled())
    rows = without_text_below(lines, _SAFE_SIGNS + _MINE_SIGNS)
    numbers = HEADER.fullmatch(header.text)
    if not numbers:
        raise board.error(header, "this is not a whole .mine header; write WIDTHxHEIGHTxMINES, as in 30x16x99")
    width, height, mine_count = map(int, numbers.groups())
    board.check_size(header, height, width)
    board.check_cells(rows, _SAFE_SIGNS + _MINE_SIGNS, _LEGEND)
    board.check_shape(header, height, width, rows, "width, then height")
    layout = board.layout(rows, _MINE_SIGNS)
    if len(layout.mines) != mine_count:
        raise board.error(
            header,
            f"the header gives {count(mine_count, 'mine')}, but the rows show {len(layout.mines):,}; "
            "mend the count, or mark every mine with M (a saved position may hide some under H)",
        )
    return layout
