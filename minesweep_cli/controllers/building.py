"""Compiles a controller's sources into a cache. Each build happens in a folder that holds nothing but its sources."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.outcome import Fault
from minesweep_cli.temporary import cache_folder

# A host is a small program of ours that passes the referee's requests to a controller in C#, Java or C++.
HOSTS = Path(__file__).with_name("hosts")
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


class Builder(NamedTuple):
    """Runs compilers, and keeps what they make in the cache."""

    # This function runs a compiler in a folder, within a number of seconds. It raises Fault if the compiler fails.
    run: Callable[[Program, Path, float | None], None]
    confined: bool  # This is true if compilers run in the sandbox.

    def build(self, files: Mapping[str, bytes], attempts: Sequence[Program], seconds: float | None = None) -> Path:
        """Write the files to a folder of the cache, compile them there, and return that folder.

        `attempts` are compiler commands, which are tried in order until one succeeds. Without `seconds`, each of them
        is limited by --load-timeout. A build that is in the cache already is not repeated.
        """
        done = _cache() / self._cache_key(files, attempts)
        if done.exists():
            return done
        # The folder gets its final name only when the build is complete, so that no other job finds half a build.
        with tempfile.TemporaryDirectory(dir=done.parent, ignore_cleanup_errors=True) as parent:
            folder = Path(parent, "build").resolve()
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            self._compile(folder, attempts, seconds)
            with suppress(OSError):  # The name is taken if another job has finished the same build first.
                folder.rename(done)
        return done

    def _cache_key(self, files: Mapping[str, bytes], attempts: Sequence[Program]) -> str:
        # An unconfined compiler may have built secrets into its output, so the sandbox must never reuse that build.
        key = hashlib.sha256(ascii([self.confined, [each.command for each in attempts], list(files)]).encode())
        for content in files.values():
            key.update(hashlib.sha256(content).digest())
        return key.hexdigest()[:32]

    def _compile(self, folder: Path, attempts: Sequence[Program], seconds: float | None) -> None:
        """Run the compiler commands in `attempts`, in order, until one succeeds.

        If they all fail, or if any of them runs out of time, raise the fault of the first attempt.
        """
        faults = []
        for attempt in attempts:
            try:
                self.run(attempt, folder, seconds)
                return
            except Fault as fault:
                faults.append(fault)
                if fault.kind == "slow_compiler":
                    break
        raise faults[0]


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
    sources = {}
    total_size = 0
    for name in (main, *others):
        file = controller.path.parent / name
        if file.suffix.lower() not in suffixes or not name.startswith(prefix) or name.startswith((".", "bin/", "obj/")):
            continue
        try:
            total_size += file.stat().st_size
            if total_size > _MAX_SOURCE_BYTES:
                raise Fault("crash", f"its sources are over the limit of {_MAX_SOURCE_BYTES >> 20} MiB; hand in fewer")
            sources[name] = file.read_bytes()
        except OSError as error:
            raise Fault("crash", f"{name} cannot be read ({error.strerror})") from None
    return sources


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
    return folder
