"""This module finds closed pockets: regions that are games of their own, whatever happens on the rest of the board.

A pocket has no unknown neighbour outside it, so no other cell can tell anything about it. It also holds a fixed number
of mines, so the mine total cannot either. The twin in C is `kernel/pockets.h`.
"""

from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import OPEN, Position


def first_pocket(position: Position, odds: Odds, budget: Budget, most_arrangements: int) -> Position | None:
    """Return the first pocket in reading order as a position of its own, or None if no pocket is small enough."""
    pockets = []
    for region in odds.regions:
        counts = region.counts(budget)
        if len(counts.arrangements) > 1 or region.arrangement_count > most_arrangements:
            continue
        cells = {cell for group in region.groups for cell in group}
        if all(cells.issuperset(position.unknown_around(cell)) for cell in cells):
            pockets.append((min(cells), cells, counts.fewest))
    if not pockets:
        return None
    _, cells, mines = min(pockets)
    pocket = position.copy()
    for cell in position.unknown_cells():
        if cell not in cells:
            pocket.state[cell] = OPEN
    pocket.clues = {cell: clue for cell, clue in position.clues.items() if clue[0] <= cells}
    pocket.unknown = len(cells)
    pocket.mines_left = mines
    return pocket
