"""Builds and starts the entries of the 2019 .NET contest, which come as C# source or as a DLL.

An entry is a library. Our host program, `hosts/Host.cs`, loads it and talks to the referee on its behalf.
"""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.building import HOSTS, Builder, Program, installed, sources_of, with_arguments
from minesweep_cli.controllers.sources import text_to_compile
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.outcome import Fault
from minesweep_cli.text import natural_order

_HOST_SECONDS = 120.0  # The host is ours, so its build has this limit and not the user's --load-timeout.
_INTERFACE = "Minesweeper.dll"  # This assembly defines the contest's types. The host and every entry refer to it.
_ENTRY = "MinesweeperController.dll"
_MONO_ENV = {"MONO_DISABLE_SHARED_AREA": "1", "MONO_CRASH_NOFILE": "1", "MONO_DEBUG": "no-gdb-backtrace"}
# A new Visual Studio project refers to these libraries, so an entry may use them.
_LIBRARIES = ("Core", "Numerics", "Data", "Drawing", "Xml", "Xml.Linq")
# A new project of the .NET SDK imports these namespaces without a `using` in its source.
_IMPLICIT_USINGS = ("System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading.Tasks")


class _Toolchain(NamedTuple):
    """A C# compiler and the runtime that runs its output."""

    compiler: Program
    runtime: Program
    beside_host: dict[str, bytes]  # These files must lie beside the host for it to run.
    beside_entry: dict[str, bytes]  # These source files are compiled with every entry.


def program(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    """Build a .NET contest entry, and return the command that starts it.

    The installed toolchains (the .NET Framework or Mono, and the .NET SDK) are tried in order until one succeeds.
    """
    is_source = controller.path.suffix.lower() == ".cs"
    # For a DLL this call finds no source, but it still refuses a main file that is not in the controller's list.
    sources = sources_of(controller, [".cs"] if is_source else [])
    assembly = b"" if sources else controller.path.read_bytes()
    compile_errors = []
    missing_tools = []
    for find_toolchain in _suitable_toolchains(assembly):
        try:
            toolchain = find_toolchain()
        except Fault as fault:
            missing_tools.append(fault)
            continue
        try:
            return _hosted_entry(toolchain, controller, sources, builder)
        except Fault as fault:  # Mono's compiler knows only an older C#, so the SDK's may still succeed.
            compile_errors.append(fault)
    raise compile_errors[0] if compile_errors else missing_tools[0]


def _suitable_toolchains(assembly: bytes) -> list[Callable[[], _Toolchain]]:
    """Return the toolchains that may suit a contest entry, best first, each as a function that locates it.

    `assembly` is the content of the entry's DLL. It is empty if the entry comes as C# source.
    """
    if b".NETCoreApp," in assembly or b"System.Runtime\0" in assembly:
        return [_sdk]
    if b"netstandard\0" in assembly:
        return [_sdk, _framework]
    return [_framework, _sdk]


def _hosted_entry(
    toolchain: _Toolchain, controller: ControllerSpec, sources: Mapping[str, bytes], builder: Builder
) -> Program:
    """Return the command that runs a contest entry inside our host program.

    The host is compiled first, and so is the entry if it comes as C# source.
    """
    host_folder = _build_host(toolchain, builder)
    host = with_arguments(toolchain.runtime, host_folder / "Host.exe", reading=[host_folder])
    if not sources:
        return with_arguments(host, controller.path)
    files = {name: text_to_compile(data).encode("utf-8-sig") for name, data in sources.items()}
    files[_INTERFACE] = (host_folder / _INTERFACE).read_bytes()
    # The main file is tried alone first, since the files beside it are as often a test program as a part of the entry.
    choices = [[controller.path.name]]
    if len(sources) > 1:
        choices.append(list(sources))
    attempts = [
        _compiling(toolchain, _ENTRY, [*names, *toolchain.beside_entry], f"-r:{_INTERFACE}") for names in choices
    ]
    entry_folder = builder.build(files | toolchain.beside_entry, attempts)
    return with_arguments(host, entry_folder / _ENTRY, reading=[entry_folder])


def _build_host(toolchain: _Toolchain, builder: Builder) -> Path:
    """Compile our host program and the library of the contest's types, and return the folder that holds both."""
    files = {name: (HOSTS / name).read_bytes() for name in ("Minesweeper.cs", "Host.cs")}
    try:
        folder = builder.build(files, [_compiling(toolchain, _INTERFACE, ["Minesweeper.cs"])], _HOST_SECONDS)
        files[_INTERFACE] = (folder / _INTERFACE).read_bytes()
        attempt = _compiling(toolchain, "Host.exe", ["Host.cs"], f"-r:{_INTERFACE}")
        return builder.build(files | toolchain.beside_host, [attempt], _HOST_SECONDS)
    except Fault as fault:
        raise RunnerError(f"the .NET host {fault.detail}") from None


def _compiling(toolchain: _Toolchain, output: str, sources: Sequence[str], *options: str) -> Program:
    """Return the command that compiles the named sources into `output`, which is an .exe or a .dll."""
    target = "exe" if output.endswith(".exe") else "library"
    flags = (f"-out:{output}", f"-target:{target}", "-optimize+", "-nologo", "-warn:0", "-unsafe", *options)
    paths = [os.path.join(os.curdir, name) for name in sources]  # With "./" before it, no name reads as an option.
    return with_arguments(toolchain.compiler, *flags, *paths)


def _framework() -> _Toolchain:
    """Return the .NET Framework's toolchain on Windows, and Mono's elsewhere. Raise Fault if it is not installed."""
    advice = ".NET entries need Mono (Debian, Ubuntu: apt install mono-runtime mono-mcs; macOS: brew install mono)"
    shipped = sorted(Path(os.environ.get("WINDIR", "C:/Windows")).glob("Microsoft.NET/Framework*/v4*/csc.exe"))
    if sys.platform == "win32" and shipped:
        compiler = Program([str(shipped[-1])], [], {})
        runtime = Program([], [], {})  # Windows runs the host's .exe by itself.
    else:
        runtime = with_arguments(installed("mono", advice)._replace(env=_MONO_ENV), "--debug")
        compiler = installed("mcs", advice)._replace(env=_MONO_ENV)
    compiler_folder = Path(compiler.command[0]).resolve().parent
    library_folders = (compiler_folder, compiler_folder.parent / "lib/mono/4.5")
    references = []
    for library in _LIBRARIES:
        file = f"System.{library}.dll"
        if any((folder / file).exists() for folder in library_folders):
            references.append(f"-r:{file}")
    return _Toolchain(with_arguments(compiler, "-debug", *references), runtime, beside_host={}, beside_entry={})


def _sdk() -> _Toolchain:
    """Return the toolchain of the newest .NET SDK that `dotnet` has. Raise Fault if none is installed."""
    advice = "this entry needs the .NET SDK, 8 or later; install it (conda-forge: dotnet-sdk), and put it on the PATH"
    dotnet = installed("dotnet", advice)
    root = Path(dotnet.command[0]).resolve().parent
    compiler = _newest(root, "sdk/*/Roslyn/bincore/csc.dll")
    libraries = _newest(root, "packs/Microsoft.NETCore.App.Ref/*/ref/net*")
    if not compiler or not libraries:
        raise Fault("crash", f"{root} holds only a runtime: {advice}")
    references = [f"-r:{file}" for file in sorted(libraries.glob("System*.dll"))]
    options = ("-noconfig", "-debug:embedded", "-deterministic", "-define:MINESWEEP_SDK")
    on_newest = {"framework": {"name": "Microsoft.NETCore.App", "version": "6.0.0"}, "rollForward": "LatestMajor"}
    return _Toolchain(
        compiler=with_arguments(dotnet, compiler, *options, *references),
        runtime=dotnet,
        beside_host={"Host.runtimeconfig.json": json.dumps({"runtimeOptions": on_newest}).encode()},
        beside_entry={"minesweep_usings.cs": "".join(f"global using {each};" for each in _IMPLICIT_USINGS).encode()},
    )


def _newest(root: Path, pattern: str) -> Path | None:
    """Return the path with the highest version number among those that match a pattern, or None if none matches."""
    return max(root.glob(pattern), key=lambda path: natural_order(str(path)), default=None)
