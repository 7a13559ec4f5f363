"""Lists the values of `--format`, each of which is a module of this package.

Every such module has a function `leaderboard(report, out, per_game)`. A format that can show a comparison also has
`comparison(result, out)`.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    """Holds what a command must know about a format before it imports the format's module."""

    suffix: str  # The files that `report --each` writes end in this.
    reads_games: bool = False  # The format needs the records of single games even without --per-game.
    compares: bool = True  # The format can show a comparison.


FORMATS = {
    "table": Format(".txt"),
    "json": Format(".json"),
    "csv": Format(".csv"),
    "markdown": Format(".md"),
    "junit": Format(".xml"),
    "html": Format(".html", reads_games=True),
    "gradescope": Format(".json", compares=False),
}


def report_format(name: str) -> ModuleType:
    """Import and return the module that writes the named format."""
    return import_module(f"{__name__}.{name}")
