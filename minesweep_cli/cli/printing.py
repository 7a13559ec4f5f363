"""Prints results in the chosen format, and applies the gate."""

import sys
from importlib import import_module
from types import ModuleType

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.reports import wording
from minesweep_cli.results.standings import Results
from minesweep_cli.results.tally import Score
from minesweep_cli.text import one_line

NEED_GAMES = ("html",)  # formats that read single games even without --per-game


def report_module(format_name: str) -> ModuleType:
    return import_module(f"minesweep_cli.reports.{format_name}_report")


def print_faults(results: Results) -> None:
    for row in results.standings:
        for fault in wording.faults(row):
            tell(fault + "\n")


def print_leaderboard(results: Results, format_name: str, per_game: bool) -> None:
    print_faults(results)
    report_module(format_name).leaderboard(results, sys.stdout, per_game)


def below_gate(name: str, score: Score, min_win_rate: float | None) -> bool:
    if below := score.win_rate < (min_win_rate or 0):
        sys.stdout.flush()
        tell(f"{one_line(name)} won {score.wins} of {score.games} games, below --min-win-rate {min_win_rate:g}.")
    return below


def apply_gate(results: Results) -> None:
    if [row for row in results.standings if below_gate(row.contender.name, row.tally.total, results.min_win_rate)]:
        click.get_current_context().exit(GATE_FAILED)
