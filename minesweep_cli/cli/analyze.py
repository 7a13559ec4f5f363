"""This module defines `minesweep analyze`, which shows the exact odds of one position."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import format_option

if TYPE_CHECKING:
    from minesweep_cli.analysis.positions import Analysis
    from minesweep_cli.analysis.win_chances import WinChance


@click.command()
@click.argument("file")
@click.option("--mines", type=click.IntRange(min=0), metavar="N", help="The number of mines on the whole board.")
@click.option("--legend", metavar="SIGNS", help='What other signs mean, such as "x=hidden,.=0,*=flag".')
@click.option("--budget", type=click.IntRange(min=1), metavar="STEPS", help="Give up after this.  [default: 3000000]")
@click.option("--win-chance", is_flag=True, help="List the best cells, with the chance of winning after each.")
@click.option(
    "--samples", type=click.IntRange(1, 10**6), metavar="N", help="Estimate --win-chance from N sampled layouts."
)
@format_option("table", "json")
def analyze(
    file: str,
    mines: int | None,
    legend: str | None,
    budget: int | None,
    win_chance: bool,
    samples: int | None,
    format_name: str,
) -> None:
    """Show the exact chance of a mine on every hidden cell.

    FILE has a line for each row: 0 to 8 for an open cell, ? for a hidden one, and F for a flag, which is not
    trusted. It may also be a .mine file, or have other solvers' signs. Give - to read standard input.

    \b
    Example:
      minesweep analyze position.txt --mines 10
      printf '???\\n121\\n' | minesweep analyze - --mines 2
    """
    from minesweep_cli.analysis.positions import analyze_position
    from minesweep_cli.layouts.positions import read_legend, read_position
    from minesweep_cli.parsing.decoding import decode, read_bytes, read_standard_input
    from minesweep_cli.reports import solver_json
    from minesweep_cli.reports.terminal import heat_map
    from minesweep_cli.solver.budget import DEFAULT_BUDGET

    if samples and not win_chance:
        raise click.UsageError("--samples is for --win-chance. Give both.")
    if file == "-" and sys.stdin and sys.stdin.isatty():
        tell("Type the position, a line for each row, and end with Ctrl-D (on Windows, Ctrl-Z and Enter).")
    where = "stdin" if file == "-" else file
    data = read_standard_input() if file == "-" else read_bytes(Path(file))
    position = read_position(decode(data, where), where, None if legend is None else read_legend(legend), mines)
    if mines is None:
        mines = position.mine_count
    if mines is None:
        raise click.UsageError(f"{where} does not say how many mines the board has. Give --mines N.")
    if position.mine_count not in (None, mines):
        tell(f"Taking --mines {mines}, although the header of {where} gives {position.mine_count}.")
    analysis = analyze_position(position, mines, budget or DEFAULT_BUDGET)
    for sign in position.inferred_hidden:
        tell(f'Taking "{sign}" for a hidden cell, as it cannot be a 0 in this position with --mines {mines}.')
    chances = _win_chances(analysis, where, budget or DEFAULT_BUDGET, samples) if win_chance else None
    write = solver_json.position if format_name == "json" else heat_map.write_table
    write(analysis, sys.stdout, chances)


def _win_chances(analysis: "Analysis", where: str, budget: int, samples: int | None) -> list["WinChance"]:
    from minesweep_cli.analysis.positions import past_the_budget
    from minesweep_cli.analysis.win_chances import win_chances
    from minesweep_cli.cli.progress import Bar
    from minesweep_cli.solver.budget import BudgetExceeded

    with closing(Bar()) as bar:
        try:
            return win_chances(analysis, budget, samples, lambda games: bar.start(games, what="games sampled").advance)
        except BudgetExceeded as error:
            raise past_the_budget(where, error, budget) from None
