"""`minesweep layouts generate`: print a suite of random boards."""

import re
import shlex
import sys
from collections.abc import Iterator
from itertools import chain, cycle
from typing import TYPE_CHECKING

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.errors import InputError
from minesweep_cli.game.geometry import MAX_SIDE
from minesweep_cli.game.layout import Layout
from minesweep_cli.text import one_line

if TYPE_CHECKING:
    from minesweep_cli.layouts.generate import Generator

_REASONINGS = ("one-cell", "several-cells", "mine-total")
_SIDE = click.IntRange(1, MAX_SIDE)


@click.command(context_settings={"show_default": True})
@click.option("--rows", type=_SIDE, default=9, metavar="N", help="The board's height.")
@click.option("--cols", type=_SIDE, default=9, metavar="N", help="The board's width.")
@click.option("--mines", type=click.IntRange(min=0), default=10, metavar="N", help="Mines on each board.")
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="N", help="How many layouts.")
@click.option("--seed", type=int, default=0, metavar="N", help="The same seed gives the same boards.")
@click.option("--start", metavar="Y,X", help="A cell that the referee opens, with no mine around it.")
@click.option("--no-guess", is_flag=True, help="Only boards that need no guess from the start (by default the centre).")
@click.option(
    "--reasoning",
    type=click.Choice(_REASONINGS),
    multiple=True,
    help="Only no-guess boards whose hardest step is this. Repeat it to take kinds in turn.",
)
@click.option("--name", metavar="NAME", help="The suite's name.")
def generate(
    rows: int,
    cols: int,
    mines: int,
    count: int,
    seed: int,
    start: str | None,
    no_guess: bool,
    reasoning: tuple[str, ...],
    name: str | None,
) -> None:
    """Print a suite of random layouts, each with its grid written out.

    The boards are those of `generate:` in a layout file. But written mines never move, so without --start a
    first move can hit one.

    \b
    Example:
      minesweep layouts generate --count 50 --seed 7 --start 4,4 > finals.yaml
      minesweep layouts generate --count 50 --no-guess > fair.yaml
    """
    from minesweep_cli.layouts.decoding import MAX_BYTES
    from minesweep_cli.layouts.entries import crowding
    from minesweep_cli.layouts.generate import Generator, centre
    from minesweep_cli.layouts.reading import MAX_NAME
    from minesweep_cli.layouts.selection import check_seed
    from minesweep_cli.layouts.suite import MAX_GAMES
    from minesweep_cli.layouts.writing import suite_yaml

    if count > MAX_GAMES:
        raise InputError(f"--count: {count:,} is over the limit of {MAX_GAMES:,} layouts; ask for fewer")
    check_seed(seed)
    if name and len(name) > MAX_NAME:
        raise InputError(f"--name: it is over {MAX_NAME} characters long; shorten it")
    no_guess = no_guess or bool(reasoning)
    cell = _start_cell(start, rows, cols) if start is not None else centre(rows, cols) if no_guess else None
    generator = Generator(rows, cols, mines, seed, cell, no_guess=no_guess)
    if problem := crowding(generator):
        raise InputError(f"--mines: {problem}")

    command = "minesweep layouts generate"
    command += f" --rows {rows} --cols {cols} --mines {mines} --count {count} --seed {seed}"
    if generator.start is not None:
        command += f" --start {generator.start // cols},{generator.start % cols}"
    command += " --no-guess" * no_guess + "".join(f" --reasoning {kind}" for kind in reasoning)
    if name:
        command += f" --name {shlex.quote(name)}"
    boards = _boards(generator, count, reasoning)
    first = next(boards)  # if the search is hopeless, print nothing
    size = sum(sys.stdout.write(piece) for piece in suite_yaml(chain([first], boards), name or None, [command]))
    if size > MAX_BYTES:
        tell(f"This is over the {MAX_BYTES // 2**20} MiB that a layout file may hold. Use `generate:` in one.")


def _boards(generator: "Generator", count: int, reasoning: tuple[str, ...]) -> Iterator[tuple[str, Layout]]:
    if not reasoning:
        return ((str(index + 1), generator.layout(index)) for index in range(count))
    from minesweep_cli.solver.deduction import Reasoning

    return (
        (f"{index + 1}-{kind}", generator.no_guess_layout(index, Reasoning[kind.upper().replace("-", "_")]))
        for index, kind in zip(range(count), cycle(reasoning))
    )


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
