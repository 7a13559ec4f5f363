"""Exact Minesweeper reasoning in pure Python. Controllers may import these three names."""

from minesweep_cli.solver.budget import BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.solver import Solver

__all__ = ["BudgetExceeded", "ImpossiblePosition", "Solver"]
