"""Everything that a user may choose for a run, checked in one place."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import get_args

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import FirstClick
from minesweep_cli.referee.settings import Isolation, Settings
from minesweep_cli.text import flag
from minesweep_cli.worker import sandbox

_DEFAULT = Settings()
_MIN_MEMORY = 32 * 1024**2
_RANGES = {"games": 100_000_000, "repeat": 10_000, "jobs": 1024, "max_ignored": 100_000_000}
# The options that decide which games are played, and how they end.
_DECISIVE = (
    *("bot_seed", "repeat", "isolation", "fresh_process", "no_withdrawal"),
    *("move_timeout", "game_timeout", "load_timeout", "memory", "max_ignored", "allow_network"),
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is the command-line option of that name."""

    layouts: Sequence[str] = ()
    default_suite: str = bundled.DEFAULT_SUITE  # This is no option. It is played where no layouts are named or stored.
    board_format: str | None = None
    games: int | None = None
    seed: int | str | None = None  # or "random"
    first_click: FirstClick | None = None
    bot_seed: int = 0
    repeat: int = 1
    only: str | None = None
    jobs: int | None = None
    shard: str | None = None
    cluster: str | None = None
    isolation: Isolation | None = None
    move_timeout: float = _DEFAULT.move_timeout
    game_timeout: float = _DEFAULT.game_timeout
    load_timeout: float = _DEFAULT.load_timeout
    memory: str | int = "2GiB"
    fresh_process: bool = False
    no_withdrawal: bool = False
    max_ignored: int | None = None
    allow_read: Sequence[str] = ()
    allow_network: bool = False
    env: Sequence[str] = ()
    out: str | os.PathLike[str] | None = None
    resume: bool = False
    update: bool = False
    retry_faults: bool = False
    ignore_env: Sequence[str] = ()
    overwrite: bool = False
    margin: float | None = None  # of `compare --sequential`
    adjust_luck: bool = False
    verbose: bool = False

    def __post_init__(self) -> None:
        for name, most in _RANGES.items():
            if (value := getattr(self, name)) is not None and not 1 <= value <= most:
                raise InputError(f"{flag(name)} is {value}; give a number from 1 to {most:,}")
        for name in ("move_timeout", "game_timeout", "load_timeout"):
            if not getattr(self, name) > 0:
                raise InputError(f"{flag(name)} is {getattr(self, name):g}; give a number of seconds above 0")
        for name, choices in (("isolation", get_args(Isolation)), ("first_click", get_args(FirstClick))):
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"{flag(name)} is {getattr(self, name)}; give one of {', '.join(choices)}")
        modes = [flag(name) for name in ("resume", "update", "overwrite") if getattr(self, name)]
        if modes and not self.out:
            raise InputError(f"{modes[0]} needs a file; add --out FILE")
        if len(modes) > 1:
            raise InputError(f"{' and '.join(modes)} each say what to do with an existing file; give one of them")
        if self.retry_faults and not self.update:
            raise InputError("--retry-faults replaces stored games; add --out FILE --update")
        if self.seed == "random" and self.shard:
            raise InputError("--seed random would give each shard other boards; give them all one long, secret number")
        for name in ("fresh_process", "cluster"):
            if self.isolation == "none" and getattr(self, name):
                raise InputError(f"{flag(name)} needs other processes, and --isolation none has none; give one of them")
        if self.allow_network and self.cluster:
            raise InputError(
                "--allow-network would let a controller ask the scheduler of --cluster for the layouts; "
                "give one of them, or use --shard for several machines"
            )
        if self.shard and (self.only or self.margin):
            raise InputError(
                f"--shard splits a whole run, so it cannot go with {'--only' if self.only else '--sequential'}"
            )

    @property
    def shard_numbers(self) -> tuple[int, int]:
        found = re.fullmatch(r"\s*(\d{1,5})\s*/\s*(\d{1,5})\s*", "1/1" if self.shard is None else self.shard)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f'--shard is "{self.shard}"; give I/N with I from 1 to N, such as 2/4')
        return int(found[1]), int(found[2])

    def settings(self) -> Settings:
        for path in self.allow_read:
            if not os.path.exists(path):
                raise InputError(f"--allow-read {path}: no such file or folder; correct the path")
        return Settings(
            isolation=self._isolation(),
            allow_read=tuple(map(os.path.abspath, self.allow_read)),
            env=tuple(map(_variable, self.env)),
            move_timeout=self.move_timeout,
            game_timeout=self.game_timeout,
            load_timeout=self.load_timeout,
            memory=parse_size(self.memory),
            fresh_process=self.fresh_process,
            bot_seed=self.bot_seed,
            max_ignored=self.max_ignored,
            allow_network=bool(self.allow_network),
            output_cap=_DEFAULT.output_cap * (8 if self.verbose else 1),
        )

    def _isolation(self) -> Isolation:
        elsewhere = self.cluster not in (None, "local")  # its workers say whether they have a sandbox
        if self.isolation in ("process", "none") or elsewhere or not (obstacle := sandbox.unavailable()):
            return self.isolation or "sandbox"
        if self.isolation:
            raise InputError(f"--isolation sandbox: {obstacle}; for code that you trust, use --isolation process")
        return "process"

    def arguments(self) -> list[str]:
        """The command-line options that give these games again, apart from those that choose the layouts."""
        repeated = {"allow_read": self.allow_read, "env": self.env}
        words = [word for name, values in repeated.items() for value in values for word in (flag(name), value)]
        for name in _DECISIVE:
            if (value := getattr(self, name)) != getattr(Options, name):
                words += [flag(name)] if value is True else [flag(name), str(value)]
        return words


def usable_cores() -> int:
    """A container may see many more cores than it may use, and would starve its controllers."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, ceil(quota / period))
    return cores


def _variable(name: str) -> tuple[str, str]:
    if name not in os.environ:
        raise InputError(f"--env {name.partition('=')[0]}: give just the name of a variable that is set")
    return name, os.environ[name]


def parse_size(text: str | int) -> int:
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *(?:([kmgt])(ib?|b)?|b)?", str(text).strip().lower())
    if found:
        base = 1000 if found[3] == "b" else 1024
        size = int(float(found[1]) * base ** " kmgt".index(found[2] or " "))
        if _MIN_MEMORY <= size < 2**62:
            return size
    raise InputError(f'--memory is "{text}"; give a size of 32MiB or more, like 512MiB or 2GiB')
