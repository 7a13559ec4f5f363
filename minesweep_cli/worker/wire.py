"""Reads and writes the messages between a referee and a Python worker.

A message is a kind, a length, and a payload of that many bytes. The two sides strictly take turns, so one read never
holds more than one message. The C kernel's `turns.h` sends and answers ordinary turns in the same format. Our host
program for .NET controllers reads the same requests, but answers in lines of text.
"""

import os
import struct
from io import FileIO
from typing import Any, TypedDict

from minesweep_cli.game.layout import Briefing, FirstClick
from minesweep_cli.game.outcome import Fault, Frame, Kind, Outcome, Trace

# The referee sends these kinds of message.
ORDER = 1  # This is the first message to a new worker. The payload is an Order, written with `marshal`.
LOAD = 2  # The worker is to load the controller.
GAME = 3  # A new game begins. `game_message` makes the message.
TURN = 4  # The payload lists the cells that changed, and the controller is to move.
LARGE_TURN = 8  # This is a turn in which many cells changed, arranged so that the worker takes them in quickly.
# The worker sends these kinds of message.
READY = 5  # The worker has done what ORDER, LOAD or GAME asked.
MOVES = 6  # The payload is the controller's answer to a turn.
FAULT = 7  # The controller has failed. `pack_fault` makes the payload.

MAX_MOVES = 4_000_000  # One answer may hold four moves for each cell of the largest board.
_FIRST_READ = 448  # A buffer of this size still comes from Python's fast allocator for small objects.
_HEAD = struct.Struct("<II")
# The fields of a GAME message are the rows, the columns, the mines, the rule, the start or -1, and the seed.
_GAME_FIELDS = struct.Struct("<6i")
_GAME_HEAD = _HEAD.pack(GAME, _GAME_FIELDS.size)
_FIRST_CLICKS: tuple[FirstClick | None, ...] = (None, "safe", "opening", "any")  # A rule is sent as its place here.
READY_MESSAGE = _HEAD.pack(READY, 0)

_SEPARATOR = b"\xff"  # This byte never occurs in UTF-8, so it can separate the fields of a fault.
_FIXED_FIELDS = 5  # A fault has this many fields before its frames.
_MAX_FIELD_BYTES = 16_000
_MAX_FRAMES = 200
# Only the referee may declare a win, a mine or a timeout.
_WORKERS_OUTCOMES: tuple[Outcome, ...] = ("crash", "bad_move", "stalled", "resigned", "wrong_flags")
_WORKERS_KINDS: tuple[Kind, ...] = ("ordinary", "out_of_memory", "unknown_parameter")


class Order(TypedDict):
    """Tells a new worker how to confine itself, and what to run."""

    parent: int  # This is the id of the referee's process, with which the worker is to die.
    memory: int
    command: list[str]  # If this is not empty, the worker replaces itself with this program.
    # The next three fields describe a Python controller.
    interface: str
    path: str
    parameters: tuple[tuple[str, Any], ...]
    # The worker may write only in this folder. If this is empty, there is no sandbox, and the fields below are unused.
    scratch: str
    home: str  # This is the controller's own folder.
    files: tuple[str, ...]  # The worker may read these files in `home`.
    readable: list[str]  # It may also read these paths, and all that is below them.
    listable: list[str]  # It may list the names in these folders.
    may_connect: bool
    is_build: bool


class WireError(Exception):
    """Raised when the other side has sent bytes that are not a valid message."""


def message(kind: int, payload: bytes = b"") -> bytes:
    return _HEAD.pack(kind, len(payload)) + payload


def send(fd: int, kind: int, payload: bytes = b"") -> None:
    write_all(fd, message(kind, payload))


def write_all(fd: int, data: bytes) -> None:
    """Write all of the data, even if a signal cuts a long write short."""
    written = os.write(fd, data)
    while written < len(data):
        written += os.write(fd, memoryview(data)[written:])


def receive(fd: int, data: bytes = b"") -> tuple[int, bytes]:
    """Return the kind and the payload of the next message, or raise EOFError if the other side has gone.

    `data` is the beginning of the message, if the caller has already read some of it.
    """
    data = data or os.read(fd, _FIRST_READ)
    if data == READY_MESSAGE:  # This comes before every game, and is quicker to recognise than to parse.
        return READY, b""
    kind, length, beginning = receive_head(fd, data)
    return kind, receive_payload(fd, length, beginning)


def receive_head(fd: int, data: bytes) -> tuple[int, int, bytes]:
    """Read the header of the next message, and return its kind, its payload's length, and the payload's first bytes.

    `data` is the beginning of the message, if the caller has already read some of it. The bytes that are returned are
    those that were read along with the header, and may be none, some or all of the payload.
    """
    while len(data) < _HEAD.size:
        data += _read(fd, _FIRST_READ)
    kind, length = _HEAD.unpack_from(data)
    if not ORDER <= kind <= LARGE_TURN or length > 4 * MAX_MOVES or len(data) > _HEAD.size + length:
        raise WireError
    return kind, length, data[_HEAD.size :]


def receive_payload(fd: int, length: int, beginning: bytes) -> bytes:
    """Read the rest of a message's payload, and return all of it. `beginning` is the part that is already read."""
    if len(beginning) == length:
        return beginning
    payload = bytearray(beginning)
    while len(payload) < length:
        payload += _read(fd, min(length - len(payload), 1 << 16))
    return bytes(payload)


def receive_payload_into(buffer: bytearray, fd: int, length: int, beginning: bytes) -> memoryview:
    """Read a payload straight into the buffer, and return a view of it. If the buffer is too short, use a new one."""
    if len(buffer) < length:
        buffer = bytearray(length)
    payload = memoryview(buffer)[:length]
    filled = len(beginning)
    payload[:filled] = beginning
    with FileIO(fd, closefd=False) as pipe:
        while filled < length:
            count = pipe.readinto(payload[filled:])
            if not count:
                raise EOFError
            filled += count
    return payload


def _read(fd: int, most: int) -> bytes:
    if data := os.read(fd, most):
        return data
    raise EOFError


def game_message(briefing: Briefing, seed: int) -> bytes:
    """Return a GAME message. Our .NET host relies on the rows and the columns coming first."""
    rows, cols, mine_count, first_click, start = briefing
    rule = _FIRST_CLICKS.index(first_click)
    return _GAME_HEAD + _GAME_FIELDS.pack(rows, cols, mine_count, rule, -1 if start is None else start, seed)


def unpack_game(payload: bytes) -> tuple[Briefing, int]:
    """Return the briefing and the seed that a GAME message holds."""
    rows, cols, mine_count, rule, start, seed = _GAME_FIELDS.unpack(payload)
    return Briefing(rows, cols, mine_count, _FIRST_CLICKS[rule], None if start < 0 else start), seed


def pack_fault(fault: Fault) -> bytes:
    """Return the payload of a FAULT message.

    The payload leaves out `fault.our_words`. That field must hold only minesweep's own text, and a controller can forge
    anything that its worker sends.
    """
    fields = [fault.outcome, fault.kind, fault.exception, fault.message, fault.trace.text]
    fields += [f"{frame.line} {frame.file}" for frame in fault.trace.frames[-_MAX_FRAMES:]]
    return _SEPARATOR.join(field.encode(errors="backslashreplace")[:_MAX_FIELD_BYTES] for field in fields)


def unpack_fault(payload: bytes) -> Fault:
    """Return the fault that a FAULT message describes, or raise WireError. The controller may have forged it."""
    if not _FIXED_FIELDS <= payload.count(_SEPARATOR) + 1 <= _FIXED_FIELDS + _MAX_FRAMES:
        raise WireError
    fields = [field[:_MAX_FIELD_BYTES].decode(errors="replace") for field in payload.split(_SEPARATOR)]
    outcome, kind, exception, words, traceback, *frames = fields
    if outcome not in _WORKERS_OUTCOMES or kind not in _WORKERS_KINDS:
        raise WireError
    trace = Trace(traceback, tuple(map(_unpack_frame, frames)))
    return Fault(outcome, words, kind=kind, exception=exception, trace=trace)


def _unpack_frame(field: str) -> Frame:
    line, _, file = field.partition(" ")
    try:
        return Frame(file, int(line))
    except ValueError:
        raise WireError from None
