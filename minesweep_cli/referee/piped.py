"""The two protocols that a referee speaks over a worker's pipes. Whatever comes back is untrusted.

Python controllers use the binary messages of `worker.wire`. All others speak lines of text: those of
docs/other-bots.md, or the few of our hosts for course agents. Our .NET host reads binary messages, and answers in
lines.
"""

import re
import threading
from collections.abc import Sequence
from io import BufferedReader, FileIO
from typing import Any

from minesweep_cli.compiled import kernel
from minesweep_cli.controllers.spec import PROTOCOL_VERSION, ControllerSpec, parameter_text
from minesweep_cli.game.exceptions import exception_named_in
from minesweep_cli.game.packing import FLAG, MAX_SMALL_TURN, pack, pack_large_turn, pack_move, unpack, unpack_change
from minesweep_cli.game.record import Fault
from minesweep_cli.referee.output import add_last_output
from minesweep_cli.referee.settings import Clock
from minesweep_cli.referee.worker_process import WorkerProcess
from minesweep_cli.worker import wire
from minesweep_cli.worker.adapters import uci
from minesweep_cli.worker.loading import large_turn_for
from minesweep_cli.worker.wire import write_all

_ask: Any = getattr(kernel, "ask", None)
_GARBLED = "wrote to the referee's pipe; print to standard output or standard error only"
_MAX_LINE = 1 << 24  # room for a move on every cell of the largest board
_NEVER_BLOCKS = 4096
_ANSWERS = (b"open", b"flag", b"resign")
_NUMBER = re.compile(rb"[-+]?\d{1,30}")
_FLUSH = "End each answer with a newline, and flush it. A line that is no answer counts as output."


class ProcessConnection:
    """What the two protocols have in common."""

    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self.clock: Clock = worker.clock

    def take_output(self) -> str:
        return self._worker.take_output()

    def pause(self) -> None:
        self._worker.pause()

    def was_killed_in_its_pause(self) -> bool:
        return self._worker.was_killed_in_its_pause()

    def resume(self) -> None:
        self._worker.resume()

    def close(self) -> None:
        self._worker.close()

    def _send(self, request: bytes) -> None:
        # This runs in every turn, and `contextlib.suppress` would be slower.
        try:  # noqa: SIM105
            write_all(self._worker.requests, request)
        except OSError:
            pass  # If the worker has died, reading its reply will say why.


class WireConnection(ProcessConnection):
    """To a Python controller in a worker."""

    def __init__(self, worker: WorkerProcess, controller: ControllerSpec) -> None:
        super().__init__(worker)
        self._interface = controller.interface

    def load(self) -> None:
        self._send(wire.message(wire.LOAD))
        self._receive(wire.READY)

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        self._rows, self._cols = rows, cols
        self._send(_game_message(rows, cols, mines, start, seed))
        self._receive(wire.READY)

    def prepare(self, changes: list[int]) -> None:
        self._request: bytes | list[int]
        if len(changes) > MAX_SMALL_TURN:
            with self._worker.stopped():
                turn = large_turn_for(self._interface, changes, self._rows, self._cols)
                self._request = wire.message(wire.LARGE_TURN, pack_large_turn(turn))
        elif _ask:
            self._request = changes  # The kernel packs them.
        else:
            self._request = wire.message(wire.TURN, pack(changes))

    def answer(self) -> Sequence[int]:
        request, worker = self._request, self._worker
        if type(request) is bytes:
            self._send(request)
            moves = self._receive(wire.MOVES)
        else:
            reply = _ask(worker.requests, worker.replies, request)
            if type(reply) is tuple:
                return reply
            moves = self._receive(wire.MOVES, reply)
        if not moves or len(moves) % 4:
            raise Fault.in_our_words("crash", _GARBLED)
        return unpack(moves)

    def _receive(self, wanted: int, data: bytes = b"") -> bytes:
        try:
            kind, reply = wire.receive(self._worker.replies, data)
            if kind == wanted:
                return reply
            if kind == wire.FAULT:
                raise wire.unpack_fault(reply)
        except (EOFError, OSError):
            raise self._worker.post_mortem() from None
        except wire.WireError:
            pass
        raise Fault.in_our_words("crash", _GARBLED)


class LineConnection(ProcessConnection):
    """To a program in any language, over its standard input and output."""

    def __init__(self, worker: WorkerProcess, controller: ControllerSpec) -> None:
        super().__init__(worker)
        self._parameter_lines = "".join(
            f"param {name} {parameter_text(value)}\n" for name, value in controller.parameters
        )
        self._writes_its_own_lines = controller.interface == "command"
        self._replies = BufferedReader(FileIO(worker.replies, closefd=False))

    def load(self) -> None:
        self._exchange(f"minesweep {PROTOCOL_VERSION}\n".encode(), (b"ready",))

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        self._rows, self._cols = rows, cols
        before, self._parameter_lines = self._parameter_lines, ""
        self._exchange(f"{before}game {rows} {cols} {mines} {seed}\n".encode(), (b"ready",))

    def prepare(self, changes: list[int]) -> None:
        if len(changes) > MAX_SMALL_TURN:
            with self._worker.stopped():
                self._take_in(changes)
        else:
            self._take_in(changes)

    def answer(self) -> Sequence[int]:
        return read_moves(self._exchange(self._request, _ANSWERS), self._rows, self._cols)

    def _take_in(self, changes: list[int]) -> None:
        """Keep the changes in the form that `answer` needs."""
        lines = []
        for cell, shown in map(unpack_change, changes):
            y, x = divmod(cell, self._cols)
            lines.append(f"flagged {y} {x}\n" if shown == FLAG else f"cell {y} {x} {shown}\n")
        lines.append("go\n")
        self._request = "".join(lines).encode()

    def _exchange(self, request: bytes, wanted: tuple[bytes, ...]) -> bytes:
        """Send lines, and give the first line that begins with a wanted word."""
        if len(request) <= _NEVER_BLOCKS:
            self._send(request)
            return self._receive(wanted)
        # It may print as it reads, and both of us would wait on a full pipe.
        sender = threading.Thread(target=self._send, args=(request,))
        sender.start()
        try:
            return self._receive(wanted)
        finally:
            sender.join()

    def _receive(self, wanted: tuple[bytes, ...]) -> bytes:
        while line := self._replies.readline(_MAX_LINE).removeprefix(b"\xef\xbb\xbf"):
            first = b"".join(line[:40].lower().split()[:1])
            if len(line) >= _MAX_LINE - 3:
                words = f"wrote over {_MAX_LINE >> 20} MiB without a newline; end each line with one"
                raise Fault.in_our_words("crash", words)
            if first in wanted and line.endswith(b"\n"):
                return line
            if first == b"crash":
                reason = line.strip()[5:205].strip().decode(errors="replace") or "crash"
                fault = Fault("crash", reason, exception=exception_named_in(reason))
                add_last_output(fault, self._worker.peek_output())
                raise fault
            self._worker.add_output(line)
        fault = self._worker.post_mortem()
        if fault.outcome == "timeout" and self._writes_its_own_lines:
            fault.advice.append(_FLUSH)
        raise fault


class DotnetConnection(LineConnection):
    """This connects to our host for .NET entries. Its requests are binary, so that the host has no text to parse."""

    def load(self) -> None:
        self._exchange(wire.message(wire.LOAD), (b"ready",))

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        self._rows, self._cols = rows, cols
        self._exchange(_game_message(rows, cols, mines, start, seed), (b"ready",))

    def _take_in(self, changes: list[int]) -> None:
        self._request = wire.message(wire.TURN, pack(changes))

    def _exchange(self, request: bytes, wanted: tuple[bytes, ...]) -> bytes:
        """The host reads a whole request before it writes anything, so no second thread is needed."""
        self._send(request)
        return self._receive(wanted)


class CourseConnection(LineConnection):
    """To a CS171 agent in Java or C++. Its host only passes calls on; the rules are the Python adapter's."""

    def __init__(self, worker: WorkerProcess, controller: ControllerSpec) -> None:
        super().__init__(worker, controller)
        self._rules = uci.Rules(uci.SHELLS[controller.interface], self._new_agent)

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        self._seed = seed
        self._rules.new_game(rows, cols, mines, start)

    def answer(self) -> Sequence[int]:
        return self._rules.next_moves()

    def _take_in(self, changes: list[int]) -> None:
        self._rules.see(changes)

    def _new_agent(self, *arguments: int) -> "CourseConnection":
        self._exchange(f"agent {' '.join(map(str, arguments))} {self._seed}\n".encode(), (b"ready",))
        return self

    def getAction(self, number: int) -> uci.Action | None:
        words = self._exchange(b"number %d\n" % number, (b"action",)).split()[1:]
        if len(words) != 3 or not all(map(_NUMBER.fullmatch, words)) or not 0 <= int(words[0]) < len(uci.AI.Action):
            return None
        return uci.Action(uci.AI.Action(int(words[0])), int(words[1]), int(words[2]))


def _game_message(rows: int, cols: int, mines: int, start: int | None, seed: int) -> bytes:
    return wire.message(wire.GAME, wire.GAME_FIELDS.pack(rows, cols, mines, -1 if start is None else start, seed))


def read_moves(line: bytes, rows: int, cols: int) -> list[int]:
    words = line.lower().split()
    if words == [b"resign"]:
        raise Fault("resigned", "")
    moves = [
        pack_move(verb == b"flag", int(y), int(x), rows, cols)
        for verb, y, x in zip(words[::3], words[1::3], words[2::3], strict=False)
        if verb in (b"open", b"flag") and _NUMBER.fullmatch(y) and _NUMBER.fullmatch(x)
    ]
    if not moves or 3 * len(moves) != len(words):
        shown = line[:80].strip().decode(errors="replace")
        raise Fault("bad_move", f'got {shown!r}; a move is "open Y X" or "flag Y X"')
    return moves
