"""Run a tournament from Python."""

import os
from collections.abc import Iterable
from typing import Any

from minesweep_cli.controllers.finding import find_all
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.reports.formats import json as json_report
from minesweep_cli.runner.options import Options
from minesweep_cli.runner.run import Observer, Run

__all__ = ["InputError", "RunnerError", "tournament"]

_Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def tournament(
    controllers: _Paths = (), layouts: _Paths = (), *, per_game: bool = False, **options: Any
) -> dict[str, Any]:
    """What `minesweep tournament --format json` prints. `options` are its flags: `games=100, per_game=True`."""
    chosen = Options(layouts=_strings(layouts), **options)
    quiet = Observer()
    with Run(find_all(_strings(controllers), quiet.notice), chosen, quiet) as run:
        results = run.play(all_must_load=False, keep_games=per_game)
        if run.interrupted:
            raise KeyboardInterrupt
        document = json_report.summary(results)
        if per_game:
            document["games"] = list(json_report.games(results))
        return document


def _strings(paths: _Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
