"""Opens any cell at random, as the contest's sample did. The referee ignores a move on an open cell."""

import random

from minesweep_cli import Grid, Move


def reveal(mines: Grid) -> Move:
    return False, random.randrange(mines.rows), random.randrange(mines.cols)
