"""Prints the result of `minesweep grade`, a row for each entrant, as a table, as CSV or as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from minesweep_cli.reports import wording
from minesweep_cli.reports.formats import csv, json
from minesweep_cli.reports.grade_wording import number
from minesweep_cli.reports.terminal.grid import Grid
from minesweep_cli.reports.terminal.screen import Screen
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.grades import Grade
from minesweep_cli.verdicts.report import Report


def write_json(grades: Sequence[Grade], out: TextIO) -> None:
    json.write({"format": 1}, out, grades=map(json.grade_fields, grades))


def write_csv(grades: Sequence[Grade], out: TextIO) -> None:
    rows = [_csv_row(grade) for grade in grades]
    csv.write(list(rows[0]), rows, out)


def _csv_row(grade: Grade) -> dict[str, Any]:
    row = json.grade_fields(grade)
    for suite in row.pop("suites"):
        row[f"score_in_{suite['name']}"] = suite["score"]
        row[f"win_rate_in_{suite['name']}"] = suite["win_rate"]
    return row


def write_table(grades: Sequence[Grade], report: Report, out: TextIO) -> None:
    """Write a row for each grade, then the notes. `report` is the leaderboard from which the grades were made."""
    screen = Screen(out)
    rules = [part.rule for part in grades[0].parts]
    suite_headings = [f"{one_line(rule.suite)}\n/{number(rule.points)}" for rule in rules]
    headings = ["name", "id", *suite_headings, "late", f"mark\n/{number(grades[0].max_score)}"]
    screen.show(f"Marks of {count(len(grades), 'entrant')}", "bold")
    screen.show(Grid(headings, map(_cells, grades), left=(0, 1)))
    if notes := list(_notes(grades, report)):
        screen.show()
        screen.show("\n".join(map(one_line, notes)))


def _cells(grade: Grade) -> list[str]:
    late = ""
    if grade.person.late:
        late = f"−{number(grade.late_points)}" if grade.late_points else "late"
    points = [number(part.points) for part in grade.parts]
    return [one_line(grade.name), one_line(grade.person.id or "-"), *points, late, number(grade.score)]


def _notes(grades: Sequence[Grade], report: Report) -> Iterator[str]:
    for grade in grades:
        if grade.reason:
            yield f"{grade.name} has nothing playable: {grade.reason}"
    graded_names = {grade.name for grade in grades}
    for row in report.current:
        if row.controller.label not in graded_names:
            yield f"{row.controller.label} is bundled, and gets no mark."
    graded_suites = {part.rule.suite for part in grades[0].parts}
    if others := [suite for suite in report.setup.suites if suite not in graded_suites]:
        yield f"The rubric gives no points for {', '.join(others)}."
    if report.is_adjusted:
        yield "The points go by win rates that are adjusted for luck."
    settings = report.setup.settings
    yield from wording.protection_notes(settings["isolation"], allows_network=settings["allow_network"])
