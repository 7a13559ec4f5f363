"""Whether a layout can be won without a guess, and what that takes."""

from typing import NamedTuple

from minesweep_cli.game.geometry import neighbours
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.rules import Game
from minesweep_cli.solver.deduction import Reasoning, settle, settle_regions
from minesweep_cli.solver.errors import Budget
from minesweep_cli.solver.position import OPEN, Position

REASONING_NAMES = {kind: kind.name.lower().replace("_", " ") for kind in Reasoning}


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
        position.see(game.changes)
        if not (reasoning := _easiest_step(position)):
            break
        if hardest is None or reasoning > hardest:
            hardest = reasoning
        game.play([cell << 1 for cell in position.safe or position.unknown_cells()])
    return Grade(game, hardest, position)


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


def three_bv(layout: Layout) -> int:
    """The fewest clicks that clear the board: one for each opening, and one for each safe cell outside them."""
    game = Game(Layout(layout.rows, layout.cols, layout.mines))
    mines = set(layout.mines)
    numbered = {near for mine in mines for near in neighbours(layout.rows, layout.cols, mine)}
    safe = [cell for cell in range(layout.rows * layout.cols) if cell not in mines]
    game.play(cell << 1 for cell in sorted(safe, key=numbered.__contains__))
    return len(game.played)
