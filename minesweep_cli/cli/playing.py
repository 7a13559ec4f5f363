"""What the playing commands have in common: play, print, and choose the exit status."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from minesweep_cli.cli.main import INTERRUPTED, tell
from minesweep_cli.cli.printing import NEED_GAMES, apply_gate, print_leaderboard
from minesweep_cli.cli.progress import Commentary
from minesweep_cli.results.standings import Results
from minesweep_cli.running.options import Options
from minesweep_cli.running.run import Run


def read_options(given: dict[str, Any]) -> Options:
    options = Options(**{name: value for name, value in given.items() if value is not None})
    if options.isolation == "none" and sys.flags.hash_randomization:
        _restart_with_fixed_hashing()
    return options


def play(
    files: Sequence[Path], given: dict[str, Any], stack: ExitStack, *, all_must_load: bool, keep_games: bool
) -> tuple[Results, bool]:
    """The results, which last as long as `stack`, and whether Ctrl-C cut the run short."""
    options = read_options(given)
    with closing(Commentary(options)) as commentary:
        run = stack.enter_context(Run(files, options, commentary))
        results = run.play(all_must_load=all_must_load, keep_games=keep_games)
    if run.interrupted:
        tell("Interrupted. These are the standings so far." + (" --resume goes on." if options.out else ""))
    return results, run.interrupted


def play_and_report(
    files: Sequence[Path],
    *,
    all_must_load: bool,
    format_name: str,
    per_game: bool,
    min_win_rate: float | None,
    **given: Any,
) -> None:
    keep_games = per_game or format_name in NEED_GAMES
    with ExitStack() as stack:
        results, interrupted = play(files, given, stack, all_must_load=all_must_load, keep_games=keep_games)
        results = results._replace(min_win_rate=min_win_rate)
        print_leaderboard(results, format_name, per_game)
    if interrupted:
        click.get_current_context().exit(INTERRUPTED)
    apply_gate(results)


def _restart_with_fixed_hashing() -> None:
    """Workers hash strings one way. Python takes that setting only as it starts."""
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
