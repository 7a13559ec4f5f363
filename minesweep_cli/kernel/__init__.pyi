"""This stub gives the types of the kernel, whose code is in `module.c`. Change the two files together.

A cell is one integer, `y * cols + x`. `game/packing.py` describes moves and changes. A `budget` is the number of steps
that a question may take. A function that "declines" returns None, and its caller then asks the Python twin, which has
no limit on its numbers and words every error.
"""

from collections.abc import Callable, Sequence
from typing import Any, type_check_only

from minesweep_cli.game import cell, minefield
from minesweep_cli.game.cell import Cell
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.rules import Game
from minesweep_cli.game.view import Grid, Move
from minesweep_cli.referee.stopwatch import Stopwatch
from minesweep_cli.solver.effort import Effort

@type_check_only
class KernelSolver:
    """Holds what is known of one board, and answers the questions of `solver.Solver` about it."""

    def update(self, grid: Grid, /) -> int:
        """Take in the cells in `grid.changed`. Return a clue that clashes with its neighbours, or -1 if none does."""

    def see_text(self, text: bytes, /) -> int:
        """Take in a position as one byte for each cell, where a digit is an open cell. Return as `update` does."""

    def some_safe_cells(self, budget: float, /) -> list[tuple[int, int]] | None:
        """Return the `(y, x)` of the safe cells that are quickest to find, or decline."""

    def safe_moves(self, grid: Grid, budget: float, /) -> list[Move] | int | None:
        """Do what `Solver.safe_moves` does, or decline after the update. Return a clue that clashes, if one does."""

    def proven_cells(self, state: int, budget: float, /) -> list[tuple[int, int]] | None:
        """Return the `(y, x)` of every hidden cell that is provably in `state`, which is SAFE or MINE, or decline."""

    def probabilities(self, budget: float, /) -> list[list[float | None]] | None:
        """Return each cell's chance of a mine, as rows with None for an open cell, or decline."""

    def best_guess(self, effort: Effort, weights: bytes, budget: float, /) -> int | None:
        """Return the cell to open in a position that has no safe cell, or decline. `solver.network` has the weights."""

    def knowledge(self) -> tuple[bytes, bytes]:
        """Return each cell's state, as `solver/position.py` numbers them, and each cell's count, or 255 if hidden."""

    def decided(self) -> int:
        """Return how many cells are open, or have been proven to be safe or to be mines."""

@type_check_only
class Kernel:
    """Stands for the extension module. It is described as a class so that mypy knows that it may be None."""

    def Solver(self, rows: int, cols: int, mines: int, /) -> KernelSolver:
        """Return a solver for a board on which every cell is hidden."""

    def grade(
        self, rows: int, cols: int, mines: Sequence[int], start: int, budget: float, /
    ) -> tuple[bool, int, int] | None:
        """Return the fields of a `solver.deduction.Verdict`, with 0 where its `hardest` is None, or decline."""

    def guesses(
        self,
        rows: int,
        cols: int,
        mines: Sequence[int],
        given: Sequence[int],
        clicked: Sequence[int],
        first_is_safe: bool,
        budget: float,
        /,
    ) -> tuple[list[tuple[int, float, float]], bool] | None:
        """Return what `solver.risks.guesses_in` returns, or decline. The `given` cells are open at first.

        Other threads can run during this call.
        """

    def Minefield(
        self, layout: Layout, floods_win: bool, checks_flags: bool, stall_limit: int, /
    ) -> minefield.Minefield:
        """Return the twin of a `game.minefield.Minefield`. This is a class, from which `game.rules.Game` derives."""

    def CellSlots(self) -> cell.CellSlots:
        """Return the twin of a `game.cell.CellSlots`. This is a class, from which `game.cell.Cell` derives."""

    def blank_cells(self, cell_class: type[Cell], count: int, used: list[Cell], /) -> list[Cell]:
        """Return what `game.cell.blank_cells` returns. `cell_class` must be Cell."""

    def pick(self, picked: list[Any], items: list[Any], indexes: Sequence[int], /) -> None:
        """Set `picked[i] = items[indexes[i]]` for each index. `indexes` must be an array or a memoryview of C ints."""

    def shuffled(self, draws: bytes, size: int, /) -> tuple[int, ...]:
        """Return the first cells of a Fisher–Yates shuffle of `size` cells, one for every 8 bytes of `draws`."""

    # The remaining functions are missing on Windows and on big-endian machines, so test for them with `hasattr`.
    # `requests` and `replies` are the file descriptors of a worker's two pipes.

    def take_turns(
        self, requests: int, replies: int, game: Game, stopwatch: Stopwatch, perf_counter: Callable[[], float], /
    ) -> bytes | None:
        """Send turns to a worker, time its answers, and apply them to the game.

        Return None once the game has ended, or before a turn of more than MAX_SMALL_TURN changes. If a reply is late,
        could stall the game, or is anything but one short, whole message of moves, return the bytes that were read of
        it, and leave the stopwatch running.
        """

    def pack_moves(self, moves: list[Any], rows: int, cols: int, /) -> bytes | None:
        """Return a controller's moves as bytes, or None unless each is a tuple of exactly a bool and two ints."""

    def serve(
        self,
        requests: int,
        replies: int,
        reveal: Callable[[Grid], Any],
        send: Callable[[Any], object],
        grid: Grid,
        cells: list[Cell],
        cell_class: type[Cell],
        points: list[tuple[int, int]],
        rows: int,
        cols: int,
        /,
    ) -> bytes:
        """Answer small turns by calling `reveal`, until another message comes. Return the bytes read of that message.

        `grid`, `cells` and `points` are those of a `game.view.View`. An answer that the kernel cannot pack is passed
        to `send`.
        """

kernel: Kernel | None
