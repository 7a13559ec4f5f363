"""Opens every provably safe cell, and otherwise guesses. `examples/tune.py` tunes its parameter.

A cell with few hidden neighbours is more likely to open an area, which may be worth a little more risk. `penalty` is
the risk that the bot accepts in return for one hidden neighbour fewer. At 0, it plays as the bundled `exact` does.
"""

from minesweep_cli.solver import BudgetExceeded, Solver


class Tunable:
    def __init__(self, penalty=0.0):
        self.penalty = penalty
        self.solver = None

    def reveal(self, mines):
        self.solver = self.solver or Solver(mines.rows, mines.cols, mines.mine_count)
        self.solver.update(mines)
        try:
            cells = self.solver.some_safe_cells() or [self.guess()]
        except BudgetExceeded:
            cells = [self.solver.rough_guess()]
        return [(False, y, x) for y, x in cells]

    def guess(self):
        risks = {}
        for y, row in enumerate(self.solver.probabilities()):
            for x, risk in enumerate(row):
                if risk is not None and risk < 1:
                    risks[y, x] = risk

        def cost(cell):
            y, x = cell
            neighbours = sum((y + dy, x + dx) in risks for dy in (-1, 0, 1) for dx in (-1, 0, 1)) - 1
            return risks[cell] + self.penalty * neighbours

        return min(risks, key=cost)
