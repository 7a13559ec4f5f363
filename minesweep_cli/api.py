"""Runs tournaments and comparisons, and reads results files, from Python.

Each function returns what its command prints with `--format json`, and prints nothing. Each keyword is the command's
option of that name, as in `games=100`. A value of None leaves the option out.
"""

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack, closing
from io import StringIO
from pathlib import Path
from typing import Any

from minesweep_cli.controllers.finding import Finder
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.keywords import STRINGS, Keywords, options_of
from minesweep_cli.options import Options, only_given
from minesweep_cli.reports.formats import json as json_report
from minesweep_cli.results.store import Store
from minesweep_cli.runner.contenders import Caller, Request, games_to_compare, refuse_if_empty
from minesweep_cli.runner.inheriting import options_from, stored_sources
from minesweep_cli.runner.play import Observer, play
from minesweep_cli.runner.prepare import prepare
from minesweep_cli.runner.prepared import Purpose
from minesweep_cli.verdicts import judging
from minesweep_cli.verdicts.hiding import comparison_without_boards, report_without_boards
from minesweep_cli.verdicts.report import make_report, only_controller, options_to_rank

__all__ = ["InputError", "RunnerError", "compare", "explain", "report", "tournament"]

_Path = str | os.PathLike[str]
_Paths = _Path | Iterable[_Path]


def tournament(
    controllers: _Paths = (), layouts: _Paths = (), *, per_game: bool = False, history: bool = False, **options: Any
) -> dict[str, Any]:
    """Play a tournament, and return what `minesweep tournament --format json` prints."""
    keywords = Keywords("tournament", options_of("api"))
    sources = keywords.converted("controllers", controllers, STRINGS)
    chosen = options_from(keywords.options({"layouts": layouts, "per_game": per_game, "history": history, **options}))
    quiet = Observer()
    with ExitStack() as resources:
        found = resources.enter_context(Finder(quiet.notice)).all(sources, default=stored_sources(chosen))
        played = play(prepare(found, chosen, Purpose(is_tournament=True), resources), quiet, resources)
        if played.was_interrupted:
            raise KeyboardInterrupt
        return json_report.leaderboard_document(make_report(played.store, chosen), chosen.per_game)


def compare(
    baseline: _Path, candidate: _Path | None = None, *, controller: str | Iterable[str] | None = None, **options: Any
) -> dict[str, Any]:
    """Compare two controllers, and return what `minesweep compare --format json` prints.

    `baseline` and `candidate` each name a controller or a results file. `controller` is a name or two, which choose
    within the results files. A gate that fails raises nothing: the result's "passed" is then false.
    """
    keywords = Keywords("compare", options_of("compare"))
    request = Request(
        baseline=keywords.converted("baseline", baseline, str),
        candidate=keywords.converted("candidate", candidate, str | None),
        names=() if controller is None else keywords.converted("controller", controller, STRINGS),
        given=only_given(keywords.options(options)),
    )
    with ExitStack() as resources:
        games = games_to_compare(request, Caller(), resources)
        if games.was_interrupted:
            raise KeyboardInterrupt
        result = judging.compare(games.baseline, games.candidate, games.options)
        refuse_if_empty(result)
        if games.options.hide_boards:
            result = comparison_without_boards(result)
        return json_report.comparison_document(result)


def report(file: _Path, *, controller: str | None = None, **options: Any) -> dict[str, Any]:
    """Read a results file, and return what `minesweep report --format json` prints.

    A gate that fails raises nothing: the result's "passed" is then false.
    """
    keywords = Keywords("report", options_of("report"))
    path = Path(keywords.converted("file", file, str))
    label = keywords.converted("controller", controller, str | None)
    chosen = Options(**keywords.options(options))
    with closing(Store.open(path)) as store:
        number = None if label is None else store.controller_named(label)
        shown = make_report(store, options_to_rank(store.setup, number, chosen))
        if chosen.hide_boards:
            shown = report_without_boards(shown)
        if number is not None:
            shown = only_controller(shown, number)
        return json_report.leaderboard_document(shown, chosen.per_game)


def explain(
    file: _Path,
    *,
    controller: str | None = None,
    layout: str | None = None,
    against: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Judge the games of a results file, and return what `minesweep explain --format json` prints."""
    from minesweep_cli.analysis.losses import Explanation  # The other functions are spared the solver's import.
    from minesweep_cli.reports import solver_json
    from minesweep_cli.verdicts.coaching import coach

    keywords = Keywords("explain", ["jobs"])
    path = Path(keywords.converted("file", file, str))
    controller = keywords.converted("controller", controller, str | None)
    layout = keywords.converted("layout", layout, str | None)
    against = keywords.converted("against", against, str | None)
    jobs = Options(**keywords.options(options)).jobs
    with closing(Store.open(path)) as whole_file, StringIO() as text:
        store, numbers = whole_file.narrowed(controller, layout)
        coachings = [] if against is None else coach(store, numbers, against, jobs)
        solver_json.explanations([Explanation(store, number) for number in numbers], coachings, text)
        document: dict[str, Any] = json.loads(text.getvalue())
    return document
