"""This module collects all that the solver can say about one position, for `minesweep analyze` and for replays."""

from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.positions import TypedPosition
from minesweep_cli.solver.budget import DEFAULT_BUDGET, BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.solver import Solver
from minesweep_cli.text import count

YX = tuple[int, int]


class Analysis(NamedTuple):
    """Holds a position, with its exact probabilities, its proven cells and the best cell to open next."""

    rows: list[str]  # Each row is a string of digits, `?` for a hidden cell and `F` for a flag.
    mine_count: int
    probabilities: list[list[float | None]]  # `[y][x]` is the chance of a mine, or None for an open cell.
    safe: list[YX]
    mines: list[YX]
    best_guess: YX | None  # This is a safe cell if there is one, and None if only mines are hidden.


def analyze(rows: list[str], mine_count: int, budget: int = DEFAULT_BUDGET, *, trusts_flags: bool = False) -> Analysis:
    """Solve a position that is given as a string for each row. This may raise ImpossiblePosition or BudgetExceeded."""
    solver = Solver.from_rows(rows, mine_count, budget=budget)
    if trusts_flags:
        solver.know_mines([cell for cell, sign in enumerate("".join(rows)) if sign == "F"])
    chances = solver.probabilities()
    safe = solver.safe_cells()
    mines = solver.mine_cells()
    guess = None if len(mines) == hidden_cells(rows) else _best_guess(solver, chances)
    return Analysis(rows, mine_count, chances, safe, mines, guess)


def hidden_cells(rows: list[str]) -> int:
    """Return how many cells of a position are hidden, with or without a flag."""
    return sum(row.count("?") + row.count("F") for row in rows)


def _best_guess(solver: Solver, chances: list[list[float | None]]) -> YX:
    try:
        return solver.best_guess()
    except BudgetExceeded:  # The probabilities did fit the budget and are worth showing, so the safest cell will do.
        risks = {(y, x): risk for y, row in enumerate(chances) for x, risk in enumerate(row) if risk is not None}
        return min(risks, key=risks.__getitem__)


def analyze_position(position: TypedPosition, mine_count: int, budget: int) -> Analysis:
    """Solve a position that was read from a file. Any failure is an InputError that points into that file."""
    rows = position.cells()
    try:
        return analyze(rows, mine_count, budget)
    except ImpossiblePosition as error:
        raise InputError(_impossible(position, error, mine_count, hidden_cells(rows))) from None
    except BudgetExceeded as error:
        raise past_the_budget(position.where, error, budget) from None


def past_the_budget(where: str, error: BudgetExceeded, budget: int) -> InputError:
    """Return the error that tells a user to raise `--budget` for the position in the file `where`."""
    return InputError(f"{where}: {error}; allow more, as with --budget {budget * 10}")


def _impossible(position: TypedPosition, error: ImpossiblePosition, mine_count: int, hidden: int) -> str:
    """Return the message that tells a user why the position in their file is impossible."""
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
