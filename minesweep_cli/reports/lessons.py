"""What every format says of a judged move."""

from minesweep_cli.analysis.clicks import Click
from minesweep_cli.analysis.losses import Loss
from minesweep_cli.analysis.proofs import Proof
from minesweep_cli.reports.wording import percent
from minesweep_cli.solver.deduction import Reasoning
from minesweep_cli.text import count

_WITHOUT_A_REASON = {"mine": "past the solver's budget", "wrong_flags": "a flag was on a safe cell"}
_CLUES_LISTED = 8


def risk_of(click: Click) -> str:
    return "a proven mine" if click.risk == 1 else f"{percent(click.risk)} risk"


def describe(click: Click, cols: int) -> str:
    """A click's risk, beside the best that was on offer."""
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


def story(loss: Loss) -> str:
    game = loss.game
    if loss.fatal:
        return f"move {game.moves} on {divmod(loss.fatal.cell, game.cols)}, {describe(loss.fatal, game.cols)}"
    return game.reason or _WITHOUT_A_REASON.get(game.outcome, f"after {count(game.moves, 'move')}")


def because(proof: Proof, cols: int) -> str:
    places = ", ".join(str(divmod(clue, cols)) for clue in proof.clues)
    clues = f"the clue{'s' * (len(proof.clues) > 1)} at {places}"
    grounds = [clues if len(proof.clues) <= _CLUES_LISTED else count(len(proof.clues), "clue")] * bool(proof.clues)
    grounds += ["the mine total"] * (proof.reasoning is Reasoning.MINE_TOTAL)
    pattern = f": a {proof.pattern} pattern" * bool(proof.pattern)
    return f"{divmod(proof.cell, cols)} is {'safe' if proof.is_safe else 'a mine'} by {' and '.join(grounds)}{pattern}"
