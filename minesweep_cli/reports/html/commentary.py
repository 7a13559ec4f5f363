"""Prepares a game for the HTML page's replay viewer: its moves, and the solver's note on each guess and blunder."""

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
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.parting import Step

# A game's guesses get notes until there are this many. The move that lost the game gets a note in any case.
_MAX_GUESSES = 40
# Judging a guess takes longer on a larger board. So the number of guesses that are judged in one game, multiplied by
# the game's cell count, may not exceed this.
_MAX_JUDGED_CELLS = 500_000


class CommentedGame(NamedTuple):
    """Holds a game together with what the page says about it."""

    controller: str
    record: GameRecord
    title: str
    reason: str  # This says why the game was lost, and is empty for a win.
    data: dict[str, Any]  # The page's script player.js reads this as JSON.


def board_of(record: GameRecord) -> dict[str, Any]:
    """Return a game's layout in the form that board.js reads."""
    layout = layout_of(record)
    return {"rows": layout.rows, "cols": layout.cols, "mines": _deltas(sorted(layout.mines)), "given": layout.given}


def commented(controller: str, record: GameRecord, setup: Setup, command: str = "") -> CommentedGame:
    """Have the solver judge a game's guesses, and return the game with the resulting notes.

    `command` is the shell command that plays the game again.
    """
    deciding = _deciding_move(record)
    notes = _notes(record, deciding)
    if not deciding:
        reason = ""
    elif deciding in notes:
        reason = notes[deciding]["text"]
    else:
        reason = clipped(lessons.why_lost(Loss(record, None)))
    title = record.layout_name
    if setup.repeat > 1:
        title += f", repeat {record.repeat}"
    data = {
        "title": one_line(f"{clipped(controller)} on layout {clipped(title)}"),
        "ending": _ending(record),
        "reason": one_line(reason),
        "command": command if command == clipped(command) else "",  # A command that is cut short is worse than none.
        "moves": _deltas(unpack(record.played)),
        "notes": notes,
        "deciding": deciding,
    }
    return CommentedGame(controller, record, title, reason, data)


def parting_of(controller: str, step: Step) -> dict[str, Any]:
    """Return what a controller did where its game parts from the other game of a comparison.

    In the result, "step" counts the moves before that point. "cell" is the cell that the controller chose there, or
    None if its game had ended.
    """
    game = step.game
    cell = None
    if step.move is not None:
        use_flag, y, x = step.move
        cell = y * game.cols + x
        action = f"{'flags' if use_flag else 'opens'} {y, x}"
    elif game.outcome == "won":
        action = "has won"
    else:
        action = f"loses ({game.outcome})"
    return {"step": step.number - 1, "cell": cell, "text": one_line(f"{clipped(controller)} {action}")}


def _ending(record: GameRecord) -> str:
    """Return the sentence that says how a game ended, as in "Lost: mine after 3 moves."."""
    if record.outcome == "won":
        return f"Won after {count(record.moves, 'move')}."
    return f"Lost: {ending(record)}."


def _notes(record: GameRecord, deciding: int) -> dict[int, dict[str, Any]]:
    """Return a dict from move number to a note, for the game's guesses and blunders.

    Each note includes the risk of every hidden cell just before that move. The number of notes is limited, but the
    limit does not apply to move number `deciding`, which lost the game.
    """
    judge = Judge(record)
    max_notes = min(_MAX_GUESSES, _MAX_JUDGED_CELLS // (record.rows * record.cols))
    notes: dict[int, dict[str, Any]] = {}
    if record.outcome == "won" and (max_notes == 0 or not _has_a_guess(record)):
        return notes

    def is_wanted(move: int) -> bool:
        return len(notes) < max_notes or move == deciding

    for move, click in enumerate(judge.clicks(is_wanted), 1):
        if click and not _is_proven_right(click):
            notes[move] = _comment(record, move, click) | _risks(judge)
    return notes


def _has_a_guess(record: GameRecord) -> bool:
    """Tell whether the controller ever opened a cell on a guess. This is quicker than judging every move."""
    guesses, _ = guesses_in(record)
    return bool(guesses)


def _is_proven_right(click: Click) -> bool:
    """Tell whether a move flagged a proven mine or opened a provably safe cell."""
    if click.is_flag:
        return click.risk >= 1
    return click.risk <= 0


def _risks(judge: Judge) -> dict[str, Any]:
    """Return each hidden cell's chance of a mine, in percent, just before the move that `judge` last yielded.

    In the result, "risks" maps each percentage to the cells that have it. "elsewhere" is the percentage for every
    hidden cell that "risks" does not list.
    """
    risks, elsewhere = judge.risks()
    cells_by_percent: dict[int, list[int]] = {}
    for cell, risk in sorted(risks.items()):
        cells_by_percent.setdefault(_whole_percent(risk), []).append(cell)
    return {
        "risks": {percent: _deltas(cells) for percent, cells in cells_by_percent.items()},
        "elsewhere": _whole_percent(elsewhere),
    }


def _comment(record: GameRecord, move: int, click: Click) -> dict[str, Any]:
    """Return a sentence about one move, with the cells that the page should highlight.

    Those cells are a better cell to open, if there is one, and the clues that support the sentence.
    """
    cols = record.cols
    cause = _cause(click)
    proof = Blunder("", record, move, click).proof if click.is_blunder else None
    better = None
    clues = []
    if proof:
        if proof.is_safe:
            better = proof.cell
        clues = list(proof.clues)
        risk = "which was safe" if click.is_flag else lessons.risk_of(click)
        judgement = f"{risk}; {lessons.describe_proof(proof, cols)}"
    else:
        if cause == "risky guess" or (click.is_blunder and click.least_risk == 0):
            better = click.safest
            position = "".join(game_after(record, move - 1).view())
            clues = [cell for cell in neighbours(record.rows, cols, better) if position[cell].isdigit()]
        judgement = lessons.describe(click, cols)
    verb = "flags" if click.is_flag else "opens"
    text = f"{cause.capitalize()}: move {move} {verb} {divmod(click.cell, cols)}, {judgement}."
    return {"text": text, "better": better, "clues": clues}


def _cause(click: Click) -> str:
    """Return a label, such as "blunder" or "forced guess", for a move that was not provably correct."""
    if click.is_blunder:
        return "blunder"
    if click.is_flag:
        return "wrong flag" if click.is_wrong_flag else "guess"
    return click.cause.replace("_", " ")


def _deciding_move(record: GameRecord) -> int:
    """Return the number of the move that lost the game, or 0 if the game was won.

    If the game was lost through wrong flags, that move is the one that placed the first wrong flag.
    """
    if record.outcome == "won":
        return 0
    if record.outcome == "wrong_flags":
        mines = set(unpack(record.mines))
        for number, move in enumerate(unpack(record.played), 1):
            if is_flag(move) and cell_of(move) not in mines:
                return number
    return record.deciding_move


def _whole_percent(risk: float) -> int:
    """Round a risk to a whole percentage. Only a proven cell gets 0 or 100."""
    percent = round(risk * 100)
    if risk in (0, 1):
        return percent
    return min(99, max(1, percent))


def _deltas(numbers: Iterable[int]) -> list[int]:
    """Delta-encode the numbers to shorten the page: replace each number with its difference from the previous one.

    `fromDeltas` in board.js decodes the result.
    """
    return [number - before for before, number in pairwise([0, *numbers])]
