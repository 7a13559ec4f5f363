"""`minesweep layouts import`: other programs' boards to one suite."""

import sys

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout


@click.command("import")
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@click.option("--name", metavar="NAME", help="The suite's name.")
def import_boards(sources: tuple[str, ...], name: str | None) -> None:
    """Print one suite of the boards in the given files and folders.

    It reads MBF (binary or hex), UC Irvine worlds, .mine files, plain grids and YAML, told apart by content.
    Each layout is named after its file. If any file is wrong, nothing is printed.

    \b
    Example:
      minesweep layouts import record.mbf pocket.txt > boards.yaml
      minesweep layouts import Problems/ --name course > course.yaml
    """
    from minesweep_cli.layouts.find import find_suites
    from minesweep_cli.layouts.merging import merged_yaml
    from minesweep_cli.layouts.reading import MAX_NAME

    if name and len(name) > MAX_NAME:
        raise InputError(f"--name: it is over {MAX_NAME} characters long; shorten it")
    suites = [suite for source in sources for suite in find_suites(source)]
    sys.stdout.write(merged_yaml(suites, name or None))
    boards = (entry.source for suite in suites for entry in suite.entries)
    if any(not isinstance(board, Layout) and board.start is None and board.first_click != "any" for board in boards):
        tell("Written mines never move, so a first move can now hit one on the generated boards that have no start.")
