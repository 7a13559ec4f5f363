"""What `collect` shows in a terminal."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from minesweep_cli.reports.terminal.screen import Screen, grid
from minesweep_cli.submissions.collecting import Collected
from minesweep_cli.text import count, one_line


def write_table(rows: Sequence[Collected], out: TextIO) -> None:
    screen = Screen(out)
    cells = ([row.name, row.interface or "-", row.file or "-", _state(row)] for row in rows)
    screen.show(grid(["name", "interface", "file", "state"], ([*map(one_line, each)] for each in cells), left=range(4)))
    screen.show()
    for row in rows:
        for note in _notes(row):
            screen.show(one_line(f"{row.name}: {note}."))
    changed, problems = sum(row.changed for row in rows), sum(bool(row.problem) for row in rows)
    screen.show(f"{count(len(rows), 'submission')}: {changed:,} new or changed, {problems:,} with a problem.", "bold")


def _state(row: Collected) -> str:
    return ", ".join(["problem"] * bool(row.problem) + ["late"] * row.late + ["unchanged"] * (not row.changed)) or "ok"


def _notes(row: Collected) -> Iterator[str]:
    if row.problem:
        yield row.problem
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
