"""Opens every provably safe cell, and guesses by look-ahead and endgame search. docs/solver.md says how."""

from minesweep_cli import Grid, Move
from minesweep_cli.solver import BudgetExceeded, Solver


class Champion:
    def __init__(self, effort: str = "normal") -> None:
        """`champion:effort=high` searches longer."""
        self.effort = effort
        self.solver: Solver | None = None

    def reveal(self, mines: Grid) -> list[Move]:
        if not self.solver:
            self.solver = Solver(mines.rows, mines.cols, mines.mine_count)
            if not mines.changed:
                return [(False, 0, 0)]  # a corner most often opens an area
        self.solver.update(mines)
        try:
            cells = self.solver.some_safe_cells() or [self.solver.best_guess(self.effort)]
        except BudgetExceeded:
            cells = [self.solver.rough_guess()]
        return [(False, y, x) for y, x in cells]
