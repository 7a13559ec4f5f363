"""The solver finds safe cells, mines and exact probabilities. Controllers may import the three names below.

Its modules share these words:

- A position is what is visible of a board. A clue is an open cell, with the count of mines that it shows.
- An unknown cell is a hidden cell that has not been proven to be safe or to be a mine.
- The frontier is the unknown cells that touch a clue. The interior is all other unknown cells.
- An arrangement is one of the ways in which the mines could lie under a position.
- A cell's risk is the share of all arrangements that have a mine on it.

The modules build on one another in this order: `position`, `regions` and `odds`; then `deduction` and `sampling`; then
the parts of a guess, which `guessing` puts together; and last `solver`. Most have a twin in C in
`minesweep_cli/kernel`. Change both twins or neither.
"""

from minesweep_cli.solver.budget import BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.solver import Solver

__all__ = ["BudgetExceeded", "ImpossiblePosition", "Solver"]
