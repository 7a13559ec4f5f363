"""Judges a recorded game by what could be known at each move."""

from collections.abc import Iterator
from typing import NamedTuple

from minesweep_cli.game.packing import unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.replay import game_after
from minesweep_cli.solver.deduction import deduce
from minesweep_cli.solver.errors import Budget, BudgetExceeded
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import MINE, SAFE, Position

CAUSES = ("blunder", "risky_guess", "forced_guess")


class Click(NamedTuple):
    cell: int
    risk: float
    safest: int  # the best cell to open instead, by risk alone
    least_risk: float

    @property
    def cause(self) -> str:
        """Had it hit a mine."""
        if self.least_risk == 0 or self.risk == 1:
            return "blunder"
        return "risky_guess" if self.risk > self.least_risk + 1e-12 else "forced_guess"


def clicks(record: GameRecord) -> Iterator[Click | None]:
    """For each accepted move; None for a flag, and for a position past the solver's budget."""
    game = game_after(record, 0)
    position = Position(record.rows, record.cols, len(game.mines))
    for number, move in enumerate(unpack(record.played)):
        position.see(game.changes)
        cell = move >> 1
        if move & 1:
            yield None
        elif position.state[cell] == SAFE or (not number and record.first_click != "any"):
            yield Click(cell, 0.0, cell, 0.0)
        else:
            yield _judge(position, cell)
        game.play([move])


def _judge(position: Position, cell: int) -> Click | None:
    try:
        deduce(position, Budget())
        if position.state[cell] == SAFE:
            return Click(cell, 0.0, cell, 0.0)
        odds = Odds(position, Budget())
    except BudgetExceeded:
        return None
    risk = 1.0 if position.state[cell] == MINE else odds.risk(cell)
    if position.safe:
        return Click(cell, risk, min(position.safe), 0.0)
    safest = odds.safest(position)
    return Click(cell, risk, safest, odds.risk(safest))
