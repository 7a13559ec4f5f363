"""A Python controller in a worker. What the worker sends is untrusted."""

from collections.abc import Sequence
from contextlib import suppress
from os import read, write

from minesweep_cli.game.packing import pack, unpack
from minesweep_cli.game.record import Fault, Outcome
from minesweep_cli.referee.child import Child
from minesweep_cli.worker import wire
from minesweep_cli.worker.tracebacks import MAX_DETAIL
from minesweep_cli.worker.wire import FIRST_READ, NUMBER, ONE_CHANGE, ONE_MOVE

_OWN_FAULTS: tuple[Outcome, ...] = ("crash", "bad_move", "stalled", "resigned")
_GARBLED = "wrote to the referee's pipe; print to standard output or standard error only"


class ChildSeat:
    """The part of a seat that is the same for every process."""

    def __init__(self, child: Child) -> None:
        self._child = child
        self.clock = child.clock

    def take_output(self) -> str:
        return self._child.take_output()

    def pause(self) -> None:
        self._child.pause()

    def resume(self) -> None:
        self._child.resume()

    def close(self) -> None:
        self._child.close()


class PipedSeat(ChildSeat):
    def load(self) -> None:
        self._prepare(wire.LOAD, b"")

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        self._prepare(wire.GAME, wire.GAME_FIELDS.pack(rows, cols, mines, -1 if start is None else start, seed))

    def answer(self, changes: Sequence[int]) -> Sequence[int]:
        child = self._child
        try:
            if len(changes) == 1:
                write(child.requests, ONE_CHANGE + NUMBER.pack(changes[0]))
            else:
                wire.send(child.requests, wire.TURN, pack(changes))
            data = read(child.replies, FIRST_READ)
        except OSError:
            raise child.post_mortem() from None
        if len(data) == 12 and data.startswith(ONE_MOVE):
            return NUMBER.unpack_from(data, 8)
        moves = self._receive(wire.MOVES, data)
        if not moves or len(moves) % 4:
            raise Fault("crash", _GARBLED)
        return unpack(moves)

    def _prepare(self, request: int, payload: bytes) -> None:
        with suppress(OSError):  # if it is gone, the reply says so
            wire.send(self._child.requests, request, payload)
        self._receive(wire.READY)

    def _receive(self, wanted: int, data: bytes = b"") -> bytes:
        try:
            kind, reply = wire.receive(self._child.replies, data)
        except (EOFError, OSError):
            raise self._child.post_mortem() from None
        except wire.WireError:
            raise Fault("crash", _GARBLED) from None
        if kind == wanted:
            return reply
        claimed, _, detail = reply[: 4 * MAX_DETAIL].decode(errors="replace").partition(" ")
        if kind == wire.FAULT and claimed in _OWN_FAULTS:
            raise Fault(claimed, detail)
        raise Fault("crash", _GARBLED)
