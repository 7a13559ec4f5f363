"""The command that runs a controller which is not Python."""

import os
import shutil
import sys
from typing import NamedTuple

from minesweep_cli.game.record import Fault
from minesweep_cli.referee.access import runtime_of
from minesweep_cli.referee.settings import Entrant, Settings


class Program(NamedTuple):
    command: list[str]
    readable: list[str]  # beyond what every controller may read
    env: dict[str, str]


def program_for(entrant: Entrant, settings: Settings) -> Program | None:
    if entrant.interface == "dotnet":
        from minesweep_cli.referee.dotnet import prepare

        return Program(*prepare(entrant, settings.load_timeout))
    if entrant.interface != "command":
        return None
    name, *arguments = entrant.command
    own = entrant.path.parent / name
    if name in ("python", "python3"):  # often a shell script in disguise, which could not start in the sandbox
        return Program([sys.executable, *arguments], [], {})
    if os.path.isfile(own) or os.path.dirname(name):
        # A path earns no further reading: it could name a rival's program.
        if found := shutil.which(own):
            return Program([str(found), *arguments], [], {})
        mend = "make it executable, with chmod +x" if os.path.isfile(own) else "it is not there; build it first"
        raise Fault("crash", f"cannot run {name}: {mend}")
    if found := shutil.which(name):
        return Program([found, *arguments], runtime_of(found), {})
    raise Fault("crash", f"cannot run {name}: it is neither in the controller's folder nor on the PATH; install it")
