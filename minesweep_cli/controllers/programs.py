"""Works out the command for a controller that runs as a separate program, and compiles the controller if need be.

An agent is a bot for UC Irvine's course CS171. In the course, an agent is run by a program that is called the shell.
Here, one of our host programs in `hosts/` takes the shell's place.
"""

import os
import re
import sys
from collections.abc import Callable, Collection, Mapping

from minesweep_cli.controllers import commands, dotnet
from minesweep_cli.controllers.building import HOSTS, Builder, Program, installed, sources_of, with_arguments
from minesweep_cli.controllers.sources import text_to_compile, without_comments
from minesweep_cli.controllers.spec import ControllerSpec

JARS_FOLDER = "jars"  # A Java agent keeps its libraries in a folder of this name.
_SHELL_FILES = ("main", "world", "manualai", "randomai")  # The shell's sources have these names, in lower case.
_JAVA_OPTIONS = ("-XX:+UseSerialGC", "-XX:-UsePerfData")  # With these, Java uses one core and writes no file in /tmp.
_JAVAC_OPTIONS = (
    *(f"-J{option}" for option in (*_JAVA_OPTIONS, "-XX:TieredStopAtLevel=1", "-Xmx512m")),
    *("-proc:none", "-nowarn", "-encoding", "UTF-8", "-sourcepath", ".", "-d", "."),
    "-Xprefer:source",  # A jar may hold an old build of the agent's own classes.
)
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h", ".tpp", ".inc", ".inl")


def program_for(controller: ControllerSpec, builder: Builder, memory: int) -> Program | None:
    """Return the command that starts a controller, or None for a Python controller, which our own worker loads.

    `memory` is the controller's limit in bytes. A missing tool or a compile error raises Fault.
    """
    make = _PROGRAMS.get(controller.interface.language)
    return make(controller, builder, memory) if make else None


def _java_agent(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    """Compile a Java bot for the CS171 course together with our host program, and return the command that runs it."""
    advice = "Java agents need a JDK; install one (Debian, Ubuntu: apt install default-jdk-headless)"
    javac = installed("javac", advice)
    java = installed("java", advice)
    jars = _jars(controller)
    compiler = with_arguments(javac, *_JAVAC_OPTIONS, "-cp", os.pathsep.join([".", *jars]))
    texts = _source_texts(controller, [".java"])
    texts["MyAI.java"] = texts.pop(controller.path.name)  # Java needs the file's name in exactly this case.
    # If the agent declares a package, our classes are put into the same package.
    if declared := re.search(r"^\s*package\s+([\w.]+)\s*;", texts["MyAI.java"], re.MULTILINE):
        package = declared[1]
        declaration = f"package {package}; "
        folder = package.replace(".", "/")
        host_class = f"{package}.MinesweepHost"
    else:
        declaration = ""
        folder = "."
        host_class = "MinesweepHost"
    for ours in HOSTS.glob("*.java"):
        texts.setdefault(ours.name, declaration + ours.read_text(encoding="utf-8"))
    # The first attempt compiles only the files that javac finds by the names of the classes in use, since other files
    # may be old copies. The second compiles all files beside the agent, since a class may lie in any of them.
    beside = [f"{folder}/{name}" for name in texts if "/" not in name and not _belongs_to_the_shell(name)]
    attempts = [with_arguments(compiler, f"{folder}/MinesweepHost.java"), with_arguments(compiler, *beside)]
    sources = {f"{folder}/{name}": text.encode() for name, text in texts.items()}
    built = builder.build(sources | jars, attempts)
    heap_mib = max(16, memory * 3 // 5 // 1024**2)  # The other two fifths are left for the virtual machine itself.
    options = (*_JAVA_OPTIONS, "-Xms16m", f"-Xmx{heap_mib}m")
    class_path = os.pathsep.join(str(built / name) for name in (".", *jars))
    return with_arguments(java, *options, "-cp", class_path, host_class, reading=[built])


def _jars(controller: ControllerSpec) -> dict[str, bytes]:
    """Return the content of each library in a Java agent's `jars` folder, by the name that it gets in the build.

    The libraries are numbered, since their own names might hold a character that is special in a class path.
    """
    contents = sources_of(controller, [".jar"], prefix=f"{JARS_FOLDER}/").values()
    # A jar is a zip. Any other file, such as a placeholder of Git LFS, would stop the compiler even if it is unused.
    jars = [content for content in contents if content.startswith(b"PK")]
    return {f"library-{number}.jar": content for number, content in enumerate(jars)}


def _cpp_bot(controller: ControllerSpec, builder: Builder, memory: int) -> Program:
    """Compile a bot in C++ together with the host of its interface, and return the command that runs it."""
    compiler = installed("g++", "C++ bots need it; install it (Debian, Ubuntu: apt install g++)")
    interface = controller.interface
    assert interface.cpp_host
    host, *headers = interface.cpp_host.files
    texts = _source_texts(controller, _CPP_SUFFIXES)
    main = interface.files[0]
    texts[main] = texts.pop(controller.path.name)  # The host may include the file, by its name in this letter case.
    units = _translation_units(texts, main) if main.endswith(".cpp") else []
    for name in headers:
        texts.setdefault(name, (HOSTS / name).read_text(encoding="utf-8"))
    for name in (host, "process.cpp", "process.hpp"):
        texts[f".host/{name}"] = (HOSTS / name).read_text(encoding="utf-8")
    # A bot is optimised only if its course does so, since one that lacks a `return` would then crash.
    code = without_comments(texts[main])
    options = next((options for sign, options in interface.cpp_host.options if re.search(sign, code)), ())
    sources = [f".host/{host}", ".host/process.cpp", *(f"./{name}" for name in units)]
    libraries = ["-ldl"] if sys.platform == "linux" else []
    arguments = ["-w", "-pthread", "-iquote", ".", *options, "-o", "bot.exe", *sources, *libraries]
    attempts = [with_arguments(compiler, f"-std={standard}", *arguments) for standard in ("gnu++17", "gnu++11")]
    built = builder.build({name: text.encode() for name, text in texts.items()}, attempts)
    (built / "bot.exe").chmod(0o700)
    return Program([str(built / "bot.exe")], [str(built), *compiler.readable], {})


def _translation_units(texts: Mapping[str, str], main: str) -> list[str]:
    """Return the names of the C++ files to give to the compiler: the agent's `main` file, and the helpers beside it."""
    included = set(re.findall(r'#\s*include\s*"([^"]+)"', "\n".join(texts.values())))
    units = []
    for name, text in texts.items():
        if "/" in name or not name.endswith((".cpp", ".cc", ".cxx")) or _belongs_to_the_shell(name):
            continue
        # A file that another includes, an old copy of the agent, or a test program would define something twice.
        would_clash = name in included or re.search(r"\bMyAI::MyAI\b|\bint\s+main\s*\(", text)
        if name == main or not would_clash:
            units.append(name)
    return units


def _source_texts(controller: ControllerSpec, suffixes: Collection[str]) -> dict[str, str]:
    return {name: text_to_compile(data) for name, data in sources_of(controller, suffixes).items()}


def _belongs_to_the_shell(name: str) -> bool:
    return name.rpartition(".")[0].lower() in _SHELL_FILES


_PROGRAMS: dict[str, Callable[[ControllerSpec, Builder, int], Program]] = {
    "any": commands.program,
    "dotnet": dotnet.program,
    "java": _java_agent,
    "cpp": _cpp_bot,
}
