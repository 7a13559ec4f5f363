"""Removes the boards from a report or a comparison, so that it can be given to people whose bots may yet play them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from minesweep_cli.layouts.suite import strictest
from minesweep_cli.options import Options
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.verdicts.faults import FaultCounter, Faults
from minesweep_cli.verdicts.games import without_its_board
from minesweep_cli.verdicts.grades import Grade
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report

if TYPE_CHECKING:
    from minesweep_cli.verdicts.coaching import Coaching
    from minesweep_cli.verdicts.comparison import Comparison, Side

# This matches the folders of a path: in a line of a Python traceback, or at the start of any absolute path.
_FOLDERS = re.compile(r'(?<=File ")[^"\n]*[\\/]|(?<![\w.])(?:[A-Za-z]:)?[\\/](?:[^\s\\/"\']+[\\/])+')


def is_hidden_by_default(setups: Sequence[Setup], *, is_handed_back: bool, is_page: bool, shows_several: bool) -> bool:
    """Tell whether a report must hide its boards although the user did not ask for that.

    A report that is handed back to a student hides all boards that are not public. So does the HTML page of a run that
    was played for grading. Any other HTML page that shows several controllers is likely to be passed around, so it
    hides boards whose seed is secret.
    """
    secrecy = strictest(setup.secrecy for setup in setups)
    is_page_of_a_class = is_page and any(setup.for_marks for setup in setups)
    if is_handed_back or is_page_of_a_class:
        return secrecy != "public"
    return is_page and shows_several and secrecy == "secret"


def has_secret_moves(setups: Sequence[Setup], options: Options) -> bool:
    """Tell whether a comparison must name no move, in any format, as it may be passed around like a page."""
    if options.show_boards:
        return False
    return is_hidden_by_default(setups, is_handed_back=False, is_page=True, shows_several=True)


def coaching_without_boards(coaching: "Coaching") -> "Coaching":
    """Return the result of `explain --against` without its example, which shows a board or quotes the controller."""
    return replace(coaching, example=None)


def report_without_boards(report: Report) -> Report:
    """Return the report without mines, moves, seeds, paths, and anything that a controller wrote during a game."""
    return replace(
        report,
        setup=_hidden_setup(report.setup),
        standings=_hidden_rows(report.standings),
        suite_standings={suite: _hidden_rows(rows) for suite, rows in report.suite_standings.items()},
        histories=[_hidden_rows(rows) for rows in report.histories],
        source=report.source._replace(has_boards=False),
        grades={number: _hidden_grade(grade) for number, grade in report.grades.items()},
    )


def comparison_without_boards(comparison: "Comparison") -> "Comparison":
    """Return the comparison without mines, moves, seeds, paths, and anything that a controller wrote during a game."""
    return replace(
        comparison,
        baseline=_hidden_side(comparison.baseline),
        candidate=_hidden_side(comparison.candidate),
        source=comparison.source._replace(has_boards=False),
    )


def _hidden_side(side: "Side") -> "Side":
    return replace(side, setup=_hidden_setup(side.setup), faults=_hidden_faults(side.faults))


def _hidden_setup(setup: Setup) -> Setup:
    return replace(setup, rerun_options={}, rerun_boards="nowhere", layout_files=())


def _hidden_rows(standings: Sequence[Standing]) -> list[Standing]:
    rows = []
    for row in standings:
        tally = replace(row.tally, faults=_hidden_faults(row.tally.faults), first_losses=(), game_to_draw=None)
        rows.append(row._replace(controller=_hidden_controller(row.controller), tally=tally))
    return rows


def _hidden_controller(controller: StoredController) -> StoredController:
    """Return the controller with paths and printed output removed from its load error, if it has one.

    The reason for the error may stay, since a controller that did not load has seen no board.
    """
    if not controller.load_error:
        return controller
    reason = _FOLDERS.sub("", controller.load_reason)
    return replace(controller, load_error=reason, load_reason=reason)


def _hidden_grade(grade: Grade) -> Grade:
    return replace(grade, reason=_FOLDERS.sub("", grade.reason))


def _hidden_faults(faults: Faults) -> Faults:
    """Remove the board from the example game of each kind of fault, and merge the kinds whose texts are then equal."""
    counter = FaultCounter()
    for kind in faults.kinds:
        first = without_its_board(kind.first)
        counter.add_kind(kind._replace(first=first), bug=first.detail)
    return counter.faults()
