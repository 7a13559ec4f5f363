"""This module offers minesweep's games as a Gymnasium environment. Importing the module registers the environment."""

import os
from bisect import bisect_right
from functools import cache
from itertools import accumulate
from typing import Any, NoReturn, get_args

import gymnasium
import numpy as np
from numpy.typing import NDArray

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE, FirstClick, Layout
from minesweep_cli.game.packing import OFF_BOARD, opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import MIN_SEED, Entry, crowding

Board = NDArray[np.int8]
_MOST_DRAWS = 1000  # `reset` gives up after this many boards that are won before the first move.
_INT8 = np.dtype(np.int8)
# The board is kept as bytes, which are faster than NumPy for a few cells at a time.
_HIDDEN = b"\xff"  # This byte is −1 as an int8.
_IS_HIDDEN = bytes(255) + b"\1"  # With this table, `translate` turns a hidden cell into 1 and any other into 0.
_TILE_SIDE = 16  # A cell is this many pixels wide and high in a picture.
# Each count from 1 to 8 has five rows of three dots, and a colour.
_DIGITS = (
    (".#. ##. .#. .#. ###", (0, 0, 255)),
    ("### ..# ### #.. ###", (0, 128, 0)),
    ("### ..# ### ..# ###", (255, 0, 0)),
    ("#.# #.# ### ..# ..#", (0, 0, 128)),
    ("### #.. ### ..# ###", (128, 0, 0)),
    ("### #.. ### #.# ###", (0, 128, 128)),
    ("### ..# ..# ..# ..#", (0, 0, 0)),
    ("### #.# ### #.# ###", (96, 96, 96)),
)


class MinesweepEnv(gymnasium.Env[Board, np.int64]):
    """Plays Minesweeper one click at a time. The action `y * cols + x` opens that cell.

    An observation holds each cell's count, or −1 for a hidden cell. The reward is 1 for the winning move, and else 0.
    """

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}  # noqa: RUF012 (It must be a dict.)

    def __init__(
        self,
        layouts: str | os.PathLike[str] | None = None,
        max_ignored: int | None = None,
        render_mode: str | None = None,
        *,
        rows: int | None = None,
        cols: int | None = None,
        mines: int | None = None,
        first_click: FirstClick | None = None,
    ) -> None:
        """Take the boards from the suite `layouts`, or else draw random ones, which by default are like `beginner`."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode is {render_mode!r}; give 'ansi', 'human' or 'rgb_array'")
        if max_ignored is not None and max_ignored < 1:
            raise InputError(f"max_ignored is {max_ignored}; give 1 or more")
        self.render_mode = render_mode
        self._max_ignored = max_ignored
        if layouts is None:
            self._name = "the environment"
            entries = [Entry(None, _generator(rows, cols, mines), 1)]
        else:
            for name, value in (("rows", rows), ("cols", cols), ("mines", mines)):
                if value is not None:
                    raise InputError(f"layouts and {name} each say what the boards are; keep one")
            self._name = os.fspath(layouts)
            entries = _training_entries(self._name)
        entries = _with_first_click(entries, first_click, self._name)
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
        self._cells = bytearray(_HIDDEN * (rows * cols))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Board, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(_MOST_DRAWS):
            self._game = game = Game(self._draw(), max_ignored=self._max_ignored)
            if not game.outcome:  # The flood from a layout's start may have won the game already.
                self._cells = bytearray(_HIDDEN * (self._shape[0] * self._shape[1]))
                board, info = self._observe(game)
                return board, info | {"first_click": game.layout.briefing().first_click or "none"}
        raise InputError(f"{self._name}: its boards are won before the first move; choose other layouts")

    def step(self, action: np.int64 | int) -> tuple[Board, float, bool, bool, dict[str, Any]]:
        game = self._game or self._refuse_before_reset()
        was_over = game.outcome is not None
        move = opening(int(action)) if action >= 0 else OFF_BOARD
        game.play((move,))
        board, info = self._observe(game)
        reward = 1.0 if game.outcome == "won" and not was_over else 0.0
        return board, reward, game.outcome is not None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return a truth value for each action, which is true if its cell is hidden. `MaskablePPO` calls this."""
        if not self._game:
            self._refuse_before_reset()
        return np.frombuffer(self._cells.translate(_IS_HIDDEN), np.bool_)

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return _picture(np.ndarray(self._shape, _INT8, self._cells))
        text = "".join(row + "\n" for row in self._game.view()) if self._game else ""
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def _refuse_before_reset(self) -> NoReturn:
        raise gymnasium.error.ResetNeeded("call reset() first")

    def _draw(self) -> Layout:
        """Return a random layout from the suite.

        An entry of a suite is either one fixed layout or a generator of many. The chance of choosing an entry is
        proportional to its number of layouts.
        """
        number = int(self.np_random.bit_generator.random_raw())
        source = self._sources[bisect_right(self._cumulative_counts, number % self._cumulative_counts[-1])]
        if isinstance(source, Layout):
            return source
        # No suite and no --seed can have a seed below MIN_SEED, so training draws other boards than any run.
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


def _generator(rows: int | None, cols: int | None, mines: int | None) -> Generator:
    """Return a generator of random boards of this size. Raise InputError if a number is out of range."""
    return Generator(
        rows=9 if rows is None else _whole_number("rows", rows, 1, MAX_SIDE),
        cols=9 if cols is None else _whole_number("cols", cols, 1, MAX_SIDE),
        mines=10 if mines is None else _whole_number("mines", mines, 0, MAX_SIDE**2),
        seed=0,
    )


def _whole_number(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, int | np.integer) or not least <= int(value) <= most:
        raise InputError(f"{name} is {value!r}; give a whole number from {least} to {most:,}")
    return int(value)


def _with_first_click(entries: list[Entry], rule: FirstClick | None, name: str) -> list[Entry]:
    """Return the entries with this rule, if there is one, for all generated boards that have no start.

    Raise InputError if the rule applies to no board, or if the mines of such a board do not fit.
    """
    if rule not in (None, *get_args(FirstClick)):
        raise InputError(f"first_click is {rule!r}; give 'safe', 'opening' or 'any'")
    changed = []
    applies = False
    for entry in entries:
        if isinstance(entry.source, Generator) and entry.source.start is None:
            applies = True
            generator = entry.source._replace(first_click=rule or entry.source.first_click)
            if problem := crowding(generator):
                raise InputError(f"{name}: {problem}")
            entry = entry._replace(source=generator)
        changed.append(entry)
    if rule and not applies:
        raise InputError(f"{name}: first_click changes nothing, as its layouts are written out or have a start")
    return changed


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


def _picture(board: Board) -> NDArray[np.uint8]:
    """Return an observation as an array of height × width × RGB."""
    rows, cols = board.shape
    return _tiles()[board].swapaxes(1, 2).reshape(rows * _TILE_SIDE, cols * _TILE_SIDE, 3)


@cache
def _tiles() -> NDArray[np.uint8]:
    """Return the picture of a cell for each count. The last one, which has the index −1, is that of a hidden cell."""
    tiles = np.full((10, _TILE_SIDE, _TILE_SIDE, 3), 240, np.uint8)
    tiles[-1] = 170
    tiles[:, -1] = tiles[:, :, -1] = 120  # These lines part the cells.
    for count, (dots, colour) in enumerate(_DIGITS, 1):
        is_inked = np.array([list(row) for row in dots.split()]) == "#"
        tiles[count, 3:13, 5:11][is_inked.repeat(2, axis=0).repeat(2, axis=1)] = colour
    return tiles


# Gymnasium's two default wrappers are left out, since they would hide `action_masks` from whoever calls `make`.
gymnasium.register(
    "Minesweep-v0", entry_point=f"{__name__}:MinesweepEnv", order_enforce=False, disable_env_checker=True
)
