"""What a run is: all that a report needs besides the games, and all that tells one run from another."""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.stages import Stages
from minesweep_cli.layouts.suite import MAX_GAMES, Secrecy
from minesweep_cli.referee.settings import Isolation
from minesweep_cli.results.schema import VERSION
from minesweep_cli.stats.sequential import Order, in_order
from minesweep_cli.text import flag, one_line

# Raising one of these settings changes no game but those that ended in a fault.
LIMITS = ("move_timeout", "game_timeout", "load_timeout", "memory", "no_withdrawal")
ANY_RIVAL = ""  # An older file does not say against whom a sequential test was played.
LARGE_BOARD = 1000  # From this many cells, the times of earlier releases cannot be compared with today's.
_CHANGES_SHOWN = 3
_NUMBER, _NONE = (int, float), type(None)
# The keys of the stored JSON, each with the shape of its value. They are part of the format, and cannot be renamed.
_CONTROLLER_KEYS_1: dict[str, Any] = {"name": str, "source": str, "digest": str, "load_error": str}
_CONTROLLER_KEYS_2 = _CONTROLLER_KEYS_1 | {
    "version_1_digest": str,
    "locations": [str],
    "variant": str,
    "age": int,
    "in_brackets": bool,
    "ended_at": (int, _NONE),
    "under_lower_limits": bool,
}
_CONTROLLER_KEYS_3 = _CONTROLLER_KEYS_2 | {
    "hashes": {str: str},
    "packages": (dict, _NONE),
    "raised_limits": {str: _NUMBER},
    "sequential_tests": {str: {"margin": _NUMBER, "adjust_luck": bool}},
    "carries_over": bool,
    "shared_a_process": bool,
    "has_older_games": bool,
}
_KEYS_1: dict[str, Any] = {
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
_KEYS_2 = _KEYS_1 | {
    "order": [[int]],
    "env_digests": {str: str},
    "suite_layouts": {str: int},
    "uniform": (bool, _NONE),
}
_KEYS_3 = _KEYS_2 | {
    "layout_files": [str],
    "layout_prints": [str],
    "secrecy": str,
    "for_marks": bool,
    "stages": [[int]],
    "copies": [[int]],
}
_KEYS_BY_VERSION = {
    1: (_KEYS_1, _CONTROLLER_KEYS_1),
    2: (_KEYS_2, _CONTROLLER_KEYS_2),
    3: (_KEYS_3, _CONTROLLER_KEYS_3),
}
_SETTINGS: dict[str, Any] = {
    "isolation": str,
    "move_timeout": _NUMBER,
    "game_timeout": _NUMBER,
    "load_timeout": _NUMBER,
    "memory": int,
    "fresh_process": bool,
    "bot_seed": int,
    "allow_read": [str],
    "env": [str],
    "repeat": int,
    "only": (str, _NONE),
    "margin": (*_NUMBER, _NONE),
    "shard": (str, _NONE),
    "no_withdrawal": bool,
    "adjust_luck": bool,  # of the sequential test
    "allow_network": bool,
    "max_ignored": (int, _NONE),
}
# Each with the value that it had then.
_NOT_IN_VERSION_1 = {"no_withdrawal": False, "adjust_luck": False, "allow_network": False, "max_ignored": None}


class StoredController(NamedTuple):
    """What a results file keeps of one version of a controller."""

    name: str
    source: str  # what to give `--controller`
    digest: str = ""  # its identity; none if only version 1 of the format has seen it
    load_error: str = ""
    version_1_digest: str = ""
    locations: tuple[str, ...] = ()  # its home, absolute and from the results file; none if it is bundled
    variant: str = ""
    age: int = 0  # how many newer versions there are
    in_brackets: bool = False  # its label as an earlier version, where that is a controller's name: bot@HEAD~1
    ended_at: int | None = None  # its games when a sequential test ended its run
    under_lower_limits: bool = False  # In version 2, limits were raised for the whole file after its faults.
    hashes: dict[str, str] = {}  # noqa: RUF012 (never changed in place); each of its files has a short hash here
    packages: dict[str, str] | None = None  # These are the distributions that it imports; older files do not know them.
    raised_limits: Mapping[str, float] = {}  # A retry has raised these limits for this controller alone.
    # These are the settings of each sequential test that it has finished, by its rival's `as_a_rival`.
    sequential_tests: Mapping[str, Mapping[str, Any]] = {}
    carries_over: bool = False  # Earlier games in its process change how it plays, so each game gets a new one.
    shared_a_process: bool = False  # Some of its games may have been played in a process that had played before.
    has_older_games: bool = False  # Some of its games had no rehearsal, and were charged more for large openings.

    @property
    def identity(self) -> str:
        return self.digest or self.version_1_digest

    @property
    def as_a_rival(self) -> str:
        """Return the key under which another controller records a sequential test against this one."""
        return f"{self.name} {self.identity}"

    @property
    def label(self) -> str:
        name = f"({self.name})" if self.in_brackets else self.name
        return f"{name}~{self.age}" if self.age else self.name

    def without_games(self) -> "StoredController":
        """Return the controller without anything that is known only of its stored games."""
        return self._replace(
            ended_at=None, under_lower_limits=False, sequential_tests={}, shared_a_process=False, has_older_games=False
        )

    def is_same_version(self, newer: "StoredController", version_1_digests: Collection[str] = ()) -> bool:
        """Tell whether the two play alike. Version 1 may know `newer` by any of `version_1_digests` too."""
        if self.packages is not None and newer.packages is not None and self.packages != newer.packages:
            return False
        if self.digest and newer.digest:
            return self.digest == newer.digest
        return self.version_1_digest in (newer.version_1_digest, *version_1_digests)

    def changes(self, newer: "StoredController") -> str:
        """Return the files and the packages in which the two differ, in brackets, or nothing if those are not known."""
        changes = []
        if self.hashes and newer.hashes:
            for name in sorted(self.hashes.keys() | newer.hashes.keys()):
                if name not in self.hashes:
                    changes.append(f"{name} is new")
                elif name not in newer.hashes:
                    changes.append(f"{name} is no longer part of it")
                elif self.hashes[name] != newer.hashes[name]:
                    changes.append(f"{name} was edited")
        if self.packages is not None and newer.packages is not None:
            for name in sorted(self.packages.keys() | newer.packages.keys()):
                before, now = (each.get(name, "not installed") for each in (self.packages, newer.packages))
                if before != now:
                    changes.append(f"{name} was {before} and is now {now}")
        if len(changes) > _CHANGES_SHOWN:
            changes[_CHANGES_SHOWN:] = [f"and {len(changes) - _CHANGES_SHOWN:,} more"]
        return one_line(f" ({', '.join(changes)})") if changes else ""


class Setup(NamedTuple):
    controllers: list[StoredController]  # games know each by its place here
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
    order: Order = ()  # A sequential test takes layouts from these strata, whose indexes are those of a new run.
    stages: Sequence[Sequence[int]] = ()  # Each lists how many layouts each `--layouts` had after one update.
    copies: Copies = Copies()
    env_digests: dict[str, str] = {}  # noqa: RUF012 (never changed in place)
    suite_layouts: dict[str, int] = {}  # noqa: RUF012 (nor is this); version 1 does not know them
    uniform: bool | None = None  # whether every board is drawn uniformly; version 1 does not say
    layout_files: Sequence[str] = ()  # Each path is stored twice: absolute, and relative to the results file.
    layout_prints: Sequence[str] = ()  # These are the fingerprints of those files.
    secrecy: Secrecy = "private"
    for_marks: bool = False  # This is true once collected submissions or `--format gradescope` have played in it.
    has_large_boards: bool = False  # This is not stored, and only a run knows it.
    can_be_rerun: bool = True  # This is not stored. It is false where no options give the same boards again.
    format: int = VERSION

    @property
    def protections(self) -> list[str]:
        """Those that held for every game."""
        first, *others = [*self.hosts.values()] or [[]]
        return [name for name in first if all(name in other for other in others)]

    @property
    def current(self) -> list[int]:
        """The numbers of the controllers that have no newer version."""
        return [number for number, each in enumerate(self.controllers) if not each.age]

    @property
    def suite_games(self) -> dict[str, int]:
        """Planned for each controller, where that is known."""
        if len(self.suites) == 1:
            return {self.suites[0]: self.games}
        is_whole = self.games == self.layouts * self.repeat
        return {suite: layouts * self.repeat for suite, layouts in self.suite_layouts.items() if is_whole}

    def planned(self, number: int) -> int:
        return self.controllers[number].ended_at or self.games

    def sequential_boards(self) -> Iterator[Sequence[int]]:
        """Yield the indexes of each board, in the order in which a sequential test takes the boards."""
        return self.copies.boards(map(Stages(self.stages).as_grown, in_order(self.order)))

    def arguments_for(self, controller: StoredController) -> list[str]:
        """Return the options that play this controller's games again, under its own limits."""
        arguments = list(self.arguments)
        for name in controller.raised_limits:
            if flag(name) in arguments:
                at = arguments.index(flag(name))
                del arguments[at : at + 2]
        return arguments + limit_arguments(controller.raised_limits)

    def with_controller(self, number: int, **changes: Any) -> "Setup":
        controllers = list(self.controllers)
        controllers[number] = controllers[number]._replace(**changes)
        return self._replace(controllers=controllers)

    def with_isolation(self, isolation: str) -> "Setup":
        """Return the setup with the weaker of its own isolation and this one."""
        weakest = max(self.settings["isolation"], isolation, key=get_args(Isolation).index)
        return self._replace(settings=self.settings | {"isolation": weakest})

    def with_host(self, name: str, protections: list[str]) -> "Setup":
        """Return the setup with that machine on record, and with the protections that held for every game there."""
        held = [each for each in self.hosts.get(name, protections) if each in protections]
        return self._replace(hosts=self.hosts | {name: held})

    def for_writing(self) -> "Setup":
        """Return the setup in the newest format. A file of version 1 keeps its version, because it holds no suites."""
        return self if self.format == 1 else self._replace(format=VERSION)

    def to_json(self) -> str:
        setup = self
        keys, controller_keys = _KEYS_BY_VERSION[self.format]
        if self.format == 1:
            setup = self._replace(
                controllers=[each._replace(digest=each.version_1_digest) for each in self.controllers],
                games=self.planned(0),
                settings={name: value for name, value in self.settings.items() if name not in _NOT_IN_VERSION_1},
            )
        controllers = [{key: getattr(each, key) for key in controller_keys} for each in setup.controllers]
        fields = {key: self.copies.groups if key == "copies" else getattr(setup, key) for key in keys}
        return json.dumps({"contenders": controllers} | fields)

    @classmethod
    def from_json(cls, text: str, version: int) -> "Setup":
        """Raises ValueError unless every value has the shape that `to_json` gives it."""
        keys, controller_keys = _KEYS_BY_VERSION[version]
        stored = json.loads(text)
        _check(stored, keys | {"contenders": [controller_keys]}, "the setup")
        stored["settings"] = _NOT_IN_VERSION_1 | stored["settings"]
        _check(stored["settings"], _SETTINGS, "the settings")
        controllers = [StoredController(**{key: each[key] for key in controller_keys}) for each in stored["contenders"]]
        stored["copies"] = Copies(stored["copies"] if "copies" in keys else ())
        setup = cls(controllers=controllers, format=version, **{key: stored[key] for key in keys})
        if version == 1:
            setup = setup._from_version_1()
        if version < 3:
            setup = setup._from_version_2()
        margins = [test["margin"] for each in setup.controllers for test in each.sequential_tests.values()]
        sizes = (len(setup.current), setup.layouts * setup.repeat, setup.repeat, setup.games + 1, setup.shards)
        bounds = [0] + [bound for stratum in setup.order for bound in stratum[:-1]] + [setup.layouts]
        if (
            not all(0 < size <= MAX_GAMES + 1 for size in sizes)
            or any(len(stratum) != 3 for stratum in setup.order)
            or bounds[::2] != bounds[1::2]
            or bounds != sorted(bounds)
            or not all(0 < margin <= 0.5 for margin in [setup.settings["margin"] or 0.5, *margins])
            or not all(0 <= index < setup.layouts for group in setup.copies.groups for index in group)
            or not all(setup.copies.groups)
            or not all(name in LIMITS for each in setup.controllers for name in each.raised_limits)
            or setup.settings["isolation"] not in get_args(Isolation)
            or setup.secrecy not in get_args(Secrecy)
        ):
            raise ValueError("the setup has a value out of range")
        return setup

    def _from_version_1(self) -> "Setup":
        """Its sequential test took the layouts as they stood, and lowered `games` when it ended."""
        sequential = bool(self.settings["margin"])
        games = self.layouts * self.repeat if sequential and not self.settings["only"] else self.games
        ended_at = self.games if self.games < games else None
        # Today a seed redraws `standard`, and controllers get other seeds in a second suite, so a rerun would differ.
        has_other_boards = "--seed" in self.arguments and "standard" in self.suites
        return self._replace(
            controllers=[
                each._replace(digest="", version_1_digest=each.digest, ended_at=ended_at) for each in self.controllers
            ],
            games=games,
            order=[(0, self.layouts, not sequential)],
            can_be_rerun=not has_other_boards and self.arguments.count("--layouts") < 2,
        )

    def _from_version_2(self) -> "Setup":
        """Return the setup with what version 3 knows of each controller, as far as the file's settings tell it."""
        test = {name: self.settings[name] for name in ("margin", "adjust_luck")}
        ended = [number for number, each in enumerate(self.controllers) if each.ended_at and test["margin"]]
        shared = not self.settings["fresh_process"]
        controllers = []
        for number, each in enumerate(self.controllers):
            rivals = [self.controllers[other].as_a_rival for other in ended if other != number] or [ANY_RIVAL]
            tests = dict.fromkeys(rivals, test) if number in ended else {}
            controllers.append(each._replace(sequential_tests=tests, shared_a_process=shared, has_older_games=True))
        return self._replace(controllers=controllers)

    def difference(self, other: "Setup", ignoring: Collection[str] = ()) -> str:
        """The first reason, apart from the controllers, why the games of `other` do not belong with these."""
        if (self.boards_digest, self.names_digest) != (other.boards_digest, other.names_digest):
            return "the layouts differ (--layouts, --games, --seed or --first-click)"
        for name in self.differing_settings(other):
            if name not in ignoring:
                return self.setting_difference(other, name)
        return ""

    def differing_settings(self, other: "Setup") -> list[str]:
        """Return the names of the settings that keep two runs apart. Isolation is not one: the weakest is recorded."""

        def value(setup: Setup, name: str) -> object:
            if name == "allow_read":
                return set(map(os.path.abspath, setup.settings[name]))
            return set(setup.settings[name]) if name == "env" else setup.settings[name]

        return [name for name in sorted(_SETTINGS.keys() - {"isolation"}) if value(self, name) != value(other, name)]

    def setting_difference(self, other: "Setup", name: str) -> str:
        values = (each.settings[name] for each in (self, other))
        first, second = (
            "given" if value is True else "not given" if value is None or value is False else value for value in values
        )
        return f"{flag(name)} differs ({first} and {second})"

    def differing_variables(self, other: "Setup") -> list[str]:
        """Those of `--env` whose values are known to differ."""
        return [name for name, digest in self.env_digests.items() if other.env_digests.get(name, digest) != digest]


def controller_difference(
    before: Sequence[StoredController],
    now: Sequence[StoredController],
    version_1_digests: Mapping[str, Collection[str]],
) -> str:
    """Return the first way in which two lists of controllers differ, or nothing.

    `version_1_digests` holds, by label, further digests by which a file of version 1 may know a controller of `now`.
    """
    earlier = {each.label: each for each in before}
    if odd := sorted(earlier.keys() ^ {each.label for each in now}):
        return f"the controllers differ ({', '.join(odd[:5])})"
    for each in now:
        if not earlier[each.label].is_same_version(each, version_1_digests.get(each.label, ())):
            return f"the files of controller {each.label} differ{earlier[each.label].changes(each)}"
    return ""


def limit_arguments(limits: Mapping[str, float]) -> list[str]:
    arguments = []
    for name, value in limits.items():
        arguments += [flag(name)] if value is True else [flag(name), str(value).removesuffix(".0")]
    return arguments


def stored_forms(path: str, results_file: str | os.PathLike[str]) -> list[str]:
    """Return a path both absolute and relative to a results file, since that file may later be moved."""
    try:
        return [path, os.path.relpath(path, os.path.dirname(os.path.realpath(results_file)))]
    except ValueError:  # The two are on different drives.
        return [path]


def _check(value: Any, shape: Any, what: str) -> None:
    """A shape is some types, a list of one shape, a dict from `str` to one shape, or a dict of required keys."""
    kind: Any = shape if isinstance(shape, type | tuple) else type(shape)
    if not isinstance(value, kind):
        raise ValueError(f"{what} has a value of the wrong kind")
    if isinstance(shape, list):
        for item in value:
            _check(item, shape[0], what)
    elif isinstance(shape, dict):
        for key in value if str in shape else shape:
            _check(value.get(key, ...), shape.get(key, shape.get(str)), f'"{key}" in {what}')
