"""What a run was: all that a report needs besides the games, and all that tells one run from another."""

import json
from typing import Any, NamedTuple

from minesweep_cli.layouts.suite import MAX_GAMES
from minesweep_cli.text import flag

# The keys of the stored JSON, each with the shape of its value. They are part of the format, and cannot be renamed.
_CONTROLLER_KEYS = {"name": str, "source": str, "digest": str, "load_error": str}
_KEYS: dict[str, Any] = {
    "suites": [str],
    "layouts": int,
    "repeat": int,
    "games": int,
    "boards_digest": str,
    "names_digest": str,
    "settings": dict,
    "arguments": [str],
    "version": str,
    "hosts": {str: [str]},
    "shards": int,
}


class StoredController(NamedTuple):
    """What a results file keeps of a ControllerSpec."""

    name: str
    source: str  # what to give `--controller`
    digest: str = ""  # of its files
    load_error: str = ""


class Setup(NamedTuple):
    controllers: list[StoredController]
    suites: list[str]
    layouts: int  # in the whole run, whichever of them were played
    repeat: int
    games: int  # planned for each controller
    boards_digest: str
    names_digest: str
    settings: dict[str, Any]  # by option name: all that can change which games are played or how they end
    arguments: list[str]  # the options that play these games again
    version: str  # of minesweep
    hosts: dict[str, list[str]]  # each machine that played games, with the protections that were active there
    shards: int = 1

    @property
    def protections(self) -> list[str]:
        """Those that held for every game."""
        first, *others = [*self.hosts.values()] or [[]]
        return [name for name in first if all(name in other for other in others)]

    def to_json(self) -> str:
        controllers = [{key: getattr(each, key) for key in _CONTROLLER_KEYS} for each in self.controllers]
        return json.dumps({"contenders": controllers} | {key: getattr(self, key) for key in _KEYS})

    @classmethod
    def from_json(cls, text: str) -> "Setup":
        """Raises ValueError unless every value has the shape that `to_json` gives it."""
        stored = json.loads(text)
        _check(stored, _KEYS | {"contenders": [_CONTROLLER_KEYS]}, "the setup")
        controllers = [
            StoredController(**{key: each[key] for key in _CONTROLLER_KEYS}) for each in stored["contenders"]
        ]
        setup = cls(controllers=controllers, **{key: stored[key] for key in _KEYS})
        sizes = (len(controllers), setup.layouts, setup.repeat, setup.games + 1, setup.shards)
        if not all(0 < size <= MAX_GAMES + 1 for size in sizes):
            raise ValueError("the setup has a number out of range")
        return setup

    def difference(self, other: "Setup", ignoring: tuple[str, ...] = ()) -> str:
        """The first reason why the games of `other` do not belong with these, or nothing."""
        names, other_names = ([controller.name for controller in setup.controllers] for setup in (self, other))
        if names != other_names:
            odd = sorted(set(names) ^ set(other_names))
            return f"the controllers differ ({', '.join(odd[:5]) or 'in their order'})"
        for ours, theirs in zip(self.controllers, other.controllers, strict=True):
            if ours.digest != theirs.digest:
                return f"the files of controller {ours.name} differ"
        if (self.boards_digest, self.names_digest) != (other.boards_digest, other.names_digest):
            return "the layouts differ (--layouts, --games or --seed)"
        for name in sorted((self.settings.keys() | other.settings.keys()) - set(ignoring)):
            if (before := self.settings.get(name)) != (after := other.settings.get(name)):
                return f"{flag(name)} differs ({before} and {after})"
        return ""


def _check(value: Any, shape: Any, what: str) -> None:
    """A shape is a type, a list of one shape, a dict from `str` to one shape, or a dict of required keys."""
    kind: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, kind):
        raise ValueError(f"{what} has a value of the wrong kind")
    if isinstance(shape, list):
        for item in value:
            _check(item, shape[0], what)
    elif isinstance(shape, dict):
        for key in value if str in shape else shape:
            _check(value.get(key), shape.get(key, shape.get(str)), f'"{key}" in {what}')
