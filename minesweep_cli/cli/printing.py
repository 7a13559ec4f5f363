"""Prints results in the chosen format, and applies the gate."""

import sys
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.progress import Bar
from minesweep_cli.errors import InputError
from minesweep_cli.reports import wording
from minesweep_cli.reports.formats import FORMATS, report_format
from minesweep_cli.results.gates import Gates
from minesweep_cli.results.leaderboard import Results
from minesweep_cli.text import count, file_name


@dataclass(frozen=True, kw_only=True)
class Reporting:
    """The options of `cli.options.reporting`."""

    format_name: str
    per_game: bool = False
    per_suite: bool = False
    history: bool = False
    hide_boards: bool = False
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
        return chosen

    @property
    def reads_games(self) -> bool:
        return self.per_game or self.max_blunders is not None or FORMATS[self.format_name].reads_games

    def applied_to(self, results: Results) -> Results:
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
        return results.without_boards() if self.hide_boards else results

    def print(self, results: Results) -> None:
        if not results.alone_among:  # else they are in the report
            print_faults(results)
        report_format(self.format_name).leaderboard(results, sys.stdout, self.per_game)

    def write_each(self, results: Results, folder: Path) -> None:
        taken: set[str] = set()
        results = results._replace(known_suites=results.by_suite())  # once for all
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for row in sorted(results.current, key=lambda row: row.number):
                name = file_name(row.controller.label, taken) + FORMATS[self.format_name].suffix
                with open(folder / name, "w", encoding="utf-8", errors="backslashreplace") as out:
                    report_format(self.format_name).leaderboard(results.only(row.number), out, self.per_game)
        except OSError as error:
            raise InputError(f"--each {folder}: cannot be written ({error.strerror}); choose another folder") from None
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
