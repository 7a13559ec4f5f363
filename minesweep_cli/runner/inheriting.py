"""Finds what a command takes over from a results file when the user leaves it out."""

from contextlib import closing
from pathlib import Path
from typing import Any

from minesweep_cli.options import Effect, Options, names_with
from minesweep_cli.results.store import Store
from minesweep_cli.signatures import is_sqlite


def options_from(given: dict[str, Any], rival_file: Path | None = None) -> Options:
    """Return the options that were given, with a results file's settings in place of those that were not.

    The settings come from the file that is updated, and else from the file of a stored rival.
    """
    if given.get("update") and given.get("out"):
        given = _settings_of(Path(given["out"])) | given
    if rival_file:
        given = _settings_of(rival_file) | given
    return Options(**given)


def stored_sources(options: Options) -> list[str]:
    """Return the controllers of the file that is updated, which a tournament plays if the user names none."""
    if not (options.update and options.out and is_sqlite(Path(options.out))):
        return []
    with closing(Store.open(Path(options.out))) as store:
        return [store.setup.controllers[number].source for number in store.setup.current]


def _settings_of(file: Path) -> dict[str, Any]:
    """Return the settings that a later command takes over. Rights and the way of judging are not among them."""
    if not is_sqlite(file):
        return {}
    with closing(Store.open(file)) as store:
        return {name: store.setup.settings[name] for name in names_with(Effect.PART, Effect.GAMES, Effect.LIMIT)}
