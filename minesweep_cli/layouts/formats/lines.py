"""What the text formats share: numbered lines, and the checks on a board's shape."""

import re
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE, Layout
from minesweep_cli.text import count, quoted

TextParser = Callable[[str, str], Layout | list[Layout]]  # takes the text, and the file's name for errors

SEPARATORS = " \t,;"
PAIR = re.compile(r"[ \t]*(-?[0-9]{1,9})[ \t,;]+(-?[0-9]{1,9})[ \t,;]*")

# Room for rules, padding and comments around the largest board.
_MAX_LINES = _MAX_LINE = 16 * MAX_SIDE
# Other programs draw a cell as "#", so only one with a word after it begins a comment.
_COMMENT_TEXT = re.compile(r"[^#.*0-9xXHMmF?|,;\s]")
_RETYPED = str.maketrans({"\xa0": " ", "\u3000": " ", "\u200b": None, "…": "..."})
_NO_SEPARATORS = str.maketrans("", "", SEPARATORS)


class Line(NamedTuple):
    number: int
    text: str


class BoardText(NamedTuple):
    where: str
    lines: list[Line]  # without comments; blank ones stay, since a row may be all spaces

    def error(self, line: Line, problem: str) -> InputError:
        return InputError(f"{self.where}:{line.number}: {problem}")

    def filled(self) -> list[Line]:
        return [line for line in self.lines if line.text.strip(SEPARATORS)]

    def check_size(self, line: Line, rows: int, cols: int) -> None:
        if not (1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE):
            size = f"{count(rows, 'row')} and {count(cols, 'column')}"
            raise self.error(line, f"the board has {size}; keep each from 1 to the limit of {MAX_SIDE}")

    def check_cells(self, rows: list[Line], allowed: str, legend: str) -> None:
        for row in rows:
            if rest := row.text.lstrip(allowed):
                raise self.error(row, f"{quoted(rest[0])} is not a cell; {legend}")

    def check_shape(self, header: Line, height: int, width: int, rows: list[Line], order: str) -> None:
        """Hold `rows` against the size that `header` gives, where `order` says which number comes first."""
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
        """From rows of one length, whose cells are checked."""
        self.check_size(rows[min(len(rows) - 1, MAX_SIDE)], len(rows), len(rows[0].text))
        cells = "".join(row.text for row in rows)
        mines = tuple(compress(range(len(cells)), map(mine_signs.__contains__, cells)))
        if len(mines) == len(cells):
            raise self.error(rows[0], "every cell is a mine; leave at least one safe cell")
        return Layout(len(rows), len(rows[0].text), mines)


def board_text(text: str, where: str) -> BoardText:
    typed = text.removesuffix("\n").split("\n", _MAX_LINES)
    if len(typed) > _MAX_LINES and typed.pop().strip():
        raise InputError(f"{where}:{_MAX_LINES + 1}: a board has a limit of {MAX_SIDE} rows; give each its own file")
    board = BoardText(where, uncommented(typed))
    for line in board.lines:
        if len(line.text) > _MAX_LINE:
            raise board.error(line, f"this row is over the limit of {MAX_SIDE} cells; put each row on its own line")
    return board


def uncommented(typed: list[str]) -> list[Line]:
    lines = []
    for number, text in enumerate(typed, 1):
        if not text.isascii():  # from a web page or a word processor
            text = text.translate(_RETYPED)
        before, _, after = text.partition("#")
        if after and _COMMENT_TEXT.search(after):
            if before.strip():
                lines.append(Line(number, before.rstrip()))
        elif not text.startswith("```"):
            lines.append(Line(number, text))
    return lines


def packed(rows: list[Line]) -> list[Line]:
    return [Line(row.number, row.text.translate(_NO_SEPARATORS)) for row in rows]
