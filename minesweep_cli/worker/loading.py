"""Loads a Python controller of any interface, passes the referee's calls on to it, and turns its errors into faults."""

import codecs
import gc
import io
import os
import re
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, Protocol

from minesweep_cli.game.layout import Briefing
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import LargeTurn, arrange, changed_cells, chosen_cells
from minesweep_cli.worker.seeding import seed_generators
from minesweep_cli.worker.tracebacks import crash

# Garbage is collected before and after a game on a board of at least this many cells, so that it is not collected on
# the clock. On a smaller board, a full collection would be slow compared with the rest of the game.
_CELLS_WORTH_A_COLLECTION = 5000
_BUFFERED_FILE_TYPES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


class Adapter(Protocol):
    """Translates between the referee and the controllers of one interface.

    Each interface has a module in the package `adapters`, with a class that implements this protocol.
    """

    def new_game(self, briefing: Briefing) -> None:
        """Get the controller ready for a game. The clock is not running yet."""

    def answer(self, changes: Sequence[int]) -> Sequence[int]:
        """Tell the controller which cells changed since its last answer, and return its next moves.

        Each change and each move is packed into one integer, as `game.packing` describes.
        """

    def answer_large(self, turn: LargeTurn) -> Sequence[int]:
        """Tell the controller about a turn in which many cells changed, and return its packed moves.

        This does the same as `answer`, but the referee has converted the changes into a form that is faster to apply.
        """


def large_turn_for(interface: str, changes: Sequence[int], rows: int, cols: int) -> LargeTurn:
    """Convert a turn's packed changes into the LargeTurn that the adapter for this interface expects.

    The referee calls this before it starts the controller's clock.
    """
    if interface == "native":
        return arrange(changes, listed=changed_cells(changes))
    if interface == "cs50":
        return arrange(changes, listed=chosen_cells(changes, rows, cols))
    return arrange(changes, listed=())


class LoadedController:
    """Wraps a Python controller and the adapter for its interface.

    Every method raises Fault if the controller raises an exception. Each method has its own `try` for that, since a
    shared wrapper would cost time in every move.
    """

    def __init__(
        self,
        interface: str,
        path: str,
        parameters: dict[str, Any],
        *,
        not_crashes: tuple[type[BaseException], ...] = (),
        may_freeze: bool = False,
    ) -> None:
        """Load the controller whose main file is at `path`.

        The exceptions in `not_crashes` are not the controller's doing, and are raised unchanged. `may_freeze` allows
        `gc.freeze`, which suits only a process that holds nothing but this controller.
        """
        self._may_freeze = may_freeze
        self._last_board_was_large = False
        self._raised_unchanged: tuple[type[BaseException], ...] = (Fault, *not_crashes)
        adapter_class = import_module(f"minesweep_cli.worker.adapters.{interface}").Adapter
        seed_generators(0)  # A random table that the controller makes as it loads is then the same in every process.
        try:
            self._adapter: Adapter = adapter_class(path, parameters)
        except self._raised_unchanged:
            raise
        except BaseException as error:
            raise crash(error) from None

    def new_game(self, briefing: Briefing, seed: int) -> None:
        """Seed the controller's random numbers, and get it ready for a game."""
        try:
            seed_generators(seed)
            self._adapter.new_game(briefing)
        except self._raised_unchanged:
            raise
        except BaseException as error:
            raise crash(error) from None
        is_large = briefing.rows * briefing.cols >= _CELLS_WORTH_A_COLLECTION
        if is_large or self._last_board_was_large:
            self._collect_garbage(is_large)
        self._last_board_was_large = is_large

    def _collect_garbage(self, is_large: bool) -> None:
        """Collect garbage between games, so that the collector does not use up the controller's time during a move.

        This frees the last game's grid. If the new board is large and freezing is allowed, it also calls `gc.freeze`,
        so that later collections skip the new grid.
        """
        if self._may_freeze:
            gc.unfreeze()
        gc.collect()
        if self._may_freeze and is_large:
            gc.freeze()

    def answer(self, changes: Sequence[int]) -> Sequence[int]:
        try:
            return self._adapter.answer(changes)
        except self._raised_unchanged:
            raise
        except BaseException as error:
            raise crash(error) from None

    def answer_large(self, turn: LargeTurn) -> Sequence[int]:
        try:
            return self._adapter.answer_large(turn)
        except self._raised_unchanged:
            raise
        except BaseException as error:
            raise crash(error) from None

    def serve(self, requests: int, replies: int) -> bytes:
        """Let the adapter answer turns directly on the pipes, if it has a `serve` method for that.

        The adapter handles only turns in which few cells changed, and stops at the first other message. Return the part
        of that message that the adapter has already read.
        """
        serve: Callable[[int, int], bytes] | None = getattr(self._adapter, "serve", None)
        if serve is None:
            return b""
        try:
            return serve(requests, replies)
        except self._raised_unchanged:
            raise
        except BaseException as error:
            raise crash(error) from None


def refuse_unknown(parameters: Collection[str], target: Callable[..., Any], given: int) -> None:
    """Raise Fault if the user named a parameter that `target`, a controller's class or function, does not take.

    The interface supplies the first `given` arguments of `target`, so those are not parameters.
    """
    if not parameters:
        return
    from inspect import Parameter, signature  # The import is slow, and most controllers are given no parameters.

    arguments = list(signature(target).parameters.values())
    if any(argument.kind is Parameter.VAR_KEYWORD for argument in arguments):
        return
    nameable = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    known = [argument.name for argument in arguments[given:] if argument.kind in nameable]
    if problem := unknown_parameter(parameters, known):
        raise Fault("crash", problem, kind="unknown_parameter")


class UnknownParameter(str):
    """Holds the error message for a parameter that the user passed but the controller does not take.

    The message has its own type so that callers can tell that the mistake is the user's, and not the controller's.
    """


def unknown_parameter(parameters: Collection[str], known: Collection[str]) -> str:
    """Return an error message for the first name in `parameters` that is not in `known`, or "" if all are known."""
    takes = f"its parameters are {', '.join(known)}" if known else "it takes none"
    for name in parameters:
        if name not in known:
            return UnknownParameter(f'it has no parameter "{name}"; {takes}')
    return ""


def flush_files() -> None:
    """Flush every open file in this process. A controller that keeps a log expects that, as at the end of a script."""
    for thing in gc.get_objects():
        if type(thing) in _BUFFERED_FILE_TYPES:
            with suppress(OSError, ValueError):
                thing.flush()


class Source:
    """Compiles a controller's Python file once, so that it can be run as often as a fresh module is needed."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._name = os.path.splitext(os.path.basename(path))[0]
        with open(path, "rb") as file:
            self._code = compile(_decode(file.read()), path, "exec", dont_inherit=True)

    def run(self) -> ModuleType:
        """Run the file in a new module, and return that module."""
        module = ModuleType(self._name)
        module.__file__ = self._path
        sys.modules[self._name] = module  # `dataclasses` and `pickle` look for a class's module there.
        exec(self._code, vars(module))
        return module


def _decode(data: bytes) -> str:
    """Return the text of a source file, accepting more encodings than Python itself does.

    PowerShell saves files as UTF-16, and old editors leave comments in a Windows code page without declaring it.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = re.match(rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*([-\w.]+)", data)
        return data.decode(declared[1].decode() if declared else "cp1252", "replace")
