"""`minesweep layouts check`: which layouts need no guess."""

import sys

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.options import format_option
from minesweep_cli.text import one_line


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--games", type=click.IntRange(min=1), metavar="N", help="The first N layouts of each SOURCE.")
@click.option("--seed", type=int, metavar="N", help="Replace the seeds of `generate`, as a run does.")
@click.option("--require-no-guess", is_flag=True, help="Exit with status 1 unless all are no-guess.")
@format_option("table", "json")
def check(
    sources: tuple[str, ...], games: int | None, seed: int | None, require_no_guess: bool, format_name: str
) -> None:
    """Tell which layouts can be won without a guess.

    For each: its 3BV (the fewest clicks that clear it), the hardest reasoning that it takes, and where it first
    gets stuck. Only a layout with a start can be no-guess.

    \b
    Example:
      minesweep layouts check patterns
      minesweep layouts check finals.yaml --require-no-guess
    """
    from minesweep_cli.layouts.checking import check_suites
    from minesweep_cli.layouts.selection import choose_suites
    from minesweep_cli.reports import check_report

    suites = choose_suites(sources, games, seed)
    summary = check_report.Summary()
    findings = summary.counting(check_suites(suites))
    if format_name == "json":
        check_report.write_json(findings, sys.stdout)
    else:
        check_report.write_table(findings, suites, summary, sys.stdout)
    if require_no_guess and (first := summary.first_failure):
        sys.stdout.flush()
        tell(one_line(f'--require-no-guess fails, first on "{first.name}" of {first.suite}. {summary.sentence()}'))
        raise click.exceptions.Exit(GATE_FAILED)
