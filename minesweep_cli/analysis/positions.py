"""All that the solver can say about one position."""

from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.positions import TypedPosition
from minesweep_cli.solver.budget import DEFAULT_BUDGET, BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.solver import Solver
from minesweep_cli.text import count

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


def analyze_position(position: TypedPosition, mine_count: int, budget: int) -> Analysis:
    """Of a position in a file, with errors that point into that file."""
    rows = position.cells()
    try:
        return analyze(rows, mine_count, budget)
    except ImpossiblePosition as error:
        raise InputError(_impossible(position, error, mine_count, hidden_cells(rows))) from None
    except BudgetExceeded as error:
        raise InputError(f"{position.where}: {error}; allow more, as with --budget {budget * 10}") from None


def _impossible(position: TypedPosition, error: ImpossiblePosition, mine_count: int, hidden: int) -> str:
    if error.clue is None:
        cause = f"it has {count(hidden, 'hidden cell')}" if mine_count > hidden else error
        return (
            f"{position.where}: the position is impossible with --mines {mine_count}: {cause}; "
            "give the mines of the whole board, flagged ones included"
        )
    y, x = error.clue
    return (
        f"{position.place(y, x)}: the position is impossible: the clue {position.rows[y].cells[x]} at [{y}, {x}] "
        "clashes with the cells around it; check it and the clues near it"
    )
