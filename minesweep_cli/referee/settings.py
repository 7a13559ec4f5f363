"""The conditions under which games are played, and the clock that holds a controller to them."""

import math
from typing import Literal, NamedTuple

Isolation = Literal["sandbox", "process", "none"]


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
    env: tuple[tuple[str, str], ...] = ()
    output_cap: int = 8 * 1024  # bytes kept for each game


class Clock:
    """When the controller must have answered, by `time.perf_counter`. The referee sets it, and a watchdog reads it."""

    deadline = math.inf
    enforced = True
