"""Judges each move of a recorded game by what could be known before it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from minesweep_cli.game.packing import cell_of, is_flag, opened_cells, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import deduce, settle
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import MINE, SAFE, Position

_PROVEN = {SAFE: 0.0, MINE: 1.0}


class Click(NamedTuple):
    cell: int
    risk: float  # that the cell is a mine
    safest: int  # the best cell to open instead, by risk alone
    least_risk: float
    is_flag: bool = False
    is_wrong_flag: bool = False
    undecided: int = 0  # the cells that are neither open nor proven; known wherever the move was a blunder

    @property
    def is_blunder(self) -> bool:
        """A flag is permanent, so a guessed one that is wrong is as bad as a guess that hits a mine."""
        if self.is_flag:
            return self.is_wrong_flag and (self.risk == 0 or self.least_risk == 0)
        return self.risk > 0 and self.cause == "blunder"

    @property
    def cause(self) -> str:
        """What the loss is called if this click hits a mine."""
        if self.least_risk == 0 or self.risk == 1:
            return "blunder"
        return "risky_guess" if self.risk > self.least_risk + 1e-12 else "forced_guess"


class Judge:
    """Follows one game."""

    def __init__(self, record: GameRecord) -> None:
        game_after(record)  # refuses a damaged record before any of it is judged
        self._record, self._game = record, game_after(record, 0)
        self._position = Position(record.rows, record.cols, len(self._game.mines))
        self._position.see(opened_cells(self._game.changes))
        self._mines = set(self._game.mines)
        self._flagged: set[int] = set()  # these can never be opened
        self._odds: Odds | None = None  # until a cell opens
        self.opens = 0  # how many moves have opened cells so far

    def clicks(self, is_wanted: Callable[[int], bool] = lambda _: True) -> Iterator[Click | None]:
        """For each accepted move; None for a position past the solver's budget, and for a move number not wanted."""
        for number, move in enumerate(unpack(self._record.played), 1):
            cell, flags = cell_of(move), is_flag(move)
            is_protected = number == 1 and self._record.first_click != "any"
            if not is_wanted(number):
                yield None
            elif not flags and (is_protected or self._position.state[cell] == SAFE):
                yield Click(cell, 0.0, cell, 0.0)
            elif flags and self._position.state[cell] == MINE:
                yield Click(cell, 1.0, cell, 1.0, is_flag=True)
            else:
                yield self._judge(cell, flags)
            if flags:
                self._flagged.add(cell)
            else:
                self._odds, self.opens = None, self.opens + 1
            self._game.play([move])
            self._position.see(opened_cells(self._game.changes))

    def risks(self) -> tuple[dict[int, float], float]:
        """Before the guess or blunder that `clicks` has just given: of single hidden cells, and of all the others."""
        assert self._odds
        proven = {cell: _PROVEN[state] for cell, state in enumerate(self._position.state) if state in _PROVEN}
        return self._odds.frontier | proven, self._odds.interior_risk

    def may_have_a_safe_cell(self) -> bool:
        """After the last click."""
        if not self._record.moves and self._record.first_click != "any":
            return True
        try:
            settle(self._position, Budget())
        except BudgetExceeded:
            return True
        return bool(self._position.safe - self._flagged)

    def _judge(self, cell: int, flags: bool) -> Click | None:
        position = self._position
        if not (odds := self._odds):
            try:
                deduce(position, Budget())
                if position.state[cell] == SAFE and not flags:
                    return Click(cell, 0.0, cell, 0.0)
                self._odds = odds = Odds(position, Budget())
            except BudgetExceeded:
                return None
            position.decide(odds.safe, odds.mines)
        risk = _PROVEN[position.state[cell]] if position.state[cell] else odds.risk(cell)
        if safe := position.safe - self._flagged:
            safest, least_risk = min(safe) if risk else cell, 0.0
        elif flags and not self.opens and self._record.first_click != "any":
            safest, least_risk = cell, 0.0  # The first click would have been safe on any cell.
        elif position.unknown and not flags:
            least_risk = odds.risk(safest := odds.safest(position))
        else:  # a flag; or only mines are hidden, as where a course bot plays on after floods have cleared the board
            safest, least_risk = cell, risk
        is_wrong = flags and cell not in self._mines
        return Click(cell, risk, safest, least_risk, is_flag=flags, is_wrong_flag=is_wrong, undecided=position.unknown)


def clicks(record: GameRecord) -> Iterator[Click | None]:
    return Judge(record).clicks()
