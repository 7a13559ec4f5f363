"""Lets a bundled solver bot play on from any position, as the yardstick for another controller's guesses.

The bot is our own code, so it plays in this process, with no sandbox and no clock.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from minesweep_cli import bundled
from minesweep_cli.analysis.gambles import Gamble
from minesweep_cli.controllers.naming import Reference
from minesweep_cli.controllers.spec import Parameters
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Briefing, Layout
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import cell_of, opening
from minesweep_cli.game.record import GameId
from minesweep_cli.game.rules import Game
from minesweep_cli.text import one_line
from minesweep_cli.worker.adapters.native import Adapter

# Each of these bots chooses by the position alone, without memory or chance, so it can take over in mid-game.
_SOLVER_BOTS = ("champion", "exact")
_NO_GAME_ID = GameId(0, 1, "", "")


class ReferenceBot(NamedTuple):
    """Names a bundled solver bot and its parameters."""

    name: str  # This includes the parameters, as in "champion:effort=high".
    bundled_name: str
    parameters: Parameters = ()

    @classmethod
    def named(cls, typed: str) -> "ReferenceBot":
        """Return the bot that the value of `--against` names. Raise InputError if that cannot be a reference."""
        bundled_name, _, settings = typed.partition(":")
        if bundled_name not in _SOLVER_BOTS:
            raise InputError(
                f"--against {one_line(typed)}: the reference must take over games in mid-play, as only the bundled "
                "solver bots can; give champion, champion:effort=high or exact, or use `compare` for any other"
            )
        reference = Reference(bundled_name, settings=settings)
        bot = cls(bundled_name + reference.variant, bundled_name, reference.parameters())
        try:
            _loaded(bot).new_game(Briefing(1, 1, 0, "any"))  # A bot checks its parameters as a game begins.
        except Fault as fault:
            raise InputError(f"--against {one_line(typed)}: {fault.message}") from None
        except ValueError as error:
            raise InputError(f"--against {one_line(typed)}: {error}") from None
        return bot

    def choice(self, game: Game) -> int:
        """Return the cell that the bot would open first in a game that has just begun. The game stays as it is."""
        return cell_of(self._adapter_for(game).answer(game.changes)[0])

    def play_out(self, layout: Layout, first_cell: int | None = None) -> Gamble:
        """Play a layout to its end. If `first_cell` is given, that cell is opened before the bot takes over."""
        game = Game(layout)
        changes: Sequence[int] = game.changes
        if first_cell is not None:
            game.play([opening(first_cell)])
            changes = [*changes, *game.changes]
        adapter = self._adapter_for(game)
        while not game.outcome:
            game.play(adapter.answer(changes))
            changes = game.changes
        return Gamble.of(game.record(_NO_GAME_ID))

    def _adapter_for(self, game: Game) -> Adapter:
        """Return the loaded bot, ready to take over this game."""
        briefing = game.layout.briefing()
        if game.played:  # The first click has been made for the bot, like a start.
            briefing = briefing._replace(first_click=None)
        adapter = _loaded(self)
        adapter.new_game(briefing)
        return adapter


CHAMPION = ReferenceBot("champion", "champion")


@cache
def _loaded(bot: ReferenceBot) -> Adapter:
    return Adapter(str(bundled.controllers()[bot.bundled_name]), dict(bot.parameters))
