"""This module picks the few guesses that are worth a closer look. The twin in C is `kernel/candidates.h`."""

from heapq import nsmallest

from minesweep_cli.solver.effort import Effort
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import UNKNOWN, Position

_MOST_CANDIDATES = 32
# The interior is left out if its chance to be safe is less than this share of the safest cell's.
_INTERIOR_SHORTLIST = 0.8


def candidate_guesses(position: Position, odds: Odds, effort: Effort) -> list[int]:
    """Return the guesses that are worth a closer look, safest first.

    Among equally safe cells, those with the fewest unknown neighbours come first, as they most often show a 0.
    """
    risks = dict(odds.frontier)
    least_risk = min([*risks.values(), odds.interior_risk])
    if 1 - odds.interior_risk >= _INTERIOR_SHORTLIST * (1 - least_risk):
        cells = _interior_candidates(position, odds, effort.interior_kinds) + _free_corner(position, odds)
        risks.update(dict.fromkeys(cells, odds.interior_risk))
    ranked = sorted((risk, len(position.unknown_around(cell)), cell) for cell, risk in risks.items())
    return [cell for _, _, cell in ranked[:_MOST_CANDIDATES]]


def _interior_candidates(position: Position, odds: Odds, count: int) -> list[int]:
    """Return a few guesses of different kinds from the interior, which is the unknown cells that touch no clue.

    Two interior cells are of one kind if they have equally many unknown neighbours, and the same neighbours among the
    cells that touch a clue. Opening either would reveal about the same, so one cell of each kind is enough. The kinds
    with the fewest interior neighbours are preferred.
    """
    cell_of_kind: dict[tuple[int, frozenset[int]], int] = {}
    frontier = frozenset(odds.frontier)
    for cell in odds.interior_cells(position):
        around = position.unknown_around(cell)
        cell_of_kind.setdefault((len(around), frontier.intersection(around)), cell)

    def interior_neighbours(kind: tuple[int, frozenset[int]]) -> int:
        unknown_neighbours, on_frontier = kind
        return unknown_neighbours - len(on_frontier)

    return [cell_of_kind[kind] for kind in nsmallest(count, cell_of_kind, key=interior_neighbours)]


def _free_corner(position: Position, odds: Odds) -> list[int]:
    """Return the first corner that lies in the interior with all its unknown neighbours, as a list of one or none."""
    size = len(position.state)
    for corner in 0, position.cols - 1, size - position.cols, size - 1:
        if position.state[corner] == UNKNOWN and odds.frontier.keys().isdisjoint(
            [corner, *position.unknown_around(corner)]
        ):
            return [corner]
    return []
