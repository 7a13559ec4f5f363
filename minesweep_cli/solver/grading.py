"""Whether a layout can be won without a guess, and what that takes."""

from typing import NamedTuple

from minesweep_cli.game.geometry import neighbours
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.rules import Game
from minesweep_cli.solver.deduction import Reasoning, deduce
from minesweep_cli.solver.errors import Budget
from minesweep_cli.solver.position import Position


class Grade(NamedTuple):
    game: Game  # as far as reasoning takes it
    hardest: Reasoning | None  # None if not one move was made
    position: Position

    @property
    def no_guess(self) -> bool:
        return self.game.outcome == "won"


def grade(layout: Layout) -> Grade:
    """Open provably safe cells from the layout's start until none is left. May raise BudgetExceeded."""
    game = Game(layout)
    position = Position(layout.rows, layout.cols, len(layout.mines))
    hardest = None
    while not game.outcome:
        position.see(game.changes)
        if not (reasoning := Reasoning.ONE_CELL if position.safe else deduce(position, Budget())):
            break
        if hardest is None or reasoning > hardest:
            hardest = reasoning
        game.play([cell << 1 for cell in position.safe])
    return Grade(game, hardest, position)


def three_bv(layout: Layout) -> int:
    """The fewest clicks that clear the board: one for each opening, and one for each safe cell outside them."""
    game = Game(Layout(layout.rows, layout.cols, layout.mines))
    mines = set(layout.mines)
    numbered = {near for mine in mines for near in neighbours(layout.rows, layout.cols, mine)}
    safe = [cell for cell in range(layout.rows * layout.cols) if cell not in mines]
    game.play(cell << 1 for cell in sorted(safe, key=numbered.__contains__))
    return len(game.played)
