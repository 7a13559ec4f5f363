"""Plays a recorded game again, without its controller."""

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game


def game_after(record: GameRecord, moves: int | None = None) -> Game:
    """The game once its first `moves` accepted moves are made; by default all of them."""
    game = Game(Layout(record.rows, record.cols, tuple(unpack(record.mines)), record.start))
    game.play(unpack(record.played)[:moves])
    return game
