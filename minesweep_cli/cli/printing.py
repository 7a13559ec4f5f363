"""Prints results in the chosen format, and applies the gate."""

import sys
from importlib import import_module
from types import ModuleType

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.reports import wording
from minesweep_cli.results.standings import Results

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


def apply_gate(results: Results) -> None:
    sys.stdout.flush()
    gate = (wording.below_gate(row.contender.name, row.tally.total, results.min_win_rate) for row in results.standings)
    if failures := list(filter(None, gate)):
        tell("\n".join(failures))
        click.get_current_context().exit(GATE_FAILED)
