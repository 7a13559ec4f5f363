"""Defines the conditions under which games are played, and the clock that times a controller."""

import math
from time import perf_counter
from typing import Literal, NamedTuple

Isolation = Literal["sandbox", "process", "none"]  # The strongest comes first.


class Settings(NamedTuple):
    """Holds the limits and the rights of controllers, which are the same in every game of a run.

    Most fields are the command's options of the same names. Times are in seconds, and sizes are in bytes.
    """

    isolation: Isolation = "process"
    move_timeout: float = 10.0
    game_timeout: float = 60.0
    load_timeout: float = 30.0
    memory: int = 2 * 1024**3
    fresh_process: bool = False  # Every game gets a new worker.
    bot_seed: int = 0  # The seeds of a controller's random numbers are derived from this number.
    allow_read: tuple[str, ...] = ()
    allow_network: bool = False
    env: tuple[tuple[str, str], ...] = ()  # Each pair is the name and the value of an environment variable.
    # A game is stalled after this many ignored moves in a row. With None, the rules' own limit applies.
    max_ignored: int | None = None
    output_cap: int = 8 * 1024  # This much is kept of what a controller prints in one game.


class Clock:
    """Times a controller, leaving out any time in which it could not run because the machine was busy or asleep.

    The controller's time is `perf_counter() - stolen`. The referee sets a deadline on that timescale, and a watchdog
    stops the controller when the deadline has passed.
    """

    deadline = math.inf
    stolen = 0.0  # The machine has taken this many seconds from the controller.
    enforced = True  # This is false while a debugger is in use, and the time limits then do not apply.

    def allow(self, seconds: float) -> None:
        """Set the deadline to `seconds` seconds from now."""
        self.deadline = perf_counter() - self.stolen + seconds

    def catch_up(self) -> None:
        """Bring `stolen` up to date. This base class measures no stolen time."""
