"""All that the solver can say about one position."""

from typing import NamedTuple

from minesweep_cli.solver.errors import DEFAULT_BUDGET, BudgetExceeded
from minesweep_cli.solver.solver import Solver

YX = tuple[int, int]


class Analysis(NamedTuple):
    rows: list[str]
    mine_count: int
    probabilities: list[list[float | None]]
    safe: list[YX]
    mines: list[YX]
    best_guess: YX | None  # a safe cell if there is one; None if only mines are hidden


def analyze(rows: list[str], mine_count: int, budget: int = DEFAULT_BUDGET) -> Analysis:
    solver = Solver.from_rows(rows, mine_count, budget=budget)
    chances, safe, mines = solver.probabilities(), solver.safe_cells(), solver.mine_cells()
    guess = None if len(mines) == hidden_cells(rows) else _best_guess(solver, chances)
    return Analysis(rows, mine_count, chances, safe, mines, guess)


def hidden_cells(rows: list[str]) -> int:
    return sum(row.count("?") + row.count("F") for row in rows)


def _best_guess(solver: Solver, chances: list[list[float | None]]) -> YX:
    try:
        return solver.best_guess()
    except BudgetExceeded:  # the odds fitted the budget, and they are worth having
        return min((p, (y, x)) for y, row in enumerate(chances) for x, p in enumerate(row) if p is not None)[1]
