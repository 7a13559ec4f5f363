"""This module writes text, tables and boards in a terminal.

Text from users is never read as markup, and no escape codes are written unless colour is wanted.
"""

import os
from collections.abc import Callable, Mapping
from typing import TextIO

from rich.console import Console, RenderableType
from rich.text import Text

from minesweep_cli.game.layout import window
from minesweep_cli.game.packing import cell_of
from minesweep_cli.game.rules import Game
from minesweep_cli.text import wrapped

_COUNT_STYLES = dict(
    zip("12345678", ("blue", "green", "red", "magenta", "yellow", "cyan", "bold", "bold"), strict=True)
)
MAX_ROWS = 40  # At most this many rows of a board are drawn.

LEGEND = "? hidden  . no mines around  F flag  * mine  X the mine that was hit"

Face = tuple[str, str]  # A face is how one cell is drawn: its text, and its style in the notation of `rich`.


class Screen:
    """Writes text and drawings to a stream, in colour if that stream is a terminal and NO_COLOR is not set."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self.console = Console(
            file=out,
            markup=False,
            emoji=False,
            highlight=False,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
        )

    def show(self, drawing: RenderableType = "", style: str = "", indent: str = "") -> None:
        """Write a drawing or text, without spaces at the ends of lines.

        Text is wrapped to the terminal's width, and each continued line begins with `indent`.
        """
        if isinstance(drawing, str):
            drawing = Text(wrapped(drawing, self.console.width, indent), overflow="ignore")
        with self.console.capture() as captured:
            self.console.print(drawing, style=style, crop=False, soft_wrap=True)
        self._out.writelines(line.rstrip(" ") + "\n" for line in captured.get().splitlines())

    def suggest(self, purpose: str, command: str) -> None:
        """Write what a command is good for, and then the command on a line of its own."""
        self.show(purpose)
        self.line(f"  {command}")

    def line(self, text: str) -> None:
        """Write one line of text without wrapping it, so that a user can copy it whole."""
        self._out.write(text + "\n")


def face(shown: str) -> Face:
    """Return the text and style for a cell that shows a digit, `?` or `F`."""
    if shown == "0":
        return ".", "dim"
    if shown == "F":
        return shown, "bold yellow"
    return shown, _COUNT_STYLES.get(shown, "")


def draw_cells(
    rows: int,
    cols: int,
    face_at: Callable[[int, int], Face],
    focus: tuple[int, int],
    width: int,
    height: int,
    cell_width: int = 1,
) -> Text:
    """Draw a board with its row and column numbers. `face_at(y, x)` gives each cell's text and style.

    If the board does not fit in `width` characters and `height` rows, only the part around the cell `focus` is drawn.
    """
    margin = len(str(rows - 1))
    step = cell_width + 1
    ys = window(rows, focus[0], height)
    xs = window(cols, focus[1], max(1, (width - margin - 1) // step))
    text = Text(no_wrap=True)
    for labels in _column_labels(xs, cell_width):
        text.append(" " * (margin + 1) + "".join(label.rjust(step) for label in labels) + "\n", "dim")
    for y in ys:
        text.append(f"{y:>{margin}} ", "dim")
        for x in xs:
            shown, style = face_at(y, x)
            text.append(" ")
            text.append(shown.rjust(cell_width), style)
        text.append("\n")
    if len(ys) < rows or len(xs) < cols:
        text.append(f"(part of a {rows}×{cols} board)\n", "dim")
    text.rstrip()
    return text


def _column_labels(xs: range, cell_width: int) -> list[list[str]]:
    """Return the lines of column numbers that go above a board.

    A number that is wider than a cell is split over several lines, to be read from top to bottom.
    """
    digits = len(str(xs[-1]))
    numbers = [str(x).rjust(digits) for x in xs]
    ends = reversed(range(digits, 0, -cell_width))
    return [[number[max(0, end - cell_width) : end] for number in numbers] for end in ends]


def draw_game(
    game: Game, width: int, height: int = MAX_ROWS, *, show_mines: bool, marks: Mapping[int, Face] | None = None
) -> Text:
    """Draw a game's current board, with the last move highlighted. `marks` gives other faces to some cells.

    If the board is too large to fit, only the part around the last move is drawn.
    """
    rows, cols = game.layout.rows, game.layout.cols
    view = game.view()
    mines = set(game.mines) if show_mines else set()
    last = cell_of(game.played[-1]) if game.played else game.layout.start

    def face_at(y: int, x: int) -> Face:
        cell = y * cols + x
        if cell == last and game.outcome == "mine":
            return "X", "bold white on red"
        if marks and cell in marks:
            return marks[cell]
        if cell in mines and view[y][x] == "?":
            return "*", "red"
        shown, style = face(view[y][x])
        if cell == last:
            style += " reverse"
        return shown, style

    return draw_cells(rows, cols, face_at, divmod(last or 0, cols), width, height)
