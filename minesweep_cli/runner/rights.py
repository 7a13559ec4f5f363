"""Decides which rights, such as network access, a run's controllers get.

Only the user can grant a right. A results file records the rights that its games had, but never grants them.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from minesweep_cli import bundled
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.options import TABLE, Effect, Options, as_arguments, names_with
from minesweep_cli.referee.settings import Isolation, Settings
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.signatures import COLLECTED
from minesweep_cli.text import command_line
from minesweep_cli.worker import sandbox

_VERBOSE_OUTPUT_CAP = 64 * 1024


def referee_settings(options: Options) -> Settings:
    """Return the limits and the rights that referees apply to controllers.

    Each setting comes from the option that has the same name.
    """
    for path in options.allow_read:
        if not os.path.exists(path):
            raise InputError(f"--allow-read {path}: no such file or folder; correct the path")
    for name in options.env:
        if name not in os.environ:
            raise InputError(f"--env {name.partition('=')[0]}: give just the name of a variable that is set")
    values = {name: getattr(options, name) for name in Settings._fields if name in TABLE}
    values["isolation"] = _isolation(options)
    values["allow_read"] = tuple(map(os.path.abspath, options.allow_read))
    values["env"] = tuple((name, os.environ[name]) for name in options.env)
    if options.verbose:
        values["output_cap"] = _VERBOSE_OUTPUT_CAP
    return Settings(**values)


def _isolation(options: Options) -> Isolation:
    """Return the level of isolation that the user chose, or by default the strongest level that is available."""
    if options.isolation in ("process", "none"):
        return options.isolation
    if options.cluster not in (None, "local"):  # The cluster's own workers refuse to play if they have no sandbox.
        return "sandbox"
    obstacle = sandbox.unavailable()
    if obstacle and options.isolation == "sandbox":
        raise InputError(f"--isolation sandbox: {obstacle}; for code that you trust, use --isolation process")
    return "process" if obstacle else "sandbox"


class Lacking(NamedTuple):
    """Holds the rights, such as network access, that a file's games had but that the current command does not grant."""

    store: Store
    rights: dict[str, Any]  # This maps each option's name to the value, or the values, that the command lacks.

    @classmethod
    def of(cls, store: Store, fresh: Setup) -> "Lacking":
        """Return the rights that the stored games had, and that are missing from the command's setup, `fresh`."""
        rights: dict[str, Any] = {}
        for name in names_with(Effect.RIGHT):
            then, now = store.setup.settings[name], fresh.settings[name]
            if isinstance(then, tuple):
                spelling = os.path.abspath if TABLE[name].is_path else str
                granted = set(map(spelling, now))
                if missing := tuple(value for value in then if spelling(value) not in granted):
                    rights[name] = missing
            elif then and not now:
                rights[name] = then
        return cls(store, rights)

    @property
    def arguments(self) -> list[str]:
        """Return the command-line words that would grant these rights."""
        return as_arguments(self.rights)

    def added_to(self, fresh: Setup) -> Setup:
        """Return the setup with the missing rights added to it.

        An update that plays no games need not grant these rights, but the results file must still record them.
        """
        joined = {}
        for name, lacking in self.rights.items():
            joined[name] = fresh.settings[name] + lacking if isinstance(lacking, tuple) else lacking
        stored_digests = self.store.setup.env_digests
        digests = {name: stored_digests[name] for name in self.rights.get("env", ()) if name in stored_digests}
        return replace(
            fresh,
            settings=fresh.settings | joined,
            rerun_options=fresh.rerun_options | joined,
            env_digests=digests | fresh.env_digests,
        )

    def refuse(self) -> None:
        if self.rights:
            raise InputError(
                f"{self.store.path}: its games were played with rights that a file cannot grant; "
                f"if you trust these controllers with them, add {command_line(self.arguments)}"
            )


def people_among(locations: Sequence[str]) -> int:
    """Count the different controllers at these paths, without the bundled ones and their copies.

    Controllers that have the same path, such as two git revisions of one bot, count once.
    """
    return sum(1 for location in set(locations) if location and not _is_a_copy_of_ours(location))


def is_collected(controller: ControllerSpec) -> bool:
    """Tell whether the controller is in a folder written by the `collect` command, which gathers submissions."""
    return collected_folder(controller) is not None


def collected_folder(controller: ControllerSpec) -> Path | None:
    """Return the person's folder, written by `collect`, in which the controller lies, or None if there is none.

    The outermost such folder counts, because a submission may hold a forged record further in.
    """
    if not controller.location:
        return None
    home = Path(controller.location)
    return next((folder for folder in (*reversed(home.parents), home) if os.path.exists(folder / COLLECTED)), None)


def without_the_sandbox(controllers: Sequence[ControllerSpec], *, is_contest: bool, gives_marks: bool) -> str:
    """Return the notice that this machine has no sandbox. Refuse instead if the controllers are other people's.

    A contest is a tournament of several people's controllers.
    """
    obstacle = sandbox.unavailable()
    if any(map(is_collected, controllers)):
        rule = "collected submissions need the sandbox"
    elif gives_marks:
        rule = "--format gradescope needs the sandbox"
    elif is_contest:
        rule = "a tournament of several people's controllers needs the sandbox"
    else:
        return f"No sandbox, as {obstacle}: controllers run with all your rights."
    raise InputError(
        f"{rule}, and there is none here, as {obstacle}; play on a machine that has one, "
        "or add --isolation process to give these controllers all your rights"
    )


def _is_a_copy_of_ours(location: str) -> bool:
    """Tell whether a folder holds an exact copy of a bundled controller and nothing else.

    The controllers' folders in a git clone of minesweep are such copies.
    """
    folder = Path(location)
    ours = bundled.controllers().get(folder.name)
    try:
        if not ours or set(os.listdir(folder)) - {"__pycache__", ".DS_Store"} != {ours.name}:
            return False
        return (folder / ours.name).read_bytes() == ours.read_bytes()
    except OSError:
        return False
