"""Shows on standard error how a run goes."""

import os
import sys
from typing import TYPE_CHECKING

from minesweep_cli.cli.main import tell
from minesweep_cli.game.record import GameRecord
from minesweep_cli.running.options import Options
from minesweep_cli.running.run import Observer
from minesweep_cli.text import one_line, printable

if TYPE_CHECKING:
    from rich.progress import Progress


class Notices(Observer):
    def notice(self, message: str) -> None:
        tell(message)


class Commentary(Observer):
    def __init__(self, options: Options) -> None:
        self._options = options
        self._bar: Progress | None = None

    def notice(self, message: str) -> None:
        if self._bar:
            self._bar.console.print(printable(message), soft_wrap=True)
        else:
            tell(message)

    def started(self, games: int, done: int) -> None:
        # In this process a bar would draw over the debugger's prompt.
        if not sys.stderr.isatty() or os.environ.get("NO_COLOR") or self._options.isolation == "none":
            return
        from rich import progress

        from minesweep_cli.reports.screen import Screen

        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            "games, ETA",
            progress.TimeRemainingColumn(),
            console=Screen(sys.stderr).console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._bar.add_task("", total=games, completed=done)
        self._bar.start()

    def played(self, controller: str, records: list[GameRecord]) -> None:
        if self._bar:
            self._bar.advance(self._bar.task_ids[0], len(records))
        if self._options.verbose:
            for record in records:
                if record.output:
                    heading = one_line(f'--- {controller} on "{record.layout}" ({record.outcome})')
                    self.notice(f"{heading}\n{record.output.rstrip()}")

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
