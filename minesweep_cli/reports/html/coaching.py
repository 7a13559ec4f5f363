"""Writes the page of `explain --against`, which shows what its screen shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from minesweep_cli.game.layout import window
from minesweep_cli.reports import coaching_wording as words
from minesweep_cli.reports.html.page import clipped, render
from minesweep_cli.reports.html.tables import Row, Table
from minesweep_cli.text import count
from minesweep_cli.verdicts.coaching import Coaching
from minesweep_cli.verdicts.examples import RatedFork

# Of a larger board, only this many rows and columns around the controller's choice are drawn.
_MAX_ROWS, _MAX_COLS = 20, 30


class _Board(NamedTuple):
    """Holds the part of a position that the page draws."""

    xs: range
    rows: dict[int, list[tuple[str, str]]]  # This maps each `y` to the text and the CSS class of each of its cells.
    note: str


def write_page(coachings: Sequence[Coaching], file: Path, out: TextIO) -> None:
    """Write one page with a section for each controller. `file` is the results file, which its commands name."""
    first = coachings[0]
    is_alone = len(coachings) == 1
    who = clipped(first.name) if is_alone else count(len(coachings), "controller")
    page = render(
        "coaching.html",
        title="What costs the most wins",
        subtitle=f"This page compares the guesses of {who} with those of {first.reference}, the reference bot.",
        conclusion=words.lead(first) if is_alone else f"Each of the {who} has its own section below.",
        controllers=[_section(coaching, file) for coaching in coachings],
    )
    out.write(page)


def _section(coaching: Coaching, file: Path) -> dict[str, Any]:
    """Return the values that the template `coaching.html` needs for one controller."""
    section: dict[str, Any] = {"name": coaching.name, "lead": words.lead(coaching), "notes": words.notes(coaching)}
    if coaching.guesses:
        rows = list(map(Row, words.part_rows(coaching)))
        section["parts"] = Table(f"Kinds of guess of {coaching.name}", words.PART_HEADINGS, rows, word_columns=(0, 4))
    if coaching.example:
        section["example"] = words.example_title(coaching, coaching.example)
        section["command"] = words.example_command(coaching, coaching.example, file)
        if rated := coaching.example.rated:
            rows = list(map(Row, words.choice_rows(coaching, rated)))
            note = words.choice_note(coaching, rated)
            section["choices"] = Table(f"Choices of {coaching.name}", words.CHOICE_HEADINGS, rows, (0,), note=note)
            section["board"] = _board(rated)
            section["key"] = (
                f"{words.OWN_SIGN} is the cell that {clipped(coaching.name)} opened. "
                f"{words.REFERENCE_SIGN} is the cell that {coaching.reference} would open."
            )
            section["why"] = words.why_better(rated)
    return section


def _board(rated: RatedFork) -> _Board:
    marks = {
        rated.own.worth.cell: (words.OWN_SIGN, "own"),
        rated.reference.worth.cell: (words.REFERENCE_SIGN, "reference"),
    }

    def face_at(y: int, x: int) -> tuple[str, str]:
        shown = rated.position[y][x]
        if (y, x) in marks:
            return marks[y, x]
        if shown == "?":
            return shown, "closed"
        return "" if shown == "0" else shown, "open"

    rows, cols = len(rated.position), len(rated.position[0])
    own_y, own_x = rated.own.worth.cell
    ys, xs = window(rows, own_y, _MAX_ROWS), window(cols, own_x, _MAX_COLS)
    note = f"This is part of a {rows}×{cols} board." if len(ys) < rows or len(xs) < cols else ""
    return _Board(xs, {y: [face_at(y, x) for x in xs] for y in ys}, note)
