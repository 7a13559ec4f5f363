"""Judges recorded games by what could be known at each move: why a controller lost, and how lucky it was."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from minesweep_cli.game.packing import cell_of, is_flag, opened_cells, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.results.store import Store, reading
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import deduce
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
        """What the loss is called if this click hits a mine."""
        if self.least_risk == 0 or self.risk == 1:
            return "blunder"
        return "risky_guess" if self.risk > self.least_risk + 1e-12 else "forced_guess"


def clicks(record: GameRecord) -> Iterator[Click | None]:
    """For each accepted move; None for a flag, and for a position past the solver's budget."""
    game_after(record)  # refuses a damaged record before any of it is judged
    game = game_after(record, 0)
    position = Position(record.rows, record.cols, len(game.mines))
    for number, move in enumerate(unpack(record.played)):
        position.see(opened_cells(game.changes))
        cell = cell_of(move)
        if is_flag(move):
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
    if not position.unknown:  # only mines are hidden: a course bot plays on where floods have cleared the board
        return Click(cell, risk, cell, risk)
    safest = odds.safest(position)
    return Click(cell, risk, safest, odds.risk(safest))


class Loss(NamedTuple):
    game: GameRecord
    fatal: Click | None  # None: no mine was hit, or the position was past the solver's budget

    @property
    def cause(self) -> str:
        return self.fatal.cause if self.fatal else self.game.outcome


class Explanation:
    """Its totals are complete once `losses` has run to its end."""

    def __init__(self, store: Store, controller: int) -> None:
        self.name = store.setup.controllers[controller].label
        self.games = 0
        self.causes = Counter[str]()
        self.mines_hit = 0
        self.mines_expected = 0.0  # the sum of the risks that it took, in won games too
        self._variance = 0.0
        self._store, self._controller = store, controller

    @property
    def luck(self) -> float:
        return self.mines_expected - self.mines_hit

    @property
    def usual_luck(self) -> float:
        """One standard deviation."""
        return sqrt(self._variance)

    def losses(self) -> Iterator[Loss]:
        for game in self._store.games(self._controller):
            self.games += 1
            click = None
            with reading(self._store.path):
                for click in clicks(game):
                    if click:
                        self.mines_expected += click.risk
                        self._variance += click.risk * (1 - click.risk)
            if game.outcome != "won":
                loss = Loss(game, click if game.outcome == "mine" else None)
                self.causes[loss.cause] += 1
                self.mines_hit += bool(loss.fatal)
                yield loss
