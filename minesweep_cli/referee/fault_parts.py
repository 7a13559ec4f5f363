"""Picks out the parts of a fault that may be shown where the boards are hidden.

A controller that has seen a board can write it into a message, a class's name or a made-up frame. So each part here
is checked against something that was fixed before the game: our own lists, or the controller's files.
"""

import re
from typing import NamedTuple

from minesweep_cli.controllers.sources import source_text
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.exceptions import standard_exception
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.tracebacks import OUT_OF_MEMORY

_MAX_FRAMES = 10
_PYTHON_FRAME = re.compile(r' *File "(?P<file>.+)", line (?P<line>\d{1,9}),? in (?P<function>\S+)')
_JAVA_FRAME = re.compile(r" *at \S*?(?P<function>[^\s.(]+)\((?P<file>[^\s:()]+):(?P<line>\d{1,9})\)")
_DOTNET_FRAME = re.compile(r" *at \S*?(?P<function>[^\s.(]+) ?\(.*? in (?P<file>.+):(line )?(?P<line>\d{1,9})\s*")


class FaultParts(NamedTuple):
    """Each is the field of that name in a game's record."""

    our_words: str = ""
    exception: str = ""
    frames: str = ""


class _Source(NamedTuple):
    lines: int
    words: set[str]


class FaultReader:
    """Reads the faults of one controller, and remembers the source files that their frames name."""

    def __init__(self, controller: ControllerSpec) -> None:
        self._controller = controller
        self._sources: dict[str, _Source] = {}

    def parts_of(self, fault: Fault) -> FaultParts:
        headline, *lines = fault.detail.split("\n")
        our_words = OUT_OF_MEMORY if headline == OUT_OF_MEMORY else fault.our_words
        exception = standard_exception(headline) if fault.outcome == "crash" else ""
        frames = [frame for line in lines if (frame := self._checked_frame(line))]
        return FaultParts(our_words, exception, "\n".join(frames[-_MAX_FRAMES:]))

    def _checked_frame(self, text: str) -> str:
        """Return a line of a traceback in our own spelling, or nothing unless its file and its line exist."""
        frame = _PYTHON_FRAME.fullmatch(text) or _JAVA_FRAME.fullmatch(text) or _DOTNET_FRAME.fullmatch(text)
        name = self._own_name(frame["file"]) if frame else ""
        if not frame or not name:
            return ""
        source, line = self._source(name), int(frame["line"])
        if not 1 <= line <= source.lines:
            return ""
        function = f", in {frame['function']}" if frame["function"] in source.words else ""
        return f'File "{name}", line {line}{function}'

    def _own_name(self, path: str) -> str:
        """Return the controller's name for the source file that a frame names, or nothing if it has no such file."""
        path, home = path.replace("\\", "/"), self._controller.path.parent.as_posix()
        if path.startswith(f"{home}/"):
            candidates = [path.removeprefix(f"{home}/")]
        elif path.lower().endswith(
            (".java", ".cs")
        ):  # These are compiled in a copy, so only the file's own name is known.
            ending = "/" + path.rpartition("/")[2]
            candidates = [name for name in self._controller.files.names if f"/{name}".endswith(ending)]
        else:
            candidates = [path]
        own = [name for name in candidates if name in self._controller.files.names and self._controller.is_code(name)]
        return min(own, key=len, default="")

    def _source(self, name: str) -> _Source:
        if name not in self._sources:
            text = source_text(self._controller.path.parent / name)
            self._sources[name] = _Source(len(text.splitlines()), set(re.findall(r"\w+", text)))
        return self._sources[name]
