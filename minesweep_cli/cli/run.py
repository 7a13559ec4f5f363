from typing import Any

import click

from minesweep_cli.cli.options import complete_controller, playing, reporting


@click.command()
@click.argument("path", required=False, shell_complete=complete_controller)
@click.option(
    "--controller",
    "-c",
    metavar="PATH",
    shell_complete=complete_controller,
    help="Its file, its folder, or a bundled name.",
)
@playing
@reporting
def run(path: str | None, controller: str | None, **given: Any) -> None:
    """Play one controller, and list its first losses.

    \b
    Example:
      minesweep run --controller mybot --layouts expert --games 100
    """
    from minesweep_cli.cli.playing import play_and_report
    from minesweep_cli.tournament.finding import find_one

    if not (source := controller or path) or (controller and path):
        raise click.UsageError("Give one controller, as --controller PATH. `tournament` plays several.")
    play_and_report([find_one(source)], all_must_load=True, **given)
