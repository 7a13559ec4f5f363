"""`minesweep layouts`: make and inspect suites."""

import re
import sys
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import click

from minesweep_cli import bundled
from minesweep_cli.cli.main import tell
from minesweep_cli.errors import InputError
from minesweep_cli.game.geometry import MAX_SIDE
from minesweep_cli.game.layout import Layout
from minesweep_cli.text import one_line

if TYPE_CHECKING:
    from minesweep_cli.layouts.suite import Suite

_SHOWN = 10
_SIDE = click.IntRange(1, MAX_SIDE)


@click.group()
def layouts() -> None:
    """Make and inspect suites of layouts.

    \b
    Example:
      minesweep layouts generate --count 50 --start 4,4 > finals.yaml
      minesweep layouts show finals.yaml
    """


@layouts.command("list")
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


@layouts.command()
@click.argument("source")
@click.option("--layout", "wanted", metavar="NAME", help="Draw only the layout of this name.")
@click.option("--games", type=click.IntRange(min=1), metavar="N", help=f"Draw the first N.  [default: {_SHOWN}]")
@click.option("--seed", type=int, metavar="N", help="Replace the seeds of `generate`, as a run does.")
def show(source: str, wanted: str | None, games: int | None, seed: int | None) -> None:
    """Draw the boards of SOURCE: a file, a folder or a bundled name.

    * is a mine and S the start. Where the first click is "safe" or "opening", the mines that it would hit
    lie elsewhere in that game.

    \b
    Example:
      minesweep layouts show expert --games 2
      minesweep layouts show finals.yaml --layout pocket
    """
    from minesweep_cli.layouts.drawing import board_lines
    from minesweep_cli.tournament.plan import choose_suites

    suites = choose_suites([source], games, seed)
    chosen: Iterable[tuple[Suite, str, Layout]]
    if wanted is None:
        boards = ((suite, name, layout) for suite in suites for name, layout in suite.layouts())
        chosen = islice(boards, None if games else _SHOWN)
    else:
        chosen = _named(suites, wanted, source)
    for shown, (suite, name, layout) in enumerate(chosen):
        title = f"{suite.name}/{name}" if len(suites) > 1 else name
        click.echo(("\n" if shown else "") + "\n".join(board_lines(title, layout)))
    total = sum(suite.total for suite in suites)
    if wanted is None and games is None and total > _SHOWN:
        tell(f"\nThe first {_SHOWN} of {total:,} layouts. See others with --games N or --layout NAME.")


def _named(suites: list["Suite"], wanted: str, source: str) -> list[tuple["Suite", str, Layout]]:
    from minesweep_cli.layouts.names import Names
    from minesweep_cli.layouts.suite import draw

    matches = []
    for suite in suites:
        names = Names(suite.entries)
        for name in dict.fromkeys((wanted, wanted.removeprefix(f"{suite.name}/"))):
            if found := names.find(name):
                matches.append((suite, name, draw(found[0].source, found[1])))
    if not matches:
        first = suites[0].entries[0].layout_name(0, 0)
        entry = suites[-1].entries[-1]
        last = entry.layout_name(entry.total - 1, suites[-1].total - entry.total)
        known = f'its one layout is "{first}"' if first == last else f'its names run from "{first}" to "{last}"'
        raise InputError(one_line(f'{source}: no layout is named "{wanted}"; {known}'))
    return matches


@layouts.command(context_settings={"show_default": True})
@click.option("--rows", type=_SIDE, default=9, metavar="N", help="The board's height.")
@click.option("--cols", type=_SIDE, default=9, metavar="N", help="The board's width.")
@click.option("--mines", type=click.IntRange(min=0), default=10, metavar="N", help="Mines on each board.")
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="N", help="How many layouts.")
@click.option("--seed", type=int, default=0, metavar="N", help="The same seed gives the same boards.")
@click.option("--start", metavar="Y,X", help="A cell that the referee opens, with no mine around it.")
def generate(rows: int, cols: int, mines: int, count: int, seed: int, start: str | None) -> None:
    """Print a suite of random layouts, each with its grid written out.

    The boards are those of `generate:` in a layout file. But written mines never move, so without --start a
    first move can hit one.

    \b
    Example:
      minesweep layouts generate --count 50 --seed 7 --start 4,4 > finals.yaml
    """
    from minesweep_cli.layouts.decoding import MAX_BYTES
    from minesweep_cli.layouts.entries import MAX_SEED, MIN_SEED, crowding
    from minesweep_cli.layouts.generate import Generator
    from minesweep_cli.layouts.suite import MAX_GAMES
    from minesweep_cli.layouts.writing import suite_yaml

    if count > MAX_GAMES:
        raise InputError(f"--count: {count:,} is over the limit of {MAX_GAMES:,} layouts; ask for fewer")
    if not MIN_SEED <= seed <= MAX_SEED:
        raise InputError(f"--seed: it must be from {MIN_SEED:,} to {MAX_SEED:,}")
    generator = Generator(rows, cols, mines, seed, None if start is None else _start_cell(start, rows, cols))
    if problem := crowding(generator):
        raise InputError(f"--mines: {problem}")

    command = "minesweep layouts generate"
    command += f" --rows {rows} --cols {cols} --mines {mines} --count {count} --seed {seed}"
    if generator.start is not None:
        command += f" --start {generator.start // cols},{generator.start % cols}"
    boards = ((str(index + 1), generator.layout(index)) for index in range(count))
    size = sum(sys.stdout.write(piece) for piece in suite_yaml(boards, comments=[command]))
    if size > MAX_BYTES:
        tell(f"This is over the {MAX_BYTES // 2**20} MiB that a layout file may hold. Use `generate:` in one.")


def _start_cell(text: str, rows: int, cols: int) -> int:
    found = re.fullmatch(r"(-?\d{1,9})(?:\s*,\s*|\s+)(-?\d{1,9})", text.strip("[]() "))
    if not found:
        raise InputError(f'--start: "{one_line(text)}" is not a cell; write row and column, as in --start 4,4')
    y, x = map(int, found.groups())
    if not (0 <= y < rows and 0 <= x < cols):
        raise InputError(
            f"--start: {y},{x} is off the {rows}×{cols} board; cells run from 0,0 to {rows - 1},{cols - 1}"
        )
    return y * cols + x
