"""Prints results in the chosen format, and applies the gate."""

import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.progress import Bar
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.suite import strictest
from minesweep_cli.own_files import ReportFolder
from minesweep_cli.reports import wording
from minesweep_cli.reports.formats import FORMATS, report_format
from minesweep_cli.results.gates import Gates
from minesweep_cli.results.leaderboard import Results
from minesweep_cli.results.setup import Setup
from minesweep_cli.signatures import is_report
from minesweep_cli.text import count, file_name, one_line


@dataclass(frozen=True, kw_only=True)
class Reporting:
    """The options of `cli.options.reporting`."""

    format_name: str
    per_game: bool = False
    per_suite: bool = False
    history: bool = False
    hide_boards: bool = False
    show_boards: bool = False
    adjust_luck: bool = False
    min_win_rate: float | None = None
    max_blunders: int | None = None
    allow_incomplete: bool = False

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "Reporting":
        """Removes its own options from `given`."""
        chosen = cls(**{field.name: given.pop(field.name) for field in fields(cls) if field.name in given})
        if chosen.per_suite and chosen.per_game and chosen.format_name == "csv":
            raise InputError("--per-suite and --per-game each choose the rows of a CSV; give one of them")
        if chosen.hide_boards and chosen.show_boards:
            raise InputError("--hide-boards and --show-boards say the opposite of each other; give one of them")
        return chosen

    @property
    def reads_games(self) -> bool:
        return self.per_game or self.max_blunders is not None or FORMATS[self.format_name].reads_games

    def hides_boards(self, setups: Sequence[Setup], *, of_several: bool, for_each: bool = False) -> bool:
        """Tell whether the report leaves the boards out, and say so if the user did not ask for that."""
        if self.hide_boards or self.show_boards:
            return self.hide_boards
        secrecy = strictest(setup.secrecy for setup in setups)
        is_page = self.format_name == "html"
        is_page_of_a_class = is_page and any(setup.for_marks for setup in setups)
        if for_each or self.format_name == "gradescope" or is_page_of_a_class:
            hides = secrecy != "public"
        else:
            hides = is_page and of_several and secrecy == "secret"
        if hides:
            tell("The boards are hidden, so that late entries cannot read them; --show-boards shows them.")
        return hides

    def applied_to(self, results: Results, *, only: int | None = None, for_each: bool = False) -> Results:
        """Return the results as they are to be shown. `only` is the number of a controller that is shown alone."""
        gates = Gates(
            min_win_rate=self.min_win_rate, max_blunders=self.max_blunders, allow_incomplete=self.allow_incomplete
        )
        results = results._replace(gates=gates, per_suite=self.per_suite)
        games = sum(row.tally.total.games for row in results.standings)
        if self.max_blunders is not None:
            from minesweep_cli.analysis.losses import count_blunders  # other runs never load the solver

            with closing(Bar().start(games, what="games judged")) as bar:
                count_blunders(results, bar.advance)
        if self.adjust_luck:
            with closing(Bar().start(games, what="games adjusted")) as bar:
                results = results.adjusted(bar.advance)
        of_several = only is None and len(results.current) > 1
        if self.hides_boards([results.setup], of_several=of_several, for_each=for_each):
            results = results.without_boards()
        return results if only is None else results.only(only)

    def print(self, results: Results) -> None:
        if not results.alone_among:  # else they are in the report
            print_faults(results)
        report_format(self.format_name).leaderboard(results, sys.stdout, self.per_game)

    def write_each(self, results: Results, folder: Path) -> None:
        taken: set[str] = set()
        results = results._replace(known_suites=results.by_suite())  # once for all
        write = report_format(self.format_name).leaderboard
        try:
            with closing(ReportFolder(folder)) as reports:
                for row in sorted(results.current, key=lambda row: row.number):
                    name = file_name(row.controller.label, taken) + FORMATS[self.format_name].suffix
                    reports.write(name, partial(write, results.only(row.number), per_game=self.per_game))
        except OSError as error:
            raise InputError(f"--each {folder}: cannot be written ({error.strerror}); choose another folder") from None
        for path in reports.moved_aside:
            what = "An earlier report, which may hold the boards," if is_report(path) else "A file of yours"
            tell(one_line(f"{what} was in the way, and is kept as {path}."))
        tell(f"Wrote {count(len(taken), 'report')} to {folder}.")


def print_faults(results: Results) -> None:
    for row in results.standings:
        for fault in wording.faults(row):
            tell(fault + "\n")


def apply_gate(results: Results) -> None:
    sys.stdout.flush()
    if failures := list(filter(None, map(results.failure, results.standings))):
        tell("\n".join(failures))
        click.get_current_context().exit(GATE_FAILED)
