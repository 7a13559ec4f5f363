"""Prints results in the chosen format, and applies the gate."""

import sys
from importlib import import_module
from types import ModuleType

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.reports import wording
from minesweep_cli.results.standings import Results
from minesweep_cli.text import one_line


def report_module(format_name: str) -> ModuleType:
    return import_module(f"minesweep_cli.reports.{format_name}_report")


def print_faults(results: Results) -> None:
    for row in results.standings:
        for fault in wording.faults(row):
            tell(fault + "\n")


def print_leaderboard(results: Results, format_name: str, per_game: bool) -> None:
    print_faults(results)
    report_module(format_name).leaderboard(results, sys.stdout, per_game)


def apply_gate(results: Results, min_win_rate: float | None) -> None:
    failing = [row for row in results.standings if row.tally.total.win_rate < (min_win_rate or 0)]
    sys.stdout.flush()
    for row in failing:
        score = row.tally.total
        name = one_line(row.contender.name)
        tell(f"{name} won {score.wins} of {score.games} games, below --min-win-rate {min_win_rate:g}.")
    if failing:
        click.get_current_context().exit(GATE_FAILED)
