"""JSON, for programs. Fields are only ever added."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from minesweep_cli.game.packing import cell_of, is_flag, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.reports.wording import own_faults
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.tally import Score

if TYPE_CHECKING:  # a run's report must not load the solver
    from minesweep_cli.analysis.blunders import Blunder
    from minesweep_cli.analysis.clicks import Click
    from minesweep_cli.analysis.layouts import Finding
    from minesweep_cli.analysis.losses import Explanation, Loss
    from minesweep_cli.analysis.positions import Analysis
    from minesweep_cli.submissions.collecting import Collected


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
        "allow_network": results.setup.settings["allow_network"],
        "hosts": len(results.setup.hosts),
        "controllers": [_controller(row, results) for row in results.standings],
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
        "error": row.controller.load_error.partition("\n")[0] or None,
    }
    if results.alone_among:
        fields["faults"] = own_faults(row)
    if row.tally.by_suite or results.per_suite:
        fields["suites"] = [{"name": name, **_score(score)} for name, score in row.tally.each_suite().items()]
    return fields


def _score(score: Score) -> dict[str, Any]:
    adjusted = {
        "adjusted_win_rate": score.judged_rate,
        "adjusted_win_rate_ci": list(score.judged_interval),
        "too_lucky": score.is_too_lucky,
    }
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
        "withdrawn": bool(score.withdrawn_from),
        "withdrawn_from": sorted(score.withdrawn_from),
        "replayed": score.replayed,
        "mean_cleared": score.mean_cleared,
        **({"blunders": score.blunders.made, "unjudged": score.blunders.unjudged} if score.blunders else {}),
        **(adjusted if score.adjusted else {}),
    }


def position(analysis: "Analysis", out: TextIO) -> None:
    """Of `analyze`, with a line for each row of the board."""
    rows = ",\n".join(f"    {json.dumps(row)}" for row in analysis.probabilities)
    rest = {"safe": analysis.safe, "mines": analysis.mines, "best_guess": analysis.best_guess}
    fields = "".join(f',\n  "{key}": {json.dumps(value)}' for key, value in rest.items())
    out.write(f'{{\n  "format": 1,\n  "probabilities": [\n{rows}\n  ]{fields}\n}}\n')


def checked_layouts(findings: Iterable["Finding"], out: TextIO) -> None:
    write({"format": 1}, out, layouts=map(_finding, findings))


def _finding(finding: "Finding") -> dict[str, Any]:
    return {
        "suite": finding.suite,
        "name": finding.name,
        "no_guess": finding.no_guess,
        "three_bv": finding.three_bv,
        "hardest": finding.hardest.name.lower() if finding.hardest else None,
        "stuck": finding.stuck._asdict() if finding.stuck else None,
        "past_budget": finding.past_budget,
    }


def explanations(explained: Sequence["Explanation"], out: TextIO) -> None:
    from tempfile import TemporaryFile

    from minesweep_cli.analysis.losses import Loss

    def losses() -> Iterator[dict[str, Any]]:
        for explanation in explained:
            for finding in explanation.findings():
                if isinstance(finding, Loss):
                    yield _loss(explanation.name, finding)
                else:
                    explanation.note_proof(finding)
                    print(json.dumps(_blunder(finding)), file=blunders)
        blunders.seek(0)

    with TemporaryFile("w+") as blunders:  # they wait there while the losses are written
        lists = {"controllers": map(_explained_totals, explained), "blunders": map(json.loads, blunders)}
        write({"format": 1}, out, losses=losses(), **lists)


def _loss(controller: str, loss: "Loss") -> dict[str, Any]:
    game, fatal = loss
    return {
        "controller": controller,
        "layout": game.layout,
        "repeat": game.repeat,
        "cause": loss.cause,
        "cell": fatal and divmod(fatal.cell, game.cols),
        **_risks(fatal, game.cols),
    }


def _risks(click: "Click | None", cols: int) -> dict[str, Any]:
    opens = None if click and click.is_flag else click
    return {
        "risk": click and click.risk,
        "safest_cell": opens and divmod(opens.safest, cols),
        "least_risk": opens and opens.least_risk,
    }


def _blunder(blunder: "Blunder") -> dict[str, Any]:
    game, click, proof = blunder.game, blunder.click, blunder.proof
    return {
        "controller": blunder.controller,
        "layout": game.layout,
        "repeat": game.repeat,
        "move": blunder.move,
        "use_flag": click.is_flag,
        "cell": divmod(click.cell, game.cols),
        "risk": click.risk,
        "fatal": blunder.is_fatal,
        "undecided": click.undecided,
        "proven_cell": proof and divmod(proof.cell, game.cols),
        "clues": proof and [divmod(clue, game.cols) for clue in proof.clues],
        "reasoning": proof and proof.reasoning.name.lower(),
        "pattern": (proof and proof.pattern) or None,
    }


def replay(controller: str, game: GameRecord, first_move: int, out: TextIO) -> None:
    from minesweep_cli.analysis.clicks import Judge

    before, clicks = game_after(game, first_move - 1), Judge(game).clicks(lambda number: number >= first_move)
    head = {
        "format": 1,
        "controller": controller,
        **{key: getattr(game, key) for key in ("suite", "layout", "repeat", "outcome", "cleared", "rows", "cols")},
        "mine_count": len(before.mines),
        "position": before.view(),
    }
    moves = (
        {
            "move": number,
            "use_flag": is_flag(move),
            "cell": divmod(cell_of(move), game.cols),
            **_risks(click, game.cols),
            "blunder": click and click.is_blunder,
        }
        for number, (move, click) in enumerate(zip(unpack(game.played), clicks, strict=True), 1)
        if number >= first_move
    )
    write(head, out, moves=moves)


def _explained_totals(each: "Explanation") -> dict[str, Any]:
    return {
        "name": each.name,
        "games": each.games,
        "causes": each.causes,
        "mines_hit": each.mines_hit,
        "mines_expected": each.mines_expected,
        "luck": each.luck,
        "blunders": each.blunders,
        "survived_blunders": each.survived_blunders,
        "unjudged": each.unjudged,
        "missed_reasoning": dict(each.missed_reasoning.most_common()),
        "missed_patterns": dict(each.missed_patterns.most_common()),
    }


def submissions(rows: Iterable["Collected"], out: TextIO) -> None:
    def fields(row: "Collected") -> dict[str, Any]:
        return row._asdict() | {"passed_over": [{"file": file, "kind": kind} for file, kind in row.passed_over]}

    write({"format": 1}, out, submissions=map(fields, rows))
