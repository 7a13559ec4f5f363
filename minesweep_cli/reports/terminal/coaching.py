"""Writes what `explain --against` shows in a terminal: what costs a controller most, and a position that shows it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from rich.text import Text

from minesweep_cli.reports import coaching_wording as words
from minesweep_cli.reports.terminal.grid import Grid
from minesweep_cli.reports.terminal.screen import MAX_ROWS, Face, Screen, draw_cells, face
from minesweep_cli.verdicts.coaching import Coaching
from minesweep_cli.verdicts.examples import Example, RatedFork


def write_table(coachings: Sequence[Coaching], file: Path, out: TextIO) -> None:
    """Write a section for each controller. `file` is the results file, which the suggested commands name."""
    screen = Screen(out)
    for number, coaching in enumerate(coachings):
        if number:
            screen.show("\n")
        screen.show(words.lead(coaching), "bold")
        if coaching.guesses:
            screen.show()
            screen.show(Grid(words.PART_HEADINGS, words.part_rows(coaching), left=(0, 4)))
            screen.show()
        for note in words.notes(coaching):
            screen.show(note, "dim")
        if coaching.example:
            _write_example(coaching, coaching.example, file, screen)


def _write_example(coaching: Coaching, example: Example, file: Path, screen: Screen) -> None:
    screen.show("\n" + words.example_title(coaching, example), "bold")
    if rated := example.rated:
        screen.show(_drawing(rated, screen.console.width))
        screen.show()
        screen.show(Grid(words.CHOICE_HEADINGS, words.choice_rows(coaching, rated)))
        screen.show("\n" + words.why_better(rated))
        screen.show(words.choice_note(coaching, rated), "dim")
    screen.line("  " + words.example_command(coaching, example, file))


def _drawing(rated: RatedFork, width: int) -> Text:
    """Draw a position with both choices marked. Of a board that does not fit, draw the part around the bot's choice."""
    marks = {
        rated.own.worth.cell: (words.OWN_SIGN, "bold reverse red"),
        rated.reference.worth.cell: (words.REFERENCE_SIGN, "bold reverse green"),
    }

    def face_at(y: int, x: int) -> Face:
        return marks.get((y, x)) or face(rated.position[y][x])

    rows, cols = len(rated.position), len(rated.position[0])
    return draw_cells(rows, cols, face_at, rated.own.worth.cell, width, MAX_ROWS)
