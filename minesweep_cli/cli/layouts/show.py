"""`minesweep layouts show`: draw boards."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.text import one_line

if TYPE_CHECKING:
    from minesweep_cli.layouts.suite import Suite

_SHOWN = 10


@click.command()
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
    from minesweep_cli.layouts.selection import choose_suites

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
