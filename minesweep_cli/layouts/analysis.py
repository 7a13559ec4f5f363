"""All that the solver can say about a typed position, or an error that points into its file."""

from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.positions import TypedPosition
from minesweep_cli.solver import BudgetExceeded, ImpossiblePosition, Solver
from minesweep_cli.text import count

YX = tuple[int, int]


class Analysis(NamedTuple):
    rows: list[str]
    mine_count: int
    probabilities: list[list[float | None]]
    safe: list[YX]
    mines: list[YX]
    best_guess: YX | None  # a safe cell if there is one; None if only mines are hidden


def analyze_position(position: TypedPosition, mine_count: int, budget: int) -> Analysis:
    rows = position.cells()
    hidden = sum(row.count("?") + row.count("F") for row in rows)
    try:
        solver = Solver.from_rows(rows, mine_count, budget=budget)
        chances, safe, mines = solver.probabilities(), solver.safe_cells(), solver.mine_cells()
    except ImpossiblePosition as error:
        raise InputError(_impossible(position, error, mine_count, hidden)) from None
    except BudgetExceeded as error:
        raise InputError(f"{position.where}: {error}; allow more, as with --budget {budget * 10}") from None
    guess = None if len(mines) == hidden else _best_guess(solver, chances)
    return Analysis(rows, mine_count, chances, safe, mines, guess)


def _best_guess(solver: Solver, chances: list[list[float | None]]) -> YX:
    try:
        return solver.best_guess()
    except BudgetExceeded:  # the odds fitted the budget, and they are worth having
        return min((p, (y, x)) for y, row in enumerate(chances) for x, p in enumerate(row) if p is not None)[1]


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
