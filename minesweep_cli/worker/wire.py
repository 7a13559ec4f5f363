"""Messages between a referee and a Python worker: a kind, a length, and that many bytes.

The two sides strictly take turns, so one read never holds more than one message. The kernel's `turns.h` passes the
usual turns without Python.
"""

import os
import struct

# To the worker.
ORDER, LOAD, GAME, TURN = 1, 2, 3, 4
# From the worker.
READY, MOVES, FAULT = 5, 6, 7

GAME_FIELDS = struct.Struct("<5i")  # rows, cols, mines, start or -1, seed
MAX_MOVES = 4_000_000  # in one answer: four for each cell of the largest board
_FIRST_READ = 448  # small enough for Python's fast allocator
_HEAD = struct.Struct("<II")


class WireError(Exception):
    """The other side sent bytes that are no message."""


def send(fd: int, kind: int, payload: bytes = b"") -> None:
    write_all(fd, _HEAD.pack(kind, len(payload)) + payload)


def write_all(fd: int, data: bytes) -> None:
    written = os.write(fd, data)
    while written < len(data):  # a signal can cut a long write short
        written += os.write(fd, memoryview(data)[written:])


def receive(fd: int, data: bytes = b"") -> tuple[int, bytes]:
    """The next message, of which `data` is read already. Raises EOFError when the other side is gone."""
    while len(data) < _HEAD.size:
        data += _read(fd, _FIRST_READ)
    kind, length = _HEAD.unpack_from(data)
    missing = _HEAD.size + length - len(data)
    if not ORDER <= kind <= FAULT or length > 4 * MAX_MOVES or missing < 0:
        raise WireError
    if not missing:
        return kind, data[_HEAD.size :]
    payload = bytearray(data[_HEAD.size :])
    while len(payload) < length:
        payload += _read(fd, min(length - len(payload), 1 << 16))
    return kind, bytes(payload)


def _read(fd: int, most: int) -> bytes:
    if data := os.read(fd, most):
        return data
    raise EOFError
