"""A controller in any language, which speaks lines on its standard input and output (docs/other-bots.md)."""

import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader, FileIO

from minesweep_cli.game.packing import FLAG, pack_move
from minesweep_cli.game.record import Fault
from minesweep_cli.referee.child import Child
from minesweep_cli.referee.output import last_output
from minesweep_cli.referee.piped import ChildSeat
from minesweep_cli.worker.wire import write_all

VERSION = 1
_MAX_LINE = 1 << 24  # room for a move on every cell of the largest board
_NEVER_BLOCKS = 4096
_ANSWERS = (b"open", b"flag", b"resign")
_NUMBER = re.compile(rb"[-+]?\d{1,30}")
_FLUSH = "\nEnd each answer with a newline, and flush it. A line that is no answer counts as output."


class LineSeat(ChildSeat):
    def __init__(self, child: Child) -> None:
        super().__init__(child)
        self._replies = BufferedReader(FileIO(child.replies, closefd=False))

    def load(self) -> None:
        self._exchange(f"minesweep {VERSION}\n", (b"ready",))

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        self._rows, self._cols = rows, cols
        self._exchange(f"game {rows} {cols} {mines} {seed}\n", (b"ready",))

    def answer(self, changes: Sequence[int]) -> Sequence[int]:
        lines = []
        for change in changes:
            y, x = divmod(change >> 4, self._cols)
            lines.append(f"flagged {y} {x}\n" if change & 15 == FLAG else f"cell {y} {x} {change & 15}\n")
        return read_moves(self._exchange("".join(lines) + "go\n", _ANSWERS), self._rows, self._cols)

    def _exchange(self, request: str, wanted: tuple[bytes, ...]) -> bytes:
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

    def _send(self, request: str) -> None:
        with suppress(OSError):  # if it is gone, the reply says so
            write_all(self._child.requests, request.encode())

    def _receive(self, wanted: tuple[bytes, ...]) -> bytes:
        while line := self._replies.readline(_MAX_LINE).removeprefix(b"\xef\xbb\xbf"):
            first = b"".join(line[:40].lower().split()[:1])
            if len(line) >= _MAX_LINE - 3:
                raise Fault("crash", f"wrote over {_MAX_LINE >> 20} MiB without a newline; end each line with one")
            if first in wanted and line.endswith(b"\n"):
                return line
            if first == b"crash":
                reason = line.strip()[5:205].strip().decode(errors="replace") or "crash"
                raise Fault("crash", reason + last_output(self._child.peek_output()))
            self._child.add_output(line)
        fault = self._child.post_mortem()
        raise Fault(fault.outcome, fault.detail + _FLUSH) if fault.outcome == "timeout" else fault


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
