"""Plays as the champion does on beginner boards, apart from the one habit that its parameter names."""

from minesweep_cli.solver import Solver


class Bot:
    def __init__(self, habit):
        self.habit, self.solver = habit, None

    def reveal(self, mines):
        if not self.solver:
            self.solver = Solver(mines.rows, mines.cols, mines.mine_count)
            if not mines.changed:
                return (False, 4, 4) if self.habit == "centre" else (False, 0, 0)
        self.solver.update(mines)
        if safe := self.solver.some_safe_cells():
            return (False, *safe[-1])
        if self.habit == "flags":
            return [(True, y, x) for y in range(9) for x in range(9)]
        if self.habit == "risky":
            chances = self.solver.probabilities()
            risks = sorted((p, y, x) for y, row in enumerate(chances) for x, p in enumerate(row) if p and p < 1)
            return (False, *next((each for each in risks if each[0] > risks[0][0] + 0.03), risks[0])[1:])
        return (False, *self.solver.best_guess())
