"""Writes Gradescope's `results.json` for one controller.

Each suite is a test. Its points are those of the rubric; without a rubric, each won game earns a point.
"""

import json
from typing import Any, TextIO

from minesweep_cli.errors import InputError
from minesweep_cli.reports import fault_wording, grade_wording, wording
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.grades import Part
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.score import Score


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    if len(report.standings) > 1:
        raise InputError(
            "--format gradescope is for one controller; use `report` with --controller NAME or --each FOLDER"
        )
    [row] = report.standings
    total = row.tally.total
    grade = report.own_grade
    if grade:
        tests = [_graded_test(part) for part in grade.parts]
    else:
        planned = report.setup.suite_games
        tests = [_suite_test(suite, score, planned.get(suite, 0)) for suite, score in row.tally.each_suite().items()]
    ranked_figures = [{"name": "Win rate (%)", "value": round(100 * total.judged_rate, 2), "order": "desc"}]
    if seconds := row.ranked_seconds:
        name = f"{row.rank_by.capitalize()} time (ms)"
        ranked_figures.append({"name": name, "value": round(1000 * seconds, 2), "order": "asc"})
    mark_and_field = ["\n".join(lines) for lines in grade_wording.paragraphs(report)]
    notes = wording.run_notes(report) if total.games or report.alone_among else []
    document = {
        "score": grade.score if grade else total.wins,
        "output": "\n\n".join([*mark_and_field, *notes, *fault_wording.for_its_author(row)]),
        "output_format": "text",
        "tests": tests,
        "leaderboard": ranked_figures,
    }
    out.write(json.dumps(document, indent=2) + "\n")


def _graded_test(part: Part) -> dict[str, Any]:
    """Return the Gradescope test for one suite of the rubric."""
    test = _suite_test(part.rule.suite, part.games, planned_games=0)
    output = f"{test['output']}\n{grade_wording.how_it_came_about(part)}"
    return test | {"score": part.points, "max_score": part.rule.points, "output": output}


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
