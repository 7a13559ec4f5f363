"""Does the work of `minesweep compare`: gets the games of both controllers, judges them, and prints the verdict."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from minesweep_cli.bundled import DEFAULT_COMPARED_SUITE
from minesweep_cli.cli.main import GATE_FAILED, INTERRUPTED, tell
from minesweep_cli.cli.playing import play_and_report, play_with_progress, read_options
from minesweep_cli.cli.printing import hides_boards, print_faults
from minesweep_cli.cli.progress import track
from minesweep_cli.controllers.finding import Finder, NoController
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.options import TABLE, Options
from minesweep_cli.reports import wording
from minesweep_cli.reports.formats import report_format
from minesweep_cli.runner.contenders import Caller, Request, games_to_compare, is_results, refuse_if_empty
from minesweep_cli.runner.play import PlayedRun
from minesweep_cli.runner.prepared import Purpose
from minesweep_cli.verdicts.hiding import comparison_without_boards
from minesweep_cli.verdicts.judging import compare


class _CommandLine(Caller):
    """Prints a comparison's notices, and shows a progress bar while its games are played."""

    def notice(self, message: str) -> None:
        tell(message)

    def read_options(self, given: dict[str, Any], rival_file: Path | None = None) -> Options:
        return read_options(given, rival_file)

    def play(
        self, controllers: Sequence[ControllerSpec], options: Options, purpose: Purpose, resources: ExitStack
    ) -> PlayedRun:
        return play_with_progress(controllers, options, purpose, resources)


def compare_and_report(request: Request, format_name: str) -> None:
    if request.given.get("allow_new") and request.candidate is not None and _holds_no_controller(request.baseline):
        _play_alone(request, format_name)
        return
    with ExitStack() as resources:
        games = games_to_compare(request, _CommandLine(), resources)
        result = compare(games.baseline, games.candidate, games.options, track)
        if hides_boards([side.setup for side in result.sides], games.options, format_name, shows_several=True):
            result = comparison_without_boards(result)
        for source, side in zip(request.sources, result.sides, strict=True):
            if not is_results(source):
                print_faults(side.name, side.faults)
        if not games.was_interrupted:
            refuse_if_empty(result)
        if result.paired.layout_count:
            report_format(format_name).comparison(result, sys.stdout)
    if games.was_interrupted:
        click.get_current_context().exit(INTERRUPTED)
    sys.stdout.flush()
    if format_name != "table":  # A table has just said this.
        for line in wording.passed_gates(result.passes()):
            tell(line)
    if format_name != "table" or not sys.stdout.isatty():  # A job's log must say why it failed.
        for failure in result.failures.values():
            tell(failure)
    if not result.passed:
        click.get_current_context().exit(GATE_FAILED)


def _holds_no_controller(baseline: str) -> bool:
    """Tell whether the baseline argument is a path at which there is no controller.

    Any other mistake in the argument, such as a bad git revision, raises an error.
    """
    if is_results(baseline):
        return False
    try:
        with Finder(lambda _: None) as finder:
            return not finder.all([baseline])
    except NoController:
        return True


def _play_alone(request: Request, format_name: str) -> None:
    """Play only the candidate, as `minesweep run` would. Options that apply only to comparisons are dropped."""
    Options(**request.with_defaults)  # This refuses a wrong option, even if playing alone has no use for it.
    baseline, candidate = request.sources
    tell(f"{baseline} holds no controller, so {candidate} plays alone, under every gate but --max-slowdown.")
    if format_name == "markdown":
        click.echo("This controller is not on the base branch, so it played alone.\n")
    given = {name: value for name, value in request.given.items() if "run" in TABLE[name].commands}
    play_and_report([candidate], given, format_name, Purpose(default_suite=DEFAULT_COMPARED_SUITE))
