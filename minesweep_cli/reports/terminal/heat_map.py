"""What `analyze` shows in a terminal. Colour only repeats what the characters say."""

from heapq import nsmallest
from textwrap import wrap
from typing import TextIO

from rich.text import Text

from minesweep_cli.analysis.positions import YX, Analysis
from minesweep_cli.reports.terminal.screen import MAX_ROWS, Face, Screen, draw_cells, face
from minesweep_cli.reports.wording import percent
from minesweep_cli.text import count

_BARS, _LETTERS = "▁▂▃▄▅▆▇█", "abcdefgh"  # an eighth of risk each; never digits, which are clues
_HEAT = (148, 184, 220, 214, 208, 202, 196, 160)
_LISTED = 24
_GLUE = "\xa0"  # a space at which no line breaks
LEGEND = "  ".join(key.replace(" ", _GLUE) for key in ("S safe", "* mine", "G best guess", ". open, no mines around"))


def write_table(analysis: Analysis, out: TextIO) -> None:
    screen = Screen(out)
    screen.line(f"{len(analysis.rows)}×{len(analysis.rows[0])}, {count(analysis.mine_count, 'mine')}\n")
    drawing, scale = draw(analysis, screen, analysis.best_guess or (0, 0), MAX_ROWS)
    screen.show(drawing)
    rest = ["--format json gives every cell."] * ("part of" in drawing.plain)
    for sentence in (*rest, "", LEGEND, scale, "", *_advice(analysis), *_flag_notes(analysis)):
        for line in wrap(sentence, screen.console.width) or [""]:
            screen.line(line.replace(_GLUE, " "))


def draw(analysis: Analysis, screen: Screen, focus: YX, height: int) -> tuple[Text, str]:
    """The map, and a line that explains its scale."""
    width = screen.console.width
    rows, cols = len(analysis.rows), len(analysis.rows[0])
    roomy = len(str(rows - 1)) + 1 + 4 * cols <= width
    levels = _LETTERS if screen.console.options.ascii_only else _BARS
    marks = _marks(analysis)

    def face_at(y: int, x: int) -> Face:
        risk = analysis.probabilities[y][x]
        if risk is None:
            return face(analysis.rows[y][x])
        level = min(int(risk * 8), 7)
        if roomy:
            return marks.get((y, x), (f"{min(max(round(risk * 100), 1), 99)}%", f"color(16) on color({_HEAT[level]})"))
        return marks.get((y, x), (levels[level], f"color({_HEAT[level]})"))

    scale = "Risk up to: " + "  ".join(f"{sign}{_GLUE}{(at + 1) / 8:.0%}" for at, sign in enumerate(levels))
    drawing = draw_cells(rows, cols, face_at, focus, width, height, 3 if roomy else 1)
    return drawing, "A percentage is the chance of a mine." if roomy else scale


def _marks(analysis: Analysis) -> dict[YX, Face]:
    marks = {analysis.best_guess: ("G", "bold bright_white on blue")} if analysis.best_guess else {}
    marks.update(dict.fromkeys(analysis.safe, ("S", "color(16) on color(46)")))
    marks.update(dict.fromkeys(analysis.mines, ("*", "bold bright_white on color(88)")))
    return marks


def _advice(analysis: Analysis) -> list[str]:
    if analysis.best_guess is None:
        return ["Every safe cell is open: the game is won."]
    if analysis.safe:
        return [
            f"{count(len(analysis.safe), 'safe cell')}, as [y,{_GLUE}x]: {_listed(analysis.safe)}",
            "No guess is needed.",
        ]
    risks = {(y, x): p for y, row in enumerate(analysis.probabilities) for x, p in enumerate(row) if p is not None}
    guess, lowest = analysis.best_guess, nsmallest(4, risks, key=risks.__getitem__)
    why = " It is not the safest, but should win more often." if risks[guess] > risks[lowest[0]] else ""
    return [
        "No cell is provably safe.",
        f"Best guess, as [y,{_GLUE}x]: {_cell(guess)}, with a {percent(risks[guess])} chance of a mine.{why}",
        "Lowest risks: " + ", ".join(f"{_cell(cell)}{_GLUE}{percent(risks[cell])}" for cell in lowest),
    ]


def _flag_notes(analysis: Analysis) -> list[str]:
    flags = {(y, x) for y, row in enumerate(analysis.rows) for x, shown in enumerate(row) if shown == "F"}
    wrong = flags.intersection(analysis.safe)
    kinds = {"Flags on safe cells": wrong, "Flags that are not proven": flags.difference(wrong, analysis.mines)}
    return [f"{title}: {_listed(sorted(cells))}" for title, cells in kinds.items() if cells]


def _listed(cells: list[YX]) -> str:
    more = f" and {len(cells) - _LISTED:,} more" if len(cells) > _LISTED else ""
    return " ".join(map(_cell, cells[:_LISTED])) + more


def _cell(cell: YX) -> str:
    return f"[{cell[0]},{_GLUE}{cell[1]}]"
