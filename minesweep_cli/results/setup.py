"""Defines a run's setup, which is the description of the run that a results file stores.

The setup holds what a report needs besides the games, and the facts that distinguish one run from another.
"""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, get_args

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import DamagedRecord
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.stages import Stages
from minesweep_cli.layouts.suite import MAX_GAMES, Secrecy
from minesweep_cli.options import STORED, TABLE, Effect, check_value, names_with
from minesweep_cli.referee.settings import Isolation
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.stats.sequential import in_order
from minesweep_cli.text import flag

LARGE_BOARD = 1000  # On a board with this many cells, times from format version 1 or 2 cannot be compared with today's.
# Earlier versions of a controller do not count towards this limit, and a file that is past it can still be read.
MAX_CONTROLLERS = 5000


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Describes a run. A results file holds it as JSON, so the names of these fields are part of the format."""

    version: str  # This is the version of minesweep.
    controllers: tuple[StoredController, ...]  # A stored game names its controller by its place here, its "number".
    settings: dict[str, Any]  # This holds each option that can change which games are played or how they end.
    env_digests: dict[str, str] = field(default_factory=dict)  # This holds a slow hash of each value of `--env`.
    # This lists, for each machine that played games, the protections that were active there.
    hosts: dict[str, list[str]] = field(default_factory=dict)

    suites: list[str]
    layout_count: int  # This counts the layouts of the whole run, also those that other shards play.
    suite_layouts: dict[str, int] = field(default_factory=dict)  # This counts the layouts of each suite, if known.
    repeat: int
    games: int  # This many games are planned for each controller.
    shards: int = 1
    boards_digest: str  # Two runs have the same boards in the same order if this hash is equal.
    names_digest: str  # Those boards also have the same names if this hash is equal.
    uniform: bool = False  # Every board is drawn uniformly at random, as written and no-guess boards are not.
    copy_groups: Sequence[Sequence[int]] = ()  # Each group lists the indexes of layouts that are the same board.
    # A sequential test interleaves the layouts of these ranges of indexes: (start, stop, whether to shuffle the range).
    order: Sequence[tuple[int, int, bool]] = ()
    stages: Sequence[Sequence[int]] = ()  # Each stage lists how many layouts each `--layouts` had after one update.

    # Controllers must not read these layout files. Each is listed twice: by its absolute path, and by its path relative
    # to the results file.
    layout_files: Sequence[str] = ()
    layout_prints: Sequence[str] = ()  # These fingerprints find those files again after a move, and find their copies.
    secrecy: Secrecy = "private"
    # This is true if the run has been used for grading: it has played submissions that `collect` unpacked, or has been
    # played with `--format gradescope`.
    for_marks: bool = False

    rerun_options: dict[str, Any] = field(default_factory=dict)  # These options play the run's games again.
    # This says where such a rerun gets the same boards: from those options, from the results file, or nowhere.
    rerun_boards: Literal["options", "file", "nowhere"] = "options"

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.copy_groups)

    @property
    def protections(self) -> list[str]:
        """Return the names of the sandbox protections that were active in every game, on every machine."""
        if not self.hosts:
            return []
        first, *others = self.hosts.values()
        return [name for name in first if all(name in other for other in others)]

    @property
    def current(self) -> list[int]:
        """Return the numbers of the controllers that have no newer version."""
        return [number for number, each in enumerate(self.controllers) if not each.age]

    @cached_property
    def numbers_by_label(self) -> dict[str, int]:
        """Return each controller's number under the name that reports show."""
        numbers: dict[str, int] = {}
        for number, each in enumerate(self.controllers):
            numbers.setdefault(each.label, number)
        return numbers

    @property
    def suite_games(self) -> dict[str, int]:
        """Return how many games each controller is to play in each suite.

        The result is empty if only part of a run with several suites is played, as in a shard, since the numbers are
        then not known.
        """
        if len(self.suites) == 1:
            return {self.suites[0]: self.games}
        if self.games != self.layout_count * self.repeat:
            return {}
        return {suite: layouts * self.repeat for suite, layouts in self.suite_layouts.items()}

    def sequential_boards(self) -> Iterator[Sequence[int]]:
        """Yield, for each distinct board, the indexes of all the layouts that have that board.

        The boards come in the order in which a sequential test plays them.
        """
        return self.copies.boards(map(Stages(self.stages).as_grown, in_order(self.order)))

    def with_controller(self, number: int, **changes: Any) -> "Setup":
        """Return the setup with some fields of one controller changed."""
        controllers = list(self.controllers)
        controllers[number] = replace(controllers[number], **changes)
        return replace(self, controllers=tuple(controllers))

    def with_isolation(self, isolation: Isolation) -> "Setup":
        """Return the setup with its isolation level lowered to `isolation`, if that level is the weaker of the two."""
        weakest = max(self.settings["isolation"], isolation, key=get_args(Isolation).index)
        return replace(self, settings=self.settings | {"isolation": weakest})

    def with_host(self, name: str, protections: list[str]) -> "Setup":
        """Return the setup with a record that the machine `name` played games under these sandbox protections.

        If the machine is recorded already, only the protections that were active both then and now are kept.
        """
        held = [each for each in self.hosts.get(name, protections) if each in protections]
        if self.hosts.get(name) == held:
            return self
        return replace(self, hosts=self.hosts | {name: held})

    def difference(self, other: "Setup", ignoring: Collection[str] = ()) -> str:
        """Describe the first difference between two runs' layouts or settings. Return "" if there is none."""
        if (self.boards_digest, self.names_digest) != (other.boards_digest, other.names_digest):
            return "the layouts differ (--layouts, --games, --seed or --first-click)"
        for name in self.differing_settings(other):
            if name not in ignoring:
                return self.setting_difference(other, name)
        return ""

    def differing_settings(self, other: "Setup") -> list[str]:
        """Return the names of the settings in which two runs differ.

        Isolation is left out, because runs may differ in it. A results file then records the weaker isolation.
        The rule for ranks is left out too, because it changes no game.
        """
        names = sorted(set(names_with(*STORED)) - {"isolation", *names_with(Effect.RANKS)})
        return [name for name in names if _meaning(name, self.settings) != _meaning(name, other.settings)]

    def setting_difference(self, other: "Setup", name: str) -> str:
        return f"{flag(name)} differs ({_in_words(self.settings[name])} and {_in_words(other.settings[name])})"

    def differing_variables(self, other: "Setup") -> list[str]:
        """Return the variables that both runs passed with `--env`, but with different values."""
        return [name for name, digest in self.env_digests.items() if other.env_digests.get(name, digest) != digest]

    def to_json(self) -> str:
        return json.dumps(self, default=_fields_of)


def read_setup(stored: Any) -> Setup:
    """Return the setup that some decoded JSON stands for. Raise DamagedRecord if a type or a range is wrong."""
    import msgspec  # A run that reads no results file is spared this import.

    try:
        setup = msgspec.convert(stored, Setup)
        settings = {}
        for name in names_with(*STORED):
            # A file that is older than an option was played with that option's default.
            settings[name] = msgspec.convert(setup.settings.get(name, TABLE[name].default), TABLE[name].type)
            check_value(name, settings[name])
        for controller in setup.controllers:
            for test in controller.sequential_tests.values():
                check_value("margin", test.margin)
    except (msgspec.ValidationError, InputError) as error:
        raise DamagedRecord(f"its setup is wrong: {error}") from None
    setup = replace(setup, settings=settings)
    if not _is_in_range(setup):
        raise DamagedRecord("the setup has a value out of range")
    return setup


def stored_forms(path: str, results_file: str | os.PathLike[str]) -> list[str]:
    """Return two forms of an absolute path: the path itself, and the path relative to the results file's folder.

    Both forms are stored because the results file may later be moved. A path on another drive has no relative form.
    """
    try:
        return [path, os.path.relpath(path, os.path.dirname(os.path.realpath(results_file)))]
    except ValueError:  # The two are on different drives.
        return [path]


def _is_in_range(setup: Setup) -> bool:
    counts = (len(setup.current), setup.layout_count * setup.repeat, setup.repeat, setup.shards)
    if not all(1 <= each <= MAX_GAMES for each in counts) or not 0 <= setup.games <= MAX_GAMES:
        return False
    covered = 0  # The ranges of the sequential order must cover all layouts, without a gap.
    for start, stop, _ in setup.order:
        if start != covered or stop < start:
            return False
        covered = stop
    if covered != setup.layout_count:
        return False
    for group in setup.copy_groups:
        if not group or not all(0 <= index < setup.layout_count for index in group):
            return False
    limits = set(names_with(Effect.LIMIT))
    return bool(setup.settings["isolation"]) and all(each.raised_limits.keys() <= limits for each in setup.controllers)


def _fields_of(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value)}


def _meaning(name: str, settings: Mapping[str, Any]) -> object:
    """Return a setting's value in a form that ignores the order of its items, and how its paths are spelled."""
    value = settings[name]
    if TABLE[name].is_path:
        return set(map(os.path.abspath, value))
    if isinstance(value, tuple):
        return set(value)
    return value


def _in_words(value: object) -> object:
    if value is True:
        return "given"
    if value is None or value is False:
        return "not given"
    if isinstance(value, tuple):
        return list(value)
    return value
