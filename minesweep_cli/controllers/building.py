"""Compiles a controller's sources into a cache. Each build happens in a folder that holds nothing but its sources."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.compiler_output import describe_failure
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.outcome import Fault
from minesweep_cli.temporary import cache_folder, remove_folder

# A host is a small program of ours that passes the referee's requests to a controller in C#, Java or C++.
HOSTS = Path(__file__).with_name("hosts")
SANDBOX_PATH = "/usr/local/bin:/usr/bin:/bin"  # This is the value of the variable PATH in the sandbox.
_MAX_SOURCE_BYTES = 32 * 1024**2
_SOURCE_LEVELS = 3  # Sources are looked for in the controller's folder, and in two levels of folders below it.
_DOTNET_ENV = {
    "DOTNET_EnableDiagnostics": "0",  # Diagnostics would open a socket, which the sandbox forbids.
    "DOTNET_EnableWriteXorExecute": "0",  # This feature would map a file far larger than the sandbox allows.
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_NOLOGO": "1",
}


class Program(NamedTuple):
    """A command that starts a compiler or a controller, with what that command needs in order to run."""

    command: list[str]
    readable: list[str]  # The program must be able to read these paths, beside those that every controller may read.
    env: dict[str, str]  # These variables are added to the program's environment.


class Failure(NamedTuple):
    """Describes a compiler that has failed."""

    ending: str  # This says how the compiler ended, as in "exited with status 1".
    output: str


class Builder(NamedTuple):
    """Runs compilers, and keeps what they make in the cache."""

    # This function runs a compiler in a folder, within a number of seconds. It raises Fault if that passes a limit.
    run: Callable[[Program, Path, float | None], Failure | None]
    confined: bool  # This is true if compilers run in the sandbox.

    def build(self, files: Mapping[str, bytes], attempts: Sequence[Program], seconds: float | None = None) -> Path:
        """Write the files to a folder of the cache, compile them there, and return that folder.

        `attempts` are compiler commands, which are tried in order until one succeeds. Without `seconds`, each of them
        is limited by --load-timeout.
        """
        return self.cached(files, [each.command for each in attempts], partial(self._compile, attempts, seconds))

    def cached(self, files: Mapping[str, bytes], recipe: object, make: Callable[[Path], None]) -> Path:
        """Return the folder of the cache that holds a build. If there is none yet, call `make` on a copy of the files.

        `recipe` is a value that holds all else on which the build depends, such as its commands.
        """
        done = _cache() / self._cache_key(files, recipe)
        if done.exists():
            return done
        # The folder gets its final name only when the build is complete, so that no other job finds half a build.
        parent = Path(tempfile.mkdtemp(dir=done.parent))
        try:
            folder = parent / "build"
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            make(folder)
            with suppress(OSError):  # The name is taken if another job has finished the same build first.
                folder.rename(done)
        finally:
            remove_folder(parent)
        return done

    def _cache_key(self, files: Mapping[str, bytes], recipe: object) -> str:
        # An unconfined compiler may have built secrets into its output, so the sandbox must never reuse that build.
        key = hashlib.sha256(ascii([self.confined, recipe, list(files)]).encode())
        for content in files.values():
            key.update(hashlib.sha256(content).digest())
        return key.hexdigest()[:32]

    def _compile(self, attempts: Sequence[Program], seconds: float | None, folder: Path) -> None:
        """Run the compiler commands in `attempts`, in order, until one succeeds.

        If they all fail, or if a later one passes a limit, raise a Fault that describes the first attempt.
        """
        first_failure = self.run(attempts[0], folder, seconds)
        if not first_failure:
            return
        with suppress(Fault):
            for attempt in attempts[1:]:
                if not self.run(attempt, folder, seconds):
                    return
        message = describe_failure(first_failure.output, f"the compiler {first_failure.ending}")
        raise Fault("crash", message, kind="failed_build")


def sources_of(controller: ControllerSpec, suffixes: Collection[str], prefix: str = "") -> dict[str, bytes]:
    """Return the content, by name, of the controller's files that have these suffixes. The main file comes first.

    Only names that begin with `prefix`, such as "jars/", are taken. Hidden files and .NET's build output are passed
    over.
    """
    main = controller.path.name
    if main not in controller.files.names:
        raise Fault("crash", "it is a link to a file elsewhere; replace it with the file itself")
    others = [name for name in controller.files.names if name != main and name.count("/") < _SOURCE_LEVELS]
    others.sort(key=lambda name: name.count("/"))
    names = []
    for name in (main, *others):
        is_hidden_or_built = name.startswith((".", "bin/", "obj/"))
        if Path(name).suffix.lower() in suffixes and name.startswith(prefix) and not is_hidden_or_built:
            names.append(name)
    return contents_of(controller, names)


def contents_of(controller: ControllerSpec, names: Sequence[str]) -> dict[str, bytes]:
    """Return the content of each of these files of a controller, by name. Raise Fault if they are too large."""
    home = controller.path.parent
    try:
        sizes = {name: (home / name).stat().st_size for name in names}
        if sum(sizes.values()) > _MAX_SOURCE_BYTES:
            largest = max(sizes, key=sizes.__getitem__)
            limit = f"the limit of {_MAX_SOURCE_BYTES >> 20} MiB"
            raise Fault("crash", f"its sources are over {limit}; take some out, such as {largest}")
        return {name: (home / name).read_bytes() for name in names}
    except OSError as error:
        raise Fault("crash", f"{os.path.basename(error.filename)} cannot be read ({error.strerror})") from None


def installed(name: str, advice: str) -> Program:
    """Find the program `name` on the PATH, and return it.

    If it is not there, raise a Fault that includes `advice` on how to install it.
    """
    found = shutil.which(name)
    if not found:
        raise Fault("crash", f"cannot run {name}: {advice}", kind="missing_tool")
    env = _DOTNET_ENV if Path(found).stem == "dotnet" else {}
    return Program([found], runtime_of(found), env)


def with_arguments(program: Program, *arguments: object, reading: Sequence[Path] = ()) -> Program:
    """Return the program with more arguments, and with the right to read the paths in `reading`."""
    return Program([*program.command, *map(str, arguments)], [*program.readable, *map(str, reading)], program.env)


def runtime_of(program: str) -> list[str]:
    """Return the paths that an interpreter or a compiler must read: the program, and its installation's libraries."""
    real = Path(program).resolve()
    folder = real.parent
    if real.stem == "dotnet" and (folder / "shared").is_dir():
        # Conda installs .NET in lib/dotnet, and the C libraries that it needs in lib.
        return [str(folder.parent if folder.parent.name == "lib" else folder)]
    paths = [real]
    if folder.name == "bin":
        paths += [folder.parent / name for name in ("lib", "lib64", "libexec", "include", "conf", "etc/mono")]
    return list(map(str, paths))


def _cache() -> Path:
    """Return the folder that holds all builds, and make it if it is missing."""
    folder = cache_folder() / "builds"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise RunnerError(f"{folder}: cannot be made ({error.strerror}); set XDG_CACHE_HOME") from None
    return folder.resolve()
