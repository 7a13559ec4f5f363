"""Reads what a controller's `reveal` returned."""

import re
import reprlib
from operator import index
from typing import Any

from minesweep_cli.game.packing import pack_move
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.wire import MAX_MOVES


def read_answer(answer: Any, rows: int, cols: int) -> list[int]:
    """The packed moves of a move or of a list of moves."""
    if type(answer) is tuple and len(answer) == 3:  # the usual answer, without further calls
        use_flag, y, x = answer
        if type(use_flag) is bool and type(y) is type(x) is int and 0 <= y < rows and 0 <= x < cols:
            return [(y * cols + x) << 1 | use_flag]
    move = _read_move(answer, rows, cols)
    if move is not None:
        return [move]
    if not _is_sequence(answer) or not len(answer) or not _is_sequence(answer[0]):
        raise not_a_move(answer)
    if len(answer) > MAX_MOVES:
        raise Fault("bad_move", f"got {len(answer):,} moves in one list; the limit is {MAX_MOVES:,}")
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
