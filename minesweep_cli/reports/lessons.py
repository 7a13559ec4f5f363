"""Describes what the solver found about a move: its risk, a safer cell, and the clues that prove that cell safe."""

from typing import TYPE_CHECKING

from minesweep_cli.analysis.clicks import Click
from minesweep_cli.analysis.losses import Loss
from minesweep_cli.analysis.proofs import Proof
from minesweep_cli.game.record import GameRecord
from minesweep_cli.reports.wording import percent, percent_range
from minesweep_cli.solver.deduction import Reasoning
from minesweep_cli.text import count

if TYPE_CHECKING:
    from minesweep_cli.analysis.win_chances import WinChance

# These explain, by its outcome, a loss that has neither a judged last move nor a fault's message.
_FALLBACK_REASONS = {"mine": "past the solver's budget", "wrong_flags": "a flag was on a safe cell"}
_MAX_CLUES_LISTED = 8


def game_title(game: GameRecord) -> str:
    """Name a game by its layout, and by its repeat unless that is the first."""
    return f"{game.layout_name}, repeat {game.repeat}" if game.repeat > 1 else game.layout_name


def win_chance_cells(worth: "WinChance") -> list[str]:
    """Format a cell's risk, its chance of winning, and that chance's interval, for a row of a table."""
    interval = percent_range(worth.interval) if worth.interval else "exact"
    return [percent(worth.risk), percent(worth.chance), interval]


def risk_of(click: Click) -> str:
    """Say how likely the clicked cell was to be a mine."""
    return "a proven mine" if click.risk == 1 else f"at {percent(click.risk)} risk"


def describe(click: Click, cols: int) -> str:
    """Say how risky a move was. For a guess, also name the safest cell that could have been opened instead."""
    if click.risk == 0:
        return "provably safe"
    if click.is_flag:
        return "a proven mine" if click.risk == 1 else f"which had a {percent(click.risk)} chance of a mine"
    risk = risk_of(click)
    if click.least_risk == 0:
        return f"{risk}; {divmod(click.safest, cols)} was provably safe"
    if click.least_risk == 1:
        return risk
    if click.cause == "forced_guess":
        return f"{risk}; no cell was safer"
    return f"{risk}; {divmod(click.safest, cols)} had {percent(click.least_risk)}"


def why_lost(loss: Loss) -> str:
    """Return a phrase that says why a game was lost.

    The phrase describes the move that hit a mine, if the solver judged that move. Otherwise it gives another reason,
    such as the controller's fault or a wrong flag.
    """
    game = loss.game
    if fatal := loss.proven_click:
        cell = divmod(fatal.cell, game.cols)
        if fatal.is_flag:
            return f"move {game.moves} flags {cell}, which was safe"
        return f"move {game.moves} opens {cell}, {describe(fatal, game.cols)}"
    return game.reason or _FALLBACK_REASONS.get(game.outcome, f"after {count(game.moves, 'move')}")


def describe_proof(proof: Proof, cols: int) -> str:
    """Say which clues prove a cell safe or a mine, as in "(0, 3) is safe by the clue at (0, 2)"."""
    grounds = []
    if len(proof.clues) > _MAX_CLUES_LISTED:
        grounds.append(count(len(proof.clues), "clue"))
    elif proof.clues:
        noun = "clue" if len(proof.clues) == 1 else "clues"
        cells = ", ".join(str(divmod(clue, cols)) for clue in proof.clues)
        grounds.append(f"the {noun} at {cells}")
    if proof.reasoning is Reasoning.MINE_TOTAL:
        grounds.append("the mine total")
    state = "safe" if proof.is_safe else "a mine"
    text = f"{divmod(proof.cell, cols)} is {state} by {' and '.join(grounds)}"
    if proof.pattern:
        text += f": a {proof.pattern} pattern"
    return text
