"""Defines `minesweep compare`, which tells whether a candidate controller wins more often than a baseline."""

from typing import Any

import click

from minesweep_cli.bundled import DEFAULT_COMPARED_SUITE
from minesweep_cli.cli.importing import quick_imports
from minesweep_cli.cli.options import Grouped, complete_controller, format_option, options_of, was_typed
from minesweep_cli.options import only_given
from minesweep_cli.reports.formats import FORMATS


@click.command(cls=Grouped)
@click.argument("baseline", shell_complete=complete_controller)
@click.argument("candidate", required=False, shell_complete=complete_controller)
@click.option(
    "--controller",
    "-c",
    "names",
    multiple=True,
    metavar="NAME",
    help="Whom to take from results files: once, or for each side.",
)
@format_option(*(name for name, each in FORMATS.items() if each.compares))
@options_of("compare", DEFAULT_COMPARED_SUITE)
def compare(baseline: str, candidate: str | None, names: tuple[str, ...], format_name: str, **values: Any) -> None:
    """Tell whether CANDIDATE wins more than BASELINE.

    Each is a controller or a results file. PATH@REVISION is a controller as git has it. A results file alone compares
    a controller's last two versions, or the two that -c names. The status is 1 if the candidate is significantly
    worse, if the results are unfinished, or if it fails a gate that you set.

    \b
    Example:
      minesweep compare mybot@HEAD mybot --games 20000 --sequential
      minesweep compare mybot.db
    """
    with quick_imports():
        from minesweep_cli.cli.comparing import compare_and_report
        from minesweep_cli.runner.contenders import Request

    given = only_given(values)
    from_config = [name for name in given if not was_typed(name)]
    compare_and_report(Request(baseline, candidate, names, given, from_config), format_name)
