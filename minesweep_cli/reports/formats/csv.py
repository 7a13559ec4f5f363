"""One table, for spreadsheets. Its columns are the JSON fields, with `_` between the parts of a nested name."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from minesweep_cli.game.record import OUTCOMES
from minesweep_cli.reports.formats import json as json_report
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results
from minesweep_cli.text import one_line

# Spreadsheets and scripts find a column by its place, so a new one always goes last in its table.
_FIGURES = (
    *("games", "wins", "win_rate", "win_rate_ci_low", "win_rate_ci_high", "mean_moves", "mean_seconds"),
    *("median_seconds", "p95_seconds", "outcomes_won", "outcomes_mine", "outcomes_wrong_flags", "outcomes_stalled"),
    *("outcomes_timeout", "outcomes_crash", "outcomes_bad_move", "outcomes_resigned"),
)
_LEADERBOARD_COLUMNS = (
    *("name", "rank", *_FIGURES, "too_close_to_next", "withdrawn", "error", "complete"),
    *("lead_over_next", "missing_games", "withdrawn_from", "replayed", "mean_cleared", "allow_network"),
)
_COMPARISON_COLUMNS = (
    *("verdict", "passed", "complete", "layouts", "only_baseline", "only_candidate", "p_value", "difference"),
    *("difference_ci_low", "difference_ci_high", "games_to_settle", "within_margin", "moves_change", "slowdown"),
    *(f"{role}_{column}" for role in ("baseline", "candidate") for column in ("name", *_FIGURES)),
    *(
        f"{role}_{column}"
        for role in ("baseline", "candidate")
        for column in ("withdrawn", "withdrawn_from", "replayed")
    ),
    *("left_out_baseline", "left_out_candidate", "baseline_mean_cleared", "candidate_mean_cleared", "allow_network"),
)
_ADJUSTED = ("adjusted_win_rate", "adjusted_win_rate_ci_low", "adjusted_win_rate_ci_high", "too_lucky")
_SUITE_COLUMNS = ("name", "suite", *_FIGURES, "withdrawn", "rank", "error", "complete", "mean_cleared")
_GAME_COLUMNS = (
    *("controller", "suite", "layout", "repeat", "outcome", "moves", "ignored", "seconds", "reason"),
    "cleared",
)
_FORMULA = re.compile(r"\s*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]")  # some spreadsheets obey the full-width signs too


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    if per_game:
        isolation = results.setup.settings["isolation"]
        game_columns = _GAME_COLUMNS if isolation == "sandbox" else (*_GAME_COLUMNS, "isolation")
        _write(game_columns, (game | {"isolation": isolation} for game in json_report.games(results)), out)
        return
    summary = json_report.summary(results)
    of_the_run = {key: summary[key] for key in ("complete", "allow_network", "isolation")}
    of_the_run["suites"] = ", ".join(summary["suites"])
    rows = [dict(_flat(fields), **of_the_run) for fields in summary["controllers"]]
    if results.per_suite:
        pairs = zip(rows, summary["controllers"], strict=True)
        rows = [
            row | dict(_flat(each), name=row["name"], suite=each["name"])
            for row, whole in pairs
            for each in whole["suites"]
        ]
    columns = _SUITE_COLUMNS if results.per_suite else _LEADERBOARD_COLUMNS
    blunders = ("blunders", "unjudged") * (results.gates.max_blunders is not None and not results.per_suite)
    last = ["carries_over"] if results.per_suite else ["suites", "carries_over"]
    faults = ["faults"] if results.alone_among else []
    _write([*columns, *faults, *_ADJUSTED * results.is_adjusted, *blunders, "isolation", *last], rows, out)


def comparison(result: Comparison, out: TextIO) -> None:
    adjusted = [f"{role}_{column}" for role in ("baseline", "candidate") for column in _ADJUSTED * result.is_adjusted]
    row = dict(_flat(json_report.verdict(result)), suites=", ".join(result.suites))
    _write([*_COMPARISON_COLUMNS, *adjusted, "isolation", "suites"], [row], out)


def _flat(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if key == "outcomes":
            value = dict.fromkeys(OUTCOMES, 0) | value
        elif key in ("withdrawn_from", "faults"):
            value = ("\n" if key == "faults" else ", ").join(value)
        elif key.endswith("_ci"):
            value = dict(zip(("low", "high"), value, strict=True))
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}_")
        else:
            yield prefix + key, value


def _write(columns: Sequence[str], rows: Iterable[dict[str, Any]], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")  # the stream adds the platform's own ending
    writer.writerow(columns)
    writer.writerows([_cell(row[name]) for name in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return ("'" if _FORMULA.match(value) else "") + one_line(value)
    return str(value).lower() if isinstance(value, bool) else value
