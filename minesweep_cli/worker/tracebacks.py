"""Turns a controller's exception into a fault that shows the controller's frames, not ours."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from minesweep_cli.game.record import Fault

MAX_DETAIL = 4000
OUT_OF_MEMORY = "MemoryError: out of memory; use less, or raise --memory"
_OUR_PATH = sys.path.copy()
_reserve = [bytes(4 << 20)]  # freed on a MemoryError, so that the report of it can be built
_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep


def is_ours(filename: str) -> bool:
    inside = filename.startswith(_PACKAGE) and not filename.startswith(_PACKAGE + "bundle")
    return inside or filename.startswith("<frozen importlib")


def crash(error: BaseException) -> Fault:
    if isinstance(error, MemoryError):
        _reserve.clear()
    with _standard_modules():
        return _describe(error)


def _describe(error: BaseException) -> Fault:
    import traceback  # only a failing controller pays for it

    report = traceback.TracebackException.from_exception(error)
    pending = [report]
    for part in pending:
        part.stack[:] = [frame for frame in part.stack if not is_ours(frame.filename)]
        pending += filter(None, [part.__cause__, part.__context__, *(part.exceptions or [])])
    text = "".join(report.format()).rstrip()
    if len(text) > MAX_DETAIL:
        text = f"{text[: MAX_DETAIL // 2]}\n[...]\n{text[-MAX_DETAIL // 2 :]}"
    return Fault("crash", f"{_headline(error, str(report))}\n{text}")


@contextmanager
def _standard_modules() -> Iterator[None]:
    """`traceback` imports these as it goes, and a controller may have a `token.py` of its own."""
    path, sys.path = sys.path, _OUR_PATH
    for name in ("token", "tokenize", "linecache", "textwrap", "ast", "traceback"):
        if not getattr(sys.modules.get(name), "__file__", "").startswith(os.path.dirname(os.__file__)):
            sys.modules.pop(name, None)
    try:
        yield
    finally:
        sys.path = path


def _headline(error: BaseException, message: str) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, SystemExit):
        return f"SystemExit: called exit({message[:200]})"
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {message[:200]}; correct that line"
    if isinstance(error, ModuleNotFoundError):
        mend = "put it beside the controller, or install it where minesweep is installed"
        return f"ModuleNotFoundError: {message[:200]}; {mend}"
    first_line = message.partition("\n")[0][:200]
    return type(error).__name__ + (f": {first_line}" if first_line else "")
