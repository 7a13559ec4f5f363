"""Writes a fault into a game's record: its whole text, the parts that are safe to show, and which bug caused it.

A report that hides the boards shows only the safe parts. A controller that has seen a board can write it into a
message, a class's name or a made-up frame. So each safe part is checked against something that was fixed before the
game: our own lists, or the controller's files.
"""

import math
import re

from minesweep_cli.controllers.sources import source_text
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.exceptions import STANDARD_EXCEPTIONS
from minesweep_cli.game.outcome import Fault, Frame, Trace
from minesweep_cli.game.record import GameRecord
from minesweep_cli.worker.tracebacks import OUT_OF_MEMORY

_MAX_FRAMES = 5
_LONGEST_BUG = 300
_DEFINITION = re.compile(r"\s*(?:async +)?def +(\w+)")
_VALUES = re.compile(r"-?\d+|True|False")  # These differ from game to game in the messages that one bug causes.
# These sentences stand in for a message that may quote the controller.
_PLAIN_REASONS = {"bad_move": "its answer was no move", "stalled": "it made too many moves that led nowhere"}
_PLAINEST_REASON = "an error of its own, whose words are hidden"


class FaultRecorder:
    """Writes one controller's faults into the records of its games.

    The source files that stack traces mention are cached, so each file is read only once.
    """

    def __init__(self, controller: ControllerSpec) -> None:
        self._controller = controller
        self._sources: dict[str, list[str]] = {}

    def with_fault(self, record: GameRecord, fault: Fault) -> GameRecord:
        """Return the record with the fields that describe the fault filled in."""
        detail = fault.detail
        if not detail:  # The outcome says all that there is to say, as when a controller resigns.
            return record
        exception = ""
        if fault.outcome == "crash" and fault.exception in STANDARD_EXCEPTIONS:
            exception = fault.exception
        our_words = OUT_OF_MEMORY if fault.kind == "out_of_memory" else fault.our_words
        if not our_words and not exception:
            our_words = _PLAIN_REASONS.get(fault.outcome, _PLAINEST_REASON)
        frames = "\n".join(self._spelled(frame) for frame in self._safe_frames(fault.trace))
        return record._replace(
            detail=detail, our_words=our_words, exception=exception, frames=frames, bug=self._bug_of(fault)
        )

    def _bug_of(self, fault: Fault) -> str:
        """Return a short key that groups the faults caused by the same bug, even if their messages differ.

        A crash in Python is identified by its exception and its innermost frame. Any other fault is identified by the
        first line of its message, without the numbers. Running out of memory is identified by its message too, because
        it can happen at any line.
        """
        headline = fault.message.partition("\n")[0]
        trace = fault.trace
        if fault.outcome == "crash" and trace.text and trace.frames and fault.kind != "out_of_memory":
            innermost = trace.frames[-1]
            bug = f"{self._without_home(innermost.file)}:{innermost.line} {fault.exception or headline}"
        else:
            bug = _VALUES.sub("", self._without_home(headline))
        return bug[:_LONGEST_BUG] or fault.outcome

    def _without_home(self, text: str) -> str:
        """Remove the path of the controller's folder, which differs between the machines of a cluster."""
        return text.replace(str(self._controller.path.parent), "")

    def _safe_frames(self, trace: Trace) -> list[Frame]:
        """Return the frames of a stack trace that point to a real line in one of the controller's source files.

        Only the innermost _MAX_FRAMES of those frames are kept.
        """
        frames = []
        for frame in trace.frames:
            name = self._own_name(frame.file)
            if name and 1 <= frame.line <= len(self._lines_of(name)):
                frames.append(Frame(name, frame.line))
        return frames[:_MAX_FRAMES] if trace.is_innermost_first else frames[-_MAX_FRAMES:]

    def _lines_of(self, name: str) -> list[str]:
        if name not in self._sources:
            self._sources[name] = source_text(self._controller.path.parent / name).splitlines()
        return self._sources[name]

    def _spelled(self, frame: Frame) -> str:
        """Format a frame from `_safe_frames` as a line of a traceback.

        For a Python file, the function's name is looked up in the source.
        """
        place = f'File "{frame.file}", line {frame.line}'
        if not frame.file.endswith(".py"):
            return place
        function = _function_around(self._lines_of(frame.file)[: frame.line])
        return f"{place}, in {function}" if function else place

    def _own_name(self, path: str) -> str:
        """Return the name under which the controller's list of files has the source file at `path`.

        `path` comes from a stack trace. Return an empty string if it is not one of the controller's source files.
        """
        path = path.replace("\\", "/")
        home = self._controller.path.parent.as_posix()
        names = self._controller.files.names
        if path.startswith(f"{home}/"):
            candidates = [path.removeprefix(f"{home}/")]
        elif path.lower().endswith((".java", ".cs")):
            # Java and C# are compiled in a copy of the folder, so only the last part of the path can be compared.
            ending = "/" + path.rpartition("/")[2]
            candidates = [name for name in names if f"/{name}".endswith(ending)]
        else:
            candidates = [path]
        own = [name for name in candidates if name in names and self._controller.is_code(name)]
        return min(own, key=len, default="")


def _function_around(lines: list[str]) -> str:
    """Return the name of the Python function that holds the last of these lines, or an empty string."""
    least_indent = math.inf
    for line in reversed(lines):
        code = line.lstrip()
        indent = len(line) - len(code)
        # A line that starts with a bracket may be the end of a long `def`.
        if code and not code.startswith(("#", ")")) and indent < least_indent:
            if definition := _DEFINITION.match(line):
                return definition[1]
            least_indent = indent
    return ""
