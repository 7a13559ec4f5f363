"""What the game loop needs of a controller, wherever that runs."""

import math
from collections.abc import Sequence
from typing import Protocol


class Clock:
    """When the controller must have answered, on `time.perf_counter`. A watchdog reads it."""

    deadline = math.inf
    enforced = True


class Seat(Protocol):
    """`load`, `new_game` and `answer` raise Fault when the controller fails."""

    clock: Clock

    def load(self) -> None: ...

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None: ...

    def answer(self, changes: Sequence[int]) -> Sequence[int]: ...

    def take_output(self) -> str: ...

    def pause(self) -> None: ...

    def resume(self) -> None: ...

    def close(self) -> None: ...
