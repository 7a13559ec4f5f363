"""Does the work of `minesweep compare`: gets the games of both controllers, judges them, and prints the verdict."""

import os
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import click

from minesweep_cli.cli.main import GATE_FAILED, INTERRUPTED, tell
from minesweep_cli.cli.options import was_typed
from minesweep_cli.cli.playing import play_and_report, play_with_progress, read_options
from minesweep_cli.cli.printing import hides_boards, print_faults
from minesweep_cli.cli.progress import track
from minesweep_cli.controllers.finding import Finder, NoController
from minesweep_cli.controllers.naming import read_reference
from minesweep_cli.errors import InputError
from minesweep_cli.options import TABLE, Options
from minesweep_cli.reports import wording
from minesweep_cli.reports.formats import report_format
from minesweep_cli.results.store import Store
from minesweep_cli.runner.comparing import contenders
from minesweep_cli.runner.prepared import Purpose
from minesweep_cli.signatures import is_sqlite
from minesweep_cli.stats.sequential import DEFAULT_MARGIN
from minesweep_cli.text import flag
from minesweep_cli.verdicts.hiding import comparison_without_boards
from minesweep_cli.verdicts.judging import compare
from minesweep_cli.verdicts.pairs import Contender


class Request(NamedTuple):
    """Holds the arguments of `minesweep compare`.

    `baseline` and `candidate` each name either a controller or a results file.
    """

    baseline: str
    candidate: str
    names: tuple[str, ...]  # These choose controllers within the results files.
    given: dict[str, Any]  # These are the options that the user gave, by name.
    format_name: str
    default_suite: str


class _Games(NamedTuple):
    """Holds the baseline and the candidate, after their games have been played or their results files opened."""

    baseline: Contender
    candidate: Contender
    options: Options
    was_interrupted: bool = False


def compare_and_report(request: Request) -> None:
    if request.given.get("sequential"):
        request = request._replace(given={"margin": DEFAULT_MARGIN} | request.given)
    if request.given.get("allow_new") and _holds_no_controller(request.baseline):
        _play_alone(request)
        return
    with ExitStack() as resources:
        if _is_results(request.baseline) and _is_results(request.candidate):
            games = _stored_games(request, resources)
        else:
            games = _played_games(request, resources)
        result = compare(games.baseline, games.candidate, games.options, track)
        if hides_boards([side.setup for side in result.sides], games.options, request.format_name, shows_several=True):
            result = comparison_without_boards(result)
        for source, side in zip((request.baseline, request.candidate), result.sides, strict=True):
            if not _is_results(source):
                print_faults(side.name, side.faults)
        if result.paired.layout_count:
            report_format(request.format_name).comparison(result, sys.stdout)
        elif not games.was_interrupted:
            raise InputError(
                f"{request.baseline} and {request.candidate} have no finished layout in common; play them first"
            )
    if games.was_interrupted:
        click.get_current_context().exit(INTERRUPTED)
    sys.stdout.flush()
    if request.format_name != "table":  # A table has just said this on the screen.
        for line in wording.passed_gates(result.passes()):
            tell(line)
    for failure in result.failures.values():
        tell(failure)
    if not result.passed:
        click.get_current_context().exit(GATE_FAILED)


def _is_results(source: str) -> bool:
    """Tell whether a command-line argument should be treated as a results file and not as a controller.

    A name such as `old.db` counts even if the file does not exist, so that the user gets an error about a missing
    results file.
    """
    if is_sqlite(Path(source)):
        return True
    is_named_like_one = source.lower().endswith((".db", ".sqlite", ".sqlite3")) and not read_reference(source).suffix
    return is_named_like_one and not Path(source).is_dir()


def _holds_no_controller(baseline: str) -> bool:
    """Tell whether the baseline argument is a path at which there is no controller.

    Any other mistake in the argument, such as a bad git revision, raises an error.
    """
    if _is_results(baseline):
        return False
    try:
        with Finder(lambda _: None) as finder:
            return not finder.all([baseline])
    except NoController:
        return True


def _play_alone(request: Request) -> None:
    """Play only the candidate, as `minesweep run` would. Options that apply only to comparisons are dropped."""
    Options(**request.given)  # This refuses a wrong option, even if playing alone has no use for it.
    tell(f"{request.baseline} holds no controller, so {request.candidate} plays alone, without --max-slowdown.")
    if request.format_name == "markdown":
        click.echo("This controller is not on the base branch, so it played alone.\n")
    given = {name: value for name, value in request.given.items() if "run" in TABLE[name].commands}
    play_and_report([request.candidate], given, request.format_name, Purpose(default_suite=request.default_suite))


def _stored_games(request: Request, resources: ExitStack) -> _Games:
    """Read the baseline and the candidate from their results files, for a comparison in which nothing is played."""
    given = {}
    for name, value in request.given.items():
        if "run" not in TABLE[name].commands or "report" in TABLE[name].commands:
            given[name] = value
        elif was_typed(name):  # The file of --config may hold such an option for other commands.
            raise InputError(f"{flag(name)} is for playing, and results files are played already; leave it out")
    options = Options(**given)
    if len(request.names) > 2:
        raise InputError("--controller is given more than twice; give the baseline's name, then the candidate's")
    # If --controller is given only once, that name is used for both files.
    baseline = _open(request.baseline, request.names[0] if request.names else None, resources)
    candidate = _open(request.candidate, request.names[-1] if request.names else None, resources)
    if baseline.name == candidate.name:
        baseline = baseline._replace(name=f"{baseline.name} in {baseline.store.path}")
        candidate = candidate._replace(name=f"{candidate.name} in {candidate.store.path}")
    first, second = baseline.store.setup, candidate.store.setup
    differences = [flag(name) for name in first.differing_settings(second)]
    differences += [f"--env {name}" for name in first.differing_variables(second)]
    if first.settings["isolation"] != second.settings["isolation"]:
        differences.append("--isolation")
    if differences:
        tell(f"The two runs differ in {', '.join(differences)}, which may be what this compares.")
    return _Games(baseline, candidate, options)


def _played_games(request: Request, resources: ExitStack) -> _Games:
    """Play both controllers. If one of the two arguments is a results file, play only the other controller."""
    sources = [request.baseline, request.candidate]
    files = [source for source in sources if _is_results(source)]
    if len(request.names) > len(files):
        raise InputError(
            "--controller chooses within a results file, once for each; give other controllers as arguments"
        )
    purpose = Purpose(default_suite=request.default_suite, needs_boards=True)
    if files:
        [file] = files
        rival = _open(file, request.names[0] if request.names else None, resources)
        purpose = purpose._replace(rival=rival, rival_is_baseline=file == request.baseline)
        options = read_options(_on_the_layouts_of(Path(file), request.given), rival_file=Path(file))
        sources.remove(file)
    else:
        options = read_options(request.given)
    controllers = resources.enter_context(Finder(tell)).each(sources, compared=True)
    played = play_with_progress(controllers, options, purpose, resources)
    baseline, candidate = contenders(played.store, played.numbers, purpose)
    return _Games(baseline, candidate, options, played.was_interrupted)


def _open(file: str, name: str | None, resources: ExitStack) -> Contender:
    store = resources.enter_context(closing(Store.open(Path(file))))
    number = store.controller_named(name)
    controller = store.setup.controllers[number]
    if controller.load_error:
        raise InputError(f"{file}: {controller.label} did not load: {controller.load_error}")
    return Contender(store, number, controller.label)


def _on_the_layouts_of(rival_file: Path, given: dict[str, Any]) -> dict[str, Any]:
    """Return the options, with `--layouts` defaulting to `rival_file`, the results file to compare against.

    If the run updates that same file, no default is needed, since an update plays the file's layouts anyway.
    """
    out = given.get("out")
    if not (out and os.path.exists(out) and rival_file.samefile(out)):
        return {"layouts": (str(rival_file),)} | given
    if not given.get("update"):
        raise InputError(
            f"{rival_file}: holds the games to compare with; add to it with --update, or choose another --out"
        )
    return given
