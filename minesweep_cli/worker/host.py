"""Holds one Python controller, whatever its interface: seeds it, and turns its exceptions into faults."""

import gc
import io
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Protocol

from minesweep_cli.game.record import Fault
from minesweep_cli.worker.seeding import seed_generators
from minesweep_cli.worker.tracebacks import crash


class Adapter(Protocol):
    """Each interface is a module of this package with a class `Adapter`, made from the file's path."""

    def new_game(self, rows: int, cols: int, mines: int, start: int | None) -> None: ...

    def answer(self, changes: Sequence[int]) -> list[int]: ...


class Host:
    def __init__(self, interface: str, path: str, passing: tuple[type[BaseException], ...] = ()) -> None:
        """`passing` are the exceptions that are not the controller's doing, and so no crash."""
        self._passing: tuple[type[BaseException], ...] = (Fault, *passing)
        make = import_module(f"minesweep_cli.worker.{interface}").Adapter
        seed_generators(0)  # tables that a module draws as it loads are the same in every process
        try:
            self._adapter: Adapter = make(path)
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

    def answer(self, changes: Sequence[int]) -> list[int]:
        try:
            return self._adapter.answer(changes)
        except self._passing:
            raise
        except BaseException as error:
            raise crash(error) from None


def flush_files() -> None:
    """A controller that keeps a log counts on Python to flush it at the end."""
    for thing in gc.get_objects():
        if type(thing) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                thing.flush()
