"""This module finds the guesses in a recorded game, and the exact risk of each, given what was visible at the time.

The twin in C is in `kernel/games.h`.
"""

from collections.abc import Sequence
from math import log2

from minesweep_cli.game.packing import cell_of, is_flag, opened_by, opened_cells, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.kernel import kernel
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import settle_regions
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import SAFE, UNKNOWN, Position

# A guess is (its chance of hitting a mine, the base 2 logarithm of the number of arrangements that fitted before it).
# It is a plain tuple, because the kernel makes these too.
Guess = tuple[float, float]


def guesses_in(record: GameRecord) -> tuple[list[Guess], bool]:
    """Return the guesses of a game, and whether the last of them hit a mine.

    A guess is a click on a cell that was neither provably safe nor provably a mine. A click is left out if its position
    is past the solver's budget.
    """
    moves = unpack(record.played)
    first_is_safe = record.first_click != "any" and len(moves) > 0 and not is_flag(moves[0])
    if kernel and not record.opened:
        mines = tuple(unpack(record.mines))
        start = -1 if record.start is None else record.start
        answer = kernel.guesses(record.rows, record.cols, mines, start, opened_by(moves), first_is_safe, Budget().steps)
        if answer is not None:
            return answer
    return _replay_for_guesses(record, moves, first_is_safe)


def _replay_for_guesses(record: GameRecord, moves: Sequence[int], first_is_safe: bool) -> tuple[list[Guess], bool]:
    game_after(record)  # This raises DamagedRecord if the game cannot be replayed.
    game = game_after(record, 0)
    position = Position(record.rows, record.cols, len(game.mines))
    guesses = []
    guess = None
    unseen_changes = list(game.changes)  # The position is brought up to date only when a click may be a guess.
    for number, move in enumerate(moves):
        guess = None
        cell = cell_of(move)
        is_known_safe = position.state[cell] == SAFE or (number == 0 and first_is_safe)
        if not is_flag(move) and not is_known_safe:
            position.see(opened_cells(unseen_changes))
            unseen_changes = []
            guess = _guess_at(position, cell)
            if guess:
                guesses.append(guess)
        game.play([move])
        unseen_changes += game.changes
    return guesses, guess is not None and game.outcome == "mine"


def _guess_at(position: Position, cell: int) -> Guess | None:
    """Return the chance that a click on the cell hits a mine, and the base-2 logarithm of the arrangement count.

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
    return (risk, log2(odds.arrangement_count)) if 0 < risk < 1 else None
