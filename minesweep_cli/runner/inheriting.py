"""Finds the settings and controllers that a command inherits from a results file, if the user does not give them."""

from contextlib import closing
from pathlib import Path
from typing import Any

from minesweep_cli.options import Effect, Options, names_with
from minesweep_cli.results.store import Store
from minesweep_cli.signatures import is_sqlite


def options_from(given: dict[str, Any], rival_file: Path | None = None) -> Options:
    """Return the options that the user gave, and take any missing settings from a results file.

    The file that `--update` adds to comes first. Next comes `rival_file`, which holds the games of the controller that
    this run is compared with.
    """
    if given.get("update") and given.get("out"):
        given = _settings_of(Path(given["out"])) | given
    if rival_file:
        given = _settings_of(rival_file) | given
    return Options(**given)


def stored_sources(options: Options) -> list[str]:
    """Return the source, such as a path, of each current controller in the results file that `--update` adds to.

    A tournament plays these controllers if the user names none.
    """
    if not (options.update and options.out and is_sqlite(Path(options.out))):
        return []
    with closing(Store.open(Path(options.out))) as store:
        return [store.setup.controllers[number].source for number in store.setup.current]


def _settings_of(file: Path) -> dict[str, Any]:
    """Return the file's settings that a later command inherits.

    Options that grant controllers a right, and those that decide when a comparison stops, are never inherited.
    """
    if not is_sqlite(file):
        return {}
    with closing(Store.open(file)) as store:
        inherited = names_with(Effect.PART, Effect.RANKS, Effect.GAMES, Effect.LIMIT)
        return {name: store.setup.settings[name] for name in inherited}
