"""Runs a tournament from Python."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from numbers import Integral, Real
from typing import Any

import msgspec

from minesweep_cli.controllers.finding import Finder
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.options import TABLE, Size, parse_size
from minesweep_cli.reports.formats import json as json_report
from minesweep_cli.runner.inheriting import options_from, stored_sources
from minesweep_cli.runner.play import Observer, play
from minesweep_cli.runner.prepare import prepare
from minesweep_cli.runner.prepared import Purpose
from minesweep_cli.verdicts.report import make_report

__all__ = ["InputError", "RunnerError", "tournament"]

_Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_STRINGS = tuple[str, ...]


def tournament(
    controllers: _Paths = (), layouts: _Paths = (), *, per_game: bool = False, history: bool = False, **options: Any
) -> dict[str, Any]:
    """Play a tournament, and return what `minesweep tournament --format json` prints.

    Each keyword is the command's option of that name, as in `games=100`. A value of None leaves the option out.
    """
    given = {"layouts": layouts, "per_game": per_game, "history": history, **options}
    sources = _converted("controllers", controllers, _STRINGS)
    chosen = options_from(_checked(given))
    quiet = Observer()
    with ExitStack() as resources:
        found = resources.enter_context(Finder(quiet.notice)).all(sources, default=stored_sources(chosen))
        played = play(prepare(found, chosen, Purpose(is_tournament=True), resources), quiet, resources)
        if played.was_interrupted:
            raise KeyboardInterrupt
        report = make_report(played.store, chosen)
        document = json_report.summary(report)
        if chosen.per_game:
            document["games"] = list(json_report.games(report))
    return document


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    """Check the keyword arguments of `tournament`, and convert each one to the type of its option.

    Arguments that are None are dropped. An unknown name raises InputError.
    """
    known = sorted(name for name, row in TABLE.items() if "api" in row.commands)
    checked = {}
    for name, value in given.items():
        if name not in known:
            raise InputError(f"tournament() has no option {name}; it takes {', '.join(known)}")
        if value is None:
            continue
        if TABLE[name].type is Size:
            checked[name] = parse_size(value)
        else:
            checked[name] = _converted(name, value, TABLE[name].type)
    return checked


def _converted(name: str, value: Any, wanted: Any) -> Any:
    """Convert an argument to the `wanted` type, or raise InputError.

    Where a list of paths is wanted, a single path is accepted too.
    """
    if wanted == _STRINGS and isinstance(value, str | os.PathLike):
        value = [value]
    is_a_list = wanted == _STRINGS and isinstance(value, Iterable)
    try:
        return msgspec.convert([_plain(item) for item in value] if is_a_list else _plain(value), wanted)
    except msgspec.ValidationError as error:
        choices = TABLE[name].choices if name in TABLE else ()
        mend = f"give one of {', '.join(choices)}" if choices else str(error)
        raise InputError(f"tournament(): {name} cannot be {value!r}: {mend}") from None


def _plain(value: Any) -> Any:
    """Convert a path to `str`, and a number to a built-in `int` or `float`. Return any other value unchanged.

    This lets a caller pass the numbers of another library, such as NumPy.
    """
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    return value
