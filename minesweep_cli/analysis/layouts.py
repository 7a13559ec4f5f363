"""What `layouts check` finds out about each layout."""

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
    """The first position in which no cell is provably safe."""

    opened: int
    undecided: int
    safest: tuple[int, int]
    risk: float


class Finding(NamedTuple):
    suite: str
    name: str
    three_bv: int
    no_guess: bool | None = None  # None without a start or opened cells, or past the budget
    hardest: Reasoning | None = None
    stuck: Stuck | None = None
    past_budget: bool = False


def check_suites(suites: Iterable[Suite]) -> Iterator[Finding]:
    for suite in suites:
        for name, layout in suite.layouts():
            yield _judged(Finding(suite.name, name, three_bv(layout)), layout)


def _judged(finding: Finding, layout: Layout) -> Finding:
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
    """The fewest clicks that clear the board: one for each opening, and one for each safe cell outside them."""
    game = Game(Layout(layout.rows, layout.cols, layout.mines))
    mines = set(layout.mines)
    numbered = {near for mine in mines for near in neighbours(layout.rows, layout.cols, mine)}
    safe = [cell for cell in range(layout.rows * layout.cols) if cell not in mines]
    game.play(map(opening, sorted(safe, key=numbered.__contains__)))
    return len(game.played)
