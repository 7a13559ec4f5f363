"""Defines `minesweep grade`, which turns a results file into a mark for each entrant."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE, Grouped, format_option, options_of, was_typed
from minesweep_cli.errors import InputError
from minesweep_cli.options import Options, only_given
from minesweep_cli.text import natural_order

if TYPE_CHECKING:
    from minesweep_cli.verdicts.grades import Grade


@click.command(cls=Grouped)
@click.argument("file", type=RESULTS_FILE)
@format_option("table", "csv", "json", "gradescope")
@options_of("grade")
def grade(file: Path, format_name: str, **given: Any) -> None:
    """Give everyone in a results file a mark.

    The rubric is in the file of --config.

    \b
    Example:
      minesweep grade class.db --config course.yaml
      minesweep grade class.db --config course.yaml \\
        --gradebook canvas.csv --column "Project 1" > filled.csv
    """
    from minesweep_cli.cli import printing
    from minesweep_cli.reports import grades as grade_reports
    from minesweep_cli.results.store import Store
    from minesweep_cli.verdicts.grades import entrants_among, refuse_ungraded

    options = Options(**only_given(given))
    _refuse_wrong_options(options)
    with closing(Store.open(file)) as store:
        if format_name == "gradescope" and len(store.setup.current) > 1:
            raise InputError("--format gradescope is for one controller; use `report` with --config and --each FOLDER")
        report = printing.report_to_show(store, options, format_name)
        entrants = sorted(entrants_among(report.standings), key=lambda row: natural_order(row.controller.label.lower()))
        refuse_ungraded(report.setup, entrants, options)
        printing.warn_of_public_boards(report.setup)
        grades = [report.grades[row.number] for row in entrants]
        if options.gradebook:
            _print_gradebook(Path(options.gradebook), grades, options.column)
        elif format_name == "gradescope":
            printing.print_report(report, options, format_name)
        elif format_name == "json":
            grade_reports.write_json(grades, sys.stdout)
        elif format_name == "csv":
            grade_reports.write_csv(grades, sys.stdout)
        else:
            grade_reports.write_table(grades, report, sys.stdout)


def _refuse_wrong_options(options: Options) -> None:
    if not options.rubric:
        problem = f"{options.config}: has no rubric; add one" if options.config else "add --config FILE, with a rubric"
        raise InputError(f'{problem}, such as "rubric: {{beginner: {{points: 100}}}}"')
    if was_typed("gradebook") and was_typed("format_name"):
        raise InputError("--gradebook and --format each say what to print; give one of them")
    if was_typed("column") and not options.gradebook:
        raise InputError("--column names a column of a sheet; add --gradebook SHEET")


def _print_gradebook(sheet: Path, grades: Sequence["Grade"], column: str | None) -> None:
    from minesweep_cli.reports.gradebooks.filling import fill_gradebook

    filled = fill_gradebook(sheet, grades, column)
    sys.stdout.buffer.write(filled.content)
    for line in (*filled.notices, filled.summary):
        tell(line)
