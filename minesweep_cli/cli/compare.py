"""`minesweep compare`: a candidate against a baseline."""

import os
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minesweep_cli.cli.main import GATE_FAILED, INTERRUPTED, tell
from minesweep_cli.cli.options import (
    Grouped,
    Number,
    boards_options,
    complete_controller,
    format_option,
    gates,
    playing,
)
from minesweep_cli.errors import InputError
from minesweep_cli.reports.formats import FORMATS, report_format
from minesweep_cli.text import flag

if TYPE_CHECKING:
    from minesweep_cli.results.comparison import Compared
    from minesweep_cli.results.gates import Gates
    from minesweep_cli.results.leaderboard import Results
    from minesweep_cli.runner.options import Options

_DEFAULT_SUITE = "beginner"  # On `standard` a good controller never guesses, so worse guessing would not show.


@click.command(cls=Grouped)
@click.argument("baseline", shell_complete=complete_controller)
@click.argument("candidate", shell_complete=complete_controller)
@click.option("--sequential", is_flag=True, help="Stop as soon as the evidence suffices; --games is the cap.")
@click.option(
    "--margin",
    type=Number(0.0001, 0.5),
    metavar="RATE",
    help="The smallest change in win rate that --sequential must find.  [default: 0.02]",
)
@click.option(
    "--max-slowdown",
    type=Number(0, min_open=True),
    metavar="FACTOR",
    help="Fail past this multiple of the baseline's time, such as 1.5.",
)
@click.option(
    "--controller", "names", multiple=True, metavar="NAME", help="Whom to take from results files: once, or for each."
)
@click.option("--allow-new", is_flag=True, help="If BASELINE holds no controller, let the candidate play alone.")
@playing(_DEFAULT_SUITE)
@format_option(*(name for name, each in FORMATS.items() if each.compares))
@boards_options
@gates
def compare(
    baseline: str,
    candidate: str,
    sequential: bool,
    margin: float | None,
    max_slowdown: float | None,
    names: tuple[str, ...],
    format_name: str,
    min_win_rate: float | None,
    allow_incomplete: bool,
    allow_new: bool,
    hide_boards: bool,
    show_boards: bool,
    **given: Any,
) -> None:
    """Tell whether CANDIDATE wins more than BASELINE.

    Each is a controller or a results file. PATH@REVISION is a controller as git has it. The status is 1 if the
    candidate is significantly worse, if the results are unfinished, or if it fails a gate that you set.

    \b
    Example:
      minesweep compare mybot@HEAD mybot --games 20000 --sequential
    """
    from minesweep_cli.cli.printing import Reporting, print_faults
    from minesweep_cli.cli.progress import Bar
    from minesweep_cli.results.comparison import Comparison
    from minesweep_cli.results.gates import Gates
    from minesweep_cli.stats.sequential import DEFAULT_MARGIN

    if margin and not sequential:
        raise InputError("--margin belongs to the sequential test; add --sequential")
    margin = margin or (DEFAULT_MARGIN if sequential else None)
    chosen = Gates(min_win_rate=min_win_rate, max_slowdown=max_slowdown, allow_incomplete=allow_incomplete)
    boards = {"hide_boards": hide_boards, "show_boards": show_boards}
    reporting = Reporting.taken_from({"format_name": format_name, **boards})
    if allow_new and _is_missing(baseline):
        return _play_alone(baseline, candidate, format_name, chosen, given | boards)
    with ExitStack() as stack:
        played, interrupted = None, False
        if _is_results(baseline) and _is_results(candidate):
            adjust_luck = given.pop("adjust_luck")
            both = _stored((baseline, candidate), names, given, stack)
        else:
            both, options, played, interrupted = _played(
                (baseline, candidate), names, given | {"margin": margin}, chosen, stack
            )
            margin, adjust_luck = options.margin, options.adjust_luck
        with closing(Bar()) as bar:
            if adjust_luck:
                bar.start(sum(each.store.count_games()[each.controller] for each in both), what="games adjusted")
            result = Comparison(
                both[0], both[1], margin=margin, gates=chosen, adjust_luck=adjust_luck, progress=bar.advance
            )
        if reporting.hides_boards([each.store.setup for each in both], of_several=True):
            result.hide_boards()
            played = played and played.without_boards()
        if played:
            print_faults(played)
        if result.paired.layouts:
            report_format(format_name).comparison(result, sys.stdout)
        elif not interrupted:
            raise InputError(f"{baseline} and {candidate} have no finished layout in common; play them first")
    if interrupted:
        click.get_current_context().exit(INTERRUPTED)
    sys.stdout.flush()
    for failure in result.failures.values():
        tell(failure)
    if not result.passed:
        click.get_current_context().exit(GATE_FAILED)
    return None


def _is_results(source: str) -> bool:
    from minesweep_cli.controllers.naming import read_reference
    from minesweep_cli.signatures import is_sqlite

    is_named_so = source.lower().endswith((".db", ".sqlite", ".sqlite3")) and not read_reference(source).suffix
    return is_sqlite(Path(source)) or (is_named_so and not Path(source).is_dir())


def _is_missing(baseline: str) -> bool:
    """Only for a path without a controller. A wrong revision, like any other mistake, stays an error."""
    from minesweep_cli.controllers.finding import Finder, NoController

    try:
        with Finder(lambda _: None) as finder:
            return not _is_results(baseline) and not finder.all([baseline])
    except NoController:
        return True


def _play_alone(baseline: str, candidate: str, format_name: str, chosen: "Gates", given: dict[str, Any]) -> None:
    from minesweep_cli.cli.playing import play_and_report

    tell(f"{baseline} holds no controller, so {candidate} plays alone, and only --min-win-rate applies.")
    if format_name == "markdown":
        click.echo("This controller is not on the base branch, so it played alone.\n")
    play_and_report(
        [candidate],
        is_tournament=False,
        default_suite=_DEFAULT_SUITE,
        format_name=format_name,
        min_win_rate=chosen.min_win_rate,
        allow_incomplete=chosen.allow_incomplete,
        **given,
    )


def _open(source: str, name: str | None, stack: ExitStack) -> "Compared":
    from minesweep_cli.results.comparison import Compared
    from minesweep_cli.results.store import Store

    store = stack.enter_context(closing(Store.open(Path(source))))
    number = store.controller_named(name)
    if error := store.setup.controllers[number].load_error:
        raise InputError(f"{source}: {store.setup.controllers[number].label} did not load: {error}")
    return Compared(store, number, store.setup.controllers[number].label)


def _stored(
    sources: tuple[str, str], names: tuple[str, ...], given: dict[str, Any], stack: ExitStack
) -> list["Compared"]:
    if option := next((name for name, value in given.items() if value is not False and value not in (None, ())), None):
        raise InputError(f"{flag(option)} is for playing, and results files are played already; leave it out")
    if len(names) > 2:
        raise InputError("--controller is given more than twice; give the baseline's name, then the candidate's")
    both = [_open(source, name, stack) for source, name in zip(sources, [*names, *names, None, None], strict=False)]
    if both[0].name == both[1].name:
        both = [each._replace(name=f"{each.name} in {each.store.path}") for each in both]
    first, second = (each.store.setup for each in both)
    unlike = [
        *map(flag, first.differing_settings(second)),
        *(f"--env {name}" for name in first.differing_variables(second)),
    ]
    if first.settings["isolation"] != second.settings["isolation"]:
        unlike.append("--isolation")
    if unlike:
        tell(f"The two runs differ in {', '.join(unlike)}, which may be what this compares.")
    return both


def _played(
    sources: tuple[str, str], names: tuple[str, ...], given: dict[str, Any], chosen: "Gates", stack: ExitStack
) -> tuple[list["Compared"], "Options", "Results", bool]:
    """Play two controllers, or one against a file. Return both, the options, the results, and whether Ctrl-C came."""
    from minesweep_cli.cli.playing import play, read_options
    from minesweep_cli.controllers.finding import Finder
    from minesweep_cli.results.comparison import Compared

    file, rival = next(filter(_is_results, sources), None), None
    if len(names) > bool(file):
        raise InputError(
            "--controller chooses within a results file, once for each; give other controllers as arguments"
        )
    if file:
        rival = sources.index(file), _open(file, next(iter(names), None), stack)
        given = _on_the_layouts_of(rival[1], given)
    options = read_options(given | {"default_suite": _DEFAULT_SUITE}, Path(file) if file else None)
    controllers = stack.enter_context(Finder(tell)).each([each for each in sources if each != file], compared=True)
    results, run = play(
        controllers, options, stack, keep_games=True, min_win_rate=chosen.min_win_rate, stored_rival=rival
    )
    assert results.store
    both = [Compared(results.store, number, results.setup.controllers[number].label) for number in run.numbers]
    if rival:
        role, stored = rival
        both.insert(role, stored._replace(name=f"{stored.name} in {file}") if stored.name == both[0].name else stored)
    return both, options, results, run.interrupted


def _on_the_layouts_of(stored: "Compared", given: dict[str, Any]) -> dict[str, Any]:
    path = stored.store.path
    if given["out"] and path and os.path.exists(given["out"]) and path.samefile(given["out"]):
        if not given["update"]:
            raise InputError(
                f"{path}: holds the games to compare with; add to it with --update, or choose another --out"
            )
        return given
    return given | {"layouts": given["layouts"] or (str(path),)}
