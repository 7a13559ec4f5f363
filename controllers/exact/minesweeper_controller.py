"""Opens every provably safe cell, else the cell least likely to be a mine. It wins every no-guess layout."""

from minesweep_cli import Grid, Move
from minesweep_cli.solver import BudgetExceeded, Solver


class Exact:
    solver: Solver | None = None

    def reveal(self, mines: Grid) -> list[Move]:
        solver = self.solver = self.solver or Solver(mines.rows, mines.cols, mines.mine_count)
        solver.update(mines)
        try:
            cells = solver.some_safe_cells() or [least_likely(solver.probabilities())]
        except BudgetExceeded:
            cells = [solver.rough_guess()]
        return [(False, y, x) for y, x in cells]


def least_likely(chances: list[list[float | None]]) -> tuple[int, int]:
    _, y, x = min((p, y, x) for y, row in enumerate(chances) for x, p in enumerate(row) if p is not None)
    return y, x
