"""Finds safe cells by the easiest reasoning that gives any."""

from enum import IntEnum

from minesweep_cli.solver.errors import Budget
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.regions import regions_of


class Reasoning(IntEnum):
    ONE_CELL = 1
    SEVERAL_CELLS = 2
    MINE_TOTAL = 3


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
