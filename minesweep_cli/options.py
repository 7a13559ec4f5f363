"""Defines the table of options, which lists everything that a user may choose for a run and for its report.

The commands, their help, the Python API, the settings in a results file and the printed rerun commands are all made
from this table. A new option needs one row here, and the code that uses it.
"""

# ruff: noqa: RUF009 (`_row` returns a dataclass field, as `field` does)

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, NewType, get_args

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import FirstClick
from minesweep_cli.layouts.formats import BOARD_FORMATS
from minesweep_cli.referee.settings import Isolation
from minesweep_cli.rubric import Rubric
from minesweep_cli.text import flag

Size = NewType("Size", int)  # A size is a number of bytes, which users type as 512MiB or 2GiB.
RankBy = Literal["median", "mean"]  # This says which time of won games ranks controllers that win equally often.

_SIZE = r"(?P<number>\d{1,15}(\.\d+)?) *((?P<prefix>[kmgt])(?P<unit>ib?|b)?|b)?"
_MIB = 1024**2
_GIB = 1024**3
_LEAST_MEMORY = 32 * _MIB


class Group(Enum):
    """Lists the headings under which `--help` groups the options."""

    COMMON = "Common options"
    GAMES = "Which games"
    GATES = "Verdict and gates"
    REPORT = "The report"
    FILE = "The results file"
    LIMITS = "Limits"
    SANDBOX = "The sandbox"
    MACHINES = "Cores and machines"


class Effect(Enum):
    """Classifies an option by how it affects the games. A results file stores and checks each class differently."""

    NONE = auto()  # The file does not keep the option.
    LAYOUTS = auto()  # The option chooses the layouts. The file keeps the layouts themselves.
    # The option picks a part of the run. `--update` inherits its value, and a printed rerun command omits it.
    PART = auto()
    STOPS = auto()  # The option decides when a comparison stops. `--update` does not inherit its value.
    RANKS = auto()  # The option decides the ranks. `--update` and `report` inherit its value, unless another is typed.
    GAMES = auto()  # The option can change a game. `--update` inherits its value, and refuses any other.
    LIMIT = auto()  # The option is treated as in GAMES, except that `--retry-faults` may increase its value.
    RIGHT = auto()  # The option grants controllers a right. The file records it, but only the user can grant it.


class Range(NamedTuple):
    """Holds the lower and upper bounds of a numeric option."""

    least: float
    most: float = math.inf
    excludes_least: bool = False

    def holds(self, number: float) -> bool:
        if self.excludes_least and number == self.least:
            return False
        return self.least <= number <= self.most

    def __str__(self) -> str:
        if self.excludes_least:
            return f"above {self.least:,}"
        if self.most == math.inf:
            return f"of {self.least:,} or more"
        return f"from {self.least:,} to {self.most:,}"


# These name the commands that take an option. "api" stands for the Python function `tournament`. The other
# Python functions take the options of their commands, as `keywords.py` says.
_PLAYING = ("run", "tournament", "compare", "api")
_PLAYING_AND_CHECK = (*_PLAYING, "check")
_LEADERBOARDS = ("run", "tournament", "report")
_ALL_REPORTS = (*_LEADERBOARDS, "compare")
_GRADING = (*_LEADERBOARDS, "grade")
_ABOVE_ZERO = Range(0, excludes_least=True)


class Row(NamedTuple):
    """Describes one option: its default, its help, its valid values and the commands that take it.

    Each instance is one row of `TABLE`, the table of options.
    """

    default: Any
    group: Group
    help: str
    effect: Effect = Effect.NONE
    commands: Sequence[str] = _PLAYING
    metavar: str | None = None  # The help calls the option's value by this word.
    is_path: bool = False
    short: str | None = None
    within: Range | None = None
    choices: Sequence[str] = ()
    is_config_only: bool = False  # Only the file of `--config` can set the option.
    type: Any = None  # This is filled in from the annotation in `Options`.


def _row(default: Any, group: Group, help_text: str, effect: Effect = Effect.NONE, **more: Any) -> Any:
    return field(default=default, metadata={"row": Row(default, group, help_text, effect, **more)})


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Options:
    """Holds the user's choices for a run and its report.

    Each field is the command-line option of the same name. The fields are in the order in which `--help` lists them.
    """

    layouts: tuple[str, ...] = _row(
        (), Group.COMMON, "The boards: a file, a folder or a bundled suite.  [default: {default_suite}]",
        Effect.LAYOUTS, commands=_PLAYING_AND_CHECK, metavar="SUITE")
    board_format: str | None = _row(
        None, Group.GAMES, "Read layout files in this format, and do not detect it.", Effect.LAYOUTS,
        commands=_PLAYING_AND_CHECK, choices=BOARD_FORMATS)
    games: int | None = _row(
        None, Group.COMMON, "Play the first N layouts of each suite.", Effect.LAYOUTS,
        metavar="N", within=Range(1, 100_000_000))
    seed: int | Literal["random"] | None = _row(
        None, Group.GAMES, "Generate other boards from this seed. `random` is a secret seed.", Effect.LAYOUTS,
        metavar="N|random")
    first_click: FirstClick | None = _row(
        None, Group.GAMES, "What the first click is sure to be on generated boards.  [default: the suite's rule]",
        Effect.LAYOUTS, commands=_PLAYING_AND_CHECK, choices=("safe", "opening", "any"))
    bot_seed: int = _row(0, Group.GAMES, "Seed the controllers' randomness.", Effect.GAMES, metavar="N")
    repeat: int = _row(1, Group.GAMES, "Play each layout N times.", Effect.GAMES, metavar="N", within=Range(1, 10_000))
    only: str | None = _row(
        None, Group.GAMES, "Play only the layout of this name, or #N for the Nth.", Effect.PART, metavar="LAYOUT")

    rank_by: RankBy | None = _row(
        None, Group.GATES, "The time that breaks a tie in wins.  [default: median]", Effect.RANKS,
        commands=[*_LEADERBOARDS, "api"], choices=get_args(RankBy))
    sequential: bool = _row(
        False, Group.GATES, "Stop as soon as the verdict is clear, or else after --games.", commands=["compare"])
    margin: float | None = _row(
        None, Group.GATES, "The smallest change in win rate that --sequential must find.  [default: 0.02]",
        Effect.STOPS, commands=["compare"], metavar="RATE", within=Range(0.0001, 0.5))
    adjust_luck: bool = _row(
        False, Group.GATES, "Judge by win rates with the luck of guesses taken out.", Effect.STOPS,
        commands=[*_ALL_REPORTS, "grade", "api"])
    min_win_rate: float | None = _row(
        None, Group.GATES, "Exit with status 1 if the win rate is below this, such as 0.9.",
        commands=_ALL_REPORTS, metavar="RATE", within=Range(0, 1))
    max_faults: int | None = _row(
        None, Group.GATES, "Exit with status 1 after more than N crashes, timeouts, bad answers and stalls.",
        commands=_ALL_REPORTS, metavar="N", within=Range(0))
    max_blunders: int | None = _row(
        None, Group.GATES, "Exit with status 1 after more than N blunders.",
        commands=_ALL_REPORTS, metavar="N", within=Range(0))
    max_slowdown: float | None = _row(
        None, Group.GATES, "Exit with status 1 if the candidate takes over FACTOR times as long.",
        commands=["compare"], metavar="FACTOR", within=_ABOVE_ZERO)
    allow_incomplete: bool = _row(False, Group.GATES, "Let gates judge unfinished results.", commands=_ALL_REPORTS)
    allow_new: bool = _row(
        False, Group.GATES, "If BASELINE holds no controller, let the candidate play alone.", commands=["compare"])

    per_game: bool = _row(False, Group.REPORT, "List every game too.", commands=[*_LEADERBOARDS, "api"])
    per_suite: bool = _row(False, Group.REPORT, "In CSV, a row for each controller and suite.", commands=_LEADERBOARDS)
    history: bool = _row(
        False, Group.REPORT, "Show earlier versions of controllers too.", commands=[*_LEADERBOARDS, "api"])
    hide_boards: bool = _row(
        False, Group.REPORT, "Leave out mines, seeds, paths and bots' output.", commands=_ALL_REPORTS)
    show_boards: bool = _row(
        False, Group.REPORT, "Show private boards even in a report for handing out.", commands=_ALL_REPORTS)
    each: str | None = _row(
        None, Group.COMMON, "Write each controller's own report into this folder.",
        commands=["report"], metavar="FOLDER", is_path=True)
    rubric: Rubric = _row((), Group.REPORT, "The points for each suite.", commands=_GRADING, is_config_only=True)
    late_penalty: float = _row(
        0.0, Group.REPORT, "The share of its mark that late work loses.",
        commands=_GRADING, metavar="SHARE", within=Range(0, 1))
    gradebook: str | None = _row(
        None, Group.COMMON, "Print this Canvas or Moodle sheet with the marks filled in.",
        commands=["grade"], metavar="SHEET", is_path=True)
    column: str | None = _row(
        None, Group.COMMON, "The column of --gradebook to fill in.", commands=["grade"], metavar="NAME")
    verbose: bool = _row(
        False, Group.REPORT, "Show what controllers print.", commands=["run", "tournament", "compare"], short="-v")

    out: str | None = _row(None, Group.COMMON, "Keep every game in this results file.", metavar="FILE", is_path=True)
    update: bool = _row(False, Group.COMMON, "Add to --out, and play only what is new.")
    retry_faults: bool = _row(False, Group.FILE, "With --update: play timeouts and crashes again.")
    ignore_env: tuple[str, ...] = _row(
        (), Group.FILE, "Accept that this --env value differs from the stored one.", metavar="NAME")
    resume: bool = _row(False, Group.FILE, "Finish the interrupted run in --out.")
    overwrite: bool = _row(False, Group.FILE, "Replace --out if it is a results file.")

    move_timeout: float = _row(
        10.0, Group.LIMITS, "The time for one answer.", Effect.LIMIT,
        commands=_PLAYING_AND_CHECK, metavar="SECONDS", within=_ABOVE_ZERO)
    game_timeout: float = _row(
        60.0, Group.LIMITS, "The time for all answers of a game.", Effect.LIMIT,
        commands=_PLAYING_AND_CHECK, metavar="SECONDS", within=_ABOVE_ZERO)
    load_timeout: float = _row(
        30.0, Group.LIMITS, "The time for loading.", Effect.LIMIT,
        commands=_PLAYING_AND_CHECK, metavar="SECONDS", within=_ABOVE_ZERO)
    memory: Size = _row(
        2 * _GIB, Group.LIMITS, "The memory of a controller's process.", Effect.LIMIT,
        commands=_PLAYING_AND_CHECK, metavar="SIZE")
    max_ignored: int | None = _row(
        None, Group.LIMITS, "A game is lost after N useless moves in a row.  [default: 1000]", Effect.GAMES,
        commands=_PLAYING_AND_CHECK, metavar="N", within=Range(1, 100_000_000))
    no_withdrawal: bool = _row(
        False, Group.LIMITS, "Play every game, even if a controller keeps timing out.", Effect.LIMIT)

    isolation: Isolation | None = _row(
        None, Group.SANDBOX, "How controllers are confined. `none` is for debuggers.  [default: sandbox]",
        Effect.RIGHT, commands=_PLAYING_AND_CHECK, choices=get_args(Isolation))
    fresh_process: bool = _row(False, Group.SANDBOX, "Give every game a new process.", Effect.GAMES)
    allow_read: tuple[str, ...] = _row(
        (), Group.SANDBOX, "Let confined controllers read this too.", Effect.RIGHT,
        commands=_PLAYING_AND_CHECK, metavar="PATH", is_path=True)
    env: tuple[str, ...] = _row(
        (), Group.SANDBOX, "Pass this variable to confined controllers.", Effect.RIGHT,
        commands=_PLAYING_AND_CHECK, metavar="NAME")
    allow_network: bool = _row(
        False, Group.SANDBOX, "Let confined controllers open IP connections.", Effect.RIGHT,
        commands=_PLAYING_AND_CHECK)

    jobs: int | None = _row(
        None, Group.MACHINES, "Play N games at a time.  [default: all cores]",
        metavar="N", short="-j", within=Range(1, 1024))
    shard: str | None = _row(
        None, Group.MACHINES, "Play part I of N; `merge` joins their results.", Effect.PART, metavar="I/N")
    cluster: str | None = _row(
        None, Group.MACHINES, "Play on a Dask cluster: tcp://HOST:PORT, or local.", metavar="ADDRESS")

    config: str | None = _row(
        None, Group.COMMON, "Read options from this YAML file.",
        commands=[*_ALL_REPORTS, "check", "grade"], metavar="FILE", is_path=True)
    # fmt: on

    def __post_init__(self) -> None:
        for name in TABLE:
            check_value(name, getattr(self, name))
        _refuse_contradictions(self)

    def values(self, *effects: Effect) -> dict[str, Any]:
        """Return a dict from option name to value, for the options that have any of the given effects."""
        return {name: getattr(self, name) for name in names_with(*effects)}

    @property
    def shard_numbers(self) -> tuple[int, int]:
        """Return the I and the N of `--shard I/N`. A whole run is shard 1 of 1."""
        return (1, 1) if self.shard is None else _parse_shard(self.shard)


TABLE: dict[str, Row] = {each.name: each.metadata["row"]._replace(type=each.type) for each in fields(Options)}
# A results file keeps the options that have these effects, and calls them its settings.
STORED = (Effect.PART, Effect.STOPS, Effect.RANKS, Effect.GAMES, Effect.LIMIT, Effect.RIGHT)


def names_with(*effects: Effect) -> list[str]:
    return [name for name, row in TABLE.items() if row.effect in effects]


def only_given(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options without those whose value is None, False or an empty list, which count as not given."""
    return {name: value for name, value in values.items() if value is not None and value is not False and value != ()}


def check_value(name: str, value: Any) -> None:
    """Refuse a value that is outside its option's range or choices."""
    row = TABLE[name]
    if value is None:
        return
    if name == "shard":
        _parse_shard(value)
    if row.within and not row.within.holds(value):
        what = "a number of seconds" if row.metavar == "SECONDS" else "a number"
        raise InputError(f"{flag(name)} is {spelled(name, value)}; give {what} {row.within}")
    if row.choices and value not in row.choices:
        raise InputError(f"{flag(name)} is {value}; give one of {', '.join(row.choices)}")


def _parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,5})\s*/\s*(\d{1,5})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f'--shard is "{text}"; give I/N with I from 1 to N, such as 2/4')
    return int(found[1]), int(found[2])


def is_higher(limit: float | None, other: float | None) -> bool:
    """Tell whether `limit` is higher than `other`. None means "unlimited", and so is higher than any number."""
    if other is None:
        return False
    return limit is None or limit > other


def _refuse_contradictions(options: Options) -> None:
    modes = [flag(name) for name in ("resume", "update", "overwrite") if getattr(options, name)]
    if modes and not options.out:
        raise InputError(f"{modes[0]} needs a file; add --out FILE")
    if len(modes) > 1:
        raise InputError(f"{' and '.join(modes)} each say what to do with an existing file; give one of them")
    if options.retry_faults and not options.update:
        raise InputError("--retry-faults replaces stored games; add --out FILE --update")
    if options.margin and not options.sequential:
        raise InputError("--margin belongs to the sequential test; add --sequential")
    if options.hide_boards and options.show_boards:
        raise InputError("--hide-boards and --show-boards say the opposite of each other; give one of them")
    if options.seed == "random" and options.shard:
        raise InputError("--seed random would give each shard other boards; give them all one long, secret number")
    for name in ("fresh_process", "cluster"):
        if options.isolation == "none" and getattr(options, name):
            raise InputError(f"{flag(name)} needs other processes, and --isolation none has none; give one of them")
    if options.allow_network and options.cluster:
        raise InputError(
            "--allow-network would let a controller ask the scheduler of --cluster for the layouts; "
            "give one of them, or use --shard for several machines"
        )
    for name in ("only", "sequential"):
        if options.shard and getattr(options, name):
            raise InputError(f"--shard splits a whole run, so it cannot go with {flag(name)}")


def parse_size(text: str | int) -> Size:
    """Convert a size such as "512MiB" to a number of bytes. GB is a power of 1000; G and GiB are powers of 1024."""
    found = re.fullmatch(_SIZE, str(text).strip().lower())
    if found:
        base = 1000 if found["unit"] == "b" else 1024
        power = {None: 0, "k": 1, "m": 2, "g": 3, "t": 4}[found["prefix"]]
        size = int(float(found["number"]) * base**power)
        if _LEAST_MEMORY <= size < 2**62:
            return Size(size)
    raise InputError(f'--memory is "{text}"; give a size of 32MiB or more, like 512MiB or 2GiB')


def spelled(name: str, value: Any) -> str:
    """Return an option's value as a user would type it."""
    if TABLE[name].type is Size and isinstance(value, int):
        for unit, size in (("GiB", _GIB), ("GB", 1000**3), ("MiB", _MIB), ("MB", 1000**2)):
            if value % size == 0:
                return f"{value // size}{unit}"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value)


def as_arguments(values: Mapping[str, Any]) -> list[str]:
    """Return the command-line arguments that set the options to these values, omitting options at their defaults."""
    words = []
    for name, row in TABLE.items():
        value = values.get(name, row.default)
        if value == row.default:
            continue
        if value is True:
            words.append(flag(name))
        elif isinstance(value, tuple | list):
            for item in value:
                words += [flag(name), str(item)]
        else:
            words += [flag(name), spelled(name, value)]
    return words
