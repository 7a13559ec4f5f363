"""minesweep is a tournament runner for Minesweeper bots.

Controllers import the types `Cell`, `Grid` and `Move` from here, so this module must stay cheap to import.
"""

from minesweep_cli.game.cell import Cell
from minesweep_cli.game.view import Grid, Move

__all__ = ["Cell", "Grid", "Move"]
__version__ = "0.2.0"
