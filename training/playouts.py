"""Compiles `playouts.c`, and wraps its functions. They share one state, so only the newest `Player` may be used."""

import ctypes
import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minesweep_cli.solver import network
from minesweep_cli.solver.effort import Effort

HERE = Path(__file__).parent
KERNEL = HERE.parent / "minesweep_cli" / "kernel"
HIDDEN = 9
FEATURES = 37


class Board(NamedTuple):
    rows: int
    cols: int
    mines: int

    def __str__(self) -> str:
        return f"{self.rows}×{self.cols}/{self.mines}"

    def view(self, counts: dict[int, int]) -> np.ndarray:
        """Return a view, which has a byte for each cell. These cells show these counts, and the others are hidden."""
        view = np.full(self.rows * self.cols, HIDDEN, np.uint8)
        view[list(counts)] = list(counts.values())
        return view


class Declined(Exception):
    """Raised for a position that is too hard for the kernel."""


@cache
def _library() -> ctypes.CDLL:
    flags = ["-O3", "-march=native", "-ffp-contract=off", "-shared", "-fPIC", "-iquote", str(KERNEL)]
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/playouts.so"
        subprocess.run(["cc", *flags, HERE / "playouts.c", "-o", built, "-lm"], check=True)
        return ctypes.CDLL(built)


class Player:
    """Plays on one size of board, with one effort and one table of weights."""

    def __init__(self, board: Board, effort: Effort, weights: bytes = network.WEIGHTS) -> None:
        _library().set_up(*board, struct.pack("ddiidd", *effort), weights)

    def best_guesses(self, view: np.ndarray) -> list[int]:
        """Return the guesses that the look-ahead rates, best first. There are none if it would not be asked."""
        cells = np.zeros(32, np.intc)
        count = _library().best_guesses(view.ctypes, cells.ctypes)
        return cells[:count].tolist()

    def describe(self, view: np.ndarray, cells: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the chance of each count, and the features of the position that it leads to, by [cell][count]."""
        chances, features = np.zeros((len(cells), 9)), np.zeros((len(cells), 9, FEATURES))
        numbers = np.array(cells, np.intc)
        if not _library().describe(view.ctypes, numbers.ctypes, len(cells), chances.ctypes, features.ctypes):
            raise Declined
        return chances, features

    def play_out(
        self, view: np.ndarray, cells: list[int], layout_count: int, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw layouts that fit the view, and play each to its end once for each cell, which is opened first.

        Return what the cell showed, and the game's score, each by [layout][cell]. A mine shows more than 8. A score is
        1 for a win and 0 for a loss, with the luck of the later guesses taken out.
        """
        layouts, scores = np.zeros((layout_count, len(view)), np.uint8), np.zeros((layout_count, len(cells)))
        numbers = np.array(cells, np.intc)
        arguments = len(cells), ctypes.c_uint64(seed), layout_count, layouts.ctypes, scores.ctypes
        if not _library().play_out(view.ctypes, numbers.ctypes, *arguments):
            raise Declined
        return layouts[:, cells], scores
