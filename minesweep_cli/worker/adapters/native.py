"""Our own interface: `minesweeper_controller.py`, in class form or function form."""

import re
import reprlib
from collections.abc import Callable, Sequence
from functools import partial
from operator import index
from types import FunctionType, ModuleType
from typing import Any

from minesweep_cli.compiled import kernel
from minesweep_cli.game.packing import LargeTurn, pack, pack_move, unpack
from minesweep_cli.game.record import Fault
from minesweep_cli.game.view import Grid, View
from minesweep_cli.worker import wire
from minesweep_cli.worker.loading import Source, refuse_unknown

_pack_moves = getattr(kernel, "pack_moves", None)


class Adapter:
    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        self._source, self._parameters = Source(path), parameters
        module = self._source.run()
        self._class = _controller_class(module)
        refuse_unknown(parameters, self._class or module.reveal, given=0 if self._class else 1)

    def new_game(self, rows: int, cols: int, mines: int, start: int | None) -> None:
        owner = self._class(**self._parameters) if self._class else self._source.run()
        self._reveal: Callable[[Grid], Any] = owner.reveal
        if self._parameters and not self._class:
            self._reveal = partial(owner.reveal, **self._parameters)
        self._view = View(rows, cols, mines)
        self._rows, self._cols = rows, cols

    def answer(self, changes: Sequence[int]) -> Sequence[int]:
        answer = self._reveal(self._view.update(changes))
        if type(answer) is tuple and len(answer) == 3:  # the usual answer takes a short cut
            use_flag, y, x = answer
            if type(use_flag) is bool and type(y) is type(x) is int:
                return [pack_move(use_flag, y, x, self._rows, self._cols)]
        return read_answer(answer, self._rows, self._cols)

    def answer_large(self, turn: LargeTurn) -> Sequence[int]:
        return read_answer(self._reveal(self._view.update_large(turn)), self._rows, self._cols)

    def serve(self, requests: int, replies: int) -> bytes:
        def send(answer: Any) -> None:
            wire.send(replies, wire.MOVES, pack(read_answer(answer, self._rows, self._cols)))

        if not hasattr(kernel, "serve"):
            return b""
        board = self._view.grid, self._view.cells, self._view.points, self._rows, self._cols
        unread: bytes = kernel.serve(requests, replies, self._reveal, send, *board)
        return unread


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


def read_answer(answer: Any, rows: int, cols: int) -> Sequence[int]:
    """The packed moves of a move or of a list of moves."""
    move = _read_move(answer, rows, cols)
    if move is not None:
        return [move]
    if not _is_sequence(answer) or not len(answer) or not _is_sequence(answer[0]):
        raise not_a_move(answer)
    if len(answer) > wire.MAX_MOVES:
        raise Fault("bad_move", f"got {len(answer):,} moves in one list; the limit is {wire.MAX_MOVES:,}")
    if _pack_moves and type(answer) is list and (packed := _pack_moves(answer, rows, cols)):
        return unpack(packed)
    moves = []
    for item in answer:
        move = _read_move(item, rows, cols)
        if move is None:
            raise not_a_move(item, " in a list of moves")
        moves.append(move)
    return moves


def not_a_move(answer: object, where: str = "", wanted: str = "(use_flag, y, x), as in (False, 0, 3)") -> Fault:
    shown = reprlib.Repr()
    shown.maxother = 80
    text = re.sub(r" at 0x\w+", "", shown.repr(answer))  # an address would make each game's fault look new
    return Fault("bad_move", f"got {text}{where}; a move is {wanted}")


def _is_sequence(value: Any) -> bool:
    return isinstance(value, (tuple, list)) or (type(value).__name__ == "ndarray" and value.ndim > 0)


def _read_move(move: Any, rows: int, cols: int) -> int | None:
    if not (type(move) is tuple or _is_sequence(move)) or len(move) != 3:
        return None
    use_flag, y, x = move
    if type(use_flag) is not bool or type(y) is not int or type(x) is not int:
        # A boolean for a coordinate means that the three are in the wrong order.
        if _is_boolean(y) or _is_boolean(x):
            return None
        try:
            use_flag, y, x = bool(use_flag) if _is_boolean(use_flag) else index(use_flag), index(y), index(x)
        except TypeError:
            return None
        if use_flag not in (0, 1):
            return None
    return pack_move(use_flag, y, x, rows, cols)


def _is_boolean(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy's too, without importing it
