"""The values of `--format`. Each is a module here, with the function `leaderboard`, and `comparison` if it compares."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    suffix: str  # of the files of `report --each`
    reads_games: bool = False  # even without --per-game
    compares: bool = True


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
    return import_module(f"{__name__}.{name}")
