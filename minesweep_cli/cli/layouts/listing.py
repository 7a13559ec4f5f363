"""`minesweep layouts list`: a line for each suite."""

import click

from minesweep_cli import bundled
from minesweep_cli.text import one_line


@click.command("list")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
def list_suites(sources: tuple[str, ...]) -> None:
    """List the bundled suites, or those in the given files and folders.

    \b
    Example:
      minesweep layouts list
      minesweep layouts list finals.yaml more/
    """
    from rich.cells import cell_len

    from minesweep_cli.layouts.drawing import first_clicks, sizes
    from minesweep_cli.layouts.find import find_suites

    table = [("suite", "layouts", "rows×cols/mines", "first click")]
    for source in sources or map(str, bundled.suites().values()):
        for suite in find_suites(source):
            table.append((one_line(suite.name), f"{suite.total:,}", sizes(suite), first_clicks(suite)))
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for name, total, size, first_click in table:
        padding = " " * (widths[0] - cell_len(name))
        click.echo(f"{name}{padding}  {total:>{widths[1]}}  {size:{widths[2]}}  {first_click}")
