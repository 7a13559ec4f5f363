"""Holds the code shared by the commands that play games: it reads their options, and plays with a progress bar."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from minesweep_cli.cli.main import INTERRUPTED, tell
from minesweep_cli.cli.printing import apply_gates, print_report, refuse_two_kinds_of_rows, report_to_show
from minesweep_cli.cli.progress import Bar
from minesweep_cli.controllers.finding import Finder
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.options import Options
from minesweep_cli.reports.formats import FORMATS
from minesweep_cli.runner.inheriting import options_from, stored_sources
from minesweep_cli.runner.play import Observer, PlayedRun, play
from minesweep_cli.runner.pools.forking import allow_forking
from minesweep_cli.runner.prepare import prepare
from minesweep_cli.runner.prepared import Purpose
from minesweep_cli.temporary import TemporaryFolder
from minesweep_cli.text import one_line


def read_options(given: dict[str, Any], rival_file: Path | None = None) -> Options:
    """Build the `Options` of a command that plays games.

    Call this before doing any other work, because it may restart the process to set PYTHONHASHSEED.
    """
    if given.get("ignore_env") and not given.get("update") and not rival_file:
        raise InputError("--ignore-env needs a results file to update; add --out FILE --update")
    options = options_from(given, rival_file)
    if options.isolation == "none" and sys.flags.hash_randomization:
        _restart_with_fixed_hashing()
    return options


def play_and_report(sources: Sequence[str], given: dict[str, Any], format_name: str, purpose: Purpose) -> None:
    """Play the controllers that the user named, print their leaderboard, and set the exit status."""
    options = read_options(given)
    refuse_two_kinds_of_rows(options, format_name)
    purpose = purpose._replace(gives_marks=format_name == "gradescope", needs_boards=FORMATS[format_name].reads_games)
    with ExitStack() as resources:
        finder = resources.enter_context(Finder(tell))
        if purpose.is_tournament:
            controllers = finder.all(sources, default=stored_sources(options))
        elif purpose.gives_marks:
            controllers = _submission(finder, sources[0], resources)
        else:
            controllers = finder.each(sources)
        if purpose.gives_marks and len(controllers) > 1:
            raise InputError("--format gradescope is for one controller; play with --out, then use `report --each`")
        played = play_with_progress(controllers, options, purpose, resources)
        # A tournament ranks everyone in its results file, and not only those who played today.
        numbers = None if purpose.is_tournament else played.numbers
        report = report_to_show(played.store, options, format_name, numbers=numbers)
        print_report(report, options, format_name)
    if played.was_interrupted:
        click.get_current_context().exit(INTERRUPTED)
    apply_gates(report)


def _submission(finder: Finder, source: str, resources: ExitStack) -> list[ControllerSpec]:
    """Return the one controller of a student's submission, whatever the student handed in.

    A submission that is not plainly one controller is unpacked as `minesweep collect` would unpack it. If it holds
    nothing playable, the returned controller fails to load, and its load error gives the reason.
    """
    try:
        return finder.each([source])
    except InputError:
        if not os.path.exists(source):  # A wrong path is the instructor's mistake, and must not become a mark of 0.
            raise
    from minesweep_cli.submissions.collecting import collect_one  # Other runs are spared this import.

    temporary = resources.enter_context(closing(TemporaryFolder()))
    [controller] = finder.each([str(collect_one(Path(source), temporary.path))])
    return [controller._replace(source=source)]


def play_with_progress(
    controllers: Sequence[ControllerSpec], options: Options, purpose: Purpose, resources: ExitStack
) -> PlayedRun:
    """Prepare and play a run. Its store stays open until `resources` closes."""
    if _is_the_whole_program():
        allow_forking()
    run = prepare(controllers, options, purpose, resources)
    with closing(_ProgressDisplay(options)) as progress:
        played = play(run, progress, resources)
    if played.was_interrupted:
        message = "Interrupted. These are the standings so far."
        if options.out:
            message += " To go on, run the same command again." if options.update else " To go on, add --resume."
        tell(message)
    return played


def _is_the_whole_program() -> bool:
    """Tell whether this command began in our own `main`, and was not called by another program through click."""
    return bool(click.get_current_context().obj == "main")


def _restart_with_fixed_hashing() -> None:
    """Restart this command with PYTHONHASHSEED=0, the value that controllers get in their own processes.

    A restart is needed because Python reads that variable only at start-up.
    """
    arguments = sys.argv[1:]
    is_our_process = _is_the_whole_program() and sys.orig_argv[-len(arguments) :] == arguments
    is_debugged = "bdb" in sys.modules or "pydevd" in sys.modules
    if is_debugged or not is_our_process or sys.flags.ignore_environment:
        tell("Set PYTHONHASHSEED=0 if a controller depends on the order of a set of strings.")
        return
    command = [sys.executable, *sys.orig_argv[1:]]
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    if sys.platform == "win32":
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


class Notices(Observer):
    """Prints a run's notices, and shows no progress."""

    def notice(self, message: str) -> None:
        tell(message)


class _ProgressDisplay(Observer):
    """Prints a run's notices above a progress bar, and with --verbose also what the controllers print."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._bar = Bar()

    def notice(self, message: str) -> None:
        self._bar.notice(message)

    def started(self, games: int, done: int) -> None:
        if self._options.isolation != "none":  # Without isolation, a bar would draw over a debugger's prompt.
            self._bar.start(games, done)

    def played(self, controller: str, records: list[GameRecord]) -> None:
        self._bar.advance(len(records))
        if not self._options.verbose:
            return
        for record in records:
            if record.output:
                heading = one_line(f'--- {controller} on "{record.layout_name}" ({record.outcome})')
                self.notice(f"{heading}\n{record.output.rstrip()}")

    def close(self) -> None:
        self._bar.close()
