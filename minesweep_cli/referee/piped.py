"""Talks to a controller in another process, over that process's pipes. Whatever comes back is untrusted.

A Python controller's worker uses the binary messages of `worker.wire`. Any other program uses lines of text: either
the line protocol of docs/other-bots.md, or a few lines of our own if it is a host. A host is a program of ours that
calls a controller written in Java, C++ or C#. The .NET host reads binary messages, but answers in lines.
"""

import re
import threading
from codecs import BOM_UTF8
from collections.abc import Sequence
from io import BufferedReader, FileIO
from time import perf_counter

from minesweep_cli.controllers.interfaces import COMMAND
from minesweep_cli.controllers.spec import PROTOCOL_VERSION, ControllerSpec, parameter_text
from minesweep_cli.game.exceptions import exception_named_in
from minesweep_cli.game.layout import Briefing
from minesweep_cli.game.outcome import Fault, Outcome
from minesweep_cli.game.packing import FLAG, MAX_SMALL_TURN, pack, pack_large_turn, pack_move, unpack, unpack_change
from minesweep_cli.game.rules import Game
from minesweep_cli.kernel import kernel
from minesweep_cli.referee.output import add_last_output
from minesweep_cli.referee.settings import Clock
from minesweep_cli.referee.stopwatch import Stopwatch
from minesweep_cli.referee.worker_process import WorkerProcess
from minesweep_cli.worker import wire
from minesweep_cli.worker.adapters import uci
from minesweep_cli.worker.loading import large_turn_for
from minesweep_cli.worker.tracebacks import out_of_memory
from minesweep_cli.worker.wire import write_all

# This C function plays the turns in which few cells change. It is None without the kernel, and on Windows.
_take_turns = kernel.take_turns if kernel and hasattr(kernel, "take_turns") else None
_GARBLED = "wrote to the referee's pipe; print to standard output or standard error only"
_MAX_LINE = 1 << 24  # A line of this many bytes has room for a move on every cell of the largest board.
_NEVER_BLOCKS = 4096  # A request of this many bytes fits into an empty pipe on every system.
_LONGEST_CRASH_MESSAGE = 200
_ANSWERS = (b"open", b"flag", b"resign")
_NUMBER = re.compile(rb"[-+]?\d{1,30}")
_ADVICE_TO_FLUSH = (
    "If it did answer, end each answer with a newline, and flush it. A line that is no answer counts as output."
)
_ADVICE_ON_SIGSEGV = "Probably the stack overflowed, as in endless recursion, or an index or a pointer was wrong."
# Our hosts report these faults with a line such as `crash stack_overflow`. Each has an outcome and a message.
_FAULTS_OF_HOSTS: dict[str, tuple[Outcome, str]] = {
    "stack_overflow": ("crash", "the stack overflowed; look for endless recursion, or a huge local array"),
    "idle": ("stalled", "its calls no longer change the board"),
    "bad_type": ("bad_move", "the type of a move must be 0, 1 or 2"),
}


class ProcessConnection:
    """The base class of the connections to a controller that runs in a worker process.

    `connection.Connection` describes the public methods.
    """

    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self.clock: Clock = worker.clock

    def take_ordinary_turns(self, game: Game, stopwatch: Stopwatch) -> None:
        pass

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
    """Connects the referee to a Python controller in a worker."""

    def __init__(self, worker: WorkerProcess, controller: ControllerSpec) -> None:
        super().__init__(worker)
        self._interface = controller.interface.name
        # If the kernel leaves a turn unfinished, it has sent the request already, and may have read some of the reply.
        self._request = b""
        self._reply_so_far = b""

    def load(self) -> None:
        self._send(wire.message(wire.LOAD))
        self._receive(wire.READY)

    def new_game(self, briefing: Briefing, seed: int) -> None:
        self._rows, self._cols = briefing.rows, briefing.cols
        self._send(wire.game_message(briefing, seed))
        self._receive(wire.READY)

    def take_ordinary_turns(self, game: Game, stopwatch: Stopwatch) -> None:
        if _take_turns:
            self._request = b""
            worker = self._worker
            self._reply_so_far = _take_turns(worker.requests, worker.replies, game, stopwatch, perf_counter) or b""

    def prepare(self, changes: list[int]) -> None:
        if len(changes) > MAX_SMALL_TURN:
            with self._worker.stopped():
                turn = large_turn_for(self._interface, changes, self._rows, self._cols)
                self._request = wire.message(wire.LARGE_TURN, pack_large_turn(turn))
        else:
            self._request = wire.message(wire.TURN, pack(changes))

    def answer(self) -> Sequence[int]:
        if self._request:
            self._send(self._request)
        moves = self._receive(wire.MOVES, self._reply_so_far)
        if not moves or len(moves) % 4:  # A move has four bytes.
            raise Fault.in_our_words("crash", _GARBLED)
        return unpack(moves)

    def _receive(self, wanted: int, data: bytes = b"") -> bytes:
        """Return the payload of the worker's reply, or raise Fault if the reply is not of the `wanted` kind.

        `data` is the beginning of the reply, if the caller has already read some of it.
        """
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
    """Connects the referee to a program in any language, over its standard input and output."""

    def __init__(self, worker: WorkerProcess, controller: ControllerSpec) -> None:
        super().__init__(worker)
        self._parameter_lines = "".join(
            f"param {name} {parameter_text(value)}\n" for name, value in controller.parameters
        )
        self._writes_its_own_lines = controller.interface == COMMAND  # Otherwise a host of ours writes them.
        self._replies = BufferedReader(FileIO(worker.replies, closefd=False))

    def load(self) -> None:
        try:
            self._exchange(f"minesweep {PROTOCOL_VERSION}\n".encode(), (b"ready",))
        except Fault as fault:
            if fault.kind == "segmentation_fault":  # This is also how Linux ends a program whose globals do not fit.
                fault.advice.append("Its global arrays may be larger than --memory.")
            raise

    def new_game(self, briefing: Briefing, seed: int) -> None:
        self._rows, self._cols = briefing.rows, briefing.cols
        request = (
            f"{self._parameter_lines}"
            f"game {briefing.rows} {briefing.cols} {briefing.mine_count} {seed}\n"
            f"first_click {briefing.first_click or 'none'}\n"
        )
        self._parameter_lines = ""  # The parameters are sent only before the first game.
        self._exchange(request.encode(), (b"ready",))

    def prepare(self, changes: list[int]) -> None:
        if len(changes) > MAX_SMALL_TURN:
            with self._worker.stopped():
                self._take_in(changes)
        else:
            self._take_in(changes)

    def answer(self) -> Sequence[int]:
        return read_moves(self._exchange(self._request, _ANSWERS), self._rows, self._cols)

    def _take_in(self, changes: list[int]) -> None:
        """Prepare the changed cells for the next call of `answer`. Here they become the lines of a request."""
        lines = []
        for cell, shown in map(unpack_change, changes):
            y, x = divmod(cell, self._cols)
            lines.append(f"flagged {y} {x}\n" if shown == FLAG else f"cell {y} {x} {shown}\n")
        lines.append("go\n")
        self._request = "".join(lines).encode()

    def _exchange(self, request: bytes, wanted: tuple[bytes, ...]) -> bytes:
        """Send a request, and return the first line of the reply that begins with one of the wanted words."""
        if len(request) <= _NEVER_BLOCKS:
            self._send(request)
            return self._receive(wanted)
        # The program may print while it reads. With one thread, each side would then wait on the other's full pipe.
        sender = threading.Thread(target=self._send, args=(request,))
        sender.start()
        try:
            return self._receive(wanted)
        finally:
            sender.join()

    def _receive(self, wanted: tuple[bytes, ...]) -> bytes:
        """Return the next line that begins with one of the wanted words. Other lines count as the program's output."""
        while line := self._replies.readline(_MAX_LINE).removeprefix(BOM_UTF8):
            if len(line) >= _MAX_LINE - len(BOM_UTF8):
                words = f"wrote over {_MAX_LINE >> 20} MiB without a newline; end each line with one"
                raise Fault.in_our_words("crash", words)
            first_words = line[:40].lower().split()  # A line may be huge, so only its start is split.
            first_word = first_words[0] if first_words else b""
            if first_word in wanted and line.endswith(b"\n"):
                return line
            if first_word == b"crash":
                raise self._reported_crash(line)
            self._worker.add_output(line)
        fault = self._worker.post_mortem()
        if fault.outcome == "timeout" and self._writes_its_own_lines:
            fault.advice.append(_ADVICE_TO_FLUSH)
        if fault.kind == "segmentation_fault" and self._writes_its_own_lines:
            fault.advice.append(_ADVICE_ON_SIGSEGV)
        raise fault

    def _reported_crash(self, line: bytes) -> Fault:
        """Return the fault for a line `crash MESSAGE`. Our hosts begin the message with the exception's name."""
        words = line.strip()[len(b"crash") :]
        message = words[:_LONGEST_CRASH_MESSAGE].strip().decode(errors="replace") or "crash"
        exception = exception_named_in(message)
        if exception == "std::bad_alloc":
            fault = out_of_memory()
        elif message in _FAULTS_OF_HOSTS:
            fault = Fault.in_our_words(*_FAULTS_OF_HOSTS[message])
        else:
            fault = Fault("crash", message, exception=exception)
        add_last_output(fault, self._worker.peek_output())
        return fault


class DotnetConnection(LineConnection):
    """Connects the referee to our host for .NET controllers. Requests are binary, so the host has no text to parse."""

    def load(self) -> None:
        self._exchange(wire.message(wire.LOAD), (b"ready",))

    def new_game(self, briefing: Briefing, seed: int) -> None:
        self._rows, self._cols = briefing.rows, briefing.cols
        self._exchange(wire.game_message(briefing, seed), (b"ready",))

    def _take_in(self, changes: list[int]) -> None:
        self._request = wire.message(wire.TURN, pack(changes))

    def _exchange(self, request: bytes, wanted: tuple[bytes, ...]) -> bytes:
        """Send a request, and return the reply.

        Our .NET host program reads the whole request before it writes anything, so sending needs no separate thread.
        """
        self._send(request)
        return self._receive(wanted)


class CourseConnection(LineConnection):
    """Connects the referee to a Java or C++ agent for UC Irvine's course CS171.

    Our host in the worker only passes calls on to the agent. The course's rules are applied here, by the same
    `uci.Rules` that serve a Python agent, and this object stands in for the agent that those rules call.
    """

    def __init__(self, worker: WorkerProcess, controller: ControllerSpec) -> None:
        super().__init__(worker, controller)
        self._rules = uci.Rules(uci.SHELLS[controller.interface.name], self._new_agent)

    def new_game(self, briefing: Briefing, seed: int) -> None:
        self._seed = seed
        self._rules.new_game(briefing)

    def answer(self) -> Sequence[int]:
        return self._rules.next_moves()

    def _take_in(self, changes: list[int]) -> None:
        self._rules.see(changes)

    def _new_agent(self, *arguments: int) -> "CourseConnection":
        """Have our host program construct the Java or C++ agent with these arguments.

        Return this connection, which acts as a proxy for the agent.
        """
        self._exchange(f"agent {' '.join(map(str, arguments))} {self._seed}\n".encode(), (b"ready",))
        return self

    def getAction(self, number: int) -> uci.Action | None:
        """Call `getAction` on the Java or C++ agent, and return the agent's action, or None if the reply is invalid."""
        words = self._exchange(b"number %d\n" % number, (b"action",)).split()[1:]
        if len(words) != 3 or not all(map(_NUMBER.fullmatch, words)):
            return None
        kind, x, y = map(int, words)
        if not 0 <= kind < len(uci.AI.Action):
            return None
        return uci.Action(uci.AI.Action(kind), x, y)


def read_moves(line: bytes, rows: int, cols: int) -> list[int]:
    """Parse a line of moves such as `open 0 3 flag 1 2`, and return each move packed into an integer.

    Raise Fault if the line is `resign`, or is not a valid list of moves.
    """
    words = line.lower().split()
    if words == [b"resign"]:
        raise Fault("resigned")
    moves = [
        pack_move(verb == b"flag", int(y), int(x), rows, cols)
        for verb, y, x in zip(words[::3], words[1::3], words[2::3], strict=False)
        if verb in (b"open", b"flag") and _NUMBER.fullmatch(y) and _NUMBER.fullmatch(x)
    ]
    if not moves or 3 * len(moves) != len(words):  # Every word must be part of a move.
        shown = line[:80].strip().decode(errors="replace")
        raise Fault("bad_move", f'got {shown!r}; a move is "open Y X" or "flag Y X"')
    return moves
