"""Opens every provably safe cell, and guesses by look-ahead and endgame search. docs/solver.md says how."""

from minesweep_cli import Grid, Move
from minesweep_cli.solver import BudgetExceeded, Solver


class Champion:
    def __init__(self, effort: str = "normal") -> None:
        """`champion:effort=high` searches longer."""
        if effort not in ("normal", "high"):
            raise ValueError(f"effort is {effort!r}; give normal or high")
        self.effort = effort
        self.solver: Solver | None = None

    def reveal(self, mines: Grid) -> list[Move]:
        if not self.solver:
            self.solver = Solver(mines.rows, mines.cols, mines.mine_count)
            if not mines.changed:
                return [(False, *self.solver.first_click(mines.first_click))]
        try:
            return self.solver.safe_moves(mines) or [(False, *self.solver.best_guess(self.effort))]
        except BudgetExceeded:
            return [(False, *self.solver.rough_guess())]
