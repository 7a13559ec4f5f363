"""Picks out the parts of a fault that may be shown where the boards are hidden.

A controller that has seen a board can write it into a message, a class's name or a made-up frame. So each part here
is checked against something that was fixed before the game: our own lists, or the controller's files.
"""

import math
import re
from typing import NamedTuple

from minesweep_cli.controllers.sources import source_text
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.exceptions import standard_exception
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.tracebacks import OUT_OF_MEMORY

_MAX_FRAMES = 5
_LONGEST_FRAME = 1000  # A longer line is no frame, and could keep the patterns below busy for minutes.
_PYTHON_FRAME = re.compile(r' *File "(?P<file>.+)", line (?P<line>\d{1,9}),? in .+')
_JAVA_FRAME = re.compile(r" *at [^\s(]+\((?P<file>[^\s:()]+):(?P<line>\d{1,9})\)")
_DOTNET_FRAME = re.compile(r" *at [^)]*\)(?: [\[<]\S*)* in (?P<file>.+):(line )?(?P<line>\d{1,9})\s*")
_DEFINITION = re.compile(r"\s*(?:async +)?def +(\w+)")


class FaultParts(NamedTuple):
    """The parts of a fault that are safe to show. GameRecord has fields of the same names."""

    our_words: str = ""
    exception: str = ""
    frames: str = ""


class FaultReader:
    """Reads the faults of one controller, and remembers the source files that their frames name."""

    def __init__(self, controller: ControllerSpec) -> None:
        self._controller = controller
        self._sources: dict[str, list[str]] = {}

    def parts_of(self, fault: Fault) -> FaultParts:
        headline, *others = fault.detail.split("\n")
        lines = [line for line in others if len(line) <= _LONGEST_FRAME]
        our_words = OUT_OF_MEMORY if headline == OUT_OF_MEMORY else fault.our_words
        exception = standard_exception(headline) if fault.outcome == "crash" else ""
        frames = [frame for line in lines if (frame := self._checked_frame(line))]
        # Python lists the innermost frame last. Java and .NET list it first.
        is_python = any(map(_PYTHON_FRAME.fullmatch, lines))
        innermost = frames[-_MAX_FRAMES:] if is_python else frames[:_MAX_FRAMES]
        return FaultParts(our_words, exception, "\n".join(self._spelled(name, line) for name, line in innermost))

    def _checked_frame(self, text: str) -> tuple[str, int] | None:
        """Return the file and the line that a line of a traceback names, or None unless both exist."""
        frame = _PYTHON_FRAME.fullmatch(text) or _JAVA_FRAME.fullmatch(text) or _DOTNET_FRAME.fullmatch(text)
        name = self._own_name(frame["file"]) if frame else ""
        if not frame or not name:
            return None
        if name not in self._sources:
            self._sources[name] = source_text(self._controller.path.parent / name).splitlines()
        line = int(frame["line"])
        return (name, line) if 1 <= line <= len(self._sources[name]) else None

    def _spelled(self, name: str, line: int) -> str:
        function = _function_around(self._sources[name][:line]) if name.endswith(".py") else ""
        return f'File "{name}", line {line}, in {function}' if function else f'File "{name}", line {line}'

    def _own_name(self, path: str) -> str:
        """Return the controller's name for the source file that a frame names, or nothing if it has no such file."""
        path, home = path.replace("\\", "/"), self._controller.path.parent.as_posix()
        if path.startswith(f"{home}/"):
            candidates = [path.removeprefix(f"{home}/")]
        elif path.lower().endswith((".java", ".cs")):
            # These are compiled in a copy, so only the file's own name is known.
            ending = "/" + path.rpartition("/")[2]
            candidates = [name for name in self._controller.files.names if f"/{name}".endswith(ending)]
        else:
            candidates = [path]
        own = [name for name in candidates if name in self._controller.files.names and self._controller.is_code(name)]
        return min(own, key=len, default="")


def _function_around(lines: list[str]) -> str:
    """Return the Python function that holds the last of these lines. The name in a frame is not trusted."""
    depth = math.inf
    for line in reversed(lines):
        indent = len(line) - len(line.lstrip())
        if line.strip() and not line.lstrip().startswith(("#", ")")) and indent < depth:
            if definition := _DEFINITION.match(line):
                return definition[1]
            depth = indent
    return ""
