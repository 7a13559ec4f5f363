"""Prints the result of `minesweep collect` in a terminal."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from minesweep_cli.reports.terminal.grid import Grid
from minesweep_cli.reports.terminal.screen import Screen
from minesweep_cli.submissions.collecting import Collected
from minesweep_cli.text import count, one_line


def write_table(rows: Sequence[Collected], out: TextIO) -> None:
    """Write a table with a row for each person, then the notes on their submissions, and then a line of totals."""
    screen = Screen(out)
    screen.show(Grid(["name", "interface", "file", "state"], map(_values, rows), left=range(4)))
    screen.show()
    for row in rows:
        for note in _notes(row):
            screen.show(one_line(f"{row.name}: {note}."))
    changed = sum(1 for row in rows if row.changed)
    problems = sum(1 for row in rows if row.problem)
    screen.show(f"{count(len(rows), 'submission')}: {changed:,} new or changed, {problems:,} with a problem.", "bold")


def _values(row: Collected) -> list[str]:
    """Return the text of one person's row in the table."""
    return [one_line(row.name), row.interface or "-", one_line(row.file or "-"), _state(row)]


def _state(row: Collected) -> str:
    """Return the text of the "state" column, such as "ok". If several words apply, each gets a line."""
    words = []
    if row.problem:
        words.append("problem")
    if row.late:
        words.append("late")
    if not row.changed:
        words.append("unchanged")
    return "\n".join(words) or "ok"


def _notes(row: Collected) -> Iterator[str]:
    """Yield each remark that is printed below the table about this person."""
    if row.problem:
        yield row.problem
    if row.kept_newer:
        yield "the folder holds later work than this download, and is kept; to go back, move it away and collect again"
    if row.replaces:
        yield "this replaces an earlier submission"
    if row.moved_aside:
        yield f"edited files no longer play, and are kept as {', '.join(row.moved_aside)}"
    if row.passed_over:
        yield "passed over " + ", ".join(f"{file} ({kind})" for file, kind in row.passed_over)
    if row.missing_packages:
        yield f"its requirements.txt names {', '.join(row.missing_packages)}, not installed here"
    if row.links:
        yield f"left out {count(len(row.links), 'link')}, first {row.links[0]}"
    yield from row.notes
