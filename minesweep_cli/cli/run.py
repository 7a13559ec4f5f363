from typing import Any

import click

from minesweep_cli.cli.options import complete_controller, playing, reporting


@click.command()
@click.option(
    "--controller",
    "-c",
    required=True,
    metavar="PATH",
    shell_complete=complete_controller,
    help="Its file, its folder, or a bundled name.",
)
@playing
@reporting
def run(controller: str, **given: Any) -> None:
    """Play one controller, and list its first losses.

    \b
    Example:
      minesweep run --controller mybot --layouts expert --games 100
    """
    from minesweep_cli.cli.playing import play_and_report
    from minesweep_cli.tournament.finding import find_one

    play_and_report([find_one(controller)], all_must_load=True, **given)
