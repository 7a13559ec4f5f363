"""Run a tournament from Python."""

import os
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from minesweep_cli.controllers.finding import Finder
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.reports.formats import json as json_report
from minesweep_cli.runner.options import Options
from minesweep_cli.runner.run import Observer, Run
from minesweep_cli.runner.updating import inherited, stored_sources

__all__ = ["InputError", "RunnerError", "tournament"]

# The others belong to `compare`, or to a terminal.
_OPTIONS = {field.name for field in fields(Options)} - {"layouts", "default_suite", "margin", "verbose"}
_Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def tournament(
    controllers: _Paths = (), layouts: _Paths = (), *, per_game: bool = False, history: bool = False, **options: Any
) -> dict[str, Any]:
    """What `minesweep tournament --format json` prints. `options` are its flags: `games=100, per_game=True`."""
    if unknown := sorted(options.keys() - _OPTIONS):
        raise InputError(f"tournament() has no option {unknown[0]}; it takes {', '.join(sorted(_OPTIONS))}")
    given: dict[str, Any] = options | {
        name: _strings(options[name]) for name in ("allow_read", "env", "ignore_env") if name in options
    }
    if given.get("update") and given.get("out"):
        given = inherited({name: value for name, value in given.items() if value is not None}, Path(given["out"]))
    chosen, quiet = Options(layouts=_strings(layouts), **given), Observer()
    with Finder(quiet.notice) as finder:
        found = finder.all(_strings(controllers), default=stored_sources(chosen))
        run = Run(found, chosen, quiet, is_tournament=True, keep_games=per_game, history=history)
        return _play(run, per_game, chosen.adjust_luck)


def _play(run: Run, per_game: bool, adjust_luck: bool) -> dict[str, Any]:
    with run:
        results = run.play()
        if run.interrupted:
            raise KeyboardInterrupt
        if adjust_luck:
            results = results.adjusted(lambda _: None)
        document = json_report.summary(results)
        if per_game:
            document["games"] = list(json_report.games(results))
        return document


def _strings(paths: _Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
