"""Runs the `build` of a manifest on a copy of the controller's files, and returns the controller that results.

Unlike a compiler that we choose, such a build runs code that the controller's author wrote. So the folder that it
leaves behind is as untrusted as a submission.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import NoReturn

from minesweep_cli.controllers.building import SANDBOX_PATH, Builder, Program, contents_of, installed, runtime_of
from minesweep_cli.controllers.compiler_output import describe_failure, program_not_found
from minesweep_cli.controllers.files import Bounds, with_files
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.outcome import Fault
from minesweep_cli.temporary import entries_below

# A build may run these programs from anywhere on the user's PATH without naming them, as a Makefile does.
_USUAL_TOOLS = ("cc", "c++", "gcc", "g++", "clang", "clang++", "make", "javac", "jar", "java", "rustc", "cargo", "node")
_BUILD_ENV = {
    "MAKEFLAGS": "-B",  # This remakes every target, since any file may be left over from a build by hand.
    # Java would otherwise begin with a heap of 1/64 of the machine's memory, which can be more than a build may use.
    "JAVA_TOOL_OPTIONS": "-Xms16m -XX:+UseSerialGC -XX:-UsePerfData",
}


def built(controller: ControllerSpec, builder: Builder) -> ControllerSpec:
    """Return the controller as it lies in the cache after its `build`. Raise Fault if the build fails."""
    files = controller.files
    sources = contents_of(controller, files.names)
    recipe = controller.build, files.folders, files.links, _tool_versions(controller)
    folder = builder.cached(sources, recipe, partial(_build, controller, builder, sources))
    copy = controller._replace(path=folder / controller.path.name, location="", origin=str(folder))
    # The sources are passed as allowed paths, so that a file such as a README stays listed if the user allowed it.
    # They must not be resolved, as the build may have put links in their place.
    own_files = tuple(str(folder / name) for name in sources)
    # The copy is listed as if it had no `build`. Otherwise a folder such as Cargo's `target` would be left out.
    listed = with_files(
        copy._replace(build=()), Bounds(secrets={}, allowed=own_files, follows_links=not builder.confined)
    )
    if listed.problem:
        raise Fault("crash", listed.problem)
    return copy._replace(files=listed.files._replace(secrets=files.secrets, layout_prints=files.layout_prints))


def _build(controller: ControllerSpec, builder: Builder, sources: dict[str, bytes], folder: Path) -> None:
    """Run each command of the controller's `build` in `folder`, to which the sources have been written."""
    for name in controller.files.folders:
        (folder / name).mkdir(exist_ok=True)
    for name, target in controller.files.links:
        (folder / name).symlink_to(folder / target, target_is_directory=True)
    _date_the_sources(folder, sources)
    shell = _shell(controller, folder.parent / "tools", builder.confined)
    _make_usable(folder, builder.confined)
    for command in controller.build:
        failure = builder.run(shell._replace(command=[*shell.command, command]), folder, None)
        if failure:
            if name := program_not_found(failure.output):
                _refuse_a_missing_tool(name, folder)
            message = describe_failure(failure.output, f"`{command}` {failure.ending}")
            raise Fault("crash", message, kind="failed_build")
        _make_usable(folder, builder.confined)


def _date_the_sources(folder: Path, sources: dict[str, bytes]) -> None:
    """Give all text files one date, and all binary files an earlier one.

    A binary file may be left over from a build by hand. `javac` would keep it unless its source is newer.
    """
    now = folder.stat().st_mtime
    for name, content in sources.items():
        date = now - (120 if b"\0" in content else 60)
        os.utime(folder / name, (date, date))


def _make_usable(folder: Path, is_confined: bool) -> None:
    """Make each file in a build's folder executable, and each link within the folder relative.

    A program in the sandbox cannot change a file's mode, and the folder is renamed when the build is complete. A link
    by which a confined build leads out of its folder is deleted, so that no code of ours can follow it.
    """
    targets = {}
    for entry in entries_below(folder):
        if entry.is_symlink():
            targets[Path(entry.path)] = Path(os.path.realpath(entry.path))
        elif entry.is_file():
            os.chmod(entry.path, 0o700)
    for link, target in targets.items():
        if target.is_relative_to(folder):
            link.unlink()
            link.symlink_to(os.path.relpath(target, link.parent), target_is_directory=target.is_dir())
        elif is_confined:
            link.unlink()


def _shell(controller: ControllerSpec, tools_folder: Path, is_confined: bool) -> Program:
    """Return the shell that runs a command of the controller's `build`, which is to be its last argument.

    The sandbox's PATH lacks the user's own folders. So each tool gets a short script in `tools_folder` that starts it.
    """
    if sys.platform == "win32":
        return Program([os.environ.get("COMSPEC", "cmd.exe"), "/d", "/s", "/c"], [], _BUILD_ENV)
    ours = Program([sys.executable], [], {})
    tools = {"python": ours, "python3": ours}
    tools["mkdir"] = Program(["/bin/mkdir", "-p"], [], {})  # `make -B` also remakes a folder that exists.
    if is_confined:
        tools = {name: _tool(name) for name in _installed_tools(controller)} | tools
    tools_folder.mkdir()
    readable = [str(tools_folder)]
    env = {"PATH": f"{tools_folder}:{SANDBOX_PATH if is_confined else os.environ.get('PATH', SANDBOX_PATH)}"}
    for name, tool in tools.items():
        (tools_folder / name).write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(tool.command)} "$@"\n'))
        (tools_folder / name).chmod(0o700)
        readable += tool.readable
        env |= tool.env
    return Program(["/bin/sh", "-e", "-c"], readable, _BUILD_ENV | env)


def _installed_tools(controller: ControllerSpec) -> dict[str, str]:
    """Return the path of each program on the user's PATH that the controller's `build` may run, by its name."""
    words = re.findall(r"\w[\w.+-]*", " ".join(controller.build))
    return {name: path for name in (*_USUAL_TOOLS, *words) if (path := shutil.which(name))}


def _tool_versions(controller: ControllerSpec) -> list[tuple[str, int]]:
    """Return the path and the date of each tool of a build, so that a changed compiler builds the controller anew."""
    return [(os.path.realpath(path), os.stat(path).st_mtime_ns) for path in _installed_tools(controller).values()]


def _tool(name: str) -> Program:
    """Return a program from the user's PATH. For a proxy of rustup's, return the real program of its toolchain."""
    tool = installed(name, "install it")
    rustup = Path(tool.command[0]).with_name("rustup")
    if not rustup.exists() or not rustup.samefile(tool.command[0]):
        return tool
    # In the controller's folder, a `rust-toolchain.toml` could make rustup name any program.
    real = subprocess.run([rustup, "which", name], cwd="/", capture_output=True, text=True).stdout.strip()
    return Program([real], runtime_of(real), {}) if real else tool


def _refuse_a_missing_tool(name: str, folder: Path) -> NoReturn:
    """Raise a Fault for a program that a build could not find.

    The machine is blamed, unless the controller has a file of that name and only left out the "./" before it.
    """
    if os.path.lexists(folder / name):
        raise Fault("crash", f"cannot run {name}: write ./{name} for a program in the controller's folder")
    installed(name, "its build needs it; install it")
    advice = f"in the sandbox, a build finds it only if `build` names it; begin with `{name} --version`"
    raise Fault("crash", f"cannot run {name}: {advice}", kind="missing_tool")
