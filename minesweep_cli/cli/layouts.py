"""Defines `minesweep layouts` and its subcommands, which make and inspect suites."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from minesweep_cli import bundled
from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.options import board_format_option, format_option, seed_option
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE, Layout
from minesweep_cli.signatures import is_sqlite
from minesweep_cli.text import command_line, one_line

if TYPE_CHECKING:
    from minesweep_cli.layouts.generate import Generator
    from minesweep_cli.layouts.suite import Suite

# `layouts show` draws this many boards unless it is told otherwise.
_SHOWN = 10
_REASONINGS = ("one-cell", "several-cells", "mine-total")
_SIDE = click.IntRange(1, MAX_SIDE)


class _Shown(NamedTuple):
    """Holds a layout for `layouts show` to draw, with its name and the name of its suite."""

    suite_name: str
    layout_name: str
    layout: Layout


@click.command("list")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@board_format_option
def list_suites(sources: tuple[str, ...], board_format: str | None) -> None:
    """List suites.

    Without a SOURCE, it lists the bundled ones. A SOURCE is a file, a folder or a results file.

    \b
    Example:
      minesweep layouts list
      minesweep layouts list finals.yaml more/
    """
    from rich.cells import cell_len

    from minesweep_cli.reports.terminal.layouts import first_clicks, sizes

    if not sources:
        sources = tuple(str(path) for path in bundled.suites().values())
        board_format = None
    table = [("suite", "layouts", "rows×cols/mines", "first click")]
    for source in sources:
        for suite in _suites_of(source, board_format):
            table.append((one_line(suite.name), f"{suite.total:,}", sizes(suite), first_clicks(suite)))
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for name, layout_count, size, first_click in table:
        padding = " " * (widths[0] - cell_len(name))  # A format's width would miscount wide characters.
        click.echo(f"{name}{padding}  {layout_count:>{widths[1]}}  {size:{widths[2]}}  {first_click}")


@click.command()
@click.argument("source")
@click.option("--layout", "wanted", metavar="NAME", help="Draw only the layout of this name.")
@click.option("--games", type=click.IntRange(min=1), metavar="N", help=f"Draw the first N.  [default: {_SHOWN}]")
@seed_option("Draw other boards, as a run does.")
@board_format_option
def show(source: str, wanted: str | None, games: int | None, seed: int | str | None, board_format: str | None) -> None:
    """Draw the boards of a suite.

    SOURCE is a file, a folder, a results file or a bundled name.

    * is a mine, S the start and O an opened cell. Where the first click is "safe" or "opening", the mines that it
    would hit lie elsewhere in that game.

    \b
    Example:
      minesweep layouts show expert --games 2
      minesweep layouts show finals.yaml --layout pocket
    """
    from minesweep_cli.reports.terminal.layouts import board_lines

    suites = _select_suites([source], games, seed, board_format)
    chosen: Iterable[_Shown]
    if wanted is None:
        chosen = (_Shown(suite.name, name, layout) for suite in suites for name, layout in suite.layouts())
        if games is None:
            chosen = islice(chosen, _SHOWN)
    else:
        chosen = _layouts_named(wanted, suites, source)
    for index, (suite_name, layout_name, layout) in enumerate(chosen):
        if index > 0:
            click.echo()
        title = f"{suite_name}/{layout_name}" if len(suites) > 1 else layout_name
        click.echo("\n".join(board_lines(title, layout)))
    layout_count = sum(suite.total for suite in suites)
    if wanted is None and games is None and layout_count > _SHOWN:
        tell(f"\nThe first {_SHOWN} of {layout_count:,} layouts. See others with --games N or --layout NAME.")


def _suites_of(source: str, board_format: str | None) -> list["Suite"]:
    """Return the suites of a layout file, a folder or a bundled name, or those that a results file's run played."""
    if is_sqlite(Path(source)):
        from minesweep_cli.results.played_suites import played_suites

        return played_suites(Path(source))
    from minesweep_cli.layouts.finding import find_suites

    return find_suites(source, board_format)


def _select_suites(
    sources: Iterable[str], games: int | None, seed: int | str | None, board_format: str | None
) -> list["Suite"]:
    """Return the suites that a run would play with these values of `--layouts`, `--games` and `--seed`."""
    from minesweep_cli.layouts.selection import Source, read_sources, select

    read = []
    for source in dict.fromkeys(sources):
        if not is_sqlite(Path(source)):
            read += read_sources([source], board_format)
        elif seed is not None:
            raise InputError(f"{source}: holds the boards that were played, and --seed would draw others; leave it out")
        else:
            played = Source(source, _suites_of(source, board_format))
            if games and games > played.total(None):
                raise InputError(
                    f"{source}: --games is more than its number of layouts, {played.total(None):,}; lower it"
                )
            read.append(played)
    selection = select(read, games, seed)
    selection.refuse_an_idle_seed()
    if selection.seed_is_secret:
        tell(f"These are the boards of --seed {selection.seed}.")
    return selection.suites


def _layouts_named(wanted: str, suites: list["Suite"], source: str) -> list[_Shown]:
    """Return the layouts that `wanted` names, as NAME or as SUITE/NAME. Raise InputError if there is none."""
    from minesweep_cli.layouts.suite import Names

    matches = []
    for suite in suites:
        names = Names(suite.entries)
        spellings = [wanted]
        if wanted.startswith(f"{suite.name}/"):
            spellings.append(wanted.removeprefix(f"{suite.name}/"))
        for layout_name in spellings:
            if layout := names.find(layout_name):
                matches.append(_Shown(suite.name, layout_name, layout))
    if not matches:
        first = suites[0].entries[0].layout_name(0, 0)
        last_entry = suites[-1].entries[-1]
        last = last_entry.layout_name(last_entry.total - 1, suites[-1].total - last_entry.total)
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

    suites = _select_suites(sources, games, seed, board_format)
    summary = Summary()
    findings = summary.counting(check_suites(suites))
    if format_name == "json":
        solver_json.checked_layouts(findings, sys.stdout)
    else:
        write_table(findings, suites, summary, sys.stdout)
    first = summary.first_failure
    if require_no_guess and first:
        sys.stdout.flush()  # The table must come before the message on standard error.
        tell(one_line(f'--require-no-guess fails, first on "{first.name}" of {first.suite}. {summary.sentence()}'))
        raise click.exceptions.Exit(GATE_FAILED)


@click.command(context_settings={"show_default": True})
@click.option("--rows", type=_SIDE, default=9, metavar="N", help="The board's height.")
@click.option("--cols", type=_SIDE, default=9, metavar="N", help="The board's width.")
@click.option("--mines", type=click.IntRange(min=0), default=10, metavar="N", help="Mines on each board.")
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="N", help="How many layouts.")
@seed_option("The same seed gives the same boards. `random` is a secret seed.", default="random")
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
    from minesweep_cli.layouts.generate import Generator, centre
    from minesweep_cli.layouts.selection import chosen_seed
    from minesweep_cli.layouts.suite import MAX_GAMES, crowding
    from minesweep_cli.layouts.writing import suite_yaml
    from minesweep_cli.parsing.decoding import MAX_BYTES

    if count > MAX_GAMES:
        raise InputError(f"--count: {count:,} is over the limit of {MAX_GAMES:,} layouts; ask for fewer")
    seed = chosen_seed(seed) or 0
    _check_name(name)
    if reasoning:
        no_guess = True
    start_cell = None
    if start is not None:
        start_cell = _read_start(start, rows, cols)
    elif no_guess:
        start_cell = centre(rows, cols)
    generator = Generator(rows, cols, mines, seed, start_cell, no_guess=no_guess)
    if problem := crowding(generator):
        raise InputError(f"--mines: {problem}")

    layouts = _named_layouts(generator, count, reasoning)
    first = next(layouts)  # If no board can be found, this raises before anything is printed.
    command = _generate_command(generator, count, reasoning, name)
    size = 0
    for piece in suite_yaml(chain([first], layouts), name or None, comments=[command]):
        size += sys.stdout.write(piece)
    if size > MAX_BYTES:
        tell(f"This is over the {MAX_BYTES // 2**20} MiB that a layout file may hold. Use `generate:` instead.")


def _check_name(name: str | None) -> None:
    """Raise InputError if `--name` is too long for a layout file."""
    from minesweep_cli.layouts.reading import MAX_NAME

    if name and len(name) > MAX_NAME:
        raise InputError(f"--name: it is over {MAX_NAME} characters long; shorten it")


def _generate_command(generator: "Generator", layout_count: int, reasoning: tuple[str, ...], name: str | None) -> str:
    """Return the command that prints this same suite again. It becomes the comment on the suite's first line."""
    command = f"minesweep layouts generate --rows {generator.rows} --cols {generator.cols} --mines {generator.mines}"
    command += f" --count {layout_count} --seed {generator.seed}"
    if generator.start is not None:
        y, x = divmod(generator.start, generator.cols)
        command += f" --start {y},{x}"
    if generator.no_guess:
        command += " --no-guess"
    for kind in reasoning:
        command += f" --reasoning {kind}"
    if name:
        command += f" --name {command_line([name])}"
    return command


def _named_layouts(
    generator: "Generator", layout_count: int, reasoning: tuple[str, ...]
) -> Iterator[tuple[str, Layout]]:
    """Yield the name and the layout of each board to print.

    If `reasoning` lists kinds of reasoning, the boards cycle through the list: each board is a no-guess board whose
    hardest step is of the next kind.
    """
    if not reasoning:
        for index in range(layout_count):
            yield str(index + 1), generator.layout(index)
        return
    from minesweep_cli.solver.deduction import Reasoning

    for index in range(layout_count):
        kind = reasoning[index % len(reasoning)]
        hardest = Reasoning[kind.upper().replace("-", "_")]
        yield f"{index + 1}-{kind}", generator.no_guess_layout(index, hardest)


def _read_start(text: str, rows: int, cols: int) -> int:
    """Return the cell that `--start Y,X` names. Raise InputError if it is no cell of the board."""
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

    It reads MBF (binary or hex), UC Irvine worlds, SJTU boards, .mine files, plain grids, kata files, YAML and
    results files.
    Each layout is named after its file. If any file is wrong, nothing is printed.

    \b
    Example:
      minesweep layouts import record.mbf pocket.txt > boards.yaml
      minesweep layouts import Problems/ --name course > course.yaml
      minesweep layouts import final.db > final.yaml
    """
    from minesweep_cli.layouts.writing import merged_yaml

    _check_name(name)
    suites = [suite for source in sources for suite in _suites_of(source, board_format)]
    sys.stdout.write(merged_yaml(suites, name or None))
    boards = (entry.source for suite in suites for entry in suite.entries)
    generators = (board for board in boards if not isinstance(board, Layout))
    if any(generator.start is None and generator.first_click != "any" for generator in generators):
        tell("The generated boards are now written out, so a first click can hit a mine on those without a start.")


@click.group(commands=[list_suites, show, check, generate, import_boards])
def layouts() -> None:
    """Make and inspect suites of layouts.

    \b
    Example:
      minesweep layouts generate --count 50 --start 4,4 > finals.yaml
      minesweep layouts show finals.yaml
    """
