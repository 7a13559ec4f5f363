"""Lists the interfaces that a controller may have, and tells from a file's name and text which one it has.

All that sets one interface apart from the others is in its row of the table `_INTERFACES`.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from minesweep_cli.controllers.sources import source_text

NATIVE_FILE = "minesweeper_controller.py"
MANIFEST_FILE = "minesweeper_controller.yaml"
_CSHARP_FILE = "MinesweeperController.cs"


class Course(NamedTuple):
    """Describes a university course whose students write bots.

    A course hands out a shell, which is the program that runs the game, and a skeleton, which is a bot that does
    nothing yet. Both often remain in a submission. The patterns are regular expressions.
    """

    decides: str  # This pattern matches the head of the function that chooses a move, up to its body.
    skeleton: str  # This pattern matches the start of that function's body in the skeleton.
    home: str = ""  # This pattern matches the end of the path of the folder in which the shell expects the bot.
    floods: bool = False  # In the course's game, a 0 opens its neighbours. Otherwise a bot must open each cell itself.
    checks_flags: bool = False  # A wrong flag loses at once, and flagging every mine does not win.
    gives_an_opening: bool = False  # A bot is told of exactly one open cell, and may rely on it to show 0.


class CppHost(NamedTuple):
    """Says how a bot in C++ is compiled. A host is a program of ours that passes the referee's requests to the bot."""

    files: tuple[str, ...]  # These are in the folder `hosts`. The first is the host, and the others are its headers.
    # Each pair is a regular expression and options for the compiler. The first pair that matches the bot is used.
    options: tuple[tuple[str, tuple[str, ...]], ...] = ()


class Interface(NamedTuple):
    """Describes one way in which a controller may be written."""

    name: str  # A Python interface has a module of this name in `worker/adapters`.
    files: tuple[str, ...]  # The main file has one of these names, in any letter case.
    sign: str = ""  # The main file's text must match this regular expression.
    language: Literal["python", "any", "dotnet", "java", "cpp"] = "python"  # `programs.py` builds and starts each.
    protocol: Literal["wire", "lines", "dotnet", "cs171"] = "wire"  # `referee/piped.py` has a connection for each.
    course: Course | None = None
    cpp_host: CppHost | None = None

    @property
    def takes_parameters(self) -> bool:
        return self.language in ("python", "any")

    @property
    def floods_win(self) -> bool:
        """Tell whether the cells that a 0 opens count towards a win, although the bot has not chosen them."""
        return self.course is None or self.course.floods

    @property
    def checks_flags(self) -> bool:
        return self.course is not None and self.course.checks_flags

    @property
    def needs_an_opening(self) -> bool:
        return self.course is not None and self.course.gives_an_opening


CS171_SHELL = r"(?i:minesweeper_(python|cpp|java))"  # This matches the name of the folder of one of the three shells.
_CS171 = Course(
    decides=r"def\s+getAction\s*\([^()]*\)[^:()]*:|getAction\s*\([^()]*\)[\w\s]*\{",  # The first form is Python's.
    # This matches a statement that returns the action LEAVE and can return nothing else, in all three languages.
    skeleton=r"(?m)\s*return\s*(new\s+)?([\w.:]*Action\s*)?[({]\s*[\w.:]*LEAVE[\s,\d-]*[)}][ \t]*(;|$)",
    home=f"{CS171_SHELL}/src",
    gives_an_opening=True,
)
NATIVE = Interface("native", (NATIVE_FILE,))
COMMAND = Interface("command", (MANIFEST_FILE, "minesweeper_controller.yml"), language="any", protocol="lines")
# Where a folder holds several main files, the one that is listed first plays.
_INTERFACES = (
    NATIVE,
    COMMAND,
    Interface("dotnet", ("MinesweeperController.dll", _CSHARP_FILE), language="dotnet", protocol="dotnet"),
    Interface("uci", ("MyAI.py",), course=_CS171),
    Interface("uci_java", ("MyAI.java",), language="java", protocol="cs171", course=_CS171),
    Interface(
        "uci_cpp",
        ("MyAI.cpp",),
        language="cpp",
        protocol="cs171",
        course=_CS171,
        cpp_host=CppHost(("cs171.cpp", "Agent.hpp")),
    ),
    Interface(
        "cs50",
        ("minesweeper.py",),
        sign="MinesweeperAI",
        course=Course(decides=r"def make_safe_move\(self\):", skeleton=r"\s*raise NotImplementedError"),
    ),
    Interface(
        "sjtu",
        ("client.h",),
        sign=r"\bReadMap\s*\(",
        language="cpp",
        protocol="lines",
        course=Course(
            decides=r"\bDecide\s*\([\w\s]*\)\s*\{", skeleton=r"\s*\}", home="include", floods=True, checks_flags=True
        ),
        # From 2024, `Execute` has a third parameter, and the course no longer optimises.
        cpp_host=CppHost(
            ("sjtu.cpp",), options=((r"void\s+Execute\s*\([^,()]*,[^,()]*,", ()), ("", ("-O2", "-DYEAR_2023")))
        ),
    ),
)
# This maps the name of each main file, in lower case, to its interface. It keeps the order of the table.
_BY_FILE = {file.lower(): interface for interface in _INTERFACES for file in interface.files}
MAIN_SUFFIXES = tuple({os.path.splitext(file)[1] for file in _BY_FILE})


def interface_of(file: Path) -> Interface | None:
    """Return the interface that a controller's main file uses, or None if the file is not a controller's main file."""
    interface = _BY_FILE.get(_standard_name(file.name))
    if interface == NATIVE and file.name != NATIVE_FILE:  # Only our own file's name is case-sensitive.
        return None
    if interface and interface.sign and not re.search(interface.sign, source_text(file)):
        return None
    return interface


def course_of(file: Path) -> Course | None:
    """Return the course for which a controller's main file was written, or None if the file is no course's bot."""
    interface = interface_of(file)
    return interface.course if interface else None


def could_be_a_controller(name: str) -> bool:
    """Tell whether a controller's main file could have this name. No file is read."""
    return _standard_name(name) in _BY_FILE


def main_files_among(folder: Path, names: Sequence[str]) -> list[Path]:
    """Return the main files that may play, among the named files of one folder.

    A folder usually gives one controller, but there are two exceptions. Entries of the .NET contest may share a folder,
    and are all returned. Bots for a university course are all returned too, since any one of them may turn out to be
    the empty starter bot that the course hands out.
    """
    files = [folder / name for name in names if could_be_a_controller(name) and interface_of(folder / name)]
    contest_entries = [file for file in files if owner_of(file, names)]
    others = [file for file in files if file not in contest_entries]
    others.sort(key=lambda file: list(_BY_FILE).index(_standard_name(file.name)))
    if others and course_of(others[0]):
        return others + contest_entries
    return others[:1] + contest_entries


def owner_of(file: Path, names: Sequence[str] | None = None) -> str:
    """Return the author's name from the file name of a C# contest entry, if several entries share the file's folder.

    For example, `kim_MineSweeperController.cs` gives "kim". An entry that has no other entry beside it gives "", as
    does any other kind of file. `names` lists the files of the folder, if the caller knows them already.
    """
    if _standard_name(file.name) != _CSHARP_FILE.lower():
        return ""
    neighbours = names or os.listdir(file.parent)
    entries = [name for name in neighbours if _standard_name(name) == _CSHARP_FILE.lower()]
    if len(entries) < 2:
        return ""
    return file.name[: -len(_CSHARP_FILE)].rstrip("_-. ") or file.stem


def _standard_name(name: str) -> str:
    """Return a file's name in the form that the keys of `_BY_FILE` have.

    The name is put in lower case. If it is a C# contest entry's, any prefix that names the author is removed.
    """
    if name.lower().endswith(_CSHARP_FILE.lower()) and not name.startswith("."):
        return _CSHARP_FILE.lower()
    return name.lower()
