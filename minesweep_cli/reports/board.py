"""Draws a board in a terminal."""

from collections.abc import Callable

from rich.text import Text

from minesweep_cli.game.geometry import window
from minesweep_cli.game.rules import Game

_COUNT_STYLES = dict(
    zip("12345678", ("blue", "green", "red", "magenta", "yellow", "cyan", "bold", "bold"), strict=True)
)
MAX_ROWS = 40

LEGEND = "? hidden  . no mines around  F flag  * mine  X the mine that was hit"

Face = tuple[str, str]  # text and style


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
    last = game.played[-1] >> 1 if game.played else game.layout.start

    def face_at(y: int, x: int) -> Face:
        cell = y * cols + x
        if cell == last and game.outcome == "mine":
            return "X", "bold white on red"
        if cell in mines and view[y][x] == "?":
            return "*", "red"
        shown, style = face(view[y][x])
        return shown, f"{style} reverse" if cell == last else style

    return draw_cells(rows, cols, face_at, divmod(last or 0, cols), width, height)
