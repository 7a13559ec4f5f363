"""Writes the JSON of the commands that ask the solver: `analyze`, `layouts check`, `explain` and `replay`.

Users' programs read these fields, so a field may be added but never renamed or removed.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, TextIO

from minesweep_cli.analysis.blunders import Blunder, proven_clicks
from minesweep_cli.analysis.clicks import Click
from minesweep_cli.analysis.layouts import Finding
from minesweep_cli.analysis.losses import Explanation, Loss
from minesweep_cli.analysis.positions import Analysis
from minesweep_cli.analysis.proofs import Proof
from minesweep_cli.game.packing import cell_of, is_flag, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.reports.formats.json import write

if TYPE_CHECKING:
    from minesweep_cli.analysis.win_chances import WinChance
    from minesweep_cli.stats.luck import Mean
    from minesweep_cli.verdicts.coaching import Coaching
    from minesweep_cli.verdicts.examples import Choice, Example


def position(analysis: Analysis, out: TextIO, win_chances: Sequence["WinChance"] | None = None) -> None:
    """Write the analysis of one position, with a line of probabilities for each row of the board."""
    rows = ",\n".join(f"    {json.dumps(row)}" for row in analysis.probabilities)
    rest: dict[str, object] = {"safe": analysis.safe, "mines": analysis.mines, "best_guess": analysis.best_guess}
    if win_chances is not None:
        rest["win_chances"] = list(map(_win_chance, win_chances))
    fields = "".join(f',\n  "{key}": {json.dumps(value)}' for key, value in rest.items())
    out.write(f'{{\n  "format": 1,\n  "probabilities": [\n{rows}\n  ]{fields}\n}}\n')


def _win_chance(worth: "WinChance") -> dict[str, Any]:
    return {"cell": worth.cell, "risk": worth.risk, "win_chance": worth.chance, "win_chance_ci": worth.interval}


def checked_layouts(findings: Iterable[Finding], out: TextIO) -> None:
    """Write what `layouts check` found about each layout."""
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


def explanations(explained: Sequence[Explanation], coachings: Sequence["Coaching"], out: TextIO) -> None:
    """Write every loss, then each controller's totals with its gap to any reference, and then every blunder.

    The games are judged once, while the losses are written. The blunders may be too many for memory, so they wait in
    a temporary file. All three lists are lazy, because the last two are complete only after the losses are written.
    """
    by_name = {coaching.name: coaching for coaching in coachings}
    with TemporaryFile("w+") as blunder_file:
        write(
            {"format": 1},
            out,
            losses=_judge_games(explained, blunder_file),
            controllers=(_explained_totals(explanation, by_name) for explanation in explained),
            blunders=map(json.loads, blunder_file),
        )


def _judge_games(explained: Sequence[Explanation], blunder_file: TextIO) -> Iterator[dict[str, Any]]:
    """Yield the fields of each loss, and write each blunder as a line of `blunder_file`. Then rewind that file."""
    for explanation in explained:
        for finding in explanation.findings():
            if isinstance(finding, Loss):
                yield _loss(explanation.name, finding)
            else:
                explanation.note_proof(finding)
                print(json.dumps(_blunder(finding)), file=blunder_file)
    blunder_file.seek(0)


def _loss(controller: str, loss: Loss) -> dict[str, Any]:
    game = loss.game
    return {
        "controller": controller,
        "layout": game.layout_name,
        "repeat": game.repeat,
        "cause": loss.cause,
        "cell": divmod(loss.fatal.cell, game.cols) if loss.fatal else None,
        **_risks(loss.proven_click, game.cols),
    }


def _risks(click: Click | None, cols: int) -> dict[str, Any]:
    """Return the JSON fields for a move's risk, and for the safest cell that could have been opened instead.

    All the fields are None if the move was not judged. For a flag, only the risk is given.
    """
    if click is None:
        return {"risk": None, "safest_cell": None, "least_risk": None}
    if click.is_flag:
        return {"risk": click.risk, "safest_cell": None, "least_risk": None}
    return {"risk": click.risk, "safest_cell": divmod(click.safest, cols), "least_risk": click.least_risk}


def _blunder(blunder: Blunder) -> dict[str, Any]:
    game, click = blunder.game, blunder.click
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
        "begins_a_streak": blunder.begins_a_streak,
        **_proof(blunder.proof, game.cols),
    }


def _proof(proof: Proof | None, cols: int) -> dict[str, Any]:
    if proof is None:
        return {"proven_cell": None, "clues": None, "reasoning": None, "pattern": None}
    return {
        "proven_cell": divmod(proof.cell, cols),
        "clues": [divmod(clue, cols) for clue in proof.clues],
        "reasoning": proof.reasoning.name.lower(),
        "pattern": proof.pattern or None,
    }


def replay(controller: str, game: GameRecord, first_move: int, out: TextIO) -> None:
    """Write the position just before `first_move`, and each move from there on with its risk. Moves count from 1."""
    before = game_after(game, first_move - 1)
    clicks = proven_clicks(game, first_move)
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
    judged_moves = enumerate(zip(unpack(game.played), clicks, strict=True), 1)
    moves = (_move(number, move, click, game.cols) for number, (move, click) in judged_moves if number >= first_move)
    write(head, out, moves=moves)


def _move(number: int, packed_move: int, click: Click | None, cols: int) -> dict[str, Any]:
    return {
        "move": number,
        "use_flag": is_flag(packed_move),
        "cell": divmod(cell_of(packed_move), cols),
        **_risks(click, cols),
        "blunder": click.is_blunder if click else None,
    }


def _explained_totals(explanation: Explanation, coachings: Mapping[str, "Coaching"]) -> dict[str, Any]:
    fields = {
        "name": explanation.name,
        "games": explanation.games,
        "causes": explanation.causes,
        "mines_hit": explanation.mines_hit,
        "mines_expected": explanation.mines_expected,
        "luck": explanation.luck,
        "blunders": explanation.blunders,
        "survived_blunders": explanation.survived_blunders,
        "unjudged": explanation.unjudged,
        "missed_reasoning": dict(explanation.missed_reasoning.most_common()),
        "missed_patterns": dict(explanation.missed_patterns.most_common()),
    }
    if explanation.name in coachings:
        fields["against"] = _against(coachings[explanation.name])
    return fields


def _against(coaching: "Coaching") -> dict[str, Any]:
    return {
        "reference": coaching.reference,
        "layouts": coaching.gap.layout_count,
        "adjusted": coaching.is_adjusted,
        "too_lucky": coaching.is_too_lucky,
        **_gap(coaching.gap),
        "parts": [{"kind": part.kind, **_gap(part.gap), "guesses": part.guesses} for part in coaching.parts],
        "example": _example(coaching.example) if coaching.example else None,
    }


def _gap(gap: "Mean") -> dict[str, Any]:
    return {"gap": gap.value, "gap_ci": gap.interval(-1.0)}


def _example(example: "Example") -> dict[str, Any]:
    game, rated = example.game, example.rated
    fields: dict[str, Any] = {"kind": example.kind, "layout": game.layout_name, "repeat": game.repeat}
    if rated:
        fields |= {"move": rated.move, "position": rated.position, "times": rated.times, **_gap(rated.cost)}
        fields |= {"own": _choice(rated.own), "reference": _choice(rated.reference)}
    return fields


def _choice(choice: "Choice") -> dict[str, Any]:
    return _win_chance(choice.worth) | {"next_is_safe": choice.progress}
