"""Runs controllers that are written for minesweep's own interface.

Such a controller is a file `minesweeper_controller.py` that defines `reveal`, as a method or as a function.
"""

import re
import reprlib
from collections.abc import Callable, Sequence
from functools import partial
from operator import index
from types import FunctionType, ModuleType
from typing import Any

from minesweep_cli.game.cell import Cell
from minesweep_cli.game.layout import Briefing
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import LargeTurn, pack, pack_move, unpack
from minesweep_cli.game.view import Grid, View
from minesweep_cli.kernel import kernel
from minesweep_cli.worker import wire
from minesweep_cli.worker.loading import Source, refuse_unknown

# These C functions are None without the kernel, and on Windows.
_pack_moves = kernel.pack_moves if kernel and hasattr(kernel, "pack_moves") else None
_serve = kernel.serve if kernel and hasattr(kernel, "serve") else None

_CO_VARARGS = 0x04  # This flag marks code that takes *args. `inspect` has it too, but is slow to import.


class Adapter:
    """Keeps the grid that a controller sees up to date, calls its `reveal`, and checks the answer."""

    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        self._source = Source(path)
        self._parameters = parameters
        self._view = View(1, 1, 0)
        module = self._source.run()
        self._class = _controller_class(module)
        if self._class:
            refuse_unknown(parameters, self._class, given=0)
        else:
            refuse_unknown(parameters, module.reveal, given=1)

    def new_game(self, briefing: Briefing) -> None:
        self._reveal = self._fresh_reveal()
        self._view.new_game(briefing.rows, briefing.cols, briefing.mine_count, briefing.first_click)
        self._rows, self._cols = briefing.rows, briefing.cols

    def _fresh_reveal(self) -> Callable[[Grid], Any]:
        """Return a fresh `reveal` for a new game.

        A method is taken from a new instance of the controller's class. A function is taken from a new run of its file.
        """
        owner = self._class(**self._parameters) if self._class else self._source.run()
        reveal: Callable[..., Any] = owner.reveal
        if self._parameters and not self._class:
            return partial(reveal, **self._parameters)
        return reveal

    def answer(self, changes: Sequence[int]) -> Sequence[int]:
        answer = self._reveal(self._view.update(changes))
        # Most answers are one plain move. That case is handled here, as the calls in `read_answer` take time.
        if type(answer) is tuple and len(answer) == 3:
            use_flag, y, x = answer
            if type(use_flag) is bool and type(y) is int and type(x) is int:
                return [pack_move(use_flag, y, x, self._rows, self._cols)]
        return read_answer(answer, self._rows, self._cols)

    def answer_large(self, turn: LargeTurn) -> Sequence[int]:
        return read_answer(self._reveal(self._view.update_large(turn)), self._rows, self._cols)

    def serve(self, requests: int, replies: int) -> bytes:
        """Let the C kernel handle turns in which few cells changed, until any other message arrives.

        The kernel reads each turn from the pipe `requests`, calls `reveal`, and writes the moves to `replies`. Return
        the part of the other message that the kernel has already read.
        """
        if _serve is None:
            return b""

        def send(answer: Any) -> None:
            """Pack an answer of the controller's that the C kernel could not pack, and send it to the referee."""
            wire.send(replies, wire.MOVES, pack(read_answer(answer, self._rows, self._cols)))

        view = self._view
        already_read: bytes = _serve(
            requests, replies, self._reveal, send, view.grid, view.cells, Cell, view.points, self._rows, self._cols
        )
        return already_read


def _controller_class(module: ModuleType) -> type[Any] | None:
    """Return the class in the module whose `reveal` method is to play, or None if a function `reveal` is to play.

    Raise Fault if the module has no `reveal`, or if several classes have one and it is unclear which is meant.
    """
    candidates: list[type] = []
    for value in vars(module).values():
        is_own_class = isinstance(value, type) and value.__module__ == module.__name__
        if is_own_class and _takes_a_grid(value) and value not in candidates:
            candidates.append(value)
    for cls in candidates:
        if cls.__name__ == "Controller":
            return cls
    if callable(getattr(module, "reveal", None)):
        return None
    # A class from which another candidate inherits is only a base class.
    classes = [cls for cls in candidates if not any(cls in other.__mro__[1:] for other in candidates)]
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
    """Tell whether a class has a `reveal` that can be called with just the grid.

    A bot's helper class may well have a `reveal(self)` or a `reveal(self, y, x)`, and must not be taken for the bot.
    """
    method = next((vars(base)["reveal"] for base in cls.__mro__ if "reveal" in vars(base)), None)
    if not isinstance(method, FunctionType):  # The arguments of a static method, say, are not checked.
        return method is not None and callable(getattr(cls, "reveal", None))
    code = method.__code__
    required = code.co_argcount - len(method.__defaults__ or ())
    takes_any_number = bool(code.co_flags & _CO_VARARGS)  # A decorator's wrapper usually does.
    return required <= 2 and (code.co_argcount >= 2 or takes_any_number)


def read_answer(answer: Any, rows: int, cols: int) -> Sequence[int]:
    """Return the packed moves in a controller's answer, which is one move or a list of moves. Raise Fault otherwise."""
    move = _read_move(answer, rows, cols)
    if move is not None:
        return [move]
    if not _is_sequence(answer) or len(answer) == 0 or not _is_sequence(answer[0]):
        raise not_a_move(answer)
    if len(answer) > wire.MAX_MOVES:
        raise Fault("bad_move", f"got {len(answer):,} moves in one list; the limit is {wire.MAX_MOVES:,}")
    if _pack_moves and type(answer) is list:
        packed = _pack_moves(answer, rows, cols)
        if packed:  # The kernel packs only lists of plain tuples, and leaves any other list to the loop below.
            return unpack(packed)
    moves = []
    for item in answer:
        move = _read_move(item, rows, cols)
        if move is None:
            raise not_a_move(item, " in a list of moves")
        moves.append(move)
    return moves


def not_a_move(answer: object, where: str = "", wanted: str = "(use_flag, y, x), as in (False, 0, 3)") -> Fault:
    """Return the fault for an answer that is not a move.

    The fault's message quotes the answer, and then gives `wanted` as the correct form of a move.
    """
    shortener = reprlib.Repr()
    shortener.maxother = 80
    # An object's address is removed, as it would make the same bug look different in each game.
    text = re.sub(r" at 0x\w+", "", shortener.repr(answer))
    return Fault("bad_move", f"got {text}{where}; a move is {wanted}")


def _is_sequence(value: Any) -> bool:
    """Tell whether a value is a tuple, a list or a NumPy array, without importing NumPy."""
    return isinstance(value, (tuple, list)) or (type(value).__name__ == "ndarray" and value.ndim > 0)


def _read_move(move: Any, rows: int, cols: int) -> int | None:
    """Return a controller's `(use_flag, y, x)` as a packed move, or None if it is anything else."""
    if not (type(move) is tuple or _is_sequence(move)) or len(move) != 3:
        return None
    use_flag, y, x = move
    if type(use_flag) is not bool or type(y) is not int or type(x) is not int:
        # A boolean for a coordinate means that the three are in the wrong order.
        if _is_boolean(y) or _is_boolean(x):
            return None
        try:
            use_flag = bool(use_flag) if _is_boolean(use_flag) else index(use_flag)
            y = index(y)
            x = index(x)
        except TypeError:
            return None
        if use_flag not in (0, 1):
            return None
    return pack_move(use_flag, y, x, rows, cols)


def _is_boolean(value: object) -> bool:
    """Tell whether a value is a boolean of Python's or of NumPy's, without importing NumPy."""
    return type(value).__name__ in ("bool", "bool_")
