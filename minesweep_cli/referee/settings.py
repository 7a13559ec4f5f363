"""The conditions under which games are played, and the clock that holds a controller to them."""

import math
from time import perf_counter
from typing import Literal, NamedTuple

Isolation = Literal["sandbox", "process", "none"]  # The strongest comes first.


class Settings(NamedTuple):
    """The same for every game of a run."""

    isolation: Isolation = "process"
    move_timeout: float = 10.0
    game_timeout: float = 60.0
    load_timeout: float = 30.0
    memory: int = 2 * 1024**3
    fresh_process: bool = False
    bot_seed: int = 0
    allow_read: tuple[str, ...] = ()
    allow_network: bool = False
    env: tuple[tuple[str, str], ...] = ()
    max_ignored: int | None = None  # in a row; by default, the rules' own limit
    output_cap: int = 8 * 1024  # bytes kept for each game


class Clock:
    """A controller's time is `perf_counter() - stolen`. The referee sets the deadline, and a watchdog reads it."""

    deadline = math.inf
    stolen = 0.0  # the seconds that the machine has taken
    enforced = True

    def allow(self, seconds: float) -> None:
        self.deadline = perf_counter() - self.stolen + seconds

    def catch_up(self) -> None:
        """Brings `stolen` up to this moment."""
