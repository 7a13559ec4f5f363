"""Defines `minesweep compare`, which tells whether a candidate controller wins more often than a baseline."""

from typing import Any

import click

from minesweep_cli.cli.options import Grouped, chosen, complete_controller, format_option, options_of
from minesweep_cli.reports.formats import FORMATS

_DEFAULT_SUITE = "beginner"  # On `standard` a good controller never guesses, so worse guessing would not show.


@click.command(cls=Grouped)
@click.argument("baseline", shell_complete=complete_controller)
@click.argument("candidate", shell_complete=complete_controller)
@click.option(
    "--controller", "names", multiple=True, metavar="NAME", help="Whom to take from results files: once, or for each."
)
@format_option(*(name for name, each in FORMATS.items() if each.compares))
@options_of("compare", _DEFAULT_SUITE)
def compare(baseline: str, candidate: str, names: tuple[str, ...], format_name: str, **given: Any) -> None:
    """Tell whether CANDIDATE wins more than BASELINE.

    Each is a controller or a results file. PATH@REVISION is a controller as git has it. The status is 1 if the
    candidate is significantly worse, if the results are unfinished, or if it fails a gate that you set.

    \b
    Example:
      minesweep compare mybot@HEAD mybot --games 20000 --sequential
    """
    from minesweep_cli.cli.comparing import Request, compare_and_report

    compare_and_report(Request(baseline, candidate, names, chosen(given), format_name, _DEFAULT_SUITE))
