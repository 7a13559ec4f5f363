"""This module holds `Solver`, the class through which controllers use the solver.

A cell is `(y, x)` here. In the package's other modules it is one integer, `y * cols + x`.

Each question goes first to the kernel, which is a faster C version of the solver. If the kernel declines a question,
the Python code answers that question and all later questions about the same board.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, get_args

from minesweep_cli.game.layout import MAX_SIDE, FirstClick
from minesweep_cli.game.view import Grid, Move
from minesweep_cli.kernel import kernel
from minesweep_cli.solver import guessing, openings
from minesweep_cli.solver.budget import DEFAULT_BUDGET, Budget, BudgetExceeded
from minesweep_cli.solver.deduction import deduce, settle, settle_regions
from minesweep_cli.solver.effort import EFFORTS, Effort
from minesweep_cli.solver.network import WEIGHTS
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import MINE, OPEN, SAFE, UNKNOWN, Position, clash_at

if TYPE_CHECKING:
    from minesweep_cli.kernel import KernelSolver

_WON = "only mines are left"
_RULES = get_args(FirstClick)
_MAX_KERNEL_BUDGET = 1e300  # The kernel keeps its budget in a double.
# On a board of up to this many cells, `safe_moves` combines clues even if single clues prove some cells safe. That
# takes less time than the turns that it saves.
_MOST_CELLS_TO_COMBINE = 500

# The first few positions of a game recur from game to game, so the guesses for them are remembered.
_MAX_EARLY_BOARD_SIZE = 1000
_MAX_REMEMBERED = 4096
_early_guesses: dict[tuple[object, ...], int] = {}


class Solver:
    """Tracks one board during a game, and answers questions about its safe cells, mines and probabilities.

    Any question may raise ImpossiblePosition or BudgetExceeded.
    """

    def __init__(self, rows: int, cols: int, mines: int, *, budget: int = DEFAULT_BUDGET) -> None:
        """Start with every cell hidden.

        `budget` is the most steps of work that one call of a method such as `safe_cells` may take.
        """
        self._rows, self._cols = rows, cols
        self._mines = mines
        self._budget = budget
        # Exactly one of these two holds what is known of the board, and the other is None.
        self._kernel: KernelSolver | None = None
        self._python_position: Position | None = None
        is_a_board = 0 < rows <= MAX_SIDE and 0 < cols <= MAX_SIDE and 0 <= mines <= rows * cols
        if kernel and is_a_board and budget < _MAX_KERNEL_BUDGET:
            self._kernel = kernel.Solver(rows, cols, mines)
        else:
            self._python_position = Position(rows, cols, mines)

    def __getstate__(self) -> dict[str, Any]:
        """Return the state for `copy` and `pickle`.

        The C kernel's solver object cannot be copied, so the state holds an equivalent Python Position in its place.
        """
        return vars(self) | {"_kernel": None, "_python_position": self._known_position()}

    @classmethod
    def from_rows(cls, rows: Sequence[str], mines: int, *, budget: int = DEFAULT_BUDGET) -> "Solver":
        """Return a solver for a position. Each row is a string: a digit is an open cell, `?` or `F` a hidden one."""
        if not rows or not rows[0] or any(len(row) != len(rows[0]) or row.strip("012345678?F") for row in rows):
            raise ValueError("rows must be equally long, and hold only 0 to 8, ? and F")
        solver = cls(len(rows), len(rows[0]), mines, budget=budget)
        text = "".join(rows)
        if solver._kernel and solver._kernel.see_text(text.encode()) < 0:
            return solver
        # Where clues clash, the Python code picks the one to report, so that both builds name the same clue.
        solver._kernel = None
        solver._python_position = Position(len(rows), len(rows[0]), mines)
        solver._python_position.see([(cell, int(shown)) for cell, shown in enumerate(text) if shown not in "?F"])
        return solver

    def know_mines(self, cells: Sequence[int]) -> None:
        """Take in that these hidden cells are mines, although the clues may not prove it."""
        self._position.decide([], cells)

    def update(self, mines: Grid) -> None:
        """Tell the solver about the newly opened cells, which `mines.changed` lists.

        A controller should call this once in every call of its `reveal`, with the grid that `reveal` received.
        """
        if self._kernel:
            clashing_clue = self._kernel.update(mines)
            if clashing_clue >= 0:
                raise clash_at(clashing_clue, self._cols)
        else:
            cells = [mines[y][x] for y, x in mines.changed]
            self._position.see([(cell.idx, cell.mine_count_hint) for cell in cells if cell.mine_count_hint is not None])

    def safe_moves(self, mines: Grid) -> list[Move]:
        """Do what `update` does, and return moves that open safe cells. It returns none only if it can prove none."""
        if self._kernel:
            found = self._kernel.safe_moves(mines, self._budget)
            if isinstance(found, list):
                return found
            if found is not None:
                raise clash_at(found, self._cols)
        else:
            self.update(mines)
        position, budget = self._position, Budget(self._budget)
        if position.safe and len(position.state) <= _MOST_CELLS_TO_COMBINE:
            with suppress(BudgetExceeded):
                settle_regions(position, budget)
        deduce(position, budget)
        return [(False, y, x) for y, x in self._as_points(position.safe)]

    def safe_cells(self) -> list[tuple[int, int]]:
        """Return every hidden cell that is provably safe."""
        return self._proven(SAFE)

    def some_safe_cells(self) -> list[tuple[int, int]]:
        """Return the safe cells that are quickest to find. The list is empty only if no cell is provably safe."""
        if self._kernel:
            found = self._kernel.some_safe_cells(self._budget)
            if found is not None:
                return found
        deduce(self._position, Budget(self._budget))
        return self._as_points(self._position.safe)

    def mine_cells(self) -> list[tuple[int, int]]:
        """Return every cell that is provably a mine."""
        return self._proven(MINE)

    def probabilities(self) -> list[list[float | None]]:
        """Return each cell's chance of a mine, indexed as `[y][x]`. An open cell has None."""
        if self._kernel:
            found = self._kernel.probabilities(self._budget)
            if found is not None:
                return found
        position = self._position
        odds = Odds(position, Budget(self._budget))
        known = {OPEN: None, SAFE: 0.0, MINE: 1.0}
        risks = [odds.risk(cell) if state == UNKNOWN else known[state] for cell, state in enumerate(position.state)]
        return [risks[first : first + position.cols] for first in range(0, len(risks), position.cols)]

    def first_click(self, rule: FirstClick | None) -> tuple[int, int]:
        """Return the best cell with which to begin a game under this rule, which is `mines.first_click`."""
        if rule is not None and rule not in _RULES:
            raise ValueError(f"rule is {rule!r}; give mines.first_click, which is safe, opening, any or None")
        return openings.first_click(self._rows, self._cols, self._mines, rule)

    def best_guess(self, effort: str = "normal") -> tuple[int, int]:
        """Return a safe cell if there is one, and otherwise the guess that seems to win most often.

        Raise ValueError if only mines are hidden.
        """
        if effort not in EFFORTS:
            raise ValueError(f"effort is {effort!r}; give {' or '.join(EFFORTS)}")
        if safe := self.some_safe_cells():
            return safe[0]
        size = self._rows * self._cols
        decided = self._kernel.decided() if self._kernel else size - self._position.unknown
        if decided == size:
            raise ValueError(_WON)
        if decided <= openings.MAX_EARLY_DECIDED and size <= _MAX_EARLY_BOARD_SIZE:
            cell = self._remembered_guess(EFFORTS[effort])
        else:
            cell = self._guess(EFFORTS[effort])
        return divmod(cell, self._cols)

    def sample(self, count: int, seed: int | None = None) -> list[list[tuple[int, int]]]:
        """Draw `count` layouts that fit the position, each with the same chance, and return the mines of each.

        The same seed gives the same layouts. Without one, the seed is drawn from the module `random`.
        """
        # A controller that has imported `random` has it seeded for every game, which takes time.
        from random import Random, getrandbits

        from minesweep_cli.solver.sampling import Sampler

        if count < 0:
            raise ValueError(f"count is {count}; give 0 or more")
        sampler = Sampler(self._known_position(), Budget(self._budget))
        random = Random(getrandbits(64) if seed is None else seed)
        return [self._as_points(sampler.draw(random)) for _ in range(count)]

    def rough_guess(self) -> tuple[int, int]:
        """Return a quick, inexact guess, for a position that is too hard to solve exactly within the budget.

        Each clue needs mines on some fraction of its unknown neighbours. A cell's risk is taken to be the largest such
        fraction among the clues beside it, and the cell with the least risk is chosen.
        """
        position = self._position
        hidden = sorted(position.safe) or position.unknown_cells()
        if not hidden:
            raise ValueError(_WON)
        risks: dict[int, float] = {}
        for cells, need in position.clues.values():
            for cell in cells:
                risks[cell] = max(risks.get(cell, 0.0), need / len(cells))
        density = position.mines_left / max(position.unknown, 1)
        return divmod(min(hidden, key=lambda cell: risks.get(cell, density)), position.cols)

    @property
    def _position(self) -> Position:
        """Return the Position on which the Python solver works.

        If the C kernel has tracked the board so far, its knowledge is copied into a new Position, and this solver stops
        using the kernel.
        """
        if self._python_position is None:
            self._python_position = self._kernel_position()
            self._kernel = None
        return self._python_position

    def _known_position(self) -> Position:
        """Return a Position to read. Unlike `_position`, this lets the solver go on using the kernel."""
        return self._python_position or self._kernel_position()

    def _kernel_position(self) -> Position:
        """Return a new Position with the open cells, safe cells and mines that the C kernel knows of."""
        assert self._kernel
        states, counts = self._kernel.knowledge()

        def cells_in(wanted: int) -> list[int]:
            return [cell for cell, state in enumerate(states) if state == wanted]

        position = Position(self._rows, self._cols, self._mines)
        position.see([(cell, counts[cell]) for cell in cells_in(OPEN)])
        position.decide(cells_in(SAFE), cells_in(MINE))
        return position

    def _proven(self, wanted: int) -> list[tuple[int, int]]:
        """Return every hidden cell that is provably in the wanted state, which is SAFE or MINE."""
        if self._kernel:
            found = self._kernel.proven_cells(wanted, self._budget)
            if found is not None:
                return found
        settle(self._position, Budget(self._budget))
        return self._as_points(cell for cell, state in enumerate(self._position.state) if state == wanted)

    def _remembered_guess(self, effort: Effort) -> int:
        """Return the result of `_early_guess`, using a cache that all the solvers in this process share."""
        known = self._kernel.knowledge() if self._kernel else openings.key_of(self._position)
        key = (self._cols, self._mines, known, self._budget, effort)
        if key not in _early_guesses:
            if len(_early_guesses) >= _MAX_REMEMBERED:
                _early_guesses.clear()
            _early_guesses[key] = self._early_guess(effort)
        return _early_guesses[key]

    def _early_guess(self, effort: Effort) -> int:
        if book := openings.book_for(self._rows, self._cols, self._mines):
            key = openings.key_of(self._known_position())
            if key in book:
                return book[key]
        return self._guess(effort)

    def _guess(self, effort: Effort) -> int:
        if self._kernel:
            cell = self._kernel.best_guess(effort, WEIGHTS, self._budget)
            if cell is not None:
                return cell
        return guessing.best_guess(self._position, Budget(self._budget), effort)

    def _as_points(self, cells: Iterable[int]) -> list[tuple[int, int]]:
        cols = self._cols
        return [divmod(cell, cols) for cell in sorted(cells)]
