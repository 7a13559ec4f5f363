"""Who plays, and under which conditions."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

Isolation = Literal["sandbox", "process", "none"]


class Entrant(NamedTuple):
    name: str
    path: Path  # the controller's file, absolute
    interface: str = "native"
    command: tuple[str, ...] = ()  # from minesweeper_controller.yaml
    shares_folder: bool = False  # with its rivals
    problem: str = ""  # why it cannot load, where that is known already

    @property
    def home(self) -> Path:
        """All that is its own."""
        return self.path if self.shares_folder else self.path.parent

    def owns(self, file: Path) -> bool:
        """Whether it is an ordinary file of its own. A link could lead to a rival, or to the layouts."""
        home = Path(os.path.realpath(self.path.parent), self.path.name if self.shares_folder else "")
        return os.path.isfile(file) and Path(os.path.realpath(file)).is_relative_to(home)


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
