"""Defines `minesweep report` and `minesweep merge`, which show a results file and join several."""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE, Grouped, ignore_env_option, reporting
from minesweep_cli.errors import InputError
from minesweep_cli.text import count


@click.command(cls=Grouped)
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Show this one alone, with its tracebacks.")
@click.option("--each", type=RESULTS_FILE, metavar="FOLDER", help="Write that for everyone, a file each.")
@reporting
def report(file: Path, controller: str | None, each: Path | None, **given: Any) -> None:
    """Show the leaderboard of a results file, finished or not.

    \b
    Example:
      minesweep report finals.db --format html > finals.html
    """
    from minesweep_cli.cli.printing import Reporting, apply_gate
    from minesweep_cli.results.leaderboard import load
    from minesweep_cli.results.store import Store

    chosen = Reporting.taken_from(given)
    if controller and each:
        raise InputError("--controller is for one and --each for everyone; give one of them")
    with closing(Store.open(file)) as store:
        number = store.controller_named(controller) if controller else None
        is_earlier = number is not None and number not in store.setup.current
        results = load(store, history=chosen.history or is_earlier)
        results = chosen.applied_to(results, only=number, for_each=bool(each))
        if chosen.format_name == "gradescope" and store.setup.secrecy == "public":
            tell("Warning: these games were played on public boards; for marks, play them anew with --seed random.")
        if each:
            chosen.write_each(results, each)
        else:
            chosen.print(results)
    apply_gate(results)


@click.command()
@click.argument("files", nargs=-1, required=True, type=RESULTS_FILE, metavar="FILE...")
@click.option("--out", required=True, type=RESULTS_FILE, metavar="FILE", help="The results file to write.")
@click.option("--overwrite", is_flag=True, help="Replace --out if it is a results file.")
@ignore_env_option
def merge(files: tuple[Path, ...], out: Path, overwrite: bool, ignore_env: tuple[str, ...]) -> None:
    """Join the results of a run's shards, and name missing ones.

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
