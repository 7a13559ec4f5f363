"""This module chooses a guess when no cell is safe.

The odds that it uses are exact, but which guess wins most games is usually an estimate. The twin in C is
`kernel/guessing.h`.
"""

from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.candidates import candidate_guesses
from minesweep_cli.solver.effort import Effort
from minesweep_cli.solver.endgame import perfect_guess
from minesweep_cli.solver.look_ahead import LookAhead
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.pockets import first_pocket
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.tosses import unavoidable_guess

_MAX_MINES = 2000  # With more mines left there is no look-ahead, as comparing positions would take huge integers.


def best_guess(position: Position, budget: Budget, effort: Effort) -> int:
    """Return the best cell to guess.

    The position must have no provably safe cell, and all its provable mines must be marked already.
    """
    odds = Odds(position, budget)
    if position.mines_left > _MAX_MINES:
        return candidate_guesses(position, odds, effort)[0]
    cell = _endgame_guess(position, odds, effort)
    if cell is None:
        cell = unavoidable_guess(position)
    if cell is None:
        cell = _pocket_guess(position, odds, budget, effort)
    if cell is None:
        cell = LookAhead(effort, budget).best_guess(position, odds)
    return cell


def _endgame_guess(position: Position, odds: Odds, effort: Effort) -> int | None:
    """Return the guess of perfect play, or None if the game tree is too large."""
    if odds.arrangement_count > effort.endgame_arrangements:
        return None
    try:
        cell = perfect_guess(position, odds, Budget(effort.endgame_steps)).cell
    except BudgetExceeded:
        return None
    return odds.safest(position) if cell is None else cell


def _pocket_guess(position: Position, odds: Odds, budget: Budget, effort: Effort) -> int | None:
    """Return the guess of perfect play in a closed pocket, or None if there is no pocket that can be searched."""
    pocket = first_pocket(position, odds, budget, effort.endgame_arrangements)
    return _endgame_guess(pocket, Odds(pocket, budget), effort) if pocket else None
