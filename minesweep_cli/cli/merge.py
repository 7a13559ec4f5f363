from pathlib import Path

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE
from minesweep_cli.text import count


@click.command()
@click.argument("files", nargs=-1, required=True, type=RESULTS_FILE, metavar="FILE...")
@click.option("--out", required=True, type=RESULTS_FILE, metavar="FILE", help="The results file to write.")
@click.option("--overwrite", is_flag=True, help="Replace --out if it exists.")
def merge(files: tuple[Path, ...], out: Path, overwrite: bool) -> None:
    """Join the results of a run's shards, and name missing ones.

    \b
    Example:
      minesweep merge shard-1.db shard-2.db --out all.db
    """
    from minesweep_cli.results import merging

    merged = merging.merge(files, out, overwrite=overwrite)
    tell(f"Wrote {count(merged.games, 'game')} to {out}.")
    for state, shards in (("missing", merged.missing), ("unfinished", merged.unfinished)):
        if shards:
            tell(f"Warning: {state} shards: {', '.join(shards)}. Merge them in later, or --resume without --shard.")
