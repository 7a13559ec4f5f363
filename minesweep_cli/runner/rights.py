"""Rights come from the user. A results file remembers which rights its games had, but it never grants them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli import bundled
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.signatures import COLLECTED
from minesweep_cli.text import command_line

RIGHTS = ("isolation", "allow_read", "env", "allow_network")


class Lacking(NamedTuple):
    """The rights that the games in a results file had, and that a command does not grant."""

    store: Store
    allow_read: list[str]
    env: list[str]
    allow_network: bool

    @classmethod
    def of(cls, store: Store, fresh: Setup) -> "Lacking":
        then, now = store.setup.settings, fresh.settings
        readable = set(map(os.path.abspath, now["allow_read"]))
        return cls(
            store,
            allow_read=[path for path in then["allow_read"] if os.path.abspath(path) not in readable],
            env=[name for name in then["env"] if name not in now["env"]],
            allow_network=then["allow_network"] and not now["allow_network"],
        )

    @property
    def options(self) -> list[str]:
        words = []
        for path in self.allow_read:
            words += ["--allow-read", path]
        for name in self.env:
            words += ["--env", name]
        if self.allow_network:
            words.append("--allow-network")
        return words

    def added_to(self, fresh: Setup) -> Setup:
        """Return the setup with these rights added. An update that plays nothing must keep them in the file."""
        rights = {
            "allow_read": fresh.settings["allow_read"] + self.allow_read,
            "env": fresh.settings["env"] + self.env,
            "allow_network": fresh.settings["allow_network"] or self.allow_network,
        }
        return fresh._replace(
            settings=fresh.settings | rights,
            arguments=fresh.arguments + self.options,
            env_digests={name: value for name, value in self.store.setup.env_digests.items() if name in self.env}
            | fresh.env_digests,
        )

    def refuse(self) -> None:
        if self.options:
            raise InputError(
                f"{self.store.path}: its games were played with rights that a file cannot grant; "
                f"if you trust these controllers with them, add {command_line(self.options)}"
            )


def people_among(locations: Sequence[str]) -> int:
    """Count the controllers at these paths that are not ours. The versions and variants of one count once."""
    return sum(1 for location in set(locations) if location and not _is_a_copy_of_ours(location))


def is_collected(controller: ControllerSpec) -> bool:
    """Tell whether `collect` wrote the controller's folder, or one above it."""
    if not controller.location:
        return False
    home = Path(controller.location)
    return any(os.path.exists(folder / COLLECTED) for folder in (home, *home.parents))


def refuse_strangers(
    controllers: Sequence[ControllerSpec], *, is_contest: bool, gives_marks: bool, obstacle: str
) -> None:
    """Refuse to play other people's code without the sandbox. A contest ranks several people's controllers."""
    if any(map(is_collected, controllers)):
        rule = "collected submissions need the sandbox"
    elif gives_marks:
        rule = "--format gradescope needs the sandbox"
    elif is_contest:
        rule = "a tournament of several people's controllers needs the sandbox"
    else:
        return
    raise InputError(
        f"{rule}, and there is none here, as {obstacle}; play on a machine that has one, "
        "or add --isolation process to give these controllers all your rights"
    )


def _is_a_copy_of_ours(location: str) -> bool:
    """Tell whether a folder holds a bundled controller and nothing else, as those in a clone of minesweep do."""
    folder = Path(location)
    ours = bundled.controllers().get(folder.name)
    try:
        if not ours or set(os.listdir(folder)) - {"__pycache__", ".DS_Store"} != {ours.name}:
            return False
        return (folder / ours.name).read_bytes() == ours.read_bytes()
    except OSError:
        return False
