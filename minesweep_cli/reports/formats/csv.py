"""Writes results as one CSV table, for spreadsheets.

The columns are the fields of the JSON report. A nested field's name has `_` between its parts, as in `outcomes_won`.
"""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from minesweep_cli.game.outcome import OUTCOMES
from minesweep_cli.reports import layout_times
from minesweep_cli.reports.formats import json as json_report
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.tally import LayoutKey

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
_ROLES = ("baseline", "candidate")
_COMPARISON_COLUMNS = (
    *("verdict", "passed", "complete", "layouts", "only_baseline", "only_candidate", "p_value", "difference"),
    *("difference_ci_low", "difference_ci_high", "games_to_settle", "within_margin", "moves_change", "slowdown"),
    *(f"{role}_{column}" for role in _ROLES for column in ("name", *_FIGURES)),
    *(f"{role}_{column}" for role in _ROLES for column in ("withdrawn", "withdrawn_from", "replayed")),
    *("left_out_baseline", "left_out_candidate", "baseline_mean_cleared", "candidate_mean_cleared", "allow_network"),
)
_ADJUSTED = ("adjusted_win_rate", "adjusted_win_rate_ci_low", "adjusted_win_rate_ci_high", "too_lucky")
_SUITE_COLUMNS = ("name", "suite", *_FIGURES, "withdrawn", "rank", "error", "complete", "mean_cleared")
_GRADE_COLUMNS = ("score", "max_score", "late_points")
_FIELD_COLUMNS = (
    *("field_entrants", "field_score_best", "field_score_median", "field_win_rate_best", "field_win_rate_median"),
    *("field_seconds_best", "field_seconds_median"),
)
_GAME_COLUMNS = (
    *("controller", "suite", "layout", "repeat", "outcome", "moves", "ignored", "seconds", "reason"),
    "cleared",
)
# A spreadsheet takes a cell that starts with one of these signs for a formula. Some obey the full-width signs too.
_FORMULA = re.compile(r"\s*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]")


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    """Write a CSV table with a row for each controller.

    With `per_game`, the table has a row for each game instead. With `--per-suite`, it has a row for each combination of
    controller and suite.
    """
    if per_game:
        _write_games(report, out)
    else:
        write(_leaderboard_columns(report), _leaderboard_rows(report), out)


def comparison(result: Comparison, out: TextIO) -> None:
    """Write a comparison as a single row."""
    columns = list(_COMPARISON_COLUMNS)
    if result.is_adjusted:
        columns += [f"{role}_{column}" for role in _ROLES for column in _ADJUSTED]
    columns += ["isolation", "suites"]
    if result.gates.max_blunders is not None:
        columns += ["candidate_blunders", "candidate_unjudged"]
    columns.append("time_verdict")
    row = _flattened(json_report.verdict(result))
    row["suites"] = ", ".join(result.suites)
    write(columns, [row], out)


def _write_games(report: Report, out: TextIO) -> None:
    columns = list(_GAME_COLUMNS)
    isolation = report.setup.settings["isolation"]
    if isolation != "sandbox":
        columns.append("isolation")
    write(columns, (game | {"isolation": isolation} for game in json_report.games(report)), out)


def _leaderboard_columns(report: Report) -> list[str]:
    columns = list(_SUITE_COLUMNS if report.per_suite else _LEADERBOARD_COLUMNS)
    if report.alone_among:
        columns.append("faults")
    if report.is_adjusted:
        columns += _ADJUSTED
    if report.per_suite:
        return [*columns, "isolation", "carries_over", "mean_won_seconds", "behind_leader"]
    if report.gates.max_blunders is not None:
        columns += ["blunders", "unjudged"]
    columns += ["isolation", "suites", "carries_over", "mean_won_seconds"]
    if report.field:
        columns += _FIELD_COLUMNS
    if report.own_grade:
        columns += _GRADE_COLUMNS
    return [*columns, *_layout_columns(report), "behind_leader"]


def _layout_columns(report: Report) -> dict[str, LayoutKey]:
    """Return the layouts that get a column, by that column's name.

    Only `--rank-by mean` adds these columns, so that the columns of other runs do not depend on their layouts.
    """
    if report.rank_by != "mean":
        return {}
    return {f"seconds_on_{layout.layout_name}": layout for layout in layout_times.shown_layouts(report)}


def _leaderboard_rows(report: Report) -> list[dict[str, Any]]:
    summary = json_report.summary(report)
    run_fields = {key: summary[key] for key in ("complete", "allow_network", "isolation")}
    run_fields["suites"] = ", ".join(summary["suites"])
    if report.field:
        run_fields |= _flattened(summary["field"], "field_")
    if report.own_grade:
        run_fields |= {key: summary["grade"][key] for key in _GRADE_COLUMNS}
    rows = []
    layout_columns = _layout_columns(report)
    for standing, controller in zip(report.standings, summary["controllers"], strict=True):
        row = _flattened(controller) | run_fields
        for column, layout in layout_columns.items():
            score = standing.tally.by_layout.get(layout)
            row[column] = (layout_times.losses(score) or score.mean_won_seconds) if score else None
        if report.per_suite:
            for suite in controller["suites"]:
                rows.append(row | _flattened(suite) | {"name": controller["name"], "suite": suite["name"]})
        else:
            rows.append(row)
    return rows


def _flattened(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Flatten nested JSON fields into a dict of columns.

    An interval becomes a low column and a high column. A list of faults or of suite names is joined into one column.
    """
    columns: dict[str, Any] = {}
    for key, value in fields.items():
        if key == "outcomes":
            value = dict.fromkeys(OUTCOMES, 0) | value
        elif key == "withdrawn_from":
            value = ", ".join(value)
        elif key == "faults":
            value = "\n".join(value)
        elif key.endswith("_ci"):
            low, high = value
            value = {"low": low, "high": high}
        if isinstance(value, dict):
            columns |= _flattened(value, f"{prefix}{key}_")
        else:
            columns[prefix + key] = value
    return columns


def write(columns: Sequence[str], rows: Iterable[dict[str, Any]], out: TextIO) -> None:
    """Write a header, and then each row's values for these columns."""
    writer = csv.writer(out, lineterminator="\n")  # The stream turns this into the platform's own line ending.
    writer.writerow(map(_cell, columns))
    for row in rows:
        writer.writerow([_cell(row[name]) for name in columns])


def _cell(value: object) -> object:
    """Return a value as the table shows it. Text that a spreadsheet would run as a formula gets a leading quote."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    if _FORMULA.match(value):
        return "'" + one_line(value)
    return one_line(value)
