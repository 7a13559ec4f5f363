"""A game as player.js takes it: its moves, and what the solver says of each guess and blunder."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from minesweep_cli.analysis.blunders import Blunder
from minesweep_cli.analysis.clicks import Click, Judge
from minesweep_cli.analysis.losses import Loss
from minesweep_cli.game.layout import neighbours
from minesweep_cli.game.packing import cell_of, is_flag, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after, layout_of
from minesweep_cli.reports import lessons
from minesweep_cli.reports.html.page import clipped
from minesweep_cli.reports.wording import ending
from minesweep_cli.results.setup import Setup
from minesweep_cli.solver.risks import guesses_in
from minesweep_cli.text import one_line

_MOST_GUESSES = 40  # the first ones; the deciding move is judged besides
_JUDGED_CELLS = 500_000  # for one game: each guess takes time by the size of the board


class Commented(NamedTuple):
    controller: str
    record: GameRecord
    title: str
    reason: str  # for a loss
    data: dict[str, Any]


def board_of(record: GameRecord) -> dict[str, Any]:
    layout = layout_of(record)
    return {"rows": layout.rows, "cols": layout.cols, "mines": _steps(sorted(layout.mines)), "given": layout.given}


def commented(controller: str, record: GameRecord, setup: Setup, command: str = "") -> Commented:
    deciding = 0 if record.outcome == "won" else _deciding_move(record)
    notes = {move: _note(record, move, click) | odds for move, click, odds in _judged(record, deciding)}
    reason = ""
    if deciding:
        reason = notes[deciding]["text"] if deciding in notes else clipped(lessons.story(Loss(record, None)))
    title = record.layout_name + f", repeat {record.repeat}" * (setup.repeat > 1)
    data = {
        "title": one_line(f"{clipped(controller)} on layout {clipped(title)}"),
        "ending": ending(record),
        "reason": one_line(reason),
        "command": command if command == clipped(command) else "",  # half a command is worse than none
        "moves": _steps(unpack(record.played)),
        "notes": notes,
        "deciding": deciding,
    }
    return Commented(controller, record, title, reason, data)


def _judged(record: GameRecord, deciding: int) -> Iterable[tuple[int, Click, dict[str, Any]]]:
    """Each guess and blunder, with the risks before it."""
    judge, most = Judge(record), min(_MOST_GUESSES, _JUDGED_CELLS // (record.rows * record.cols))
    if not deciding and not (most and guesses_in(record)[0]):
        return []
    found: list[tuple[int, Click, dict[str, Any]]] = []
    for move, click in enumerate(judge.clicks(lambda move: len(found) < most or move == deciding), 1):
        if click and (click.risk < 1 if click.is_flag else click.risk > 0):
            risks, elsewhere = judge.risks()
            cells: dict[int, list[int]] = {}
            for cell, risk in sorted(risks.items()):
                cells.setdefault(_whole_percent(risk), []).append(cell)
            odds = {percent: _steps(each) for percent, each in cells.items()}
            found.append((move, click, {"risks": odds, "elsewhere": _whole_percent(elsewhere)}))
    return found


def _note(record: GameRecord, move: int, click: Click) -> dict[str, Any]:
    """In words, and the cells to point out: a safe or safer one, and the clues that show it."""
    cols, better, clues, told = record.cols, None, [], lessons.describe(click, record.cols)
    cause = _cause(click)
    if click.is_blunder and (proof := Blunder("", record, move, click).proof):
        better, clues = proof.cell if proof.is_safe else None, list(proof.clues)
        opening = "which was safe" if click.is_flag else lessons.risk_of(click)
        told = f"{opening}; {lessons.because(proof, cols)}"
    elif cause == "risky guess" or (click.is_blunder and not click.least_risk):
        better, shown = click.safest, "".join(game_after(record, move - 1).view())
        clues = [cell for cell in neighbours(record.rows, cols, better) if shown[cell].isdigit()]
    action = f"{'flags' if click.is_flag else 'opens'} {divmod(click.cell, cols)}"
    text = f"{cause.capitalize()}: move {move} {action}, {told}."
    return {"text": text, "better": better, "clues": clues}


def _cause(click: Click) -> str:
    if click.is_blunder:
        return "blunder"
    if click.is_flag:
        return "wrong flag" if click.is_wrong_flag else "guess"
    return click.cause.replace("_", " ")


def _deciding_move(record: GameRecord) -> int:
    """Of a loss. Where flags lost it, the first wrong one."""
    mines = set(unpack(record.mines))
    wrong = (at for at, move in enumerate(unpack(record.played), 1) if is_flag(move) and cell_of(move) not in mines)
    return next(wrong, record.deciding_move) if record.outcome == "wrong_flags" else record.deciding_move


def _whole_percent(risk: float) -> int:
    """0 and 100 are proofs."""
    return round(risk * 100) if risk in (0, 1) else min(99, max(1, round(risk * 100)))


def _steps(numbers: Iterable[int]) -> list[int]:
    """Each number less the one before, which is shorter to write."""
    return [number - before for before, number in pairwise([0, *numbers])]
