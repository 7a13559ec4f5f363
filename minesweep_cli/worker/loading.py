"""Holds one Python controller, whatever its interface: seeds it, and turns its exceptions into faults."""

import codecs
import gc
import io
import os
import random
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Protocol

from minesweep_cli.game.packing import LargeTurn, arrange, changed_cells, chosen_cells
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.tracebacks import crash

_LARGE_BOARD = 5000  # With fewer cells, a full garbage collection takes long beside the rest of a game.


class Adapter(Protocol):
    """Makes a controller of one interface answer the referee."""

    def new_game(self, rows: int, cols: int, mines: int, start: int | None) -> None: ...

    def answer(self, changes: Sequence[int]) -> Sequence[int]: ...

    def answer_large(self, turn: LargeTurn) -> Sequence[int]: ...


def large_turn_for(interface: str, changes: Sequence[int], rows: int, cols: int) -> LargeTurn:
    """Arrange the changes for the adapter of that interface. The referee calls this before it starts the clock."""
    if interface == "native":
        return arrange(changes, listed=changed_cells(changes))
    if interface == "cs50":
        return arrange(changes, listed=chosen_cells(changes, rows, cols))
    return arrange(changes, listed=())


class LoadedController:
    def __init__(
        self,
        interface: str,
        path: str,
        parameters: dict[str, Any],
        passing: tuple[type[BaseException], ...] = (),
        *,
        may_freeze: bool = False,
    ) -> None:
        """`passing` are the exceptions that are not the controller's doing, and so no crash.

        `may_freeze` allows `gc.freeze`, which suits only a process that holds nothing but this controller.
        """
        self._may_freeze = may_freeze
        self._last_board_was_large = False
        self._passing: tuple[type[BaseException], ...] = (Fault, *passing)
        make = import_module(f"minesweep_cli.worker.adapters.{interface}").Adapter
        seed_generators(0)  # tables that a module draws as it loads are the same in every process
        try:
            self._adapter: Adapter = make(path, parameters)
        except self._passing:
            raise
        except BaseException as error:
            raise crash(error) from None

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        try:
            seed_generators(seed)
            self._adapter.new_game(rows, cols, mines, start)
        except self._passing:
            raise
        except BaseException as error:
            raise crash(error) from None
        is_large = rows * cols >= _LARGE_BOARD
        if is_large or self._last_board_was_large:
            self._collect_garbage(is_large)
        self._last_board_was_large = is_large

    def _collect_garbage(self, is_large: bool) -> None:
        """Free the last game's grid now, and keep the collector from walking over a large grid on the clock."""
        if self._may_freeze:
            gc.unfreeze()
        gc.collect()
        if self._may_freeze and is_large:
            gc.freeze()

    def answer(self, changes: Sequence[int]) -> Sequence[int]:
        try:
            return self._adapter.answer(changes)
        except self._passing:
            raise
        except BaseException as error:
            raise crash(error) from None

    def answer_large(self, turn: LargeTurn) -> Sequence[int]:
        try:
            return self._adapter.answer_large(turn)
        except self._passing:
            raise
        except BaseException as error:
            raise crash(error) from None

    def serve(self, requests: int, replies: int) -> bytes:
        """Lets an adapter that can do so answer the usual turns itself. Gives what it has read of the next message."""
        try:
            return serve(requests, replies) if (serve := getattr(self._adapter, "serve", None)) else b""
        except self._passing:
            raise
        except BaseException as error:
            raise crash(error) from None


def refuse_unknown(parameters: Collection[str], target: Callable[..., Any], given: int) -> None:
    """The first `given` arguments of `target` come from the interface."""
    if not parameters:
        return
    from inspect import signature  # slow to import

    takes = list(signature(target).parameters.values())
    if not any(each.kind is each.VAR_KEYWORD for each in takes):
        known = [each.name for each in takes[given:] if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
        if problem := unknown_parameter(parameters, known):
            raise Fault("crash", problem, kind="unknown_parameter")


class UnknownParameter(str):
    """The message that a controller lacks a parameter. Its type marks the mistake as the user's, and not the bot's."""


def unknown_parameter(parameters: Collection[str], known: Collection[str]) -> str:
    """Return the message for the first of the parameters that is not a known one, or an empty string."""
    takes = f"its parameters are {', '.join(known)}" if known else "it takes none"
    for name in parameters:
        if name not in known:
            return UnknownParameter(f'it has no parameter "{name}"; {takes}')
    return ""


def flush_files() -> None:
    """A controller that keeps a log counts on Python to flush it at the end."""
    for thing in gc.get_objects():
        if type(thing) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                thing.flush()


class _NumpySeeder:
    """An import hook that seeds `numpy.random` as soon as it exists."""

    seed = 0

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                module.seed(self.seed)

            spec.loader.exec_module = run_and_seed  # type: ignore[method-assign]
        return spec


_numpy_seeder = _NumpySeeder()


def seed_generators(seed: int) -> None:
    """Seeds `random`, and NumPy's global generator even if the controller imports it only in mid-game."""
    random.seed(seed)
    _numpy_seeder.seed = seed
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)
    elif _numpy_seeder not in sys.meta_path:
        sys.meta_path.insert(0, _numpy_seeder)


@contextmanager
def keeping_generators() -> Iterator[None]:
    """For a controller that plays in somebody's own process: afterwards, their random numbers go on as before."""
    numpy = sys.modules.get("numpy.random")
    ours, numpys = random.getstate(), numpy and numpy.get_state()
    try:
        yield
    finally:
        random.setstate(ours)
        if numpy:
            numpy.set_state(numpys)
        elif "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()
        if _numpy_seeder in sys.meta_path:
            sys.meta_path.remove(_numpy_seeder)


class Source:
    """A controller's Python file: compiled once, run as often as a fresh module is needed."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._name = os.path.splitext(os.path.basename(path))[0]
        with open(path, "rb") as file:
            self._code = compile(_decode(file.read()), path, "exec", dont_inherit=True)

    def run(self) -> ModuleType:
        module = ModuleType(self._name)
        module.__file__ = self.path
        sys.modules[self._name] = module  # dataclasses and pickle look a class's module up there
        exec(self._code, vars(module))
        return module


def _decode(data: bytes) -> str:
    """More lenient than Python: PowerShell saves UTF-16, and old editors leave comments in a code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = re.match(rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*([-\w.]+)", data)
        return data.decode(declared[1].decode() if declared else "cp1252", "replace")
