"""The solver as controllers use it. Cells are `(y, x)` here, and single integers everywhere below.

Each question goes to the compiled kernel first. Once that declines, the Python reference takes over for the game.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from minesweep_cli.compiled import kernel
from minesweep_cli.game.layout import MAX_SIDE
from minesweep_cli.game.view import Grid
from minesweep_cli.solver import guessing
from minesweep_cli.solver.budget import DEFAULT_BUDGET, Budget
from minesweep_cli.solver.deduction import deduce, settle
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import MINE, OPEN, SAFE, UNKNOWN, Position, clash_at

_Points = list[tuple[int, int]]
_WON = "only mines are left"
_EARLY = 8  # with so few cells decided, positions recur from game to game
_MAX_REMEMBERED = 4096
_early_guesses: dict[tuple[object, ...], int] = {}


class Solver:
    """Follows one board. Every question may raise ImpossiblePosition or BudgetExceeded."""

    def __init__(self, rows: int, cols: int, mines: int, *, budget: int = DEFAULT_BUDGET) -> None:
        """`budget` is the steps that each question may take."""
        self._rows, self._cols, self._mines, self._budget = rows, cols, mines, budget
        fits = kernel and 0 < rows <= MAX_SIDE and 0 < cols <= MAX_SIDE and 0 <= mines <= rows * cols and budget < 1e300
        self._kernel: Any = kernel.Solver(rows, cols, mines) if fits else None
        self._reference = None if fits else Position(rows, cols, mines)

    def __getstate__(self) -> dict[str, Any]:
        """For `copy` and `pickle`, which the kernel's object does not know."""
        return vars(self) | {"_kernel": None, "_reference": self._reference or self._as_position()}

    @classmethod
    def from_rows(cls, rows: Sequence[str], mines: int, *, budget: int = DEFAULT_BUDGET) -> "Solver":
        """A string for each row: a digit for an open cell, `?` or `F` for a hidden one."""
        if not rows or not rows[0] or any(len(row) != len(rows[0]) or row.strip("012345678?F") for row in rows):
            raise ValueError("rows must be equally long, and hold only 0 to 8, ? and F")
        solver, text = cls(len(rows), len(rows[0]), mines, budget=budget), "".join(rows)
        if not solver._kernel or solver._kernel.see_text(text.encode()) >= 0:  # the reference says which clue clashes
            solver._kernel, solver._reference = None, Position(len(rows), len(rows[0]), mines)
            solver._reference.see([(at, int(shown)) for at, shown in enumerate(text) if shown not in "?F"])
        return solver

    def update(self, mines: Grid) -> None:
        """Take in `mines.changed`. Call it once in every `reveal`."""
        if not self._kernel:
            cells = [mines[y][x] for y, x in mines.changed]
            self._position.see([(c.idx, c.mine_count_hint) for c in cells if c.mine_count_hint is not None])
        elif (clue := self._kernel.update(mines)) >= 0:
            raise clash_at(clue, self._cols)

    def safe_cells(self) -> _Points:
        """Every hidden cell that is provably safe."""
        return self._proven(SAFE)

    def some_safe_cells(self) -> _Points:
        """Those that are quickest to find. Empty only if no cell is provably safe."""
        found: _Points | None = self._kernel and self._kernel.some_safe_cells(self._budget)
        if found is not None:
            return found
        deduce(self._position, Budget(self._budget))
        return self._points(self._position.safe)

    def mine_cells(self) -> _Points:
        """Every cell that is provably a mine."""
        return self._proven(MINE)

    def probabilities(self) -> list[list[float | None]]:
        """`[y][x]`: the chance of a mine, or None for an open cell."""
        found: list[list[float | None]] | None = self._kernel and self._kernel.probabilities(self._budget)
        if found:
            return found
        position = self._position
        odds = Odds(position, Budget(self._budget))
        known = {OPEN: None, SAFE: 0.0, MINE: 1.0}
        cells = [odds.risk(cell) if state == UNKNOWN else known[state] for cell, state in enumerate(position.state)]
        return [cells[at : at + position.cols] for at in range(0, len(cells), position.cols)]

    def best_guess(self, effort: str = "normal") -> tuple[int, int]:
        """A safe cell if there is one, else the guess that seems to win most. ValueError if the game is won."""
        if effort not in guessing.EFFORTS:
            raise ValueError(f"effort is {effort!r}; give {' or '.join(guessing.EFFORTS)}")
        if safe := self.some_safe_cells():
            return safe[0]
        size, chosen = self._rows * self._cols, guessing.EFFORTS[effort]
        decided = self._kernel.decided() if self._kernel else size - self._position.unknown
        if decided == size:
            raise ValueError(_WON)
        if decided > _EARLY or size > 1000:
            return divmod(self._guess(chosen), self._cols)
        known = (
            self._kernel.knowledge() if self._kernel else (bytes(self._position.state), *self._position.clues.values())
        )
        key = self._cols, self._mines, known, self._budget, chosen
        if key not in _early_guesses:
            if len(_early_guesses) >= _MAX_REMEMBERED:
                _early_guesses.clear()
            _early_guesses[key] = self._guess(chosen)
        return divmod(_early_guesses[key], self._cols)

    def rough_guess(self) -> tuple[int, int]:
        """For a position past the budget: the cell whose worst clue is mildest. This one is not exact."""
        position = self._position
        risks: dict[int, float] = {}
        for cells, need in position.clues.values():
            for cell in cells:
                risks[cell] = max(risks.get(cell, 0.0), need / len(cells))
        density = position.mines_left / (position.unknown or 1)
        if not (hidden := sorted(position.safe) or position.unknown_cells()):
            raise ValueError(_WON)
        return divmod(min(hidden, key=lambda cell: risks.get(cell, density)), position.cols)

    @property
    def _position(self) -> Position:
        if not self._reference:
            self._reference, self._kernel = self._as_position(), None
        return self._reference

    def _as_position(self) -> Position:
        states, shown = self._kernel.knowledge()
        position = Position(self._rows, self._cols, self._mines)
        position.see([(cell, shown[cell]) for cell, state in enumerate(states) if state == OPEN])
        position.decide(*([cell for cell, state in enumerate(states) if state == kind] for kind in (SAFE, MINE)))
        return position

    def _proven(self, kind: int) -> _Points:
        found: _Points | None = self._kernel and self._kernel.proven_cells(kind, self._budget)
        if found is not None:
            return found
        settle(self._position, Budget(self._budget))
        return self._points(cell for cell, state in enumerate(self._position.state) if state == kind)

    def _guess(self, effort: guessing.Effort) -> int:
        cell: int | None = self._kernel and self._kernel.best_guess(effort, self._budget)
        return guessing.best_guess(self._position, Budget(self._budget), effort) if cell is None else cell

    def _points(self, cells: Iterable[int]) -> list[tuple[int, int]]:
        cols = self._position.cols
        return [divmod(cell, cols) for cell in sorted(cells)]
