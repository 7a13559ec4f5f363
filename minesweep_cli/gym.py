"""This module offers minesweep's games as a Gymnasium environment. Importing the module registers the environment."""

import os
from bisect import bisect_right
from itertools import accumulate
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import OFF_BOARD, opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import MIN_SEED, Entry

Board = NDArray[np.int8]
_MOST_DRAWS = 1000  # `reset` gives up after this many boards that are won before the first move.
_INT8 = np.dtype(np.int8)
# The board is kept as bytes, which are faster than NumPy for a few cells at a time.
_HIDDEN = b"\xff"  # This byte is −1 as an int8.
_IS_HIDDEN = bytes(255) + b"\1"  # With this table, `translate` turns a hidden cell into 1 and any other into 0.


class MinesweepEnv(gymnasium.Env[Board, np.int64]):
    """Plays Minesweeper one click at a time. The action `y * cols + x` opens that cell.

    An observation holds each cell's count, or −1 for a hidden cell. The reward is 1 for the winning move, and else 0.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012 (Gymnasium asks for a dict.)

    def __init__(
        self,
        layouts: str | os.PathLike[str] = "beginner",
        max_ignored: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode is {render_mode!r}; give 'ansi' or 'human'")
        if max_ignored is not None and max_ignored < 1:
            raise InputError(f"max_ignored is {max_ignored}; give 1 or more")
        self.render_mode = render_mode
        self._max_ignored = max_ignored
        self._name = os.fspath(layouts)
        entries = _training_entries(self._name)
        sizes = sorted({(entry.source.rows, entry.source.cols) for entry in entries})
        if len(sizes) > 1:
            listed = " and ".join(f"{rows}×{cols}" for rows, cols in sizes[:2])
            raise InputError(f"{self._name}: has boards of {listed}, and an environment has one size; split the suite")
        self._sources = [entry.source for entry in entries]
        self._cumulative_counts = list(accumulate(entry.total for entry in entries))
        [(rows, cols)] = sizes
        self.observation_space = gymnasium.spaces.Box(-1, 8, (rows, cols), np.int8)
        self.action_space = gymnasium.spaces.Discrete(rows * cols)
        self._shape = rows, cols
        self._game: Game | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Board, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(_MOST_DRAWS):
            self._game = game = Game(self._draw(), max_ignored=self._max_ignored)
            if not game.outcome:  # The flood from a layout's start may have won the game already.
                self._cells = bytearray(_HIDDEN * (self._shape[0] * self._shape[1]))
                return self._observe(game)
        raise InputError(f"{self._name}: its boards are won before the first move; choose other layouts")

    def step(self, action: np.int64 | int) -> tuple[Board, float, bool, bool, dict[str, Any]]:
        game = self._game
        if not game:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        was_over = game.outcome is not None
        move = opening(int(action)) if action >= 0 else OFF_BOARD
        game.play((move,))
        board, info = self._observe(game)
        reward = 1.0 if game.outcome == "won" and not was_over else 0.0
        return board, reward, game.outcome is not None, False, info

    def render(self) -> Any:
        text = "".join(row + "\n" for row in self._game.view()) if self._game else ""
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def _draw(self) -> Layout:
        """Return a random layout from the suite.

        An entry of a suite is either one fixed layout or a generator of many. The chance of choosing an entry is
        proportional to its number of layouts.
        """
        number = int(self.np_random.bit_generator.random_raw())
        source = self._sources[bisect_right(self._cumulative_counts, number % self._cumulative_counts[-1])]
        if isinstance(source, Layout):
            return source
        # No suite and no --seed can have a seed below MIN_SEED, so a policy never trains on its evaluation boards.
        return source._replace(seed=MIN_SEED - 1).layout(number)

    def _observe(self, game: Game) -> tuple[Board, dict[str, Any]]:
        """Copy the newly opened cells into the board, and return the observation and `info` that Gymnasium expects."""
        cells = self._cells
        for cell, count in opened_cells(game.changes):
            cells[cell] = count
        if self.render_mode == "human":
            self.render()
        mask = np.frombuffer(cells.translate(_IS_HIDDEN), _INT8)
        info = {"action_mask": mask, "cleared": game.cleared, "outcome": game.outcome or ""}
        return np.ndarray(self._shape, _INT8, cells.copy()), info


def _training_entries(source: str) -> list[Entry]:
    """Return the entries (fixed layouts and generators) of the suites that `source` names, for use in training.

    In a bundled suite, each fixed layout is replaced by a generator of similar boards, so that a policy cannot learn
    the layout by heart.
    """
    public = {path.resolve() for path in bundled.suites().values()}
    return [
        entry._replace(source=_generator_like(entry.source)) if suite.path.resolve() in public else entry
        for suite in find_suites(source)
        for entry in suite.entries
    ]


def _generator_like(source: Layout | Generator) -> Generator:
    """Return a generator of boards that resemble a bundled layout. If `source` is a generator, return it unchanged.

    Every fixed layout that ships with minesweep can be won without a guess, so the new generator makes no-guess boards
    too.
    """
    if isinstance(source, Generator):
        return source
    return Generator(source.rows, source.cols, len(source.mines), seed=0, start=source.start, no_guess=True)


gymnasium.register("Minesweep-v0", entry_point=f"{__name__}:MinesweepEnv")
