from contextlib import closing
from pathlib import Path

import click

from minesweep_cli.cli.options import RESULTS_FILE, reporting


@click.command()
@click.argument("file", type=RESULTS_FILE)
@reporting
def report(file: Path, format_name: str, per_game: bool, min_win_rate: float | None) -> None:
    """Show the leaderboard of a results file, finished or not.

    \b
    Example:
      minesweep report finals.db --format html > finals.html
    """
    from minesweep_cli.cli.printing import apply_gate, print_leaderboard
    from minesweep_cli.results.standings import load
    from minesweep_cli.results.store import Store

    with closing(Store.open(file)) as store:
        results = load(store)._replace(min_win_rate=min_win_rate)
        print_leaderboard(results, format_name, per_game)
    apply_gate(results)
