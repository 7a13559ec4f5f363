"""A worker's life: set itself up, load one controller, and answer the referee until the pipe closes."""

import atexit
import faulthandler
import gc
import marshal
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from minesweep_cli.game.packing import pack, unpack, unpack_large_turn
from minesweep_cli.game.record import Fault
from minesweep_cli.worker import wire
from minesweep_cli.worker.limits import die_with, limit_resources
from minesweep_cli.worker.loading import LoadedController, flush_files
from minesweep_cli.worker.sandbox import Rights, confine, stand_ins

_BUFFER_BYTES_PER_CELL = 8  # A flood over a whole board needs about 5.


def main() -> None:
    order = marshal.loads(wire.receive(0)[1])
    die_with(order["parent"])
    if order["scratch"]:
        rights = Rights(
            may_exec=bool(order["command"]), may_fork=order["is_compiler"], may_connect=order["may_connect"]
        )
        readable, listable = order["grants"]
        own_files = [os.path.join(order["home"], name) for name in order["files"]]
        confine([*readable, *own_files], [*listable, order["home"]], order["scratch"], rights)
        stand_ins.install(order["scratch"])
    limit_resources(order["memory"])
    wire.send(1, wire.READY)  # from here on, a failure is the controller's
    if order["command"]:
        _become(order["command"])
    with suppress(EOFError, OSError, wire.WireError):
        requests, replies = _hide_the_pipes()
        wire.receive(requests)
        _serve(order, requests, replies)
    atexit._run_exitfuncs()
    gc.unfreeze()  # `flush_files` cannot find a frozen file.
    flush_files()
    os._exit(0)  # without waiting for the controller's threads


def _become(command: list[str]) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(command[0], command)
    except OSError as error:
        wire.write_all(1, os.fsencode(f"crash cannot run {os.path.basename(command[0])}: {error.strerror}\n"))
        os._exit(1)


def _hide_the_pipes() -> tuple[int, int]:
    """Move the referee's pipes out of reach of `input` and `print`."""
    requests, replies = os.dup(0), os.dup(1)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def _serve(order: dict[str, Any], requests: int, replies: int) -> None:
    # A signal, the watchdog's included, leaves the controller's stack in its output.
    faulthandler.enable(all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, all_threads=False, chain=True)
    sys.argv = [order["path"]]
    sys.path.insert(0, os.path.dirname(order["path"]))
    sys.dont_write_bytecode = True
    try:
        controller = LoadedController(order["interface"], order["path"], dict(order["parameters"]), may_freeze=True)
        wire.send(replies, wire.READY)
    except Fault as fault:
        return _report(replies, fault)
    while True:
        try:
            _answer_turns(controller, requests, replies)
        except Fault as fault:
            _report(replies, fault)


def _answer_turns(controller: LoadedController, requests: int, replies: int) -> None:
    unread, buffer = b"", bytearray()
    while True:
        kind, length, beginning = wire.receive_head(requests, unread)
        if kind == wire.TURN:
            changes = unpack(wire.receive_payload(requests, length, beginning))
            wire.send(replies, wire.MOVES, pack(controller.answer(changes)))
        elif kind == wire.LARGE_TURN:
            turn = unpack_large_turn(wire.receive_payload_into(buffer, requests, length, beginning))
            wire.send(replies, wire.MOVES, pack(controller.answer_large(turn)))
        else:
            rows, cols, mines, start, seed = wire.GAME_FIELDS.unpack(wire.receive_payload(requests, length, beginning))
            # The first use of new memory is slow, so the buffer for large turns is made off the clock.
            if len(buffer) < _BUFFER_BYTES_PER_CELL * rows * cols:
                buffer = bytearray(_BUFFER_BYTES_PER_CELL * rows * cols)
            controller.new_game(rows, cols, mines, None if start < 0 else start, seed)
            wire.send(replies, wire.READY)
        unread = controller.serve(requests, replies)


def _report(replies: int, fault: Fault) -> None:
    wire.send(replies, wire.FAULT, wire.pack_fault(fault))
