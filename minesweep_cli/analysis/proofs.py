"""This module finds the few clues that prove a cell safe or a mine, to show what a controller's blunder overlooked."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from minesweep_cli.game.layout import neighbours
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import Reasoning, settle, settle_regions
from minesweep_cli.solver.position import MINE, OPEN, SAFE, UNKNOWN, Position

_MOST_TRIED = 4  # This many safe cells are tried, and the one with the shortest proof is shown.
_MOST_TRIMMED = 48  # A proof with more clues than this is not searched for needless ones.


class Proof(NamedTuple):
    """Names the clues from which it follows that a cell is safe, or that it is a mine."""

    cell: int
    is_safe: bool  # If this is false, the cell is proven to be a mine.
    reasoning: Reasoning  # This is the easiest kind of reasoning that proves it.
    clues: tuple[int, ...]  # These open cells are enough. Unless there are very many, each of them is needed.
    # If the proof combines two or three clues, this is the players' name for the pattern, such as "1-2", and otherwise
    # it is empty. Each number is how many mines a clue lacks once the obvious mines are counted.
    pattern: str


class Prover:
    """Finds short proofs about the hidden cells of one position. Any of its methods may raise BudgetExceeded."""

    def __init__(self, view: Sequence[str], mine_count: int) -> None:
        """Prepare to find proofs in the position `view`.

        `view` has a string for each row, with a digit for an open cell and `?` or `F` for a hidden one.
        """
        self._rows, self._cols = len(view), len(view[0])
        self._shown = "".join(view)
        # This position knows which cells are open, but none of their counts. Each attempt at a proof adds some counts.
        self._blank = Position(self._rows, self._cols, mine_count)
        self._blank.state = bytearray(OPEN if sign.isdigit() else UNKNOWN for sign in self._shown)
        self._blank.unknown = self._blank.state.count(UNKNOWN)
        beside_hidden = {near for cell in self._blank.unknown_cells() for near in self._neighbours(cell)}
        self._clues = sorted(cell for cell in beside_hidden if self._shown[cell].isdigit())
        # These are the clues that remain once all that follows from single clues has been decided.
        self._undecided_clues = self._deduced_from(self._clues, Reasoning.ONE_CELL).clues

    def of_a_safe_cell(self, near: int) -> Proof | None:
        """Return a proof for the unflagged safe cell that is easiest to see, or None if no such cell can be proven.

        Among equally easy cells, those close to the cell `near` are preferred.
        """
        for reasoning in Reasoning:
            position = self._deduced_from(self._clues, reasoning)
            safe = [cell for cell in position.safe if self._shown[cell] != "F"]
            if not safe:
                continue
            obvious = self._obvious(safe, reasoning)
            tried = self._nearest_first(obvious, near)[:1] if obvious else self._nearest_first(safe, near)[:_MOST_TRIED]
            return min((self._proof(cell, True, reasoning) for cell in tried), key=lambda proof: len(proof.clues))
        return None

    def of(self, cell: int) -> Proof | None:
        """Return a proof that this cell is safe or that it is a mine, or None if neither can be proven."""
        for reasoning in Reasoning:
            state = self._deduced_from(self._clues, reasoning).state[cell]
            if state in (SAFE, MINE):
                return self._proof(cell, state == SAFE, reasoning)
        return None

    def _obvious(self, safe: Collection[int], reasoning: Reasoning) -> list[int]:
        """Return the cells in `safe` that `reasoning` proves in a single step, without a chain of deductions."""
        found: set[int] = set()
        if reasoning is Reasoning.ONE_CELL:
            found = self._safe_by_one_clue()
        elif reasoning is Reasoning.SEVERAL_CELLS:
            found = self._safe_by_two_clues()
        return [cell for cell in safe if cell in found]

    def _safe_by_one_clue(self) -> set[int]:
        """Return the safe neighbours of each clue whose mines are all obvious.

        A mine is obvious if it touches a clue that has exactly as many hidden neighbours as its count.
        """
        hidden = {clue: set(self._blank.unknown_around(clue)) for clue in self._clues}
        mines = {cell for clue, cells in hidden.items() if len(cells) == int(self._shown[clue]) for cell in cells}
        safe = set()
        for clue, cells in hidden.items():
            if len(cells & mines) == int(self._shown[clue]):
                safe |= cells - mines
        return safe

    def _safe_by_two_clues(self) -> set[int]:
        """Return the cells that are proven safe by comparing two clues that share cells, as in the pattern 1-2.

        Suppose that one clue lacks n more mines than another, and has exactly n cells that the other does not touch.
        Then those n cells are mines, and the cells that only the other clue touches are safe.
        """
        safe: set[int] = set()
        clues = self._undecided_clues
        for clue, (cells, need) in clues.items():
            nearby = {near for cell in cells for near in self._neighbours(cell)}
            for other in nearby - {clue}:
                if other in clues:
                    other_cells, other_need = clues[other]
                    if need - other_need == len(cells - other_cells):
                        safe |= other_cells - cells
        return safe

    def _proof(self, cell: int, is_safe: bool, reasoning: Reasoning) -> Proof:
        clues = sorted(self._needed_clues(cell, reasoning))
        needs = [str(self._undecided_clues[clue][1]) for clue in clues if clue in self._undecided_clues]
        pattern = ""
        if reasoning is Reasoning.SEVERAL_CELLS and len(needs) in (2, 3):
            pattern = "-".join(min(needs, needs[::-1]))  # Players say "1-2", never "2-1".
        return Proof(cell, is_safe, reasoning, tuple(clues), pattern)

    def _needed_clues(self, cell: int, reasoning: Reasoning) -> list[int]:
        """Return a few clues that are enough to prove the cell safe or a mine.

        The search adds clues, nearest first, until they prove the cell. It then drops each clue that is not needed,
        farthest first.
        """

        def are_enough(clues: list[int]) -> bool:
            try:
                return self._deduced_from(clues, reasoning).state[cell] != UNKNOWN
            except BudgetExceeded:
                return False

        nearest = self._nearest_first(self._clues, cell)
        taken = 4
        while taken < len(nearest) and not are_enough(nearest[:taken]):
            taken += taken // 2
        clues = nearest[:taken]
        if len(clues) > _MOST_TRIMMED:
            return clues
        for clue in clues[::-1]:
            others = [other for other in clues if other != clue]
            if are_enough(others):
                clues = others
        return clues

    def _deduced_from(self, clues: list[int], reasoning: Reasoning) -> Position:
        """Apply `reasoning` to these clues alone, and return a position with the proven safe cells and mines marked."""
        position = self._blank.copy()
        position.see([(clue, int(self._shown[clue])) for clue in clues])
        if reasoning is Reasoning.SEVERAL_CELLS:
            settle_regions(position, Budget())
        elif reasoning is Reasoning.MINE_TOTAL:
            settle(position, Budget())
        return position

    def _neighbours(self, cell: int) -> list[int]:
        return neighbours(self._rows, self._cols, cell)

    def _nearest_first(self, cells: list[int], target: int) -> list[int]:
        """Return the cells sorted by their distance from the target, and in reading order where that is equal."""
        target_y, target_x = divmod(target, self._cols)

        def distance_then_cell(cell: int) -> tuple[int, int]:
            y, x = divmod(cell, self._cols)
            return (y - target_y) ** 2 + (x - target_x) ** 2, cell

        return sorted(cells, key=distance_then_cell)
