"""Gets the games of a comparison's baseline and candidate, by playing them or by opening their results files."""

import os
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from minesweep_cli.bundled import DEFAULT_COMPARED_SUITE
from minesweep_cli.controllers.finding import Finder
from minesweep_cli.controllers.naming import read_reference
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.options import TABLE, Options
from minesweep_cli.results.store import Store
from minesweep_cli.runner.comparing import contenders
from minesweep_cli.runner.inheriting import options_from
from minesweep_cli.runner.play import Observer, PlayedRun, play
from minesweep_cli.runner.prepare import prepare
from minesweep_cli.runner.prepared import Purpose
from minesweep_cli.signatures import is_sqlite
from minesweep_cli.stats.sequential import DEFAULT_MARGIN
from minesweep_cli.text import flag
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.pairs import Contender
from minesweep_cli.verdicts.versions import last_two_versions


class Request(NamedTuple):
    """Holds what a user asked to compare. `baseline` and `candidate` each name a controller or a results file."""

    baseline: str
    candidate: str | None  # If this is None, the baseline must name a results file, which holds both controllers.
    names: tuple[str, ...]  # These choose controllers within the results files.
    given: dict[str, Any]  # These are the options that the user gave, by name.
    from_config: Collection[str] = ()  # These of the given options come from the file of `--config`.

    @property
    def sources(self) -> tuple[str, str]:
        """Return the controller or results file that gives the baseline's games, and that which gives the other's."""
        return self.baseline, self.baseline if self.candidate is None else self.candidate

    @property
    def with_defaults(self) -> dict[str, Any]:
        """Return the given options, with the default margin if they ask for a sequential test."""
        if self.given.get("sequential"):
            return {"margin": DEFAULT_MARGIN} | self.given
        return self.given


class Contenders(NamedTuple):
    """Holds the baseline and the candidate, after their games have been played or their results files opened."""

    baseline: Contender
    candidate: Contender
    options: Options
    was_interrupted: bool = False


class Caller:
    """Does the steps of a comparison that the command line does in its own way. This base class prints nothing."""

    def notice(self, message: str) -> None: ...

    def read_options(self, given: dict[str, Any], rival_file: Path | None = None) -> Options:
        return options_from(given, rival_file)

    def play(
        self, controllers: Sequence[ControllerSpec], options: Options, purpose: Purpose, resources: ExitStack
    ) -> PlayedRun:
        return play(prepare(controllers, options, purpose, resources), Observer(), resources)


def games_to_compare(request: Request, caller: Caller, resources: ExitStack) -> Contenders:
    """Play the controllers that the request names, and open its results files, until `resources` closes."""
    if all(map(is_results, request.sources)):
        return _stored_games(request, caller, resources)
    if request.candidate is None:
        raise InputError(
            f"{request.baseline}: is no results file; give a second controller to compare it with, "
            "or one results file that holds both"
        )
    return _played_games(request, caller, resources)


def refuse_if_empty(result: Comparison) -> None:
    """Raise InputError if there is no layout that both controllers have finished."""
    if not result.paired.layout_count:
        raise InputError(
            f"{result.baseline.name} and {result.candidate.name} have no finished layout in common; play them first"
        )


def is_results(source: str) -> bool:
    """Tell whether an argument should be treated as a results file and not as a controller.

    A name such as `old.db` counts even if the file does not exist, so that the user gets an error about a missing
    results file.
    """
    if is_sqlite(Path(source)):
        return True
    is_named_like_one = source.lower().endswith((".db", ".sqlite", ".sqlite3")) and not read_reference(source).suffix
    return is_named_like_one and not Path(source).is_dir()


def _stored_games(request: Request, caller: Caller, resources: ExitStack) -> Contenders:
    """Read the baseline and the candidate from their results files, for a comparison in which nothing is played."""
    given = {}
    for name, value in request.with_defaults.items():
        if "run" not in TABLE[name].commands or "report" in TABLE[name].commands:
            given[name] = value
        elif name not in request.from_config:  # The file of --config may hold such an option for other commands.
            raise InputError(f"{flag(name)} applies only when games are played, and these are stored; leave it out")
    options = Options(**given)
    names = request.names
    if len(names) > 2:
        raise InputError("--controller is given more than twice; give the baseline's name, then the candidate's")
    if request.candidate is None:
        baseline, candidate = _both_from(request.baseline, names, resources)
    else:
        # If --controller is given only once, that name is used for both files.
        baseline = _one_from(request.baseline, names[0] if names else None, resources)
        candidate = _one_from(request.candidate, names[-1] if names else None, resources)
    if baseline.name == candidate.name:
        baseline = baseline._replace(name=f"{baseline.name} in {baseline.store.path}")
        candidate = candidate._replace(name=f"{candidate.name} in {candidate.store.path}")
    first, second = baseline.store.setup, candidate.store.setup
    differences = [flag(name) for name in first.differing_settings(second)]
    differences += [f"--env {name}" for name in first.differing_variables(second)]
    if first.settings["isolation"] != second.settings["isolation"]:
        differences.append("--isolation")
    if differences:
        caller.notice(f"The two runs differ in {', '.join(differences)}, which may affect the result.")
    return Contenders(baseline, candidate, options)


def _played_games(request: Request, caller: Caller, resources: ExitStack) -> Contenders:
    """Play both controllers. If one of the two arguments is a results file, play only the other controller."""
    sources = list(request.sources)
    files = [source for source in sources if is_results(source)]
    if len(request.names) > len(files):
        raise InputError(
            "--controller chooses within a results file, once for each; give other controllers as arguments"
        )
    purpose = Purpose(default_suite=DEFAULT_COMPARED_SUITE, needs_boards=True)
    if files:
        [file] = files
        rival = _one_from(file, request.names[0] if request.names else None, resources)
        purpose = purpose._replace(rival=rival, rival_is_baseline=file == request.baseline)
        options = caller.read_options(_on_the_layouts_of(Path(file), request.with_defaults), rival_file=Path(file))
        sources.remove(file)
    else:
        options = caller.read_options(request.with_defaults)
    controllers = resources.enter_context(Finder(caller.notice)).each(sources, compared=True)
    played = caller.play(controllers, options, purpose, resources)
    baseline, candidate = contenders(played.store, played.numbers, purpose)
    return Contenders(baseline, candidate, options, played.was_interrupted)


def _one_from(file: str, name: str | None, resources: ExitStack) -> Contender:
    """Open a results file, and return its controller of this name. Without a name, the file must have only one."""
    store = resources.enter_context(closing(Store.open(Path(file))))
    return _contender(store, store.controller_named(name))


def _both_from(file: str, names: Sequence[str], resources: ExitStack) -> tuple[Contender, Contender]:
    """Open a results file, and return the two named controllers, or else the last two versions of one."""
    store = resources.enter_context(closing(Store.open(Path(file))))
    if len(names) == 2:
        baseline, candidate = map(store.controller_named, names)
    else:
        baseline, candidate = last_two_versions(store, names[0] if names else None)
    return _contender(store, baseline), _contender(store, candidate)


def _contender(store: Store, number: int) -> Contender:
    controller = store.setup.controllers[number]
    if controller.load_error:
        raise InputError(f"{store.path}: {controller.label} did not load: {controller.load_error}")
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
