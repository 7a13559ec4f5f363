"""What the solver says, as JSON: for `analyze`, `layouts check`, `explain` and `replay`. Fields are only ever added."""

import json
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any, TextIO

from minesweep_cli.analysis.blunders import Blunder
from minesweep_cli.analysis.clicks import Click, Judge
from minesweep_cli.analysis.layouts import Finding
from minesweep_cli.analysis.losses import Explanation, Loss
from minesweep_cli.analysis.positions import Analysis
from minesweep_cli.game.packing import cell_of, is_flag, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.reports.formats.json import write


def position(analysis: Analysis, out: TextIO) -> None:
    """Of `analyze`, with a line for each row of the board."""
    rows = ",\n".join(f"    {json.dumps(row)}" for row in analysis.probabilities)
    rest = {"safe": analysis.safe, "mines": analysis.mines, "best_guess": analysis.best_guess}
    fields = "".join(f',\n  "{key}": {json.dumps(value)}' for key, value in rest.items())
    out.write(f'{{\n  "format": 1,\n  "probabilities": [\n{rows}\n  ]{fields}\n}}\n')


def checked_layouts(findings: Iterable[Finding], out: TextIO) -> None:
    write({"format": 1}, out, layouts=map(_finding, findings))


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "suite": finding.suite,
        "name": finding.name,
        "no_guess": finding.no_guess,
        "three_bv": finding.three_bv,
        "hardest": finding.hardest.name.lower() if finding.hardest else None,
        "stuck": finding.stuck._asdict() if finding.stuck else None,
        "past_budget": finding.past_budget,
    }


def explanations(explained: Sequence[Explanation], out: TextIO) -> None:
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


def _loss(controller: str, loss: Loss) -> dict[str, Any]:
    game, fatal = loss
    return {
        "controller": controller,
        "layout": game.layout_name,
        "repeat": game.repeat,
        "cause": loss.cause,
        "cell": fatal and divmod(fatal.cell, game.cols),
        **_risks(fatal, game.cols),
    }


def _risks(click: Click | None, cols: int) -> dict[str, Any]:
    opens = None if click and click.is_flag else click
    return {
        "risk": click and click.risk,
        "safest_cell": opens and divmod(opens.safest, cols),
        "least_risk": opens and opens.least_risk,
    }


def _blunder(blunder: Blunder) -> dict[str, Any]:
    game, click, proof = blunder.game, blunder.click, blunder.proof
    return {
        "controller": blunder.controller,
        "layout": game.layout_name,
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
    before, clicks = game_after(game, first_move - 1), Judge(game).clicks(lambda number: number >= first_move)
    head = {
        "format": 1,
        "controller": controller,
        "suite": game.suite,
        "layout": game.layout_name,
        "repeat": game.repeat,
        "outcome": game.outcome,
        "cleared": game.cleared,
        "rows": game.rows,
        "cols": game.cols,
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


def _explained_totals(each: Explanation) -> dict[str, Any]:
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
