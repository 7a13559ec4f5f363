"""Writes results as JSON. Users' programs read the fields, so a field may be added but never renamed or removed."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TextIO

from minesweep_cli.reports.wording import own_faults
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.tally import Score

if TYPE_CHECKING:
    from minesweep_cli.submissions.collecting import Collected


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    if per_game:
        write(summary(results), out, games=games(results))
    else:
        write(summary(results), out)


def comparison(result: Comparison, out: TextIO) -> None:
    differing = (
        {"layout": pair.layout, "won_by": "candidate" if pair.gain > 0 else "baseline"} for pair in result.differing()
    )
    write(verdict(result), out, differing=differing)


def verdict(result: Comparison) -> dict[str, Any]:
    """Return the fields of a comparison, without the list of the layouts on which the two controllers differ."""
    paired = result.paired
    return {
        "format": 1,
        "verdict": result.verdict,
        "passed": result.passed,
        "complete": not result.unfinished,
        "layouts": paired.layouts,
        "only_baseline": paired.only_first,
        "only_candidate": paired.only_second,
        "p_value": paired.p_value,
        "difference": paired.difference,
        "difference_ci": list(paired.interval),
        "games_to_settle": paired.layouts_to_settle if result.verdict == "inconclusive" else None,
        "within_margin": result.within_margin,
        "moves_change": result.moves[1] - result.moves[0],
        "slowdown": result.slowdown,
        "left_out": dict(zip(("baseline", "candidate"), result.left_out, strict=True)),
        "allow_network": result.allows_network,
        "isolation": result.isolation,
        "suites": result.suites,
        "baseline": {"name": result.baseline.name, **_score(result.scores[0])},
        "candidate": {"name": result.candidate.name, **_score(result.scores[1])},
    }


def write(head: dict[str, Any], out: TextIO, **lists: Iterator[Any]) -> None:
    """Write one JSON object that holds the fields of `head`, and then a list for each keyword argument.

    The lists are written in order and an item at a time, so they are never held in memory.
    """
    out.write(json.dumps(head, indent=2).removesuffix("\n}"))
    for key, items in lists.items():
        out.write(f',\n  "{key}": [')
        for index, item in enumerate(items):
            separator = "," if index else ""
            out.write(f"{separator}\n    {json.dumps(item)}")
        out.write("\n  ]")
    out.write("\n}\n")


def summary(results: Results) -> dict[str, Any]:
    """Return the fields of a leaderboard, without the list of single games."""
    return {
        "format": 1,
        "complete": not results.unplayed,
        "isolation": results.setup.settings["isolation"],
        "protections": results.setup.protections,
        "allow_network": results.setup.settings["allow_network"],
        "hosts": len(results.setup.hosts),
        "suites": results.setup.suites,
        "controllers": [_controller(row, results) for row in results.standings],
    }


def games(results: Results) -> Iterator[dict[str, Any]]:
    """Yield the fields of each single game."""
    for name, game in results.games():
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


def _controller(row: Standing, results: Results) -> dict[str, Any]:
    fields = {
        "name": row.controller.label,
        "rank": row.rank,
        **_score(row.tally.total),
        "too_close_to_next": row.too_close_in_wins,
        "lead_over_next": row.lead,
        "missing_games": row.missing,
        "carries_over": row.controller.carries_over,
        "raised_limits": dict(row.controller.raised_limits),
        "error": row.controller.load_error.partition("\n")[0] or None,
    }
    if results.alone_among:
        fields["faults"] = own_faults(row)
    if row.tally.by_suite or results.per_suite:
        fields["suites"] = [{"name": name, **_score(score)} for name, score in row.tally.each_suite().items()]
    return fields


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
        "withdrawn_from": sorted(score.withdrawn_from),
        "replayed": score.replayed,
        "mean_cleared": score.mean_cleared,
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
