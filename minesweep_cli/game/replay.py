"""Plays a recorded game again, without its controller."""

from minesweep_cli.game.geometry import MAX_SIDE
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game


def game_after(record: GameRecord, moves: int | None = None) -> Game:
    """The game once its first `moves` accepted moves are made; by default all of them."""
    if not (0 < record.rows <= MAX_SIDE and 0 < record.cols <= MAX_SIDE):
        raise ValueError(f"a board of {record.rows}×{record.cols}")
    game = Game(Layout(record.rows, record.cols, tuple(unpack(record.mines)), record.start))
    if played := unpack(record.played)[:moves]:
        game.play(played)
    return game
