"""This module defines `minesweep tileswap`, with its commands `play`, `hint` and `solve`."""

import io
import json
import sys
from pathlib import Path
from random import Random

import click

from minesweep_cli.cli.options import format_option, seed_option
from minesweep_cli.errors import InputError
from minesweep_cli.text import count
from minesweep_cli.tileswap.puzzle import MAX_SIZE, MIN_SIZE, Board, PuzzleError, as_typed, repeats, size_of

_SIZE = click.IntRange(MIN_SIZE, MAX_SIZE)
_FILE = click.Path(readable=False, path_type=Path)
_DEFAULT_SIZE = 4
_SOLVED = "This board is solved already."


@click.group()
def tileswap() -> None:
    """A puzzle: swap tiles until no row or column repeats a colour.

    \b
    Example:
      minesweep tileswap play --size 4
    """


@tileswap.command()
@click.option("--size", type=_SIZE, help=f"Rows, columns and colours.  [default: asked for, or {_DEFAULT_SIZE}]")
@seed_option("The same seed gives the same board.")
@click.option("--shuffle", type=click.IntRange(1, 100_000), metavar="K", help="Random swaps.  [default: one a tile]")
@click.option("--random", "at_random", is_flag=True, help="Place all tiles at random instead.")
@click.option("--board", "file", type=_FILE, metavar="FILE", help="Play this board: rows of numbers.")
def play(size: int | None, seed: int | str | None, shuffle: int | None, at_random: bool, file: Path | None) -> None:
    """Play in the terminal.

    \b
    Example:
      minesweep tileswap play --size 5 --seed 7
    """
    from minesweep_cli.tileswap import console, starts

    if [shuffle is not None, at_random, file is not None].count(True) > 1:
        raise InputError("--shuffle, --random and --board each make the board; give one of them")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if file:
        board = _read(file)
        if size not in (None, size_of(board)):
            raise InputError(f"{file}: has {size_of(board)} rows, and --size is {size}; leave --size out")
        if not repeats(board):
            raise InputError(f"{file}: this board is solved already; swap a few tiles in it")
    else:
        size = size or _ask_for_size()
        rng = Random(None if seed == "random" else seed)
        board = starts.random_board(size, rng) if at_random else starts.shuffled_board(size, shuffle or size**2, rng)
    console.play(board)


@tileswap.command()
@click.argument("file", type=_FILE)
@click.option("--greedy", is_flag=True, help="The swap that lowers the repeats most, wherever it leads.")
def hint(file: Path, greedy: bool) -> None:
    """Print a swap for the board in FILE. Following these hints always wins.

    \b
    Example:
      minesweep tileswap hint board.txt
    """
    from minesweep_cli.tileswap import hints

    board = _read(file)
    swap = hints.greedy_hint(board) if greedy else hints.planned_hint(board)
    if swap:
        click.echo(hints.describe(board, swap))
    elif repeats(board):
        click.echo("No swap lowers the repeats. The hint without --greedy finds a way.")
    else:
        click.echo(_SOLVED)


@tileswap.command()
@click.argument("file", type=_FILE)
@format_option("table", "json")
def solve(file: Path, format_name: str) -> None:
    """Print the swaps that solve the board in FILE.

    On a board of up to 4×4, they are the fewest possible.

    \b
    Example:
      minesweep tileswap solve board.txt --format json
    """
    from minesweep_cli.tileswap import solver

    board = _read(file)
    solution = solver.solve(board)
    swaps = [as_typed(swap, size_of(board)) for swap in solution.swaps]
    if format_name == "json":
        click.echo(json.dumps({"swaps": swaps, "shortest": solution.shortest}))
        return
    for swap in swaps:
        click.echo(" ".join(map(str, swap)))
    claim = "the shortest possible" if solution.shortest else "and fewer may be enough"
    click.echo(f"{count(len(swaps), 'swap')}, {claim}." if swaps else _SOLVED)


def _ask_for_size() -> int:
    if not sys.stdin.isatty():
        return _DEFAULT_SIZE
    return int(click.prompt(f"Board size, {MIN_SIZE} to {MAX_SIZE}", default=_DEFAULT_SIZE, type=_SIZE))


def _read(file: Path) -> Board:
    from minesweep_cli.parsing.decoding import decode, read_bytes
    from minesweep_cli.tileswap.starts import read_board

    try:
        return read_board(decode(read_bytes(file), str(file)), str(file))
    except PuzzleError as error:
        raise InputError(str(error)) from None
