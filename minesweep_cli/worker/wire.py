"""Messages between a referee and a Python worker: a kind, a length, and that many bytes.

The two sides strictly take turns, so one read never holds more than one message. The kernel's `turns.h` passes the
usual turns without Python. The .NET host reads the same requests, and answers in lines.
"""

import os
import struct
from io import FileIO

# To the worker.
ORDER, LOAD, GAME, TURN, LARGE_TURN = 1, 2, 3, 4, 8
# From the worker.
READY, MOVES, FAULT = 5, 6, 7

GAME_FIELDS = struct.Struct("<5i")  # rows, cols, mines, start or -1, seed
MAX_MOVES = 4_000_000  # in one answer: four for each cell of the largest board
_FIRST_READ = 448  # small enough for Python's fast allocator
_HEAD = struct.Struct("<II")


class WireError(Exception):
    """The other side sent bytes that are no message."""


def message(kind: int, payload: bytes = b"") -> bytes:
    return _HEAD.pack(kind, len(payload)) + payload


def send(fd: int, kind: int, payload: bytes = b"") -> None:
    write_all(fd, message(kind, payload))


def write_all(fd: int, data: bytes) -> None:
    written = os.write(fd, data)
    while written < len(data):  # a signal can cut a long write short
        written += os.write(fd, memoryview(data)[written:])


def receive(fd: int, data: bytes = b"") -> tuple[int, bytes]:
    """The next message, of which `data` is read already. Raises EOFError when the other side is gone."""
    kind, length, beginning = receive_head(fd, data)
    return kind, receive_payload(fd, length, beginning)


def receive_head(fd: int, data: bytes) -> tuple[int, int, bytes]:
    """Return the next message's kind, the length of its payload, and as much of the payload as is read already."""
    while len(data) < _HEAD.size:
        data += _read(fd, _FIRST_READ)
    kind, length = _HEAD.unpack_from(data)
    if not ORDER <= kind <= LARGE_TURN or length > 4 * MAX_MOVES or len(data) > _HEAD.size + length:
        raise WireError
    return kind, length, data[_HEAD.size :]


def receive_payload(fd: int, length: int, beginning: bytes) -> bytes:
    if len(beginning) == length:
        return beginning
    payload = bytearray(beginning)
    while len(payload) < length:
        payload += _read(fd, min(length - len(payload), 1 << 16))
    return bytes(payload)


def receive_payload_into(buffer: bytearray, fd: int, length: int, beginning: bytes) -> memoryview:
    """Read a payload without copying it. If the buffer is too short, a new one takes its place."""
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
