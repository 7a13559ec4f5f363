"""A small network that scores each cell by the 5×5 around it. `python train.py` makes its weights."""

from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("weights.npz")


def features(board):
    """For each cell, its neighbours: hidden, off the board, and their counts."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(board, 2, constant_values=-2), (5, 5)).reshape(-1, 25)
    return np.hstack([around == -1, around == -2, around == 0, np.maximum(around, 0) / 2], dtype=np.float32)


def risks(inputs, first, second):
    """The hidden layer, and each cell's risk as log odds."""
    hidden = np.maximum(inputs @ first, 0)
    return hidden, hidden @ second


def choose(board, first, second):
    return int(np.where(board.ravel() < 0, risks(features(board), first, second)[1], np.inf).argmin())


class Policy:
    def __init__(self):
        with np.load(WEIGHTS) as saved:
            self.weights = saved["first"], saved["second"]

    def reveal(self, mines):
        return False, *divmod(choose(mines.to_numpy(), *self.weights), mines.cols)
