"""Compiles a controller's sources into a cache, in a folder that holds nothing else."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.record import Fault
from minesweep_cli.temporary import cache_folder

HOSTS = Path(__file__).with_name("hosts")  # our own sources, which call a controller for the referee
_MAX_SOURCE_BYTES = 32 * 1024**2
_SOURCE_LEVELS = 3  # Sources are looked for in the controller's folder, and in two levels of folders below it.
_DOTNET_ENV = {
    "DOTNET_EnableDiagnostics": "0",  # it would open a socket
    "DOTNET_EnableWriteXorExecute": "0",  # it would map a file far past the sandbox's limit
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_NOLOGO": "1",
}


class Program(NamedTuple):
    command: list[str]
    readable: list[str]  # beyond what every controller may read
    env: dict[str, str]


class Builder(NamedTuple):
    run: Callable[[Program, Path, float | None], None]  # a compiler; it raises Fault if that fails
    confined: bool

    def build(self, files: Mapping[str, bytes], attempts: Sequence[Program], seconds: float | None = None) -> Path:
        """The folder of the first attempt that succeeds. It is named by its content, and appears only whole."""
        # What a compiler made with all its user's rights may hold secrets, and must not serve the sandbox.
        key = hashlib.sha256(ascii([self.confined, [each.command for each in attempts], list(files)]).encode())
        key.update(b"".join(hashlib.sha256(content).digest() for content in files.values()))
        done = _cache() / key.hexdigest()[:32]
        if done.exists():
            return done
        with tempfile.TemporaryDirectory(dir=done.parent, ignore_cleanup_errors=True) as parent:
            folder, faults = Path(parent, "build").resolve(), []
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            for attempt in attempts:
                try:
                    self.run(attempt, folder, seconds)
                    break
                except Fault as fault:
                    faults.append(fault)
                    if attempt is attempts[-1] or "--load-timeout" in fault.detail:
                        raise faults[0] from None
            with suppress(OSError):  # another job was quicker
                folder.rename(done)
        return done


def sources_of(controller: ControllerSpec, suffixes: Collection[str]) -> dict[str, bytes]:
    """Return the controller's files of those kinds by name, with its main file first. Build output is passed over."""
    main, found, size = controller.path.name, {}, 0
    if main not in controller.files.names:
        raise Fault("crash", "it is a link to a file elsewhere; replace it with the file itself")
    near = [name for name in controller.files.names if name != main and name.count("/") < _SOURCE_LEVELS]
    for name in (main, *sorted(near, key=lambda name: name.count("/"))):
        file = controller.path.parent / name
        if file.suffix.lower() not in suffixes or name.startswith((".", "bin/", "obj/")):
            continue
        try:
            size += file.stat().st_size
            if size > _MAX_SOURCE_BYTES:
                raise Fault("crash", f"its sources are over the limit of {_MAX_SOURCE_BYTES >> 20} MiB; hand in fewer")
            found[name] = file.read_bytes()
        except OSError as error:
            raise Fault("crash", f"{name} cannot be read ({error.strerror})") from None
    return found


def decoded(data: bytes) -> str:
    """Sources came in UTF-8 or in Korean Windows' code page, whose second bytes break a Western reading."""
    for encoding in ("utf-16",) if data[:2] in (b"\xff\xfe", b"\xfe\xff") else ("utf-8-sig", "cp949"):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return data.decode("cp1252", "replace")


def installed(name: str, missing: str) -> Program:
    """A program on the PATH, ready for arguments. `missing` says what needs it, and how to get it."""
    if not (found := shutil.which(name)):
        raise Fault("crash", f"cannot run {name}: {missing}")
    return Program([found], runtime_of(found), _DOTNET_ENV if Path(found).stem == "dotnet" else {})


def with_arguments(program: Program, *arguments: object, reading: Sequence[Path] = ()) -> Program:
    return Program([*program.command, *map(str, arguments)], [*program.readable, *map(str, reading)], program.env)


def runtime_of(program: str) -> list[str]:
    """An interpreter or a compiler, and the libraries of its installation."""
    real = Path(program).resolve()
    if real.stem == "dotnet" and (real.parent / "shared").is_dir():  # conda's has its C libraries one folder up
        return [str(real.parents[1] if real.parents[1].name == "lib" else real.parent)]
    beside = ("lib", "lib64", "libexec", "include", "conf", "etc/mono") if real.parent.name == "bin" else ()
    return [str(real), *(str(real.parents[1] / name) for name in beside)]


def _cache() -> Path:
    folder = cache_folder() / "builds"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise RunnerError(f"{folder}: cannot be made ({error.strerror}); set XDG_CACHE_HOME") from None
    return folder
