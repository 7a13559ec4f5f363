"""Writes Gradescope's `results.json` for one controller. Each suite is a test, and each won game earns a point."""

import json
from typing import Any, TextIO

from minesweep_cli.errors import InputError
from minesweep_cli.reports import wording
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.score import Score


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    if len(report.standings) > 1:
        raise InputError(
            "--format gradescope is for one controller; use `report` with --controller NAME or --each FOLDER"
        )
    [row] = report.standings
    total = row.tally.total
    tests = [
        _suite_test(suite, score, report.setup.suite_games.get(suite, 0))
        for suite, score in row.tally.each_suite().items()
    ]
    ranked_figures = [{"name": "Win rate (%)", "value": round(100 * total.judged_rate, 2), "order": "desc"}]
    if median := total.won_seconds(0.5):
        ranked_figures.append({"name": "Median time (ms)", "value": round(1000 * median, 2), "order": "asc"})
    document = {
        "score": total.wins,
        "output": "\n\n".join([*wording.run_notes(report), *wording.own_faults(row)]),
        "output_format": "text",
        "tests": tests,
        "leaderboard": ranked_figures,
    }
    out.write(json.dumps(document, indent=2) + "\n")


def _suite_test(suite: str, score: Score, planned_games: int) -> dict[str, Any]:
    """Return the Gradescope test for one suite. Games that were planned but not played count towards its maximum."""
    outcomes = ", ".join(f"{outcome} {games}" for outcome, games in score.outcomes.items())
    return {
        "name": one_line(suite),
        "score": score.wins,
        "max_score": max(score.games, planned_games),
        "output": outcomes or "not played",
        "visibility": "visible",
    }
