"""Writes results as JSON. Users' programs read the fields, so a field may be added but never renamed or removed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from minesweep_cli.reports import differences
from minesweep_cli.reports.fault_wording import for_its_author
from minesweep_cli.reports.layout_times import shown_layouts
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.field import Field, Spread
from minesweep_cli.verdicts.grades import Grade
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.score import Score
from minesweep_cli.verdicts.tally import LayoutKey

if TYPE_CHECKING:
    from minesweep_cli.submissions.collecting import Collected
    from minesweep_cli.verdicts.parting import Step


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    if per_game:
        write(summary(report), out, games=games(report))
    else:
        write(summary(report), out)


def comparison(result: Comparison, out: TextIO) -> None:
    write(verdict(result), out, differing=_differing(result), partings=_partings(result))


def leaderboard_document(report: Report, per_game: bool) -> dict[str, Any]:
    """Return all that the function `leaderboard` writes, as a dict."""
    document = summary(report)
    document["controllers"] = list(document["controllers"])
    if per_game:
        document["games"] = list(games(report))
    return document


def comparison_document(result: Comparison) -> dict[str, Any]:
    """Return all that the function `comparison` writes, as a dict."""
    return verdict(result) | {"differing": list(_differing(result)), "partings": list(_partings(result))}


def _differing(result: Comparison) -> Iterator[dict[str, Any]]:
    for pair in result.differing():
        yield {"layout": pair.layout_name, "won_by": "candidate" if pair.gain > 0 else "baseline"}


def _partings(result: Comparison) -> Iterator[dict[str, Any]]:
    """Yield the moves at which the two controllers part, on the same few layouts that the other formats show."""
    for group in differences.groups(result):
        for example in group.examples:
            if steps := example.steps:
                yield {
                    "layout": example.games.candidate.layout_name,
                    "won_by": "candidate" if example.games.candidate.outcome == "won" else "baseline",
                    "baseline": _step(steps[0]),
                    "candidate": _step(steps[1]),
                }


def _step(step: "Step") -> dict[str, Any]:
    fields = {"layout": step.game.layout_name, "repeat": step.game.repeat, "move": step.number}
    if step.move is None:
        return fields | {"use_flag": None, "cell": None}
    use_flag, y, x = step.move
    return fields | {"use_flag": use_flag, "cell": [y, x]}


def verdict(result: Comparison) -> dict[str, Any]:
    """Return the fields of a comparison, without the list of the layouts on which the two controllers differ."""
    paired = result.paired
    return {
        "format": 1,
        "verdict": result.verdict,
        "passed": result.passed,
        "complete": not result.unfinished,
        "layouts": paired.layout_count,
        "only_baseline": paired.only_first,
        "only_candidate": paired.only_second,
        "p_value": paired.p_value,
        "difference": paired.difference,
        "difference_ci": list(paired.interval),
        "games_to_settle": paired.layouts_to_settle if result.verdict == "inconclusive" else None,
        "within_margin": result.within_margin,
        "moves_change": result.candidate.moves - result.baseline.moves,
        "slowdown": result.slowdown,
        "time_verdict": result.timing.verdict,
        "left_out": {"baseline": result.baseline.left_out, "candidate": result.candidate.left_out},
        "allow_network": result.allows_network,
        "isolation": result.isolation,
        "suites": result.suites,
        "baseline": {"name": result.baseline.name, **_score(result.baseline.score)},
        "candidate": {"name": result.candidate.name, **_score(result.candidate.score)},
    }


def write(head: dict[str, Any], out: TextIO, **lists: Iterator[Any]) -> None:
    """Write one JSON object that holds the fields of `head`, and then a list for each keyword argument.

    The lists are written in order and an item at a time, so they are never held in memory. Each item takes one line.
    A field of `head` may be an iterator too, whose items are indented like the other fields.
    """
    separator = "{"
    for key, value in (head | lists).items():
        out.write(f'{separator}\n  "{key}": ')
        if isinstance(value, Iterator):
            _write_list(value, out, indent=None if key in lists else 2)
        else:
            out.write(json.dumps(value, indent=2).replace("\n", "\n  "))
        separator = ","
    out.write("\n}\n")


def _write_list(items: Iterator[Any], out: TextIO, indent: int | None) -> None:
    out.write("[")
    for index, item in enumerate(items):
        separator = "," if index else ""
        out.write(f"{separator}\n{json.dumps(item, indent=indent)}".replace("\n", "\n    "))
    out.write("\n  ]")


def summary(report: Report) -> dict[str, Any]:
    """Return the JSON fields of a leaderboard, without the list of individual games. `controllers` is an iterator."""
    layouts = shown_layouts(report)
    fields = {
        "format": 1,
        "complete": not report.unplayed,
        "isolation": report.setup.settings["isolation"],
        "protections": report.setup.protections,
        "allow_network": report.setup.settings["allow_network"],
        "hosts": len(report.setup.hosts),
        "suites": report.setup.suites,
        "rank_by": report.rank_by,
        "controllers": (_controller(row, report, layouts) for row in report.standings),
    }
    if report.gates.judge_scores:
        fields["passed"] = report.passed
    if report.own_grade:
        fields["grade"] = grade_fields(report.own_grade)
    if report.field:
        fields["field"] = _field(report.field)
    return fields


def grade_fields(grade: Grade) -> dict[str, Any]:
    """Return the JSON fields of one entrant's grade."""
    suites = []
    for part in grade.parts:
        suites.append(
            {
                "name": part.rule.suite,
                "games": part.games.games,
                "wins": part.games.wins,
                "win_rate": part.games.judged_rate,
                "score": part.points,
                "max_score": part.rule.points,
            }
        )
    return {
        "name": grade.name,
        "id": grade.person.id or None,
        "late": grade.person.late,
        "score": grade.score,
        "max_score": grade.max_score,
        "late_points": grade.late_points,
        "reason": grade.reason or None,
        "suites": suites,
    }


def _field(field: Field) -> dict[str, Any]:
    return {
        "entrants": field.entrants,
        "score": _spread(field.score),
        "win_rate": _spread(field.win_rate),
        "seconds": _spread(field.seconds),
        "suites": [{"name": name, "win_rate": _spread(rates)} for name, rates in field.suite_win_rates.items()],
    }


def _spread(spread: Spread | None) -> dict[str, float | None]:
    return {"best": spread.best, "median": spread.median} if spread else {"best": None, "median": None}


def games(report: Report) -> Iterator[dict[str, Any]]:
    """Yield a dict of JSON fields for each game in the report."""
    for name, game in report.games():
        yield {
            "controller": name,
            "suite": game.suite,
            "layout": game.layout_name,
            "repeat": game.repeat,
            "outcome": game.outcome,
            "moves": game.moves,
            "ignored": game.ignored,
            "seconds": game.seconds,
            "reason": game.reason or None,
            "cleared": game.cleared,
        }


def _controller(row: Standing, report: Report, layouts: Sequence[LayoutKey]) -> dict[str, Any]:
    fields = {
        "name": row.controller.label,
        "rank": row.rank,
        **_score(row.tally.total),
        "too_close_to_next": row.too_close_in_wins,
        "lead_over_next": row.lead,
        "behind_leader": row.behind_leader,
        "missing_games": row.missing,
        "carries_over": row.controller.carries_over,
        "raised_limits": dict(row.controller.raised_limits),
        "error": row.controller.load_error.partition("\n")[0] or None,
    }
    if report.alone_among:
        fields["faults"] = for_its_author(row)
    if row.tally.by_suite or report.per_suite:
        fields["suites"] = [
            {"name": name, **_score(score), "behind_leader": report.is_behind_in(name, row)}
            for name, score in row.tally.each_suite().items()
        ]
    if layouts:
        fields["layouts"] = [_layout(layout, score) for layout, score in sorted(row.tally.by_layout.items())]
    return fields


def _layout(layout: LayoutKey, score: Score) -> dict[str, Any]:
    return {
        "name": layout.layout_name,
        "games": score.games,
        "wins": score.wins,
        "mean_won_seconds": score.mean_won_seconds,
    }


def _score(score: Score) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "games": score.games,
        "wins": score.wins,
        "win_rate": score.win_rate,
        "win_rate_ci": list(score.interval),
        "mean_moves": score.mean_moves,
        "mean_seconds": score.mean_seconds,
        "median_seconds": score.won_seconds(0.5),
        "p95_seconds": score.won_seconds(0.95),
        "outcomes": score.outcomes,
        "withdrawn": bool(score.withdrawn_from),
        "withdrawn_from": list(score.withdrawn_from),
        "replayed": score.replayed,
        "mean_cleared": score.mean_cleared,
        "mean_won_seconds": score.mean_won_seconds,
    }
    if score.blunders:
        fields["blunders"] = score.blunders.made
        fields["unjudged"] = score.blunders.unjudged
    if score.adjusted:
        fields["adjusted_win_rate"] = score.judged_rate
        fields["adjusted_win_rate_ci"] = list(score.judged_interval)
        fields["too_lucky"] = score.is_too_lucky
    return fields


def submissions(rows: Iterable["Collected"], out: TextIO) -> None:
    """Write what `collect` found in each person's submission."""

    def fields(row: "Collected") -> dict[str, Any]:
        return row._asdict() | {"passed_over": [{"file": file, "kind": kind} for file, kind in row.passed_over]}

    write({"format": 1}, out, submissions=map(fields, rows))
