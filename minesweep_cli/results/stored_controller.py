"""Defines what a results file stores about a controller, and how it tells the controller's versions apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from minesweep_cli.text import one_line

ANY_RIVAL = ""  # A sequential test is stored under this key if the file does not know who the rival was.
_CHANGES_SHOWN = 3


@dataclass(frozen=True)
class SequentialSettings:
    """The settings of a sequential test."""

    margin: float
    adjust_luck: bool


@dataclass(frozen=True)
class Person:
    """Holds what a course site's download said about the person who handed in a controller."""

    site: str = ""  # This names the course site, such as "canvas" or "moodle". A plain zip or folder has none.
    id: str = ""  # This is the person's id on that site, if it gave one.
    late: bool | None = False  # This is None if an earlier release collected the work, and did not record this.
    order: int | None = None  # Of two submissions by one person, the later has the higher order, if the site tells.
    name: str = ""  # The download spelled the person's or the team's name like this.


@dataclass(frozen=True, kw_only=True)
class StoredController:
    """One version of a controller. The names of these fields are part of the format of results files."""

    name: str
    source: str  # Giving this to `--controller` plays the controller again.
    variant: str = ""  # This spells its git revision and its parameters, as in "@HEAD:depth=2".
    # These paths lead to the controller. One is absolute, and one starts at the results file. A bundled one has none.
    locations: tuple[str, ...] = ()
    person: Person | None = None  # Only a controller that `minesweep collect` unpacked has a person.
    age: int = 0  # This counts the newer versions of the controller in the same file.
    # If its label would read as a git revision, such as `bot@HEAD~1`, the name gets brackets: `(bot@HEAD)~1`.
    in_brackets: bool = False

    main_file: str = ""  # This is the name of the file that plays. Older format versions did not store it.
    # This is a hash of the controller's files and parameters. It is empty if the games are from format version 1.
    digest: str = ""
    version_1_digest: str = ""  # This hashes its files as format version 1 did.
    hashes: Mapping[str, str] = field(default_factory=dict)  # This holds a short hash of each of its files.
    packages: Mapping[str, str] | None = None  # This holds the version of each package that it imports, if known.
    # This is the version of our solver, or 0 if the controller does not import it. Older files had only version 1.
    solver_version: int = 1

    load_error: str = ""  # This says why the controller did not load, and includes what it printed.
    load_reason: str = ""  # This says why the controller did not load, without what it printed.
    lacks_a_tool: bool = False  # The controller did not load because the machine lacks its compiler or interpreter.
    # This is true if earlier games in a process change how the controller plays. Each game then gets a new process.
    carries_over: bool = False
    # `--retry-faults` raised these limits for this controller alone.
    raised_limits: Mapping[str, bool | int | float | None] = field(default_factory=dict)

    # If a sequential test stopped the controller early, this is how many games it had played.
    ended_at: int | None = None
    # This holds the settings of each sequential test that the controller has finished. The key is the `as_a_rival` of
    # the other controller in that test.
    sequential_tests: Mapping[str, SequentialSettings] = field(default_factory=dict)
    shared_a_process: bool = False  # Some of its games may have been played in a process that had played before.
    # Some of the controller's games are from format version 1 or 2. The releases that wrote those did not test whether
    # a controller keeps state between games, and they charged more time on large boards.
    has_older_games: bool = False
    # In format version 2, a retry raised the limits of the whole file, after this controller's faults.
    under_lower_limits: bool = False

    @property
    def is_bundled(self) -> bool:
        """Tell whether the controller ships with minesweep. This is known only in a run that has a results file."""
        return not self.locations

    @property
    def identity(self) -> str:
        return self.digest or self.version_1_digest

    @property
    def as_a_rival(self) -> str:
        """Return the key that identifies this controller in the `sequential_tests` of its rivals."""
        return f"{self.name} {self.identity}"

    @property
    def label(self) -> str:
        """Return the name that reports show. An earlier version is NAME~1, NAME~2 and so on."""
        if not self.age:
            return self.name
        if self.in_brackets:
            return f"({self.name})~{self.age}"
        return f"{self.name}~{self.age}"

    def without_games(self) -> "StoredController":
        """Return a copy of the controller without the facts about how its stored games were played.

        The fields that hold those facts are reset to their defaults.
        """
        return replace(
            self,
            ended_at=None,
            sequential_tests={},
            shared_a_process=False,
            has_older_games=False,
            under_lower_limits=False,
        )

    def is_same_version(self, other: "StoredController") -> bool:
        """Tell whether two controllers have the same files, parameters and packages, as far as those are known."""
        if self.packages is not None and other.packages is not None and self.packages != other.packages:
            return False
        if self.main_file and other.main_file and self.main_file != other.main_file:
            return False
        if self.digest and other.digest:
            return self.digest == other.digest
        return self.version_1_digest == other.version_1_digest

    def changes(self, newer: "StoredController") -> str:
        """Describe the files and packages that differ between this version of the controller and a newer version.

        The text is in brackets, after a space, ready to be appended to a message. It is empty if no difference is
        known.
        """
        changes = []
        if 0 < self.solver_version < newer.solver_version:
            changes.append("it uses minesweep's solver, which this release has changed")
        if self.main_file and newer.main_file and self.main_file != newer.main_file:
            changes.append(f"{newer.main_file} plays in place of {self.main_file}")
        if self.hashes and newer.hashes:
            changes += _file_changes(self.hashes, newer.hashes)
        if self.packages is not None and newer.packages is not None:
            changes += _package_changes(self.packages, newer.packages)
        if not changes:
            return ""
        shown = changes[:_CHANGES_SHOWN]
        if len(changes) > len(shown):
            shown.append(f"and {len(changes) - len(shown):,} more")
        return one_line(f" ({', '.join(shown)})")


def controller_difference(before: Sequence[StoredController], now: Sequence[StoredController]) -> str:
    """Describe the first difference between two lists of controllers. Return "" if there is none."""
    earlier = {each.label: each for each in before}
    in_only_one = sorted(earlier.keys() ^ {each.label for each in now})
    if in_only_one:
        return f"the controllers differ ({', '.join(in_only_one[:5])})"
    for each in now:
        if not earlier[each.label].is_same_version(each):
            return f"the files of controller {each.label} differ{earlier[each.label].changes(each)}"
    return ""


def _file_changes(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    changes = []
    for name in sorted(before.keys() | now.keys()):
        if name not in before:
            changes.append(f"{name} is new")
        elif name not in now:
            changes.append(f"{name} is no longer part of it")
        elif before[name] != now[name]:
            changes.append(f"{name} was edited")
    return changes


def _package_changes(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    changes = []
    for name in sorted(before.keys() | now.keys()):
        old, new = before.get(name, "not installed"), now.get(name, "not installed")
        if old != new:
            changes.append(f"{name} was {old} and is now {new}")
    return changes
