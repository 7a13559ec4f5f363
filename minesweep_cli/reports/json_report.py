"""JSON, for programs. Fields are only ever added."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.standings import Results, Standing
from minesweep_cli.results.tally import Score


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    write(summary(results), out, **({"games": games(results)} if per_game else {}))


def comparison(result: Comparison, out: TextIO) -> None:
    pairs = result.differing()
    write(
        verdict(result),
        out,
        differing=({"layout": p.layout, "won_by": ("baseline", "candidate")[p.gain > 0]} for p in pairs),
    )


def verdict(result: Comparison) -> dict[str, Any]:
    duel = result.duel
    return {
        "format": 1,
        "verdict": result.verdict,
        "passed": result.passed,
        "complete": not result.unfinished,
        "layouts": duel.layouts,
        "only_baseline": duel.only_first,
        "only_candidate": duel.only_second,
        "p_value": duel.p_value,
        "difference": duel.difference,
        "difference_ci": list(duel.interval),
        "games_to_settle": duel.layouts_to_settle if result.verdict == "inconclusive" else None,
        "within_margin": result.within_margin,
        "moves_change": result.moves[1] - result.moves[0],
        "slowdown": result.slowdown,
        "baseline": {"name": result.baseline.name, **_score(result.scores[0])},
        "candidate": {"name": result.candidate.name, **_score(result.scores[1])},
    }


def write(head: dict[str, Any], out: TextIO, **lists: Iterator[Any]) -> None:
    """`head`, and then lists that are never held in memory."""
    out.write(json.dumps(head, indent=2).removesuffix("\n}"))
    for key, items in lists.items():
        out.write(f',\n  "{key}": [')
        for index, item in enumerate(items):
            out.write(f"{',' if index else ''}\n    {json.dumps(item)}")
        out.write("\n  ]")
    out.write("\n}\n")


def summary(results: Results) -> dict[str, Any]:
    return {
        "format": 1,
        "complete": not results.unplayed,
        "isolation": results.setup.settings["isolation"],
        "protections": results.setup.protections,
        "hosts": len(results.setup.hosts),
        "controllers": [_controller(row) for row in results.standings],
    }


def games(results: Results) -> Iterator[dict[str, Any]]:
    for name, game in results.games():
        yield {
            "controller": name,
            "suite": game.suite,
            "layout": game.layout,
            "repeat": game.repeat,
            "outcome": game.outcome,
            "moves": game.moves,
            "ignored": game.ignored,
            "seconds": game.seconds,
            "reason": game.reason or None,
        }


def _controller(row: Standing) -> dict[str, Any]:
    fields = {
        "name": row.contender.name,
        "rank": row.rank,
        **_score(row.tally.total),
        "too_close_to_next": row.too_close,
        "withdrawn": row.tally.withdrawn,
        "error": row.contender.load_error.partition("\n")[0] or None,
    }
    if row.tally.by_suite:
        fields["suites"] = [{"name": name, **_score(score)} for name, score in row.tally.by_suite.items()]
    return fields


def _score(score: Score) -> dict[str, Any]:
    return {
        "games": score.games,
        "wins": score.wins,
        "win_rate": score.win_rate,
        "win_rate_ci": list(score.interval),
        "mean_moves": score.mean_moves,
        "mean_seconds": score.mean_seconds,
        "median_seconds": score.won_seconds(0.5),
        "p95_seconds": score.won_seconds(0.95),
        "outcomes": score.outcomes,
    }
