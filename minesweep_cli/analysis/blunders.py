"""Describes a controller's blunders, and turns them into layouts on which to test it again.

A blunder is a move that reasoning could have avoided: a guess while some cell was provably safe, a click on a proven
mine, or a flag on a provably safe cell. A guessed flag is a blunder only if it is wrong and some cell could have been
opened safely instead. Before a protected first click, every cell can be opened safely.

A controller that overlooks a safe cell often goes on overlooking it. Such blunders form a streak, which is one lesson.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from minesweep_cli.analysis.clicks import Click, Judge
from minesweep_cli.analysis.proofs import Proof, Prover
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_by
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game, game_after
from minesweep_cli.solver.budget import BudgetExceeded

MAX_LAYOUTS = 10_000
# A proof takes longer on a larger board. So the number of proofs for one game, multiplied by the game's cell count, may
# not exceed this.
_MAX_PROOF_CELLS = 1_000_000
_MAX_NAME_LENGTH = 800  # The old layout's name is cut to this, so that the new name stays within a suite's limit.


@dataclass
class Blunder:
    """Holds one move that reasoning could have avoided, and the game in which it was made."""

    controller: str
    game: GameRecord
    move: int  # Moves are numbered from 1.
    click: Click
    begins_a_streak: bool = True  # This is False if the blunder only continues a streak of blunders.
    # Proofs are slow, so each game gets a limited number of them. This is False for the blunders past that limit.
    is_worth_a_proof: bool = True

    @property
    def is_fatal(self) -> bool:
        return self.game.was_lost_by_its_last_move and self.move == self.game.moves

    @cached_property
    def before(self) -> Game:
        """Return the game as it stood just before the blunder."""
        return game_after(self.game, self.move - 1)

    @property
    def precedes_a_safe_first_click(self) -> bool:
        """Tell whether the controller had opened nothing yet, in a game whose first click cannot hit a mine."""
        return self.game.first_click != "any" and not opened_by(self.before.played)

    @cached_property
    def proof(self) -> Proof | None:
        """Return the proof that the controller overlooked, which names the clues that prove a cell safe or a mine.

        Return None if the blunder came before a first click that is guaranteed to be safe, or if solving the position
        exceeds the solver's budget. Also return None if `is_worth_a_proof` is false, since only a limited number of
        each game's blunders get a proof.
        """
        if not self.is_worth_a_proof or self.precedes_a_safe_first_click:
            return None
        prover = Prover(self.before.view(), len(self.before.mines))
        click = self.click
        missed_a_safe_cell = click.risk > 0 and click.least_risk == 0
        try:
            if missed_a_safe_cell:
                return prover.of_a_safe_cell(click.cell)
            return prover.of(click.cell)  # The move flagged a provably safe cell, or opened a proven mine.
        except BudgetExceeded:
            return None

    @property
    def proven_click(self) -> Click:
        """Return the move's judgement, with the proof's cell as the safest one, so that all views name one cell."""
        if self.proof and self.proof.is_safe and not self.click.is_flag:
            return self.click._replace(safest=self.proof.cell)
        return self.click

    @property
    def layout(self) -> Layout:
        """Return a layout that begins at the position just before the blunder, without the flags."""
        layout = self.before.layout
        return layout._replace(opened=(*layout.opened, *opened_by(self.before.played)))


def proofs_allowed(game: GameRecord) -> int:
    """Return how many of a game's blunders get a proof. They are the first ones."""
    return _MAX_PROOF_CELLS // (game.rows * game.cols)


def proven_clicks(game: GameRecord, first_move: int = 1) -> Iterator[Click | None]:
    """Yield a judgement of each move, in which a blunder names the safe cell of its proof.

    Yield None for a move before `first_move`, and for one that is past the solver's budget.
    """
    proofs_left = proofs_allowed(game)
    for move, click in enumerate(Judge(game).clicks(lambda move: move >= first_move), 1):
        if click and click.is_blunder and proofs_left:
            proofs_left -= 1
            yield Blunder("", game, move, click).proven_click
        else:
            yield click


class Streaks:
    """Divides the blunders of one game into streaks.

    A streak goes on while the controller blunders in every move, or leaves a cell hidden that was provably safe when
    the streak began.
    """

    def __init__(self) -> None:
        self._overlooked: set[int] = set()
        self._last_move: int | None = None

    def begins_a_streak(self, move: int, safe_cells: set[int]) -> bool:
        """Take in the next blunder, and tell whether it begins a streak. `safe_cells` were provably safe then."""
        continues = self._last_move == move - 1 or not self._overlooked.isdisjoint(safe_cells)
        self._last_move = move
        if not continues:
            self._overlooked = safe_cells
        return not continues


class _Exercise(NamedTuple):
    """Holds a layout that was made from a blunder."""

    name: str
    layout: Layout
    undecided: int  # This many cells were neither open nor proven. The fewer there are, the plainer the position is.


def as_layouts(blunders: Iterable[Blunder], *, name_controllers: bool) -> tuple[list[tuple[str, Layout]], int]:
    """Turn each distinct position in which a streak of blunders began into a layout that begins at that position.

    Return a list of `(name, layout)` pairs, and the number of distinct positions. The layouts with the fewest cells
    that are neither open nor proven come first, and the list is cut to MAX_LAYOUTS.
    """
    seen: set[int] = set()
    exercises: list[_Exercise] = []
    for blunder in blunders:
        if not blunder.begins_a_streak:
            continue
        if blunder.precedes_a_safe_first_click:  # A written layout cannot protect the first click.
            continue
        if blunder.game.checks_flags and not blunder.proof:  # The blunder may rest on flags, which a layout lacks.
            continue
        position = "\n".join(blunder.before.view()).replace("F", "?")
        key = hash((position, len(blunder.game.mines)))  # Whole positions would take too much memory.
        if key in seen:
            continue
        seen.add(key)
        name = _layout_name(blunder, name_controllers)
        exercises.append(_Exercise(name, blunder.layout, blunder.click.undecided))
        if len(exercises) > 2 * MAX_LAYOUTS:  # Trimming now and then keeps the memory bounded.
            exercises = _plainest(exercises)
    return [(exercise.name, exercise.layout) for exercise in _plainest(exercises)], len(seen)


def _plainest(exercises: list[_Exercise]) -> list[_Exercise]:
    return sorted(exercises, key=lambda exercise: exercise.undecided)[:MAX_LAYOUTS]


def _layout_name(blunder: Blunder, name_controller: bool) -> str:
    """Name a layout after the blunder that it comes from, as in "mybot-beginner-17-move-9"."""
    parts = []
    if name_controller:
        parts.append(blunder.controller)
    parts.append(blunder.game.layout_name[:_MAX_NAME_LENGTH])
    if blunder.game.repeat > 1:
        parts.append(f"repeat-{blunder.game.repeat}")
    parts.append(f"move-{blunder.move}")
    return "-".join(parts)
