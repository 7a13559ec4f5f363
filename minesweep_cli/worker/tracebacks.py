"""Turns a Python controller's exception into a Fault, whose traceback shows the controller's frames and not ours."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

from minesweep_cli.game.outcome import Fault, Frame, Trace

if TYPE_CHECKING:
    from traceback import TracebackException

OUT_OF_MEMORY = "MemoryError: out of memory; use less, or raise --memory"
_MAX_TRACEBACK = 4000  # A traceback with more characters loses its middle.
_MAX_QUOTED = 200  # A headline quotes this many characters of the exception's own message.
_MAX_REPEATS = 3  # Python's tracebacks show the frame of a recursive call this many times.
_ORIGINAL_PATH = sys.path.copy()  # This module is imported before the controller's folder is added to the path.
_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep

# This memory is freed on a MemoryError, so that there is room to describe the error.
_reserve = [bytes(4 << 20)]


def is_ours(filename: str) -> bool:
    """Tell whether a stack frame's file is part of minesweep or of Python's import system.

    The controllers that are bundled with minesweep do not count as part of it.
    """
    if filename.startswith(_PACKAGE + "bundle"):
        return False
    return filename.startswith((_PACKAGE, "<frozen importlib"))


def crash(error: BaseException) -> Fault:
    """Return the fault for an exception that a controller raised."""
    if isinstance(error, MemoryError):
        _reserve.clear()
    with _standard_modules():
        import traceback  # The import is slow, and only a controller that fails should pay for it.

        report = traceback.TracebackException.from_exception(error)
        _remove_our_frames(report)
        fault = _fault_for(error, str(report)[:_MAX_QUOTED])
        fault.trace = Trace(_shortened("".join(report.format()).rstrip()), _frames_of(report))
    return fault


def out_of_memory() -> Fault:
    """Return the fault of a controller that has used more memory than it may."""
    return Fault("crash", OUT_OF_MEMORY, kind="out_of_memory", exception="MemoryError")


def _fault_for(error: BaseException, words: str) -> Fault:
    """Return the Fault that describes an exception, without a traceback. `words` is the exception's own message."""
    if isinstance(error, MemoryError):
        return out_of_memory()
    name = type(error).__name__
    if isinstance(error, SystemExit):
        name = "SystemExit"
        explanation = f"called exit({words})"
    elif isinstance(error, SyntaxError):
        explanation = f"{words}; correct that line"
    elif isinstance(error, ModuleNotFoundError):
        name = "ModuleNotFoundError"
        explanation = f"{words}; put it beside the controller, or install it where minesweep is installed"
    else:
        explanation = words.partition("\n")[0]
    return Fault("crash", f"{name}: {explanation}" if explanation else name, exception=name)


def _remove_our_frames(report: "TracebackException") -> None:
    """Remove minesweep's own frames from a traceback, including the tracebacks of chained and grouped exceptions."""
    pending = [report]
    while pending:
        part = pending.pop()
        part.stack[:] = [frame for frame in part.stack if not is_ours(frame.filename)]
        linked = [part.__cause__, part.__context__, *(part.exceptions or [])]
        pending += [other for other in linked if other is not None]


def _frames_of(report: "TracebackException") -> tuple[Frame, ...]:
    """Return a traceback's frames in the order in which Python prints them.

    If the exception was caused by another exception, the frames of that cause come first.
    """
    frames: list[Frame] = []
    part: TracebackException | None = report
    while part is not None:
        frames[:0] = [Frame(frame.filename, frame.lineno or 0) for frame in part.stack]
        context = None if part.__suppress_context__ else part.__context__
        part = part.__cause__ or context
    kept: list[Frame] = []
    for _, repeats in groupby(frames):
        kept += list(repeats)[:_MAX_REPEATS]
    return tuple(kept)


def _shortened(text: str) -> str:
    if len(text) <= _MAX_TRACEBACK:
        return text
    half = _MAX_TRACEBACK // 2
    return f"{text[:half]}\n[...]\n{text[-half:]}"


@contextmanager
def _standard_modules() -> Iterator[None]:
    """Make `traceback` import the standard modules that it needs, even if the controller has a `token.py`, say."""
    controllers_path = sys.path
    sys.path = _ORIGINAL_PATH
    standard_library = os.path.dirname(os.__file__)
    for name in ("token", "tokenize", "linecache", "textwrap", "ast", "traceback"):
        if not getattr(sys.modules.get(name), "__file__", "").startswith(standard_library):
            sys.modules.pop(name, None)
    try:
        yield
    finally:
        sys.path = controllers_path
