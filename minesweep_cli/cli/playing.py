"""What the playing commands have in common: play, show progress, print, and choose the exit status."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from minesweep_cli.cli.main import INTERRUPTED, tell
from minesweep_cli.cli.printing import Reporting, apply_gate
from minesweep_cli.cli.progress import Bar
from minesweep_cli.controllers.finding import Finder
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.leaderboard import Results
from minesweep_cli.runner.options import Options
from minesweep_cli.runner.run import Observer, Run
from minesweep_cli.runner.updating import inherited, stored_sources
from minesweep_cli.text import one_line


def read_options(given: dict[str, Any], settings_from: Path | None = None) -> Options:
    """Call it before anything else, as it may start the process anew."""
    given = {name: value for name, value in given.items() if value is not None and value is not False and value != ()}
    if given.get("update") and given.get("out"):
        given = inherited(given, Path(given["out"]))
    if settings_from:
        given = inherited(given, settings_from)
    elif given.get("ignore_env") and not given.get("update"):
        raise InputError("--ignore-env is about the values in a results file; add --out FILE --update")
    options = Options(**given)
    if options.isolation == "none" and sys.flags.hash_randomization:
        _restart_with_fixed_hashing()
    return options


def play(controllers: Sequence[ControllerSpec], options: Options, stack: ExitStack, **how: Any) -> tuple[Results, Run]:
    """The results last as long as `stack`. `how` goes to `Run`."""
    with closing(ProgressDisplay(options)) as progress:
        run = stack.enter_context(Run(controllers, options, progress, **how))
        results = run.play()
    if run.interrupted:
        goes_on = f" {'--update' if options.update else '--resume'} goes on." if options.out else ""
        tell(f"Interrupted. These are the standings so far.{goes_on}")
    return results, run


def play_and_report(sources: Sequence[str], *, is_tournament: bool, **given: Any) -> None:
    reporting = Reporting.taken_from(given)
    options = read_options(given | {"adjust_luck": reporting.adjust_luck})
    with ExitStack() as stack:
        finder = stack.enter_context(Finder(tell))
        controllers = finder.all(sources, default=stored_sources(options)) if is_tournament else finder.each(sources)
        if reporting.format_name == "gradescope" and len(controllers) > 1:
            raise InputError("--format gradescope is for one controller; play with --out, then use `report --each`")
        results, run = play(
            controllers,
            options,
            stack,
            is_tournament=is_tournament,
            gives_marks=reporting.format_name == "gradescope",
            keep_games=reporting.reads_games,
            history=reporting.history,
        )
        results = reporting.applied_to(results)
        reporting.print(results)
    if run.interrupted:
        click.get_current_context().exit(INTERRUPTED)
    apply_gate(results)


def _restart_with_fixed_hashing() -> None:
    """Workers run with PYTHONHASHSEED=0, so this process must too. Python reads that only as it starts."""
    arguments = sys.argv[1:]
    is_our_process = click.get_current_context().obj == "main" and sys.orig_argv[-len(arguments) :] == arguments
    debugged = not sys.modules.keys().isdisjoint(("bdb", "pydevd"))
    if debugged or not is_our_process or sys.flags.ignore_environment:
        tell("Set PYTHONHASHSEED=0 if a controller depends on the order of a set of strings.")
        return
    command, env = [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONHASHSEED": "0"}
    if sys.platform == "win32":
        sys.exit(subprocess.call(command, env=env))
    os.execve(sys.executable, command, env)


class Notices(Observer):
    def notice(self, message: str) -> None:
        tell(message)


class ProgressDisplay(Observer):
    def __init__(self, options: Options) -> None:
        self._options = options
        self._bar = Bar()

    def notice(self, message: str) -> None:
        self._bar.notice(message)

    def started(self, games: int, done: int) -> None:
        if self._options.isolation != "none":  # in this process a bar would draw over the debugger's prompt
            self._bar.start(games, done)

    def played(self, controller: str, records: list[GameRecord]) -> None:
        self._bar.advance(len(records))
        if self._options.verbose:
            for record in records:
                if record.output:
                    heading = one_line(f'--- {controller} on "{record.layout_name}" ({record.outcome})')
                    self.notice(f"{heading}\n{record.output.rstrip()}")

    def close(self) -> None:
        self._bar.close()
