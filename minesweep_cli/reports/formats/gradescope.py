"""Gradescope's `results.json`: one controller, with a test for each suite and a point a win."""

import json
from typing import TextIO

from minesweep_cli.errors import InputError
from minesweep_cli.reports import wording
from minesweep_cli.results.leaderboard import Results
from minesweep_cli.text import one_line


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    if len(results.standings) > 1:
        raise InputError(
            "--format gradescope is for one controller; use `report` with --controller NAME or --each FOLDER"
        )
    [row] = results.standings
    total, tests = row.tally.total, []
    for suite, score in row.tally.each_suite().items():
        outcomes = ", ".join(f"{outcome} {games}" for outcome, games in score.outcomes.items()) or "not played"
        most = max(score.games, results.setup.suite_games.get(suite, 0))
        tests.append(
            {
                "name": one_line(suite),
                "score": score.wins,
                "max_score": most,
                "output": outcomes,
                "visibility": "visible",
            }
        )
    median = total.won_seconds(0.5)
    document = {
        "score": total.wins,
        "output": "\n\n".join([*wording.notes(results)[1:], *wording.own_faults(row)]),
        "output_format": "text",
        "tests": tests,
        "leaderboard": [
            {"name": "Win rate (%)", "value": round(100 * total.judged_rate, 2), "order": "desc"},
            *([{"name": "Median time (ms)", "value": round(1000 * median, 2), "order": "asc"}] if median else []),
        ],
    }
    out.write(json.dumps(document, indent=2) + "\n")
