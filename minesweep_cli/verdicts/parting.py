"""Finds the move at which two games on the same board part.

Two controllers that open the same safe cells in another order have not parted, and neither have two of which only one
flags the mines. So the games are compared by their choices. A choice is a first click that the rules protect, a click
on a cell that was not provably safe, or a wrong flag.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from minesweep_cli.analysis.clicks import Judge
from minesweep_cli.game.packing import cell_of, is_flag, unpack, unpack_move
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after


class Step(NamedTuple):
    """Identifies one move of a game. The step after a game's last move stands for the way in which that game ended."""

    game: GameRecord
    number: int  # The game's first move has the number 1.

    @property
    def move(self) -> tuple[bool, int, int] | None:
        """Return the move as `(use_flag, y, x)`, or None if the game ended before this step."""
        if self.number > self.game.moves:
            return None
        return unpack_move(unpack(self.game.played)[self.number - 1], self.game.cols)

    @property
    def is_on_a_mine(self) -> bool:
        if self.number > self.game.moves:
            return False
        return cell_of(unpack(self.game.played)[self.number - 1]) in unpack(self.game.mines)


def where_they_part(first: GameRecord, second: GameRecord) -> tuple[Step, Step]:
    """Return the step of each game at which the two games part."""
    same_moves = _count_same_moves(first, second)
    first_end, second_end = Step(first, first.moves + 1), Step(second, second.moves + 1)
    ours, theirs = first_end, second_end
    for our_choice, their_choice in zip_longest(_choices(first, same_moves), _choices(second, same_moves)):
        if not our_choice or not their_choice or our_choice.move != their_choice.move:
            ours, theirs = our_choice or first_end, their_choice or second_end
            break
    # One controller may have made its choice while the other still had safe cells to open. That other controller's
    # next choice came later, so the first of those safe clicks is shown in its place.
    our_safe_click, their_safe_click = _first_click_beyond(ours, theirs), _first_click_beyond(theirs, ours)
    if our_safe_click and their_safe_click:
        return ours, theirs
    return our_safe_click or ours, their_safe_click or theirs


def _count_same_moves(first: GameRecord, second: GameRecord) -> int:
    """Return the number of identical moves with which the two games begin."""
    for index, (ours, theirs) in enumerate(zip(unpack(first.played), unpack(second.played), strict=False)):
        if ours != theirs:
            return index
    return min(first.moves, second.moves)


def _choices(game: GameRecord, skipped: int) -> Iterator[Step]:
    """Yield the choices that come after the first `skipped` moves. A move past the solver's budget counts as one."""
    moves = unpack(game.played)
    mines = set(unpack(game.mines))

    def needs_judging(number: int) -> bool:
        return number > skipped and not is_flag(moves[number - 1])

    for number, (move, click) in enumerate(zip(moves, Judge(game).clicks(needs_judging), strict=True), 1):
        if number <= skipped:
            continue
        if number == 1 and game.first_click != "any":  # This move decides where the mines lie.
            is_a_choice = True
        elif is_flag(move):
            is_a_choice = cell_of(move) not in mines
        else:
            is_a_choice = click is None or click.risk > 0
        if is_a_choice:
            yield Step(game, number)


def _first_click_beyond(step: Step, other: Step) -> Step | None:
    """Return the first click before `step` on a cell that was not yet open at the `other` game's step, if any."""
    others_cells = "".join(game_after(other.game, other.number - 1).view())
    for number, move in enumerate(unpack(step.game.played)[: step.number - 1], 1):
        if not is_flag(move) and not others_cells[cell_of(move)].isdigit():
            return Step(step.game, number)
    return None
