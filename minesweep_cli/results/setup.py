"""What a run was: all that a report needs besides the games, and all that tells one run from another."""

import json
from typing import Any, NamedTuple


class Contender(NamedTuple):
    name: str
    source: str  # what to give `--controller`
    digest: str = ""  # of its files
    load_error: str = ""


class Setup(NamedTuple):
    contenders: list[Contender]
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
        return json.dumps(self._asdict() | {"contenders": [each._asdict() for each in self.contenders]})

    @classmethod
    def from_json(cls, text: str) -> "Setup":
        fields = {name: value for name, value in json.loads(text).items() if name in cls._fields}
        fields["contenders"] = [Contender(**each) for each in fields["contenders"]]
        return cls(**fields)

    def difference(self, other: "Setup", ignoring: tuple[str, ...] = ()) -> str:
        """The first reason why the games of `other` do not belong with these, or nothing."""
        names, other_names = ([contender.name for contender in setup.contenders] for setup in (self, other))
        if names != other_names:
            odd = sorted(set(names) ^ set(other_names))
            return f"the controllers differ ({', '.join(odd[:5]) or 'in their order'})"
        for ours, theirs in zip(self.contenders, other.contenders, strict=True):
            if ours.digest != theirs.digest:
                return f"the files of controller {ours.name} differ"
        if (self.boards_digest, self.names_digest) != (other.boards_digest, other.names_digest):
            return "the layouts differ (--layouts, --games or --seed)"
        for name in sorted((self.settings.keys() | other.settings.keys()) - set(ignoring)):
            if (before := self.settings.get(name)) != (after := other.settings.get(name)):
                return f"--{name.replace('_', '-')} differs ({before} and {after})"
        return ""
