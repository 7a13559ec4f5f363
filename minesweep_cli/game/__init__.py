"""This package holds the rules of Minesweeper, a controller's view of a board, and the record of a game."""
