from typing import Any

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import complete_controller, playing, reporting


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", shell_complete=complete_controller)
@click.option("--controller", "-c", "named", multiple=True, metavar="PATH", help="The same as a PATH.")
@playing
@reporting
def tournament(paths: tuple[str, ...], named: tuple[str, ...], **given: Any) -> None:
    """Play controllers on the same layouts, and rank them.

    A PATH is a controller, a folder to search, or a bundled name. The default is ./controllers, else the
    bundled controllers.

    \b
    Example:
      minesweep tournament submissions single_point --layouts beginner
    """
    from minesweep_cli.cli.playing import play_and_report
    from minesweep_cli.tournament.finding import find_all

    play_and_report(find_all(paths + named, tell), all_must_load=False, **given)
