"""Entries of the 2019 .NET contest. Our host is built on first use, and speaks the line protocol for them."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from minesweep_cli.controllers.programs import Program, runtime_of
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.record import Fault

_HERE = Path(__file__).parent
_BUILD_TIMEOUT = 120.0
_MONO_ENV = {"MONO_DISABLE_SHARED_AREA": "1", "MONO_CRASH_NOFILE": "1", "MONO_DEBUG": "no-gdb-backtrace"}
_LIBRARIES = ("Core", "Numerics", "Data", "Drawing", "Xml", "Xml.Linq")


def prepare(controller: ControllerSpec, timeout: float) -> Program:
    if not controller.owns(controller.path):
        raise Fault("crash", "it is a link to a file elsewhere; replace it with the file itself")
    runtime = [] if sys.platform == "win32" else [_installed("mono")]
    try:
        interface = _build("Minesweeper.dll", [_HERE / "Minesweeper.cs"], None, _BUILD_TIMEOUT)
        host = _build("Host.exe", [_HERE / "Host.cs"], interface, _BUILD_TIMEOUT)
    except Fault as fault:
        _compiler()  # if it is missing, that is the message
        raise RunnerError(f"the .NET host {fault.detail}") from None
    entry = (
        controller.path if controller.path.suffix.lower() == ".dll" else _build_entry(controller, interface, timeout)
    )
    readable = [str(host.parent), *(runtime_of(runtime[0]) if runtime else [])]
    if entry != controller.path:
        readable.append(str(entry.parent))
    return Program(
        command=[*runtime, *(["--debug"] if runtime else []), str(host), str(entry)], readable=readable, env=_MONO_ENV
    )


def _build_entry(controller: ControllerSpec, interface: Path, timeout: float) -> Path:
    try:
        return _build("MinesweeperController.dll", [controller.path], interface, timeout)
    except Fault:
        # It was tried alone first, since the files beside it are as often a test program as a part of it.
        found = (file for pattern in ("*.cs", "*/*.cs", "*/*/*.cs") for file in controller.home.glob(pattern))
        sources = sorted(
            f for f in found if controller.owns(f) and f.relative_to(controller.home).parts[0] not in ("bin", "obj")
        )
        if len(sources) < 2:
            raise
        return _build("MinesweeperController.dll", sources, interface, timeout)


def _build(name: str, sources: Sequence[Path], interface: Path | None, timeout: float) -> Path:
    """Into a folder of the cache named by the content, which appears whole or not at all."""
    try:
        names = [source.name for source in sources]
        texts = {
            file if names.index(file) == at else f"{at}-{file}": _decode(source.read_bytes())
            for at, (file, source) in enumerate(zip(names, sources, strict=True))
        }
    except OSError as error:
        raise Fault("crash", f"cannot be read ({error.strerror})") from None
    done = _cache() / hashlib.sha256(ascii([name, texts, str(interface)]).encode()).hexdigest()[:32]
    if (done / name).exists():
        return done / name
    with tempfile.TemporaryDirectory(dir=done.parent) as parent:
        folder = Path(parent, "build")
        folder.mkdir()
        for file, text in texts.items():
            (folder / file).write_text(text, encoding="utf-8-sig", newline="")
        if interface:
            shutil.copy(interface, folder)
        references = [*_libraries(), *([interface.name] if interface else [])]
        options = [f"-out:{name}", f"-target:{'exe' if name.endswith('.exe') else 'library'}", "-optimize+", "-debug"]
        options += ["-nologo", "-warn:0", "-unsafe", *(f"-r:{reference}" for reference in references)]
        _compile([_compiler(), *options, *(os.path.join(os.curdir, file) for file in texts)], folder, timeout)
        with suppress(OSError):  # another job was quicker
            folder.rename(done)
    return done / name


def _compile(command: list[str], folder: Path, timeout: float) -> None:
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=min(timeout, 1e6)
        )
    except subprocess.TimeoutExpired:
        raise Fault("crash", f"did not compile within {timeout:g} s (--load-timeout)") from None
    if done.returncode:
        words = (done.stderr + done.stdout).decode(errors="replace").strip().splitlines()
        raise Fault("crash", "does not compile: " + "\n".join(line[:300] for line in words[:20]))


def _decode(data: bytes) -> str:
    """Entries came in UTF-8 or in Korean Windows' code page, whose second bytes break a Western reading."""
    for encoding in ("utf-16",) if data[:2] in (b"\xff\xfe", b"\xfe\xff") else ("utf-8-sig", "cp949"):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return data.decode("cp1252", "replace")


def _compiler() -> str:
    if sys.platform == "win32":
        shipped = sorted(Path(os.environ.get("WINDIR", "C:/Windows")).glob("Microsoft.NET/Framework*/v4*/csc.exe"))
        if shipped:
            return str(shipped[-1])
    return _installed("mcs")


def _libraries() -> list[str]:
    """Those that this machine has, of the ones that a new Visual Studio project references."""
    compiler = Path(_compiler()).resolve()
    names = [f"System.{name}.dll" for name in _LIBRARIES]
    folders = compiler.parent, compiler.parents[1] / "lib/mono/4.5"
    return [name for name in names if any((folder / name).exists() for folder in folders)]


def _installed(program: str) -> str:
    if found := shutil.which(program):
        return found
    raise Fault(
        "crash",
        f".NET entries need Mono, and `{program}` is not on the PATH; "
        "install it (Debian, Ubuntu: apt install mono-runtime mono-mcs; macOS: brew install mono)",
    )


def _cache() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    folder = Path(base, "minesweep", "dotnet").absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise RunnerError(f"{folder}: cannot be made ({error.strerror}); set XDG_CACHE_HOME") from None
    return folder
