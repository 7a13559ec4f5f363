"""Reads single games for a report as they are needed, since there may be too many to hold in memory."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.game.outcome import Outcome
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.store import Store

# This condition matches only the next row. Without its LIMIT, the store would fetch hundreds of rows at once, and the
# row of a large board holds megabytes.
_NEXT_GAME = """(position, repeat) = (
    SELECT position, repeat FROM games
    WHERE controller = :controller AND position > :after AND outcome = :outcome AND NOT withdrawn
    ORDER BY position, repeat LIMIT 1
)"""


class GameSource(NamedTuple):
    """Reads games from a store, which must still be open."""

    store: Store
    has_boards: bool = True  # If this is false, each game comes as `without_its_board` gives it.

    @property
    def path(self) -> Path | None:
        return self.store.path

    def games(self, number: int) -> Iterator[GameRecord]:
        """Yield the games of the controller with this number, in the order of their layouts."""
        games = self.store.games(number)
        return games if self.has_boards else map(without_its_board, games)

    def games_to_watch(self, number: int, outcome: Outcome) -> Iterator[GameRecord]:
        """Yield a controller's games that can be replayed and have this outcome, at most one for each layout."""
        if not self.has_boards:
            return
        index = -1
        while record := self.store.first(number, _NEXT_GAME, after=index, outcome=outcome):
            index = record.layout_index
            yield record


def without_its_board(game: GameRecord) -> GameRecord:
    """Return a game without its mines, its moves, any path, and anything that the controller wrote."""
    detail = ""
    if game.detail:
        detail = "\n  ".join([game.our_words or game.exception, *game.frames.splitlines()])
    return game._replace(detail=detail, bug="", output="", mines=b"", played=b"", start=None, opened=b"")
