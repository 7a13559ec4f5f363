"""This module holds a game as the referee sees it, and converts between a game and its record."""

from typing import TYPE_CHECKING, Any

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.outcome import Outcome
from minesweep_cli.game.packing import opened_by, pack, unpack
from minesweep_cli.game.record import DamagedRecord, GameId, GameRecord
from minesweep_cli.kernel import kernel

if TYPE_CHECKING or not kernel:
    from minesweep_cli.game.minefield import Minefield
else:
    Minefield = kernel.Minefield


class Game(Minefield):
    """Holds one game as the referee sees it, mines included. The base class applies the moves."""

    def __init__(
        self, layout: Layout, *, floods_win: bool = True, checks_flags: bool = False, max_ignored: int | None = None
    ) -> None:
        """Begin a game, and open the cells that the layout gives the player.

        If `floods_win` is false, a cleared board is won only once the controller answers ALL_UNCOVERED. If
        `checks_flags` is true, a wrong flag loses at once, and flagging every mine does not win. The game is lost as
        "stalled" after `max_ignored` moves in a row that have no effect.
        """
        super().__init__(layout, floods_win, checks_flags, max_ignored or max(1000, layout.rows * layout.cols))
        self._safe_at_start = self.safe_left

    def __reduce__(self) -> tuple[Any, ...]:
        """Have `copy` and `pickle` play the game again, as they cannot reach the kernel's memory.

        The copy plays on like this game. Until its next move, its `changes` are empty.
        """
        rules = self.layout, bool(self.floods_win), bool(self.checks_flags), self.stall_limit
        return _played_again, (*rules, self.played, self.ignored, self.ignored_in_a_row, self.outcome)

    @property
    def cleared(self) -> float:
        """Return the fraction of the safe cells that the player has opened. A won game gives 1.

        Cells that were already open before the first move are left out of the calculation.
        """
        if self.outcome == "won":
            return 1.0
        return 1 - self.safe_left / self._safe_at_start if self._safe_at_start else 0.0

    def view(self) -> list[str]:
        """Return the position as a string for each row, with a digit, `?` for a hidden cell or `F` for a flag."""
        signs, cols = self.signs(), self.layout.cols
        return [signs[at : at + cols] for at in range(0, len(signs), cols)]

    def record(
        self,
        game_id: GameId,
        *,
        batch: int = 0,
        seconds: float = 0.0,
        slowest_answer: float = 0.0,
        detail: str = "",
        output: str = "",
    ) -> GameRecord:
        """Return the record of this game, which must have ended."""
        assert self.outcome
        layout = self.layout
        played = self.packed_moves()
        # The fields are given in order, as naming them all would take several times as long.
        return GameRecord(
            *game_id,
            self.outcome,
            len(played) // 4,
            self.ignored,
            seconds,
            detail,
            output,
            slowest_answer,
            layout.rows,
            layout.cols,
            layout.start,
            layout.first_click,
            pack(self.mines),
            played,
            batch,
            0,  # The referee fills in the number of replays.
            pack(layout.opened) if layout.opened else b"",
            self.cleared,
            bool(self.checks_flags),
        )


def _played_again(
    layout: Layout,
    floods_win: bool,
    checks_flags: bool,
    max_ignored: int,
    played: list[int],
    ignored: int,
    ignored_in_a_row: int,
    outcome: Outcome | None,
) -> Game:
    """Return the copy of a game that `Game.__reduce__` has described."""
    game = Game(layout, floods_win=floods_win, checks_flags=checks_flags, max_ignored=max_ignored)
    game.play(played)
    game.play([])  # This empties `changes`, which would otherwise list every cell that the game has opened.
    game.ignored = ignored
    game.ignored_in_a_row = ignored_in_a_row
    game.outcome = outcome
    return game


def layout_of(record: GameRecord) -> Layout:
    """Return the layout of a recorded game, with its mines where they lay after the first click."""
    mines, opened = tuple(unpack(record.mines)), tuple(unpack(record.opened))
    return Layout(record.rows, record.cols, mines, record.start, opened=opened)


def kept_clear_in(record: GameRecord) -> set[int]:
    """Return the cells that the first click of a recorded game kept free of mines. That click must be protected."""
    first_clicks = opened_by(unpack(record.played[:4]))
    if not first_clicks or not 0 <= first_clicks[0] < record.rows * record.cols:
        return set()
    return Layout(record.rows, record.cols, (), first_click=record.first_click).kept_clear(first_clicks[0])


def game_after(record: GameRecord, moves: int | None = None) -> Game:
    """Replay the first `moves` moves of a recorded game, or by default all of them, and return that game.

    Raise DamagedRecord if the rules could not have produced the record.
    """
    layout = layout_of(record)
    size = record.rows * record.cols
    cells = [*layout.mines, *set(layout.given)]
    if len(set(cells)) < len(cells) or not all(0 <= cell < size for cell in cells):
        raise DamagedRecord(f'the mines of layout "{record.layout_name}" do not fit its board')
    game = Game(layout, floods_win=record.outcome == "won", checks_flags=record.checks_flags)
    played = unpack(record.played)[:moves]
    if played:
        game.play(played)
    if len(game.played) < len(played):
        raise DamagedRecord(f'the moves on layout "{record.layout_name}" cannot be played')
    return game
