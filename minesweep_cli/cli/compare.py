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
    help="The controller to take from a results file.",
)
@format_option(*(name for name, each in FORMATS.items() if each.compares))
@options_of("compare", DEFAULT_COMPARED_SUITE)
def compare(baseline: str, candidate: str | None, names: tuple[str, ...], format_name: str, **values: Any) -> None:
    """Tell whether CANDIDATE wins more than BASELINE.

    Each is a controller or a results file. A results file alone compares its last two versions. The exit status is 1
    if CANDIDATE is clearly worse.

    \b
    Example:
      minesweep compare mybot@HEAD mybot --games 20000 --sequential
    """
    with quick_imports():
        from minesweep_cli.cli.comparing import compare_and_report
        from minesweep_cli.runner.contenders import Request

    given = only_given(values)
    from_config = [name for name in given if not was_typed(name)]
    compare_and_report(Request(baseline, candidate, names, given, from_config), format_name)
