"""A Gymnasium environment on minesweep's own rules and suites. Importing this module registers it."""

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
from minesweep_cli.game.packing import opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.entries import MIN_SEED
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import Entry

Board = NDArray[np.int8]
_MOST_DRAWS = 1000
_INT8 = np.dtype(np.int8)
_HIDDEN, _IS_HIDDEN = b"\xff", bytes(255) + b"\1"  # −1, and a table that turns it alone into 1


class MinesweepEnv(gymnasium.Env[Board, np.int64]):
    """An action opens the cell `y * cols + x`. The reward is 1 for the move that wins, and else 0."""

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's own form)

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
        self.render_mode, self._max_ignored, self._name = render_mode, max_ignored, os.fspath(layouts)
        entries = _training_entries(self._name)
        sizes = sorted({(entry.source.rows, entry.source.cols) for entry in entries})
        if len(sizes) > 1:
            listed = " and ".join(f"{rows}×{cols}" for rows, cols in sizes[:2])
            raise InputError(f"{self._name}: has boards of {listed}, and an environment has one size; split the suite")
        self._sources = [entry.source for entry in entries]
        self._ends = list(accumulate(entry.total for entry in entries))
        [(rows, cols)] = sizes
        self.observation_space = gymnasium.spaces.Box(-1, 8, (rows, cols), np.int8)
        self.action_space = gymnasium.spaces.Discrete(rows * cols)
        self._shape = rows, cols
        self._game: Game | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Board, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(_MOST_DRAWS):
            self._game = game = Game(self._draw(), max_ignored=self._max_ignored)
            if not game.outcome:  # else its start has cleared it
                self._cells = bytearray(_HIDDEN * (self._shape[0] * self._shape[1]))
                return self._observe(game)
        raise InputError(f"{self._name}: its boards are won before the first move; choose other layouts")

    def step(self, action: np.int64 | int) -> tuple[Board, float, bool, bool, dict[str, Any]]:
        if not (game := self._game):
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        was_over = game.outcome
        game.play((opening(int(action)) if action >= 0 else -1,))
        board, info = self._observe(game)
        return board, float(game.outcome == "won" and not was_over), bool(game.outcome), False, info

    def render(self) -> Any:
        text = "".join(row + "\n" for row in self._game.view()) if self._game else ""
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def _draw(self) -> Layout:
        number = int(self.np_random.bit_generator.random_raw())
        source = self._sources[bisect_right(self._ends, number % self._ends[-1])]
        # No suite, and no --seed, can have a seed below MIN_SEED.
        return source if isinstance(source, Layout) else source._replace(seed=MIN_SEED - 1).layout(number)

    def _observe(self, game: Game) -> tuple[Board, dict[str, Any]]:
        cells = self._cells
        for cell, count in opened_cells(game.changes):
            cells[cell] = count
        if self.render_mode == "human":
            self.render()
        mask = np.frombuffer(cells.translate(_IS_HIDDEN), _INT8)
        info = {"action_mask": mask, "cleared": game.cleared, "outcome": game.outcome or ""}
        return np.ndarray(self._shape, _INT8, cells.copy()), info


def _training_entries(source: str) -> list[Entry]:
    """A bundled suite's written boards give way to generated ones of their kind, so that none is learned by heart."""
    public = {path.resolve() for path in bundled.suites().values()}
    return [
        entry._replace(source=_like(entry.source)) if suite.path.resolve() in public else entry
        for suite in find_suites(source)
        for entry in suite.entries
    ]


def _like(source: Layout | Generator) -> Generator:
    """All written layouts that are bundled are no-guess."""
    if isinstance(source, Generator):
        return source
    return Generator(source.rows, source.cols, len(source.mines), seed=0, start=source.start, no_guess=True)


gymnasium.register("Minesweep-v0", entry_point=f"{__name__}:MinesweepEnv")
