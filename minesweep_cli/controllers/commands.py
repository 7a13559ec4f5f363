"""Finds the program that the `command` of a controller's manifest names, and works out how to start it.

If the machine lacks a bot's interpreter, this module raises a Fault of the kind "missing_tool", and `grade` then
refuses to give a mark. If the bot's author left their own program out, it raises an ordinary Fault, which earns 0.
"""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from minesweep_cli.controllers.building import SANDBOX_PATH, Builder, Program, installed, with_arguments
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.outcome import Fault

_SYSTEM_FOLDERS = SANDBOX_PATH.split(":")
_PYTHON_NAMES = ("python", "python3")
_ENV_NAMES = ("env", "/usr/bin/env")
_MAX_FIRST_LINE_BYTES = 256  # Linux reads no more of a script's first line.
# This matches a line such as `#!/usr/bin/env node`. It does not match one that sets variables or holds quotes.
_THROUGH_ENV = re.compile(r"#!\s*\S*/env\s+(?:-S\s+)?(?P<command>\w[\w.+-]*(?:\s[^'\"$\\]*)?)")


def program(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    """Return the command of a manifest. Its program is looked for in the controller's folder, and then on the PATH."""
    name, *arguments = controller.command
    if name in _ENV_NAMES and arguments and re.fullmatch(r"[^-=][^=]*", arguments[0]):
        name, *arguments = arguments  # `env` would look for this program only on the sandbox's PATH.
    if name in _PYTHON_NAMES:
        return _installed_program(name, arguments)
    own = _with_windows_ending(controller.path.parent / name)
    if os.path.isfile(own):
        if not (executable := shutil.which(own)):
            raise Fault("crash", f"cannot run {name}: make it executable, with chmod +x")
        return _own_program(str(executable), arguments, builder.confined)
    # A program is taken for an interpreter if the command gives it something to run, as `node bot.js` does.
    is_an_interpreter = any(not argument.startswith("-") for argument in arguments)
    if is_an_interpreter and os.path.isabs(name):
        raise Fault("crash", f"cannot run {name}: it is not there; install it", kind="missing_tool")
    if os.path.dirname(name) or (not is_an_interpreter and not shutil.which(name)):
        if controller.build:
            raise Fault("crash", f"cannot run {name}: `build` did not make it; name the program that it makes")
        if os.path.dirname(name):
            raise Fault("crash", f"cannot run {name}: it is not there; build it first, or give the manifest a `build`")
        raise Fault("crash", f"cannot run {name}: it is neither in the controller's folder nor on the PATH")
    return _installed_program(name, arguments)


def _installed_program(name: str, arguments: Sequence[str]) -> Program:
    """Return the command that starts a program from the user's PATH, with the right to read its installation."""
    if name in _PYTHON_NAMES:
        # The `python` on the PATH is often a shell script, which could not start in the sandbox.
        return Program([sys.executable, *arguments], [], {})
    found = installed(name, "it is neither in the controller's folder nor on the PATH; install it")
    return with_arguments(found, *arguments)


def _own_program(file: str, arguments: Sequence[str], is_confined: bool) -> Program:
    """Return the command that starts an executable file, which may be a script with a `#!` line.

    The operating system usually starts a script's interpreter. It cannot if the `#!` line has a Windows line end, or if
    the interpreter is on the user's PATH and not on the sandbox's. In those cases, the command that is returned begins
    with the interpreter.
    """
    # No path that the author chose is made readable, since it could name a rival's program.
    command = [file, *arguments]
    line = _first_line(file)
    if not re.match(r"#!\s*/", line):
        return Program(command, [], {})
    words = line.removeprefix("#!").split()
    installed(words[0], f"the first line of {Path(file).name} asks for it; install it")
    if through_env := _THROUGH_ENV.fullmatch(line):
        name, *options = through_env["command"].split()
        if not shutil.which(name, path=SANDBOX_PATH if is_confined else None):
            return _installed_program(name, [*options, *command])
    if shutil.which(os.path.basename(words[0])) == words[0] and os.path.dirname(words[0]) not in _SYSTEM_FOLDERS:
        return _installed_program(os.path.basename(words[0]), [*words[1:], *command])
    if line.endswith("\r\n"):
        return Program([*words, *command], [], {})
    return Program(command, [], {})


def _first_line(file: str) -> str:
    """Return a file's first line with its line end, or an empty string if the file cannot be read.

    The line is cut at any zero byte, since a path cannot hold one.
    """
    try:
        with open(file, "rb") as opened:
            return opened.readline(_MAX_FIRST_LINE_BYTES).decode(errors="replace").partition("\0")[0]
    except OSError:
        return ""  # A compiled program can run without being readable.


def _with_windows_ending(program: Path) -> Path:
    """Return a program's path with its Windows suffix added, such as `bot.exe` for `bot`.

    The path is returned unchanged on other systems, or if no file with a suffix from PATHEXT exists.
    """
    if sys.platform == "win32":
        for ending in os.environ.get("PATHEXT", ".EXE").split(";"):
            candidate = program.with_name(program.name + ending)
            if candidate.is_file():
                return candidate
    return program
