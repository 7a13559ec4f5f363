"""Draws the progress bar that commands show while they play or judge games."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from minesweep_cli.cli.main import as_shown, tell

if TYPE_CHECKING:
    from rich.progress import Progress


class Bar:
    """A progress bar on standard error. It appears when `start` is called, and only in a terminal."""

    def __init__(self) -> None:
        self._progress: Progress | None = None

    def start(self, games: int, done: int = 0, what: str = "games") -> "Bar":
        if not sys.stderr.isatty() or os.environ.get("NO_COLOR"):
            return self
        from rich import progress

        from minesweep_cli.reports.terminal.screen import Screen

        self._progress = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            f"{what}, ETA",
            progress.TimeRemainingColumn(),
            console=Screen(sys.stderr).console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._progress.add_task("", total=games, completed=done)
        self._progress.start()
        return self

    def advance(self, games: int) -> None:
        if self._progress:
            self._progress.advance(self._progress.task_ids[0], games)

    def notice(self, message: str) -> None:
        """Print a message without breaking the bar."""
        if self._progress:
            self._progress.console.print(as_shown(message), soft_wrap=True)
        else:
            tell(message)

    def close(self) -> None:
        if self._progress:
            self._progress.stop()
            self._progress = None


@contextmanager
def track(games: int, label: str) -> Iterator[Callable[[int], None]]:
    """Show a progress bar while `games` stored games are processed, and yield the function that advances the bar."""
    with closing(Bar().start(games, what=label)) as bar:
        yield bar.advance
