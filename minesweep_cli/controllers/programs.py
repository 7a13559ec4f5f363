"""The command that runs a controller which is not Python."""

import os
import re
import shutil
import sys
from collections.abc import Callable

from minesweep_cli.controllers import dotnet
from minesweep_cli.controllers.building import HOSTS, Builder, Program, decoded, installed, sources_of, with_arguments
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import Fault

_COURSE_SHELL = ("main", "world", "manualai", "randomai")  # the files that our hosts stand in for
_JAVA_OPTIONS = ("-XX:+UseSerialGC", "-XX:-UsePerfData")  # one core, and no file in /tmp


def program_for(controller: ControllerSpec, builder: Builder, memory: int) -> Program | None:
    make = _PROGRAMS.get(controller.interface)
    return make(controller, builder, memory) if make else None


def _command(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    name, *arguments = controller.command
    own = controller.path.parent / name
    if name in ("python", "python3"):  # often a shell script in disguise, which could not start in the sandbox
        return Program([sys.executable, *arguments], [], {})
    if sys.platform == "win32":
        endings = os.environ.get("PATHEXT", ".EXE").split(";")
        own = next((each for ending in endings if (each := own.with_name(own.name + ending)).is_file()), own)
    if os.path.isfile(own) or os.path.dirname(name):
        # Nothing more is made readable for a path, since it could name a rival's program.
        if found := shutil.which(own):
            return Program([str(found), *arguments], [], {})
        mend = "make it executable, with chmod +x" if os.path.isfile(own) else "it is not there; build it first"
        raise Fault("crash", f"cannot run {name}: {mend}")
    program = installed(name, "it is neither in the controller's folder nor on the PATH; install it")
    return with_arguments(program, *arguments)


def _java_agent(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    missing = "Java agents need a JDK; install one (Debian, Ubuntu: apt install default-jdk-headless)"
    compiler, java = installed("javac", missing), installed("java", missing)
    texts = {name: decoded(data) for name, data in sources_of(controller, [".java"]).items()}
    texts["MyAI.java"] = texts.pop(controller.path.name)
    package = "".join(re.findall(r"^\s*package\s+([\w.]+)\s*;", texts["MyAI.java"], re.MULTILINE)[:1])
    for ours in HOSTS.glob("*.java"):
        texts.setdefault(ours.name, f"package {package}; " * bool(package) + ours.read_text(encoding="utf-8"))
    folder = package.replace(".", "/") or "."
    options = [
        *(f"-J{each}" for each in (*_JAVA_OPTIONS, "-XX:TieredStopAtLevel=1", "-Xmx512m")),
        "-proc:none",
        "-nowarn",
    ]
    compiler = with_arguments(compiler, *options, "-encoding", "UTF-8", "-sourcepath", ".", "-d", ".")
    # First only what the agent names, as the rest may be old copies. But a class may lie in a file of another name.
    beside = [f"{folder}/{name}" for name in texts if "/" not in name and name[:-5].lower() not in _COURSE_SHELL]
    attempts = [with_arguments(compiler, f"{folder}/MinesweepHost.java"), with_arguments(compiler, *beside)]
    built = builder.build({f"{folder}/{name}": text.encode() for name, text in texts.items()}, attempts)
    heap = f"-Xmx{max(16, memory * 3 // 5 >> 20)}m"  # the rest is for the virtual machine itself
    host = f"{package}.MinesweepHost".lstrip(".")
    return with_arguments(java, *_JAVA_OPTIONS, "-Xms16m", heap, "-cp", built, host, reading=[built])


def _cpp_agent(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    compiler = installed("g++", "C++ agents need it; install it (Debian, Ubuntu: apt install g++)")
    sources = sources_of(controller, (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h", ".tpp", ".inc", ".inl"))
    texts = {name: decoded(data) for name, data in sources.items()}
    included = set(re.findall(r'#\s*include\s*"([^"]+)"', "\n".join(texts.values())))
    units = [
        name
        for name, text in texts.items()
        if re.fullmatch(r"[^/]*\.c(pp|c|xx)", name) and name.rpartition(".")[0].lower() not in _COURSE_SHELL
        # An old copy of the agent, or a test program, would clash with the real one.
        if name == controller.path.name
        or not (name in included or re.search(r"\bMyAI::MyAI\b|\bint\s+main\s*\(", text))
    ]
    texts.setdefault("Agent.hpp", (HOSTS / "Agent.hpp").read_text(encoding="utf-8"))
    texts["minesweep_host.cpp"] = (HOSTS / "host.cpp").read_text(encoding="utf-8")
    # Not optimised, as in the course: an agent that leaves out a `return` works there, and would crash otherwise.
    arguments = ["-w", "-pthread", "-o", "agent.exe", "minesweep_host.cpp", *(f"./{name}" for name in units)]
    attempts = [with_arguments(compiler, f"-std={standard}", *arguments) for standard in ("gnu++17", "gnu++11")]
    built = builder.build({name: text.encode() for name, text in texts.items()}, attempts)
    (built / "agent.exe").chmod(0o700)
    return Program([str(built / "agent.exe")], [str(built), *compiler.readable], {})


_PROGRAMS: dict[str, Callable[[ControllerSpec, Builder, int], Program]] = {
    "command": _command,
    "dotnet": dotnet.program,
    "uci_java": _java_agent,
    "uci_cpp": _cpp_agent,
}
