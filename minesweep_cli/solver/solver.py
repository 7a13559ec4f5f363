"""The solver as controllers use it. Cells are `(y, x)` here, and single integers everywhere below."""

from collections.abc import Iterable, Sequence

from minesweep_cli.game.view import Grid
from minesweep_cli.solver import guessing
from minesweep_cli.solver.budget import DEFAULT_BUDGET, Budget
from minesweep_cli.solver.deduction import deduce, settle
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import MINE, OPEN, SAFE, UNKNOWN, Clue, Position

_WON = "only mines are left"
_EARLY = 8  # with so few cells decided, positions recur from game to game
_MAX_REMEMBERED = 4096
_early_guesses: dict[tuple[object, ...], int] = {}


class Solver:
    """Follows one board. Every question may raise ImpossiblePosition or BudgetExceeded."""

    def __init__(self, rows: int, cols: int, mines: int, *, budget: int = DEFAULT_BUDGET) -> None:
        """`budget` is the steps that each question may take."""
        self._position = Position(rows, cols, mines)
        self._budget = budget

    @classmethod
    def from_rows(cls, rows: Sequence[str], mines: int, *, budget: int = DEFAULT_BUDGET) -> "Solver":
        """A string for each row: a digit for an open cell, `?` or `F` for a hidden one."""
        if not rows or not rows[0] or any(len(row) != len(rows[0]) or row.strip("012345678?F") for row in rows):
            raise ValueError("rows must be equally long, and hold only 0 to 8, ? and F")
        solver = cls(len(rows), len(rows[0]), mines, budget=budget)
        solver._position.see([(at, int(shown)) for at, shown in enumerate("".join(rows)) if shown not in "?F"])
        return solver

    def update(self, mines: Grid) -> None:
        """Take in `mines.changed`. Call it once in every `reveal`."""
        cells = [mines[y][x] for y, x in mines.changed]
        self._position.see([(c.idx, c.mine_count_hint) for c in cells if c.mine_count_hint is not None])

    def safe_cells(self) -> list[tuple[int, int]]:
        """Every hidden cell that is provably safe."""
        settle(self._position, Budget(self._budget))
        return self._points(self._position.safe)

    def some_safe_cells(self) -> list[tuple[int, int]]:
        """Those that are quickest to find. Empty only if no cell is provably safe."""
        deduce(self._position, Budget(self._budget))
        return self._points(self._position.safe)

    def mine_cells(self) -> list[tuple[int, int]]:
        """Every cell that is provably a mine."""
        settle(self._position, Budget(self._budget))
        return self._points(cell for cell, state in enumerate(self._position.state) if state == MINE)

    def probabilities(self) -> list[list[float | None]]:
        """`[y][x]`: the chance of a mine, or None for an open cell."""
        position = self._position
        odds = Odds(position, Budget(self._budget))
        known = {OPEN: None, SAFE: 0.0, MINE: 1.0}
        cells = [odds.risk(cell) if state == UNKNOWN else known[state] for cell, state in enumerate(position.state)]
        return [cells[at : at + position.cols] for at in range(0, len(cells), position.cols)]

    def best_guess(self) -> tuple[int, int]:
        """A safe cell if there is one, else the guess that seems to win most. ValueError if the game is won."""
        position = self._position
        if safe := self.some_safe_cells():
            return safe[0]
        if not position.unknown:
            raise ValueError(_WON)
        if len(position.state) - position.unknown > _EARLY or len(position.state) > 1000:
            return divmod(guessing.best_guess(position, Budget(self._budget)), position.cols)
        clues: frozenset[Clue] = frozenset(position.clues.values())
        key = position.cols, position.mines_left, bytes(position.state), clues, self._budget
        if key not in _early_guesses:
            if len(_early_guesses) >= _MAX_REMEMBERED:
                _early_guesses.clear()
            _early_guesses[key] = guessing.best_guess(position, Budget(self._budget))
        return divmod(_early_guesses[key], position.cols)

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

    def _points(self, cells: Iterable[int]) -> list[tuple[int, int]]:
        cols = self._position.cols
        return [divmod(cell, cols) for cell in sorted(cells)]
