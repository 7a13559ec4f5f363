"""Our own interface: `minesweeper_controller.py`, in class form or function form."""

from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any

from minesweep_cli.game.record import Fault
from minesweep_cli.game.view import Grid, View
from minesweep_cli.worker.answers import read_answer
from minesweep_cli.worker.source import Source


class Adapter:
    def __init__(self, path: str) -> None:
        self._source = Source(path)
        self._class = _controller_class(self._source.run())

    def new_game(self, rows: int, cols: int, mines: int, start: int | None) -> None:
        owner = self._class() if self._class else self._source.run()
        self._reveal: Callable[[Grid], Any] = owner.reveal
        self._view = View(rows, cols, mines)
        self._rows, self._cols = rows, cols

    def answer(self, changes: Sequence[int]) -> list[int]:
        return read_answer(self._reveal(self._view.update(changes)), self._rows, self._cols)


def _controller_class(module: ModuleType) -> type[Any] | None:
    """The class to play, or None for the function form."""
    found = dict.fromkeys(
        value
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__ and _takes_a_grid(value)
    )
    classes = [cls for cls in found if not any(cls in other.__mro__[1:] for other in found)]
    for cls in found:
        if cls.__name__ == "Controller":
            return cls
    if callable(getattr(module, "reveal", None)):
        return None
    if len(classes) == 1:
        return classes[0]
    if classes:
        names = ", ".join(cls.__name__ for cls in classes)
        raise Fault("crash", f"several classes have `reveal` ({names}); name the one to play `Controller`")
    raise Fault(
        "crash",
        "no `reveal` found; define a class with `def reveal(self, mines)`, "
        "or `def reveal(mines)` at the top level of this file",
    )


def _takes_a_grid(cls: type) -> bool:
    """A helper class may have a `reveal(self)` or a `reveal(self, y, x)` of its own."""
    method = next((vars(base)["reveal"] for base in cls.__mro__ if "reveal" in vars(base)), None)
    if not isinstance(method, FunctionType):
        return method is not None and callable(getattr(cls, "reveal", None))
    code = method.__code__
    required = code.co_argcount - len(method.__defaults__ or ())
    takes_more = code.co_flags & 0x04  # *args, as a decorator's wrapper has
    return required <= 2 and bool(code.co_argcount >= 2 or takes_more)
