"""Tables and boards in a terminal. Users' text stays text: no markup, and no escapes unless colour is wanted."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from minesweep_cli.game.layout import window
from minesweep_cli.game.packing import cell_of
from minesweep_cli.game.rules import Game

_COUNT_STYLES = dict(
    zip("12345678", ("blue", "green", "red", "magenta", "yellow", "cyan", "bold", "bold"), strict=True)
)
MAX_ROWS = 40

LEGEND = "? hidden  . no mines around  F flag  * mine  X the mine that was hit"

Face = tuple[str, str]  # text and style


class Screen:
    def __init__(self, out: TextIO) -> None:
        self._out = out
        self.console = Console(
            file=out,
            markup=False,
            emoji=False,
            highlight=False,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
        )

    def show(self, drawing: RenderableType = "", style: str = "") -> None:
        with self.console.capture() as captured:
            self.console.print(drawing, style=style)
        self._out.writelines(line.rstrip(" ") + "\n" for line in captured.get().splitlines())

    def line(self, text: str) -> None:
        """Never wrapped, so that it can be copied."""
        self._out.write(text + "\n")


def grid(headings: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = (0,)) -> Table:
    """The columns in `left` hold words, which fold; the others hold figures, which never do."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1), collapse_padding=True)
    for index, heading in enumerate(headings):
        words = index in left
        table.add_column(heading, justify="left" if words else "right", no_wrap=not words, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def face(shown: str) -> Face:
    """Of a cell in a player's view."""
    if shown == "0":
        return ".", "dim"
    return shown, "bold yellow" if shown == "F" else _COUNT_STYLES.get(shown, "")


def draw_cells(
    rows: int,
    cols: int,
    face_at: Callable[[int, int], Face],
    focus: tuple[int, int],
    width: int,
    height: int,
    cell_width: int = 1,
) -> Text:
    """The whole board, or as much around `focus` as fits."""
    margin = len(str(rows - 1))
    step = cell_width + 1
    ys = window(rows, focus[0], height)
    xs = window(cols, focus[1], max(1, (width - margin - 1) // step))
    text = Text(no_wrap=True)
    digits = len(str(xs[-1]))
    for low in reversed(range(0, digits, cell_width)):  # column numbers too wide for a cell read downwards
        labels = (str(x).rjust(digits)[max(0, digits - low - cell_width) : digits - low] for x in xs)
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


def draw_game(game: Game, width: int, height: int = MAX_ROWS, *, show_mines: bool) -> Text:
    rows, cols = game.layout.rows, game.layout.cols
    view, mines = game.view(), set(game.mines if show_mines else ())
    last = cell_of(game.played[-1]) if game.played else game.layout.start

    def face_at(y: int, x: int) -> Face:
        cell = y * cols + x
        if cell == last and game.outcome == "mine":
            return "X", "bold white on red"
        if cell in mines and view[y][x] == "?":
            return "*", "red"
        shown, style = face(view[y][x])
        return shown, f"{style} reverse" if cell == last else style

    return draw_cells(rows, cols, face_at, divmod(last or 0, cols), width, height)
