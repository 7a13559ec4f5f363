"""Entries of the 2019 .NET contest. Our host is built on first use, and talks to the referee for them."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.building import HOSTS, Builder, Program, decoded, installed, sources_of, with_arguments
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.record import Fault
from minesweep_cli.text import natural_order

_HOST_SECONDS = 120.0
_MONO_ENV = {"MONO_DISABLE_SHARED_AREA": "1", "MONO_CRASH_NOFILE": "1", "MONO_DEBUG": "no-gdb-backtrace"}
_LIBRARIES = ("Core", "Numerics", "Data", "Drawing", "Xml", "Xml.Linq")
_IMPLICIT_USINGS = ("System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading.Tasks")


class _Toolchain(NamedTuple):
    compiler: Program
    runtime: Program
    beside_host: dict[str, bytes]
    beside_entry: dict[str, bytes]


def program(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    """With the first toolchain that is installed and suits the entry."""
    sources = sources_of(controller, [controller.path.suffix.lower()] if _is_source(controller) else [])
    built = b"" if sources else controller.path.read_bytes()
    kinds: list[Callable[[], _Toolchain]] = [_framework, _sdk]
    if b".NETCoreApp," in built or b"System.Runtime\0" in built:
        kinds = [_sdk]
    elif b"netstandard\0" in built:
        kinds.reverse()
    toolchains, faults = [], []
    for kind in kinds:
        try:
            toolchains.append(kind())
        except Fault as missing:
            faults.append(missing)
    compile_errors = []
    for toolchain in toolchains:
        try:
            return _with(toolchain, controller, sources, builder)
        except Fault as fault:  # Mono's compiler knows only an older C#
            compile_errors.append(fault)
    raise [*compile_errors, *faults][0]


def _is_source(controller: ControllerSpec) -> bool:
    return controller.path.suffix.lower() == ".cs"


def _with(toolchain: _Toolchain, controller: ControllerSpec, sources: Mapping[str, bytes], builder: Builder) -> Program:
    def compiling(name: str, files: list[str], *options: str) -> Program:
        target = f"-target:{'exe' if name.endswith('.exe') else 'library'}"
        flags = (f"-out:{name}", target, "-optimize+", "-nologo", "-warn:0", "-unsafe", *options)
        return with_arguments(toolchain.compiler, *flags, *(os.path.join(os.curdir, file) for file in files))

    try:
        ours = {name: (HOSTS / name).read_bytes() for name in ("Minesweeper.cs", "Host.cs")}
        folder = builder.build(ours, [compiling("Minesweeper.dll", ["Minesweeper.cs"])], _HOST_SECONDS)
        interface = {"Minesweeper.dll": (folder / "Minesweeper.dll").read_bytes()}
        attempt = compiling("Host.exe", ["Host.cs"], "-r:Minesweeper.dll")
        host = builder.build(ours | interface | toolchain.beside_host, [attempt], _HOST_SECONDS)
    except Fault as fault:
        raise RunnerError(f"the .NET host {fault.detail}") from None
    entry, reading = controller.path, [host]
    if sources:
        texts = {name: decoded(data).encode("utf-8-sig") for name, data in sources.items()}
        # Alone first, since the files beside it are as often a test program as a part of it.
        choices = [[controller.path.name], *([list(texts)] if len(texts) > 1 else [])]
        attempts = [
            compiling("MinesweeperController.dll", [*files, *toolchain.beside_entry], "-r:Minesweeper.dll")
            for files in choices
        ]
        reading.append(builder.build(texts | interface | toolchain.beside_entry, attempts))
        entry = reading[-1] / "MinesweeperController.dll"
    return with_arguments(toolchain.runtime, host / "Host.exe", entry, reading=reading)


def _framework() -> _Toolchain:
    """The .NET Framework on Windows, and Mono elsewhere."""
    missing = ".NET entries need Mono (Debian, Ubuntu: apt install mono-runtime mono-mcs; macOS: brew install mono)"
    shipped = sorted(Path(os.environ.get("WINDIR", "C:/Windows")).glob("Microsoft.NET/Framework*/v4*/csc.exe"))
    if sys.platform == "win32" and shipped:
        compiler, runtime = Program([str(shipped[-1])], [], {}), Program([], [], {})
    else:
        runtime = with_arguments(installed("mono", missing)._replace(env=_MONO_ENV), "--debug")
        compiler = installed("mcs", missing)._replace(env=_MONO_ENV)
    # Those that this machine has, of the libraries that a new Visual Studio project references.
    real = Path(compiler.command[0]).resolve()
    names = [f"System.{name}.dll" for name in _LIBRARIES]
    found = [
        name
        for name in names
        if any((each / name).exists() for each in (real.parent, real.parents[1] / "lib/mono/4.5"))
    ]
    return _Toolchain(with_arguments(compiler, "-debug", *(f"-r:{name}" for name in found)), runtime, {}, {})


def _sdk() -> _Toolchain:
    missing = "this entry needs the .NET SDK, 8 or later; install it (conda-forge: dotnet-sdk), and put it on the PATH"
    dotnet = installed("dotnet", missing)
    root = Path(shutil.which("dotnet") or "").resolve().parent
    compilers, frameworks = (
        sorted(root.glob(pattern), key=lambda path: natural_order(str(path)))
        for pattern in ("sdk/*/Roslyn/bincore/csc.dll", "packs/Microsoft.NETCore.App.Ref/*/ref/net*")
    )
    if not compilers or not frameworks:
        raise Fault("crash", f"{root} holds only a runtime: {missing}")
    references = (f"-r:{file}" for file in sorted(frameworks[-1].glob("System*.dll")))
    newest = {"framework": {"name": "Microsoft.NETCore.App", "version": "6.0.0"}, "rollForward": "LatestMajor"}
    options = ("-noconfig", "-debug:embedded", "-deterministic", "-define:MINESWEEP_SDK")
    return _Toolchain(
        compiler=with_arguments(dotnet, compilers[-1], *options, *references),
        runtime=dotnet,
        beside_host={"Host.runtimeconfig.json": json.dumps({"runtimeOptions": newest}).encode()},
        beside_entry={"minesweep_usings.cs": "".join(f"global using {each};" for each in _IMPLICIT_USINGS).encode()},
    )
