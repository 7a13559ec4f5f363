"""Analyzes a typed position, or gives an error that points into its file."""

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.positions import TypedPosition
from minesweep_cli.solver import BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.analysis import Analysis, analyze, hidden_cells
from minesweep_cli.text import count


def analyze_position(position: TypedPosition, mine_count: int, budget: int) -> Analysis:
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
