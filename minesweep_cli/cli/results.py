"""Defines the commands `minesweep report` and `minesweep merge`.

`report` prints the leaderboard of a results file, and `merge` combines several results files into one.
"""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE, Grouped, format_option, options_of, table_option
from minesweep_cli.errors import InputError
from minesweep_cli.options import Options, only_given
from minesweep_cli.reports.formats import FORMATS
from minesweep_cli.text import count


@click.command(cls=Grouped)
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Show this controller's own report, with its tracebacks.")
@format_option(*FORMATS)
@options_of("report")
def report(file: Path, controller: str | None, format_name: str, **given: Any) -> None:
    """Show the leaderboard of a results file, finished or not.

    \b
    Example:
      minesweep report finals.db --format html > finals.html
    """
    from minesweep_cli.cli import printing
    from minesweep_cli.results.store import Store
    from minesweep_cli.verdicts.report import options_to_rank

    options = Options(**only_given(given))
    printing.refuse_two_kinds_of_rows(options, format_name)
    if controller and options.each:
        raise InputError("--controller makes one report and --each makes everyone's; give one of them")
    with closing(Store.open(file)) as store:
        number = store.controller_named(controller) if controller else None
        options = options_to_rank(store.setup, number, options)
        shown = printing.report_to_show(store, options, format_name, only=number)
        if format_name == "gradescope":
            printing.warn_of_public_boards(store.setup)
        if options.each:
            printing.write_each(shown, options, format_name, Path(options.each))
        else:
            printing.print_report(shown, options, format_name)
    printing.apply_gates(shown)


@click.command()
@click.argument("files", nargs=-1, required=True, type=RESULTS_FILE, metavar="FILE...")
@click.option("--out", required=True, type=RESULTS_FILE, metavar="FILE", help="The results file to write.")
@table_option("overwrite")
@table_option("ignore_env")
def merge(files: tuple[Path, ...], out: Path, overwrite: bool, ignore_env: tuple[str, ...]) -> None:
    """Join the results files of a run's shards.

    \b
    Example:
      minesweep merge shard-1.db shard-2.db --out all.db
    """
    from minesweep_cli.results import merging

    merged = merging.merge(files, out, overwrite=overwrite, ignore_env=ignore_env)
    tell(f"Wrote {count(merged.games, 'game')} to {out}.")
    for name in merged.left_out:
        tell(f"{name} carries state from game to game, so its games that shared a process are left out.")
    for state, shards in (("missing", merged.missing), ("unfinished", merged.unfinished)):
        if shards:
            tell(f"Warning: {state} shards: {', '.join(shards)}. Merge them in later, or --resume without --shard.")
