"""Reads the boards of a results file, so that they can be shown or published after the run."""

from contextlib import closing
from pathlib import Path

from minesweep_cli.layouts.suite import Suite
from minesweep_cli.results.migration import suites_from_its_games
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_selection import selection_from_json


def played_suites(path: Path) -> list[Suite]:
    """Return the suites of the results file at this path, with the run's seed, `--games` and first click applied."""
    with closing(Store.open(path)) as store:
        if text := store.selection():
            return selection_from_json(text).suites
        return suites_from_its_games(store, path)
