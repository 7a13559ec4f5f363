"""Holds what the text formats of boards share: numbered lines, and checks on a board's size, cells and shape."""

import re
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE, Layout
from minesweep_cli.text import count, quoted

# A parser takes a file's text, and the file's name for its error messages.
TextParser = Callable[[str, str], Layout | list[Layout]]

SEPARATORS = " \t,;"
# This matches a line of two numbers, such as a size or a start.
PAIR = re.compile(r"[ \t]*(-?[0-9]{1,9})[ \t,;]+(-?[0-9]{1,9})[ \t,;]*")

# These limits leave room for borders, padding and comments around the largest board.
_MAX_LINES = 16 * MAX_SIDE
_MAX_LINE_LENGTH = 16 * MAX_SIDE
# Some programs draw a cell as "#". So a "#" begins a comment only if a character that is no cell follows it.
_COMMENT_TEXT = re.compile(r"[^#.*0-9xXHMmF?|,;\s]")
# This table undoes what web pages and word processors do to spaces and dots.
_TO_ASCII = str.maketrans({"\xa0": " ", "\u3000": " ", "\u200b": None, "…": "..."})
_NO_SEPARATORS = str.maketrans("", "", SEPARATORS)


class Line(NamedTuple):
    """A line of a file, with its number, counted from 1."""

    number: int
    text: str

    def is_blank(self) -> bool:
        """Tell whether the line holds nothing but separators."""
        return not self.text.strip(SEPARATORS)


class BoardText(NamedTuple):
    """Holds the numbered lines of a board's file, and checks them. Each error names the file and the line."""

    # This is the file's name, with which each error message begins.
    where: str
    # Comments are gone from these lines. Blank lines stay, since a row may be all spaces.
    lines: list[Line]

    def error(self, line: Line, problem: str) -> InputError:
        return InputError(f"{self.where}:{line.number}: {problem}")

    def filled(self) -> list[Line]:
        """Return the lines that are not blank."""
        return [line for line in self.lines if not line.is_blank()]

    def read_size(self, line: Line, what: str) -> tuple[int, int]:
        """Return the numbers of a `rows cols` line. `what` names the kind of board for an error, as in "a world"."""
        size = PAIR.fullmatch(line.text)
        if not size:
            raise self.error(line, f'{what} begins with its size; write "rows cols" here')
        rows, cols = map(int, size.groups())
        self.check_size(line, rows, cols)
        return rows, cols

    def check_size(self, line: Line, rows: int, cols: int) -> None:
        """Raise InputError, naming `line`, if a side of the board is below 1 or above `MAX_SIDE`."""
        if not (1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE):
            size = f"{count(rows, 'row')} and {count(cols, 'column')}"
            raise self.error(line, f"the board has {size}; keep each from 1 to the limit of {MAX_SIDE}")

    def check_cells(self, rows: list[Line], allowed: str, legend: str) -> None:
        """Raise InputError if a row holds a character that is not in `allowed`. `legend` is the advice to give."""
        for row in rows:
            if rest := row.text.lstrip(allowed):
                raise self.error(row, f"{quoted(rest[0])} is not a cell; {legend}")

    def check_shape(self, header: Line, height: int, width: int, rows: list[Line], order: str) -> None:
        """Raise InputError unless `rows` have the height and width that the line `header` states.

        `order` tells the user which of the header's numbers comes first, as in "rows, then columns".
        """
        widths = {len(row.text) for row in rows}
        if len(rows) == height and widths == {width}:
            return
        said = f"line {header.number} gives {count(height, 'row')} of {count(width, 'cell')}"
        if len(rows) == width and widths == {height}:
            problem = f"{said}, but the board has {width} of {height}; swap the two numbers, which are {order}"
            raise self.error(header, problem)
        if len(rows) < height:
            problem = f"{said}, but the file ends after {count(len(rows), 'row')}; copy it again, or mend the size"
            raise self.error(rows[-1] if rows else header, f"the board is cut short: {problem}")
        for row in rows[:height]:
            if len(row.text) != width:
                raise self.error(row, f"this row has {count(len(row.text), 'cell')}, but {said}; mend one of the two")
        raise self.error(rows[height], f"{said}, but the file goes on; mend the size, or give each board its own file")

    def layout(self, rows: list[Line], mine_signs: str) -> Layout:
        """Return the layout that the rows depict, in which each character in `mine_signs` is a mine.

        The caller has checked that every cell is valid, and that all the rows have the same length.
        """
        # If there are too many rows, the error names the first one past the limit.
        self.check_size(rows[min(len(rows) - 1, MAX_SIDE)], len(rows), len(rows[0].text))
        cells = "".join(row.text for row in rows)
        # A board may have a million cells, so the mines are picked out without a loop in Python.
        mines = tuple(compress(range(len(cells)), map(mine_signs.__contains__, cells)))
        if len(mines) == len(cells):
            raise self.error(rows[0], "every cell is a mine; leave at least one safe cell")
        return Layout(len(rows), len(rows[0].text), mines)


def board_text(text: str, where: str) -> BoardText:
    """Split the text of one board into lines without comments. Raise InputError if it is too long for any board."""
    pieces = text.removesuffix("\n").split("\n", _MAX_LINES)
    typed, excess = pieces[:_MAX_LINES], pieces[_MAX_LINES:]
    if "".join(excess).strip():
        raise InputError(f"{where}:{_MAX_LINES + 1}: a board has a limit of {MAX_SIDE} rows; give each its own file")
    board = BoardText(where, uncommented(typed))
    for line in board.lines:
        if len(line.text) > _MAX_LINE_LENGTH:
            raise board.error(line, f"this row is over the limit of {MAX_SIDE} cells; put each row on its own line")
    return board


def uncommented(typed: list[str]) -> list[Line]:
    """Number the lines of a file, and remove its comments and any Markdown code fences."""
    lines = []
    for number, text in enumerate(typed, 1):
        if not text.isascii():
            text = text.translate(_TO_ASCII)
        before, _, after = text.partition("#")
        if after and _COMMENT_TEXT.search(after):
            if before.strip():
                lines.append(Line(number, before.rstrip()))
        elif not text.startswith("```"):
            lines.append(Line(number, text))
    return lines


def packed(rows: list[Line]) -> list[Line]:
    """Return the rows without the separators between their cells."""
    return [Line(row.number, row.text.translate(_NO_SEPARATORS)) for row in rows]
