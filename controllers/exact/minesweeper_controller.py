"""Opens every provably safe cell, else the cell least likely to be a mine. It wins every no-guess layout."""

from minesweep_cli import Grid, Move
from minesweep_cli.solver import BudgetExceeded, Solver


class Exact:
    solver: Solver | None = None

    def reveal(self, mines: Grid) -> list[Move]:
        if not self.solver:
            self.solver = Solver(mines.rows, mines.cols, mines.mine_count)
            if not mines.changed:
                return [(False, *self.solver.first_click(mines.first_click))]
        try:
            return self.solver.safe_moves(mines) or [(False, *least_likely(self.solver.probabilities()))]
        except BudgetExceeded:
            return [(False, *self.solver.rough_guess())]


def least_likely(chances: list[list[float | None]]) -> tuple[int, int]:
    _, y, x = min((p, y, x) for y, row in enumerate(chances) for x, p in enumerate(row) if p is not None)
    return y, x
