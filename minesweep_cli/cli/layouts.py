"""`minesweep layouts`: make and inspect suites."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice
from typing import TYPE_CHECKING

import click

from minesweep_cli import bundled
from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.options import board_format_option, format_option, seed_option
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE, Layout
from minesweep_cli.text import command_line, one_line

if TYPE_CHECKING:
    from minesweep_cli.layouts.generate import Generator
    from minesweep_cli.layouts.suite import Suite

_SHOWN = 10
_REASONINGS = ("one-cell", "several-cells", "mine-total")
_SIDE = click.IntRange(1, MAX_SIDE)


@click.command("list")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@board_format_option
def list_suites(sources: tuple[str, ...], board_format: str | None) -> None:
    """List the bundled suites, or those in the given files and folders.

    \b
    Example:
      minesweep layouts list
      minesweep layouts list finals.yaml more/
    """
    from rich.cells import cell_len

    from minesweep_cli.layouts.finding import find_suites
    from minesweep_cli.reports.terminal.layouts import first_clicks, sizes

    table = [("suite", "layouts", "rows×cols/mines", "first click")]
    for source in sources or map(str, bundled.suites().values()):
        for suite in find_suites(source, board_format if sources else None):
            table.append((one_line(suite.name), f"{suite.total:,}", sizes(suite), first_clicks(suite)))
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for name, total, size, first_click in table:
        padding = " " * (widths[0] - cell_len(name))
        click.echo(f"{name}{padding}  {total:>{widths[1]}}  {size:{widths[2]}}  {first_click}")


@click.command()
@click.argument("source")
@click.option("--layout", "wanted", metavar="NAME", help="Draw only the layout of this name.")
@click.option("--games", type=click.IntRange(min=1), metavar="N", help=f"Draw the first N.  [default: {_SHOWN}]")
@seed_option("Draw other boards, as a run does.")
@board_format_option
def show(source: str, wanted: str | None, games: int | None, seed: int | str | None, board_format: str | None) -> None:
    """Draw the boards of SOURCE: a file, a folder or a bundled name.

    * is a mine, S the start and O an opened cell. Where the first click is "safe" or "opening", the mines that it
    would hit lie elsewhere in that game.

    \b
    Example:
      minesweep layouts show expert --games 2
      minesweep layouts show finals.yaml --layout pocket
    """
    from minesweep_cli.reports.terminal.layouts import board_lines

    suites = _chosen([source], games, seed, board_format)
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


def _chosen(
    sources: Iterable[str], games: int | None, seed: int | str | None, board_format: str | None
) -> list["Suite"]:
    from minesweep_cli.layouts.selection import read_sources, select

    selection = select(read_sources(list(sources), board_format), games, seed)
    selection.refuse_an_idle_seed()
    if selection.seed_is_secret:
        tell(f"These are the boards of --seed {selection.seed}.")
    return selection.suites


def _named(suites: list["Suite"], wanted: str, source: str) -> list[tuple["Suite", str, Layout]]:
    from minesweep_cli.layouts.suite import Names, draw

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


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--games", type=click.IntRange(min=1), metavar="N", help="The first N layouts of each SOURCE.")
@seed_option("Draw other boards, as a run does.")
@click.option("--require-no-guess", is_flag=True, help="Exit with status 1 unless all are no-guess.")
@format_option("table", "json")
@board_format_option
def check(
    sources: tuple[str, ...],
    games: int | None,
    seed: int | str | None,
    require_no_guess: bool,
    format_name: str,
    board_format: str | None,
) -> None:
    """Tell which layouts can be won without a guess.

    For each: its 3BV (the fewest clicks that clear it), the hardest reasoning that it takes, and where it first
    gets stuck. Only a layout with a start or opened cells can be no-guess.

    \b
    Example:
      minesweep layouts check patterns
      minesweep layouts check finals.yaml --require-no-guess
    """
    from minesweep_cli.analysis.layouts import check_suites
    from minesweep_cli.reports import solver_json
    from minesweep_cli.reports.terminal.layouts import Summary, write_table

    suites = _chosen(sources, games, seed, board_format)
    summary = Summary()
    findings = summary.counting(check_suites(suites))
    if format_name == "json":
        solver_json.checked_layouts(findings, sys.stdout)
    else:
        write_table(findings, suites, summary, sys.stdout)
    if require_no_guess and (first := summary.first_failure):
        sys.stdout.flush()
        tell(one_line(f'--require-no-guess fails, first on "{first.name}" of {first.suite}. {summary.sentence()}'))
        raise click.exceptions.Exit(GATE_FAILED)


@click.command(context_settings={"show_default": True})
@click.option("--rows", type=_SIDE, default=9, metavar="N", help="The board's height.")
@click.option("--cols", type=_SIDE, default=9, metavar="N", help="The board's width.")
@click.option("--mines", type=click.IntRange(min=0), default=10, metavar="N", help="Mines on each board.")
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="N", help="How many layouts.")
@seed_option("The same seed gives the same boards; random, ones that no bot can predict.", default="random")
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
    seed: int | str,
    start: str | None,
    no_guess: bool,
    reasoning: tuple[str, ...],
    name: str | None,
) -> None:
    """Print a suite of random layouts, each with its grid written out.

    Its first line has the seed. The boards are those of `generate:` with that seed in a layout file. But written
    mines never move, so without --start a first move can hit one.

    \b
    Example:
      minesweep layouts generate --count 50 --seed 7 --start 4,4 > finals.yaml
      minesweep layouts generate --count 50 --no-guess > fair.yaml
    """
    from minesweep_cli.layouts.entries import crowding
    from minesweep_cli.layouts.generate import Generator, centre
    from minesweep_cli.layouts.reading import MAX_NAME
    from minesweep_cli.layouts.selection import chosen_seed
    from minesweep_cli.layouts.suite import MAX_GAMES
    from minesweep_cli.layouts.writing import suite_yaml
    from minesweep_cli.parsing.decoding import MAX_BYTES

    if count > MAX_GAMES:
        raise InputError(f"--count: {count:,} is over the limit of {MAX_GAMES:,} layouts; ask for fewer")
    seed = chosen_seed(seed) or 0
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
        command += f" --name {command_line([name])}"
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


@click.command("import")
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@click.option("--name", metavar="NAME", help="The suite's name.")
@board_format_option
def import_boards(sources: tuple[str, ...], name: str | None, board_format: str | None) -> None:
    """Print one suite of the boards in the given files and folders.

    It reads MBF (binary or hex), UC Irvine worlds, .mine files, plain grids, kata files and YAML.
    Each layout is named after its file. If any file is wrong, nothing is printed.

    \b
    Example:
      minesweep layouts import record.mbf pocket.txt > boards.yaml
      minesweep layouts import Problems/ --name course > course.yaml
    """
    from minesweep_cli.layouts.finding import find_suites
    from minesweep_cli.layouts.reading import MAX_NAME
    from minesweep_cli.layouts.writing import merged_yaml

    if name and len(name) > MAX_NAME:
        raise InputError(f"--name: it is over {MAX_NAME} characters long; shorten it")
    suites = [suite for source in sources for suite in find_suites(source, board_format)]
    sys.stdout.write(merged_yaml(suites, name or None))
    boards = (entry.source for suite in suites for entry in suite.entries)
    if any(not isinstance(board, Layout) and board.start is None and board.first_click != "any" for board in boards):
        tell("Written mines never move, so a first move can now hit one on the generated boards that have no start.")


@click.group(commands=[list_suites, show, check, generate, import_boards])
def layouts() -> None:
    """Make and inspect suites of layouts.

    \b
    Example:
      minesweep layouts generate --count 50 --start 4,4 > finals.yaml
      minesweep layouts show finals.yaml
    """
