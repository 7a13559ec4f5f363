"""The values of `--format`. Each is a module here, with the functions `leaderboard` and `comparison`."""

from importlib import import_module
from types import ModuleType

# For each: whether its leaderboard reads single games even without --per-game.
FORMATS = {"table": False, "json": False, "csv": False, "markdown": False, "junit": False, "html": True}


def report_format(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
