"""The command that runs a controller which is not Python."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import Fault


class Program(NamedTuple):
    command: list[str]
    readable: list[str]  # beyond what every controller may read
    env: dict[str, str]


def program_for(controller: ControllerSpec, build_timeout: float) -> Program | None:
    if controller.interface == "dotnet":
        from minesweep_cli.controllers.dotnet import prepare

        return prepare(controller, build_timeout)
    if controller.interface != "command":
        return None
    name, *arguments = controller.command
    own = controller.path.parent / name
    if name in ("python", "python3"):  # often a shell script in disguise, which could not start in the sandbox
        return Program([sys.executable, *arguments], [], {})
    if os.path.isfile(own) or os.path.dirname(name):
        # Nothing more is made readable for a path, since it could name a rival's program.
        if found := shutil.which(own):
            return Program([str(found), *arguments], [], {})
        mend = "make it executable, with chmod +x" if os.path.isfile(own) else "it is not there; build it first"
        raise Fault("crash", f"cannot run {name}: {mend}")
    if found := shutil.which(name):
        return Program([found, *arguments], runtime_of(found), {})
    raise Fault("crash", f"cannot run {name}: it is neither in the controller's folder nor on the PATH; install it")


def runtime_of(program: str) -> list[str]:
    """An interpreter, and the libraries of its installation."""
    real = Path(program).resolve()
    beside = ("lib", "lib64", "libexec", "conf", "etc/mono") if real.parent.name == "bin" else ()
    return [str(real), *(str(real.parents[1] / name) for name in beside)]
