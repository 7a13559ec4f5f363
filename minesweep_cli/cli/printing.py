"""Prints a report in the chosen format, and sets the exit status from its gates (checks such as `--min-win-rate`)."""

import sys
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from minesweep_cli.cli.importing import quick_imports
from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.progress import track
from minesweep_cli.errors import InputError
from minesweep_cli.options import Options
from minesweep_cli.reports import fault_wording, wording
from minesweep_cli.reports.formats import FORMATS, report_format
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.signatures import is_report
from minesweep_cli.text import count, file_name, one_line
from minesweep_cli.verdicts.faults import Faults
from minesweep_cli.verdicts.grades import entrants_among, refuse_ungraded
from minesweep_cli.verdicts.hiding import is_hidden_by_default, report_without_boards
from minesweep_cli.verdicts.report import Report, make_report, only_controller


def refuse_two_kinds_of_rows(options: Options, format_name: str) -> None:
    if options.per_suite and options.per_game and format_name == "csv":
        raise InputError("--per-suite and --per-game each choose the rows of a CSV; give one of them")


def report_to_show(
    store: Store, options: Options, format_name: str, *, numbers: Collection[int] | None = None, only: int | None = None
) -> Report:
    """Build the report to print, with its boards hidden if they should be.

    `numbers` selects the controllers to rank, by their numbers in the store. By default, all current controllers are
    ranked. If `only` is a controller's number, the report shows that controller alone, with its rank among the others.
    """
    report = make_report(store, options, numbers, track)
    is_handed_back = only is not None or options.each or format_name == "gradescope"
    if options.rubric and is_handed_back:
        rows = [row for row in report.standings if row.number == only]
        if only is None:  # Gradescope needs a score in every file, and so also a mark for a bundled controller.
            rows = report.current if format_name == "gradescope" else entrants_among(report.standings)
        refuse_ungraded(report.setup, rows, options)
    if hides_boards([report.setup], options, format_name, shows_several=only is None and len(report.current) > 1):
        report = report_without_boards(report)
    return report if only is None else only_controller(report, only)


def hides_boards(setups: Sequence[Setup], options: Options, format_name: str, *, shows_several: bool) -> bool:
    """Tell whether a report must leave out the boards.

    If the boards are hidden by default, and not because of `--hide-boards`, also print a notice that says so.
    """
    if options.hide_boards or options.show_boards:
        return options.hide_boards
    is_handed_back = bool(options.each) or format_name == "gradescope"
    is_page = format_name == "html"
    if not is_hidden_by_default(setups, is_handed_back=is_handed_back, is_page=is_page, shows_several=shows_several):
        return False
    tell("The boards are hidden, so that late entries cannot read them; --show-boards shows them.")
    return True


def warn_of_public_boards(setup: Setup) -> None:
    """Print a warning if marks are given for boards that a controller could have looked up."""
    if setup.secrecy == "public":
        tell("Warning: these games were played on public boards; for marks, play them anew with --seed random.")


def print_report(report: Report, options: Options, format_name: str) -> None:
    """Print a report, and tell of its controllers' faults.

    The faults go to standard error, since they quote controllers that have seen the boards. The report on a single
    controller among others is for its author, and includes them.
    """
    faulty = [row for row in report.standings if row.tally.faults.kinds and not report.alone_among]
    if len(faulty) == 1:
        print_faults(faulty[0].controller.label, faulty[0].tally.faults)
    with quick_imports():
        writer = report_format(format_name)
    writer.leaderboard(report, sys.stdout, options.per_game)
    if len(faulty) > 1:
        sys.stdout.flush()
        _print_causes(report)


def _print_causes(report: Report) -> None:
    summary = fault_wording.faults_in_games(report)
    tell("\n".join(["", "Faults, by cause", *summary.lines]))
    if summary.command:
        tell(f"To see one controller's faults in full:\n  {summary.command}")
    elif not report.source.path:
        tell("To keep the faults in full, play with --out FILE.")


def print_faults(name: str, faults: Faults) -> None:
    for text in fault_wording.in_full(name, faults):
        tell(text + "\n")


def write_each(report: Report, options: Options, format_name: str, folder: Path) -> None:
    """Write a separate report file into the folder for each controller. Earlier versions of a controller get none."""
    from minesweep_cli.own_files import ReportFolder

    taken: set[str] = set()
    write = report_format(format_name).leaderboard
    try:
        with closing(ReportFolder(folder)) as reports:
            for row in sorted(report.current, key=lambda row: row.number):
                name = file_name(row.controller.label, taken) + FORMATS[format_name].suffix
                reports.write(name, partial(write, only_controller(report, row.number), per_game=options.per_game))
    except OSError as error:
        raise InputError(f"--each {folder}: cannot be written ({error.strerror}); choose another folder") from None
    for path in reports.moved_aside:
        what = "An earlier report, which may hold the boards," if is_report(path) else "A file of yours"
        tell(one_line(f"{what} was in the way, and is kept as {path}."))
    tell(f"Wrote {count(len(taken), 'report')} to {folder}.")


def apply_gates(report: Report) -> None:
    """Say what each gate found. If any controller fails one, exit with the status GATE_FAILED."""
    sys.stdout.flush()
    for line in wording.passed_gates(report.passes()):
        tell(line)
    failures = [report.failure(row) for row in report.standings if report.failures(row)]
    if failures:
        tell("\n".join(failures))
        click.get_current_context().exit(GATE_FAILED)
