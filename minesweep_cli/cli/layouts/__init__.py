"""`minesweep layouts`: make and inspect suites."""

import click

from minesweep_cli.cli.layouts import check, generate, importing, listing, show


@click.group(commands=[listing.list_suites, show.show, check.check, generate.generate, importing.import_boards])
def layouts() -> None:
    """Make and inspect suites of layouts.

    \b
    Example:
      minesweep layouts generate --count 50 --start 4,4 > finals.yaml
      minesweep layouts show finals.yaml
    """
