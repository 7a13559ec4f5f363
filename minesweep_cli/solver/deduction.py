"""Finds safe cells by the easiest reasoning that gives any, and grades a layout by the hardest that it takes."""

from enum import IntEnum
from typing import NamedTuple

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.kernel import kernel
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import OPEN, Position
from minesweep_cli.solver.regions import regions_of


class Reasoning(IntEnum):
    ONE_CELL = 1
    SEVERAL_CELLS = 2
    MINE_TOTAL = 3


REASONING_NAMES = {kind: kind.name.lower().replace("_", " ") for kind in Reasoning}
_REASONINGS = (None, *Reasoning)


def deduce(position: Position, budget: Budget) -> Reasoning | None:
    """Put something in `position.safe`, and tell what that took. None: no cell is provably safe."""
    if position.safe:
        return Reasoning.ONE_CELL
    settle_regions(position, budget)
    if position.safe:
        return Reasoning.SEVERAL_CELLS
    settle(position, budget)
    return Reasoning.MINE_TOTAL if position.safe else None


def settle_regions(position: Position, budget: Budget) -> None:
    """Decide the cells that the clues decide without the mine total."""
    for region in list(regions_of(position, budget)):
        position.decide(region.safe, region.mines)


def settle(position: Position, budget: Budget) -> None:
    """Decide every cell that can be decided."""
    odds = Odds(position, budget)
    position.decide(odds.safe, odds.mines)


class Grade(NamedTuple):
    game: Game  # as far as reasoning takes it
    hardest: Reasoning | None  # None if not one move was made
    position: Position

    @property
    def no_guess(self) -> bool:
        return self.game.outcome == "won"

    @property
    def opened(self) -> int:
        layout = self.game.layout
        return layout.rows * layout.cols - len(layout.mines) if self.no_guess else self.position.state.count(OPEN)


def grade(layout: Layout) -> Grade:
    """Open provably safe cells from the layout's start until none is left. May raise BudgetExceeded."""
    game = Game(layout)
    position = Position(layout.rows, layout.cols, len(layout.mines))
    hardest = None
    while not game.outcome:
        position.see(opened_cells(game.changes))
        if not (reasoning := _easiest_step(position)):
            break
        if hardest is None or reasoning > hardest:
            hardest = reasoning
        game.play(list(map(opening, position.safe or position.unknown_cells())))
    return Grade(game, hardest, position)


class Verdict(NamedTuple):
    no_guess: bool
    hardest: Reasoning | None
    opened: int


def verdict_on(layout: Layout) -> Verdict:
    """As `grade`, for a layout with a start, and without the position that it ends in."""
    assert layout.start is not None
    if kernel:
        answer = kernel.grade(layout.rows, layout.cols, layout.mines, layout.start, Budget().steps)
        if answer is not None:
            no_guess, hardest, opened = answer
            return Verdict(no_guess, _REASONINGS[hardest], opened)
    graded = grade(layout)
    return Verdict(graded.no_guess, graded.hardest, graded.opened)


def _easiest_step(position: Position) -> Reasoning | None:
    """As `deduce`, but finding the last mine ends the reasoning: flags then win, with no need to count."""
    if position.safe or not position.mines_left:
        return Reasoning.ONE_CELL
    budget = Budget()
    settle_regions(position, budget)
    if position.safe or not position.mines_left:
        return Reasoning.SEVERAL_CELLS
    settle(position, budget)
    return Reasoning.MINE_TOTAL if position.safe else None


def has_coin_toss(layout: Layout) -> bool:
    """A quick proof that a guess is forced, for a layout whose start is an opening. False proves nothing.

    A mine and a safe cell side by side can trade places unseen if only mines and walls lie at both their ends.
    """
    stride = layout.cols + 1  # one column of wall parts each row from the next
    cells = b"0" + b"1" * layout.cols
    digits = bytearray(b"0" * stride * layout.rows)
    for mine in layout.mines:
        digits[mine + mine // layout.cols + 1] = ord("1")
    mines = int(digits, 2)
    safe = int(cells * layout.rows, 2) ^ mines
    for along, across in ((1, stride), (stride, 1)):
        wide = safe << stride  # room to shift either way
        seen = wide | wide << across | wide >> across
        pairs = (mines & safe >> along | safe & mines >> along) << stride
        if pairs & ~(seen << along | seen >> 2 * along):
            return True
    return False
