"""This module draws a position's chances of mines in a terminal, for `minesweep analyze` and for replays.

Colour only repeats what the characters say, so the map can be read without it.
"""

from collections.abc import Sequence
from heapq import nsmallest
from textwrap import wrap
from typing import TYPE_CHECKING, TextIO

from rich.text import Text

from minesweep_cli.analysis.positions import YX, Analysis
from minesweep_cli.reports.lessons import win_chance_cells
from minesweep_cli.reports.terminal.grid import Grid
from minesweep_cli.reports.terminal.screen import MAX_ROWS, Face, Screen, draw_cells, face
from minesweep_cli.reports.wording import percent
from minesweep_cli.text import count

if TYPE_CHECKING:
    from minesweep_cli.analysis.win_chances import WinChance

# Each sign stands for one eighth of the range of risks. Digits cannot serve, as they would look like clues.
_BARS = "▁▂▃▄▅▆▇█"
_LETTERS = "abcdefgh"
_HEAT = (148, 184, 220, 214, 208, 202, 196, 160)  # These terminal colours run from green to red, one for each eighth.
_MOST_LISTED = 24  # A sentence names at most this many cells.
_GLUE = "\xa0"  # No line is broken at this kind of space.
LEGEND = "  ".join(key.replace(" ", _GLUE) for key in ("S safe", "* mine", "G best guess", ". open, no mines around"))


def write_table(analysis: Analysis, out: TextIO, win_chances: Sequence["WinChance"] | None = None) -> None:
    """Write the report of `minesweep analyze`: the map, its legend, advice on the next move, and any win chances."""
    screen = Screen(out)
    screen.line(f"{len(analysis.rows)}×{len(analysis.rows[0])}, {count(analysis.mine_count, 'mine')}\n")
    drawing, scale = draw(analysis, screen, analysis.best_guess or (0, 0), MAX_ROWS)
    screen.show(drawing)
    sentences = ["", LEGEND, scale, "", *_advice(analysis), *_flag_notes(analysis)]
    if "part of" in drawing.plain:  # The drawing ends with these words if the board did not fit.
        sentences.insert(0, "--format json gives every cell.")
    for sentence in sentences:
        for line in wrap(sentence, screen.console.width) or [""]:
            screen.line(line.replace(_GLUE, " "))
    if win_chances:
        _write_win_chances(win_chances, screen)


def _write_win_chances(win_chances: Sequence["WinChance"], screen: Screen) -> None:
    rows = [[str(list(each.cell)), *win_chance_cells(each)] for each in win_chances]
    screen.show()
    screen.show(Grid(("cell", "risk", "wins", "95% interval"), rows))
    if win_chances[0].interval:
        note = "wins: if champion plays on, over sampled layouts. Where intervals overlap, the order may be chance; "
        screen.show(f"\n{note}more --samples narrow them.", "dim")
    else:
        screen.show("\nwins: if every later move is perfect.", "dim")


def draw(analysis: Analysis, screen: Screen, focus: YX, height: int) -> tuple[Text, str]:
    """Return a drawing of each hidden cell's chance of a mine, and a line that explains the drawing's scale.

    Each chance is drawn as a percentage if the screen is wide enough, and otherwise as a single character. If the board
    still does not fit, only the part around the cell `focus` is drawn.
    """
    width = screen.console.width
    rows, cols = len(analysis.rows), len(analysis.rows[0])
    percentages_fit = len(str(rows - 1)) + 1 + 4 * cols <= width
    levels = _LETTERS if screen.console.options.ascii_only else _BARS
    marks = _marks(analysis)

    def face_at(y: int, x: int) -> Face:
        risk = analysis.probabilities[y][x]
        if risk is None:
            return face(analysis.rows[y][x])
        if (y, x) in marks:
            return marks[y, x]
        level = min(int(risk * 8), 7)
        if percentages_fit:
            percentage = min(max(round(risk * 100), 1), 99)  # 0% and 100% would look like proofs.
            return f"{percentage}%", f"color(16) on color({_HEAT[level]})"
        return levels[level], f"color({_HEAT[level]})"

    if percentages_fit:
        drawing = draw_cells(rows, cols, face_at, focus, width, height, cell_width=3)
        return drawing, "A percentage is the chance of a mine."
    scale = "Risk up to: " + "  ".join(f"{sign}{_GLUE}{(at + 1) / 8:.0%}" for at, sign in enumerate(levels))
    return draw_cells(rows, cols, face_at, focus, width, height), scale


def _marks(analysis: Analysis) -> dict[YX, Face]:
    """Return the symbol and style of each cell that is not drawn as a risk: the best guess, safe cells and mines."""
    marks = {analysis.best_guess: ("G", "bold bright_white on blue")} if analysis.best_guess else {}
    marks.update(dict.fromkeys(analysis.safe, ("S", "color(16) on color(46)")))
    marks.update(dict.fromkeys(analysis.mines, ("*", "bold bright_white on color(88)")))
    return marks


def _advice(analysis: Analysis) -> list[str]:
    """Return the sentences that tell a player what to open next."""
    if analysis.best_guess is None:
        return ["Every safe cell is open: the game is won."]
    if analysis.safe:
        return [
            f"{count(len(analysis.safe), 'safe cell')}, as [y,{_GLUE}x]: {_listed(analysis.safe)}",
            "No guess is needed.",
        ]
    risks = {(y, x): p for y, row in enumerate(analysis.probabilities) for x, p in enumerate(row) if p is not None}
    guess = analysis.best_guess
    lowest = nsmallest(4, risks, key=risks.__getitem__)
    why = " It is not the safest, but should win more often." if risks[guess] > risks[lowest[0]] else ""
    return [
        "No cell is provably safe.",
        f"Best guess, as [y,{_GLUE}x]: {_cell(guess)}, with a {percent(risks[guess])} chance of a mine.{why}",
        "Lowest risks: " + ", ".join(f"{_cell(cell)}{_GLUE}{percent(risks[cell])}" for cell in lowest),
    ]


def _flag_notes(analysis: Analysis) -> list[str]:
    """Return the sentences that list the position's wrong flags and its unproven flags, if it has any."""
    flags = {(y, x) for y, row in enumerate(analysis.rows) for x, shown in enumerate(row) if shown == "F"}
    wrong = flags.intersection(analysis.safe)
    kinds = {"Flags on safe cells": wrong, "Flags that are not proven": flags.difference(wrong, analysis.mines)}
    return [f"{title}: {_listed(sorted(cells))}" for title, cells in kinds.items() if cells]


def _listed(cells: list[YX]) -> str:
    more = f" and {len(cells) - _MOST_LISTED:,} more" if len(cells) > _MOST_LISTED else ""
    return " ".join(map(_cell, cells[:_MOST_LISTED])) + more


def _cell(cell: YX) -> str:
    return f"[{cell[0]},{_GLUE}{cell[1]}]"
