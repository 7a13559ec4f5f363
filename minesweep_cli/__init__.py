"""A tournament runner for Minesweeper bots. Importing it is cheap: it gives a controller its types."""

from minesweep_cli.game.view import Cell, Grid, Move

__all__ = ["Cell", "Grid", "Move"]
__version__ = "0.2.0"
