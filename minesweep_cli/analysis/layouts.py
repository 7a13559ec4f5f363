"""This module does the work of `minesweep layouts check`: it finds out whether and where a layout forces a guess."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.game.packing import opening
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import Grade, Reasoning, grade
from minesweep_cli.solver.odds import Odds


class Stuck(NamedTuple):
    """Describes the first position of a layout in which no cell is provably safe."""

    opened: int  # This many cells are open.
    undecided: int  # This many hidden cells are neither provably safe nor provably mines.
    safest: tuple[int, int]  # This is the `(y, x)` of the cell that is least likely to be a mine.
    risk: float  # This is the chance that the safest cell is a mine.


class Finding(NamedTuple):
    """Holds what `minesweep layouts check` reports about one layout."""

    suite: str
    name: str  # This is the layout's name.
    three_bv: int  # This is the fewest clicks that clear the board.
    # This says whether the layout can be won without a guess. It is None if no cell is open when a game begins, or if
    # the layout is past the solver's budget.
    no_guess: bool | None = None
    hardest: Reasoning | None = None  # This is the hardest reasoning that a move needed.
    stuck: Stuck | None = None  # This is set only if the layout forces a guess.
    past_budget: bool = False


def check_suites(suites: Iterable[Suite]) -> Iterator[Finding]:
    """Yield a Finding for each layout of the suites, in order."""
    for suite in suites:
        for layout_name, layout in suite.layouts():
            yield _judged(Finding(suite.name, layout_name, three_bv(layout)), layout)


def _judged(finding: Finding, layout: Layout) -> Finding:
    """Return the finding with the solver's results for the layout filled in."""
    if not layout.given:
        return finding
    try:
        found = grade(layout)
        stuck = None if found.no_guess else _stuck(found)
    except BudgetExceeded:
        return finding._replace(past_budget=True)
    return finding._replace(no_guess=found.no_guess, hardest=found.hardest, stuck=stuck)


def _stuck(found: Grade) -> Stuck:
    position = found.position
    odds = Odds(position, Budget())
    safest = odds.safest(position)
    return Stuck(found.opened, position.unknown, divmod(safest, position.cols), odds.risk(safest))


def three_bv(layout: Layout) -> int:
    """Return the layout's 3BV, which is the fewest clicks that clear the board.

    That is one click for each area of zeros, and one for each safe cell that no flood opens.
    """
    game = Game(Layout(layout.rows, layout.cols, layout.mines))
    mines = set(layout.mines)
    numbered = {near for mine in mines for near in neighbours(layout.rows, layout.cols, mine)}
    safe = [cell for cell in range(layout.rows * layout.cols) if cell not in mines]
    zeros_first = sorted(safe, key=lambda cell: cell in numbered)
    game.play(map(opening, zeros_first))  # The game skips each cell that an earlier click has flooded.
    return len(game.played)
