"""One table, for spreadsheets. Its columns are the JSON fields, with `_` between the parts of a nested name."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from minesweep_cli.game.record import OUTCOMES
from minesweep_cli.reports import json_report
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.standings import Results
from minesweep_cli.text import one_line

_GAME_COLUMNS = ("controller", "suite", "layout", "repeat", "outcome", "moves", "ignored", "seconds", "reason")
_FORMULA = re.compile(r"\s*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]")  # some spreadsheets obey the full-width signs too


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    if per_game:
        _write(_GAME_COLUMNS, json_report.games(results), out)
        return
    summary = json_report.summary(results)
    rows = [dict(_flat(fields), complete=summary["complete"]) for fields in summary["controllers"]]
    _write(rows[0], rows, out)


def comparison(result: Comparison, out: TextIO) -> None:
    row = dict(_flat(json_report.verdict(result)))
    _write(row, [row], out)


def _flat(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The same columns for any results: every outcome has one, and lists of rows have none."""
    for key, value in fields.items():
        if key == "outcomes":
            value = dict.fromkeys(OUTCOMES, 0) | value
        elif key.endswith("_ci"):
            value = dict(zip(("low", "high"), value, strict=True))
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}_")
        elif key != "format" and not isinstance(value, list):
            yield prefix + key, value


def _write(columns: Iterable[str], rows: Iterable[dict[str, Any]], out: TextIO) -> None:
    names = list(columns)
    writer = csv.writer(out, lineterminator="\n")  # the stream adds the platform's own ending
    writer.writerow(names)
    writer.writerows([_cell(row[name]) for name in names] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return ("'" if _FORMULA.match(value) else "") + one_line(value)
    return str(value).lower() if isinstance(value, bool) else value
