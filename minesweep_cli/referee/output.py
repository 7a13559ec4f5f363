"""Keeps what a controller prints, and reads the stack traces that its runtime prints there."""

import re

from minesweep_cli.game.outcome import Fault, Frame, Trace
from minesweep_cli.worker.tracebacks import is_ours

_MAX_LAST_LINES = 12
_MAX_LAST_CHARACTERS = 1500
_LONGEST_FRAME = 1000  # A longer line is not a frame, and could keep the patterns below busy for minutes.
_PYTHON_FRAME = re.compile(r' *File "(?P<file>.+)", line (?P<line>\d{1,9}),? in .+')
_JAVA_FRAME = re.compile(r" *at [^\s(]+\((?P<file>[^\s:()]+):(?P<line>\d{1,9})\)")
_DOTNET_FRAME = re.compile(r" *at [^)]*\)(?: [\[<]\S*)* in (?P<file>.+):(line )?(?P<line>\d{1,9})\s*")

# Python's `faulthandler` prints a stack in this form when a signal ends a worker.
_DUMP_HEADING = "Stack (most recent call first):\n"
_DUMPED_FRAME = re.compile(r'^  File "(?P<file>.+)", line (?P<line>\d{1,9}) in .+$', re.MULTILINE)
_MAX_DUMPED_FRAMES = 10


class Output:
    """Keeps the start and the end of what a controller prints, up to `cap` bytes in all."""

    def __init__(self, cap: int) -> None:
        self._half = cap // 2
        self._head = self._tail = b""
        self._size = 0  # This counts all the bytes that were printed, including those that were dropped.

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-self._half :]

    def text(self) -> str:
        """Return the output so far, with a note in place of any part that was dropped."""
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {dropped:,} bytes left out ...]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def take(self) -> str:
        """Return the output so far, and forget it."""
        if not self._size:
            return ""
        text = self.text()
        self._head = self._tail = b""
        self._size = 0
        return text


def last_lines(output: str) -> list[str]:
    """Return the last few lines of a controller's output, cut to the length that is shown with a fault."""
    return output.strip()[-_MAX_LAST_CHARACTERS:].splitlines()[-_MAX_LAST_LINES:]


def add_last_output(fault: Fault, output: str) -> None:
    """Add to a fault the last lines that the controller printed, and the frames of any stack trace among them."""
    fault.last_output = last_lines(output)
    lines = [line for line in fault.last_output if len(line) <= _LONGEST_FRAME]
    frames = []
    for line in lines:
        match = _PYTHON_FRAME.fullmatch(line) or _JAVA_FRAME.fullmatch(line) or _DOTNET_FRAME.fullmatch(line)
        if match:
            frames.append(_frame_of(match))
    is_python = any(map(_PYTHON_FRAME.fullmatch, lines))
    fault.trace = Trace(frames=tuple(frames), is_innermost_first=not is_python)


def add_dying_output(fault: Fault, output: str) -> None:
    """Add to a fault the stack trace that a Python worker printed when a signal killed it.

    If `output` holds no such stack trace, add the last lines of `output` instead.
    """
    _, heading, dump = output.rpartition(_DUMP_HEADING)
    if not heading:
        add_last_output(fault, output)
        return
    # The file "<string>" is the `python -c` command that starts a worker.
    matches = [
        each for each in _DUMPED_FRAME.finditer(dump) if not is_ours(each["file"]) and each["file"] != "<string>"
    ]
    innermost_last = list(reversed(matches[:_MAX_DUMPED_FRAMES]))
    if innermost_last:
        lines = ["It was at (most recent call last):", *(match[0] for match in innermost_last)]
        fault.trace = Trace("\n".join(lines), tuple(map(_frame_of, innermost_last)), is_from_a_signal=True)


def _frame_of(match: re.Match[str]) -> Frame:
    return Frame(match["file"], int(match["line"]))
