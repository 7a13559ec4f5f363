"""The exact risks that a game's clicks ran, given what was visible at each."""

from contextlib import suppress
from math import log2

from minesweep_cli.game.packing import cell_of, is_flag, opened_by, opened_cells, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.kernel import kernel
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import settle_regions
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import SAFE, Position

Guess = tuple[float, float]  # its risk, and the base 2 logarithm of the layouts that fitted before it


def guesses_in(record: GameRecord) -> tuple[list[Guess], bool]:
    """The clicks that may or may not have hit a mine, and whether the last of them did.

    A click whose position is past the budget is left out.
    """
    moves = unpack(record.played)
    is_protected = record.first_click != "any" and bool(moves) and not is_flag(moves[0])
    if kernel and not record.opened:
        board = record.rows, record.cols, tuple(unpack(record.mines)), -1 if record.start is None else record.start
        if (answer := kernel.guesses(*board, opened_by(moves), is_protected, Budget().steps)) is not None:
            found: tuple[list[Guess], bool] = answer
            return found
    game_after(record)  # refuses a damaged record
    game = game_after(record, 0)
    position = Position(record.rows, record.cols, len(game.mines))
    guesses, unseen, was_a_guess = [], list(game.changes), False
    for number, move in enumerate(moves):
        was_a_guess, cell = False, cell_of(move)
        if not is_flag(move) and position.state[cell] != SAFE and (number or not is_protected):
            position.see(opened_cells(unseen))
            unseen, budget = [], Budget()
            with suppress(BudgetExceeded):
                if not position.state[cell]:
                    settle_regions(position, budget)
                if not position.state[cell] and 0 < (risk := (odds := Odds(position, budget)).risk(cell)) < 1:
                    guesses.append((risk, log2(odds.layouts)))
                    was_a_guess = True
        game.play([move])
        unseen += game.changes
    return guesses, was_a_guess and game.outcome == "mine"
