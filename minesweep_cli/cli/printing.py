"""Prints results in the chosen format, and applies the gate."""

import sys

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.reports import wording
from minesweep_cli.reports.formats import report_format
from minesweep_cli.results.leaderboard import Results


def print_faults(results: Results) -> None:
    for row in results.standings:
        for fault in wording.faults(row):
            tell(fault + "\n")


def print_leaderboard(results: Results, format_name: str, per_game: bool) -> None:
    print_faults(results)
    report_format(format_name).leaderboard(results, sys.stdout, per_game)


def apply_gate(results: Results) -> None:
    sys.stdout.flush()
    if failures := list(filter(None, map(results.failure, results.standings))):
        tell("\n".join(failures))
        click.get_current_context().exit(GATE_FAILED)
