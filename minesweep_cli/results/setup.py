"""What a run was: all that a report needs besides the games."""

from typing import Any, NamedTuple


class Contender(NamedTuple):
    name: str
    source: str  # what to give `--controller`
    digest: str = ""
    load_error: str = ""


class Setup(NamedTuple):
    contenders: list[Contender]
    suites: list[str]
    layouts: int  # in the whole run, whichever of them were played
    repeat: int
    games: int  # planned for each controller
    settings: dict[str, Any]
    arguments: list[str]  # the options that play these games again
