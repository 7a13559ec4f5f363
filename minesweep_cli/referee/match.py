"""Holds one game of one controller, from the work that precedes it to its record.

Python code runs much faster if it has just run, and a worker's turn empties the processor's caches. So a job
sets up many matches at once, then plays them, and then makes all their records.
"""

from hashlib import blake2b

from minesweep_cli.controllers.interfaces import Interface
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import PlannedGame
from minesweep_cli.referee.settings import Settings


class Match:
    """Holds a game that is set up for one controller's interface, and what the referee finds in playing it."""

    def __init__(self, planned: PlannedGame, batch: int, interface: Interface, settings: Settings) -> None:
        """Set up the planned game. `batch` is the batch's number for the record."""
        game_id, layout, bot_seed_key = planned
        self.planned = planned
        self.batch = batch
        self.seed = bot_seed(settings.bot_seed, bot_seed_key, game_id.repeat)
        self.briefing = layout.briefing()
        if interface.needs_an_opening and layout.given:
            # An agent of the CS171 course can be told of only one open cell. If the others were open too, it would be
            # blamed for not using them.
            layout = layout._replace(start=layout.given[0], opened=())
            self.briefing = self.briefing._replace(start=layout.start)
        self.game = Game(
            layout,
            floods_win=interface.floods_win,
            checks_flags=interface.checks_flags,
            max_ignored=settings.max_ignored,
        )
        self.seconds = 0.0
        self.slowest_answer = 0.0
        self.output = ""
        self.was_held_up = False  # The machine's load made the controller late.
        # This is set if the record must say more than the game does: after a fault, a replay or a withdrawal.
        self.special_record: GameRecord | None = None

    def record(self) -> GameRecord:
        """Return the record of this match, which must have ended."""
        return self.special_record or self.game.record(
            self.planned.id,
            batch=self.batch,
            seconds=self.seconds,
            slowest_answer=self.slowest_answer,
            output=self.output,
        )


def bot_seed(run_seed: int, layout_key: int, repeat: int) -> int:
    """Return the seed of a controller's random numbers for one game.

    The seed has 31 bits, which every language's generator accepts. It is not derived from the mines.
    """
    key = b"%d %d %d" % (run_seed, layout_key, repeat)
    return int.from_bytes(blake2b(key, digest_size=4).digest()) >> 1
