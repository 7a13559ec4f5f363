"""The few clues that prove a cell safe, or a mine: what a controller that blundered did not see."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from minesweep_cli.game.layout import neighbours
from minesweep_cli.solver.budget import Budget, BudgetExceeded
from minesweep_cli.solver.deduction import Reasoning, settle, settle_regions
from minesweep_cli.solver.position import MINE, OPEN, SAFE, Position

_TRIED = 4  # safe cells, of which the one with the shortest proof is shown
_MOST_TRIMMED = 48  # a longer proof is given as it is
_STEPS = {Reasoning.SEVERAL_CELLS: settle_regions, Reasoning.MINE_TOTAL: settle}


class Proof(NamedTuple):
    cell: int
    is_safe: bool  # else it is a mine
    reasoning: Reasoning  # the easiest kind that proves it
    clues: tuple[int, ...]  # open cells, of which none can be left out
    # Such as "1-2": where it turns on two or three clues, the mines that each lacks besides the obvious ones.
    pattern: str


class Prover:
    """For one position. It may raise BudgetExceeded."""

    def __init__(self, view: Sequence[str], mine_count: int) -> None:
        self._rows, self._cols = len(view), len(view[0])
        self._shown = shown = "".join(view)
        self._blank = Position(self._rows, self._cols, mine_count)
        self._blank.state = bytearray(OPEN * sign.isdigit() for sign in shown)
        self._blank.unknown = len(shown) - self._blank.state.count(OPEN)
        near = {
            clue
            for cell in self._blank.unknown_cells()
            for clue in neighbours(self._rows, self._cols, cell)
            if shown[clue].isdigit()
        }
        self._clues = sorted(near)
        self._plain = self._decided(self._clues, Reasoning.ONE_CELL)

    def of_a_safe_cell(self, near: int) -> Proof | None:
        """Of one that is easiest to see, and has no flag."""
        for reasoning in Reasoning:
            position = self._decided(self._clues, reasoning)
            if safe := [cell for cell in position.safe if self._shown[cell] != "F"]:
                obvious = self._most_obvious(safe, reasoning)
                tried = sorted(obvious or safe, key=lambda cell: self._distance(cell, near))[: 1 if obvious else _TRIED]
                return min((self._proof(cell, True, reasoning) for cell in tried), key=lambda proof: len(proof.clues))
        return None

    def of(self, cell: int) -> Proof | None:
        for reasoning in Reasoning:
            if (state := self._decided(self._clues, reasoning).state[cell]) in (SAFE, MINE):
                return self._proof(cell, state == SAFE, reasoning)
        return None

    def _most_obvious(self, safe: Collection[int], reasoning: Reasoning) -> list[int]:
        """Those of the safe cells that follow from one step of that reasoning, and not from a chain."""
        found: set[int] = set()
        if reasoning is Reasoning.ONE_CELL:
            hidden = {clue: set(self._blank.unknown_around(clue)) for clue in self._clues}
            mines = {cell for clue, cells in hidden.items() if len(cells) == int(self._shown[clue]) for cell in cells}
            found.update(*(cells for clue, cells in hidden.items() if len(cells & mines) == int(self._shown[clue])))
        elif reasoning is Reasoning.SEVERAL_CELLS:
            clues = self._plain.clues
            for clue, (cells, need) in clues.items():
                for other in {near for cell in cells for near in neighbours(self._rows, self._cols, cell)} - {clue}:
                    if other in clues and need - clues[other][1] == len(cells - clues[other][0]):
                        found |= clues[other][0] - cells
        return [cell for cell in safe if cell in found]

    def _proof(self, cell: int, is_safe: bool, reasoning: Reasoning) -> Proof:
        """Takes the nearest clues until they suffice, and then drops each that is not needed, farthest first."""

        def suffice(clues: list[int]) -> bool:
            with suppress(BudgetExceeded):
                return bool(self._decided(clues, reasoning).state[cell])
            return False

        nearest, taken = sorted(self._clues, key=lambda clue: self._distance(clue, cell)), 4
        while taken < len(nearest) and not suffice(nearest[:taken]):
            taken += taken // 2
        clues = nearest[:taken]
        for clue in clues[::-1] if len(clues) <= _MOST_TRIMMED else ():
            if suffice(fewer := [each for each in clues if each != clue]):
                clues = fewer
        needs = [str(self._plain.clues[clue][1]) for clue in sorted(clues) if clue in self._plain.clues]
        has_a_name = reasoning is Reasoning.SEVERAL_CELLS and len(needs) in (2, 3)
        return Proof(cell, is_safe, reasoning, tuple(sorted(clues)), "-".join(min(needs, needs[::-1])) * has_a_name)

    def _decided(self, clues: list[int], reasoning: Reasoning) -> Position:
        """What follows from these clues alone."""
        position = self._blank.copy()
        position.see([(clue, int(self._shown[clue])) for clue in clues])
        if step := _STEPS.get(reasoning):
            step(position, Budget())
        return position

    def _distance(self, cell: int, other: int) -> tuple[int, int]:
        (y, x), (v, u) = divmod(cell, self._cols), divmod(other, self._cols)
        return (y - v) ** 2 + (x - u) ** 2, cell
