"""This module judges each move of a recorded game by what the player could have known before making it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from minesweep_cli.game.packing import cell_of, is_flag, opened_by, opened_cells, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import deduce, settle
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import MINE, SAFE, UNKNOWN, Position
from minesweep_cli.solver.risks import guesses_by_kernel

RISK_TOLERANCE = 1e-12  # Two risks that differ by no more than this are the same.
_PROVEN_RISKS = {SAFE: 0.0, MINE: 1.0}


class Click(NamedTuple):
    """Holds the solver's judgement of one move, which either opened a cell or flagged it."""

    cell: int
    risk: float  # This was the chance that the cell is a mine.
    safest: int  # This cell had the least chance of being a mine.
    least_risk: float  # This was the risk of the safest cell.
    is_flag: bool = False
    is_wrong_flag: bool = False
    # This many hidden cells were neither provably safe nor provably mines. It is only sure to be set for a blunder.
    undecided: int = 0

    @property
    def is_blunder(self) -> bool:
        """Tell whether the move opened a proven mine, or took a risk although some cell was provably safe.

        A flag is a blunder if it was wrong although some cell was provably safe. Flags cannot be removed, so a wrong
        one is as bad as a guess that hits a mine.
        """
        if self.is_flag:
            return self.is_wrong_flag and (self.risk == 0 or self.least_risk == 0)
        return self.risk > 0 and self.cause == "blunder"

    @property
    def cause(self) -> str:
        """Return what the loss is called if this click hits a mine: "blunder", "risky_guess" or "forced_guess"."""
        if self.least_risk == 0 or self.risk == 1:
            return "blunder"
        return "risky_guess" if self.risk > self.least_risk + RISK_TOLERANCE else "forced_guess"


class Judge:
    """Replays one recorded game with the solver, and judges each move by what could be known before it."""

    def __init__(self, record: GameRecord) -> None:
        game_after(record)  # This raises DamagedRecord for a damaged game, before any of it is judged.
        self._record = record
        self._first_click_is_safe = record.first_click != "any"
        self._game = game_after(record, 0)
        self._position = Position(record.rows, record.cols, len(self._game.mines))
        self._position.see(opened_cells(self._game.changes))
        self._mines = set(self._game.mines)
        self._flagged: set[int] = set()  # The player can never click these cells, even if they are safe.
        self._odds: Odds | None = None  # Once computed, these hold until the next cell is opened.
        self._has_opened_a_cell = False
        self._unseen_moves: list[int] = []  # The game and the position take these in only when a move must be judged.

    def clicks(self, is_wanted: Callable[[int], bool] = lambda _: True) -> Iterator[Click | None]:
        """Yield a judgement of each recorded move, in order.

        `is_wanted` is called with each move's number, counted from 1. Yield None in place of the judgement if
        `is_wanted` returns False, or if solving the position exceeds the solver's budget.
        """
        known_to_be_safe = _cells_opened_safely(self._record)
        for number, move in enumerate(unpack(self._record.played), 1):
            cell = cell_of(move)
            use_flag = is_flag(move)
            is_protected = number == 1 and self._first_click_is_safe
            if not is_wanted(number):
                yield None
            elif not use_flag and (is_protected or cell in known_to_be_safe):
                yield Click(cell, 0.0, cell, 0.0)
            else:
                yield self._judge(cell, use_flag)
            if use_flag:
                self._flagged.add(cell)
                if self._record.checks_flags and cell in self._mines:
                    self._learn_of_a_mine(cell)
            else:
                self._odds = None
                self._has_opened_a_cell = True
            self._unseen_moves.append(move)

    def risks(self) -> tuple[dict[int, float], float]:
        """Return each hidden cell's chance of a mine, just before the guess or blunder that `clicks` last yielded.

        The result is a pair. Its first item is a dict with the chance for each hidden cell that is proven or touches a
        clue. Its second item is the one chance that all other hidden cells share.
        """
        assert self._odds
        states = enumerate(self._position.state)
        proven = {cell: _PROVEN_RISKS[state] for cell, state in states if state in _PROVEN_RISKS}
        return self._odds.frontier | proven, self._odds.interior_risk

    def safe_cells(self) -> set[int]:
        """Return the cells that are known to be safe and could be opened, just before the move that was last judged."""
        return self._position.safe - self._flagged

    def may_have_a_safe_cell(self) -> bool:
        """Tell whether the game's final position has a safe cell to open. Call this once `clicks` is exhausted.

        A position that is past the solver's budget is assumed to have one.
        """
        if not self._record.moves and self._first_click_is_safe:
            return True
        self._catch_up()
        try:
            settle(self._position, Budget())
        except BudgetExceeded:
            return True
        return bool(self.safe_cells())

    def _learn_of_a_mine(self, cell: int) -> None:
        """Take in that a cell is a mine, which a player knows after a flag that the rules check at once."""
        if self._position.state[cell] != MINE:
            self._position.decide([], [cell])
            self._odds = None

    def _catch_up(self) -> None:
        """Bring the game and the position up to date with the moves so far."""
        self._game.play(self._unseen_moves)
        self._unseen_moves = []
        self._position.see(opened_cells(self._game.changes))

    def _judge(self, cell: int, use_flag: bool) -> Click | None:
        """Judge a move that is not yet known to be right. Return None if the position is past the solver's budget."""
        self._catch_up()
        position = self._position
        right_state = MINE if use_flag else SAFE  # The move is right if its cell is proven to be in this state.
        if self._odds is None and position.state[cell] != right_state:
            try:
                deduce(position, Budget())
                if position.state[cell] != right_state:
                    self._odds = Odds(position, Budget())
                    position.decide(self._odds.safe, self._odds.mines)
            except BudgetExceeded:
                return None
        if position.state[cell] == right_state:
            return Click(cell, _PROVEN_RISKS[right_state], cell, _PROVEN_RISKS[right_state], use_flag)
        assert self._odds
        risk = self._odds.risk(cell) if position.state[cell] == UNKNOWN else _PROVEN_RISKS[position.state[cell]]
        safest, least_risk = self._safest_choice(self._odds, cell, risk, use_flag)
        is_wrong_flag = use_flag and cell not in self._mines
        return Click(cell, risk, safest, least_risk, use_flag, is_wrong_flag, undecided=position.unknown)

    def _safest_choice(self, odds: Odds, cell: int, risk: float, use_flag: bool) -> tuple[int, float]:
        """Return the safest cell that the player could have opened instead of this move, and that cell's risk.

        If a provably safe cell was available, the risk is 0. The result names `cell` itself if opening that cell would
        have been safe. It also names `cell`, with its own risk, if no cell was safe and either the move is a flag or
        only mines are hidden.
        """
        safe = self.safe_cells()
        if safe:
            return (min(safe) if risk else cell), 0.0
        if use_flag and not self._has_opened_a_cell and self._first_click_is_safe:
            return cell, 0.0  # The first click would have been safe on any cell.
        if self._position.unknown and not use_flag:
            safest = odds.safest(self._position)
            return safest, odds.risk(safest)
        # Either the move is a flag, or only mines are hidden. The latter happens when a bot written for a course plays
        # on after floods have cleared the board.
        return cell, risk


def _cells_opened_safely(record: GameRecord) -> set[int]:
    """Return the cells that the kernel finds to have been provably safe when they were opened, or none without it."""
    answer = guesses_by_kernel(record)
    if answer is None:
        return set()
    guesses, _ = answer
    cells = opened_by(unpack(record.played))
    return set(cells).difference([cells[guess.click] for guess in guesses], unpack(record.mines))
