from typing import Any

import click

from minesweep_cli.cli.main import GATE_FAILED
from minesweep_cli.cli.options import limits
from minesweep_cli.text import printable


@click.command()
@click.argument("path", type=click.Path(readable=False))
@limits
def check(path: str, **given: Any) -> None:
    """Try a controller before handing it in. Each point gets a pass or a hint.

    The status is 1 if a fault cost it a game, and 2 if it does not load.

    \b
    Example:
      minesweep check mybot --move-timeout 2
    """
    from minesweep_cli.cli.playing import read_options
    from minesweep_cli.cli.progress import Notices
    from minesweep_cli.running.checkup import check_up
    from minesweep_cli.tournament.finding import find_one

    failed = False
    for finding in check_up(find_one(path), read_options(given), Notices()):
        click.echo(f"{'hint' if finding.hint else 'pass'}  {finding.topic}")
        for line in printable(finding.hint).splitlines():
            click.echo(f"      {line}")
        failed |= finding.loses_games
    if failed:
        click.get_current_context().exit(GATE_FAILED)
