"""This module finds the guesses in a recorded game, and the exact risk of each, given what was visible at the time.

The twin in C is in `kernel/games.h`.
"""

from math import log2
from typing import NamedTuple

from minesweep_cli.game.packing import cell_of, is_flag, opened_by, opened_cells, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after, layout_of
from minesweep_cli.kernel import kernel
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import settle_regions
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import SAFE, UNKNOWN, Position


class Guess(NamedTuple):
    """Describes one click on a cell that might have been a mine. The kernel gives the fields in this order."""

    click: int  # This many moves of the game opened a cell before this one. Flags are not counted.
    risk: float  # This was the chance that the cell is a mine.
    bits: float  # This is the base 2 logarithm of the number of arrangements that fitted before the click.


def guesses_in(record: GameRecord) -> tuple[list[Guess], bool]:
    """Return the guesses of a game, and whether the last of them hit a mine.

    A guess is a click on a cell that was neither provably safe nor provably a mine. A click is left out if its position
    is past the solver's budget.
    """
    return guesses_by_kernel(record) or _replay_for_guesses(record)


def guesses_by_kernel(record: GameRecord) -> tuple[list[Guess], bool] | None:
    """Return what `guesses_in` returns, or None if there is no kernel or it declines, as it does past the budget."""
    if not kernel or record.checks_flags:  # The kernel does not know what a player learns from a checked flag.
        return None
    layout = layout_of(record)
    board = layout.rows, layout.cols, layout.mines
    clicked = opened_by(unpack(record.played))
    answer = kernel.guesses(*board, layout.given, clicked, first_click_was_protected(record), Budget().steps)
    if answer is None:
        return None
    guesses, died = answer
    return list(map(Guess._make, guesses)), died


def first_click_was_protected(record: GameRecord) -> bool:
    """Tell whether the rules kept a game's first click from hitting a mine. A flag as the first move gives that up."""
    return record.first_click != "any" and len(opened_by(unpack(record.played)[:1])) == 1


def _replay_for_guesses(record: GameRecord) -> tuple[list[Guess], bool]:
    game_after(record)  # This raises DamagedRecord if the game cannot be replayed.
    game = game_after(record, 0)
    position = Position(record.rows, record.cols, len(game.mines))
    guesses = []
    guess = None
    clicks = 0
    unseen_changes = list(game.changes)  # The position is brought up to date only when a click may be a guess.
    for number, move in enumerate(unpack(record.played)):
        guess = None
        cell = cell_of(move)
        is_known_safe = position.state[cell] == SAFE or (number == 0 and first_click_was_protected(record))
        if not is_flag(move) and not is_known_safe:
            position.see(opened_cells(unseen_changes))
            unseen_changes = []
            guess = _guess_at(position, cell, clicks)
            if guess:
                guesses.append(guess)
        if not is_flag(move):
            clicks += 1
        game.play([move])
        unseen_changes += game.changes
        if is_flag(move) and record.checks_flags and not game.outcome:
            position.decide([], [cell])  # The player has survived the flag, and so knows that it is right.
    return guesses, guess is not None and game.outcome == "mine"


def _guess_at(position: Position, cell: int, click: int) -> Guess | None:
    """Return a Guess for opening this cell, after `click` earlier moves have opened cells.

    Return None if the cell is provably safe or provably a mine, or if solving the position exceeds the solver's budget.
    """
    budget = Budget()
    try:
        if position.state[cell] == UNKNOWN:
            settle_regions(position, budget)
        if position.state[cell] != UNKNOWN:
            return None
        odds = Odds(position, budget)
    except BudgetExceeded:
        return None
    risk = odds.risk(cell)
    return Guess(click, risk, log2(odds.arrangement_count)) if 0 < risk < 1 else None
