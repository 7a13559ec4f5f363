"""Runs a worker process, which confines itself, loads one controller, and answers the referee until the pipe closes."""

import atexit
import faulthandler
import gc
import marshal
import os
import signal
import sys
from contextlib import suppress

from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import pack, unpack, unpack_large_turn
from minesweep_cli.worker import wire
from minesweep_cli.worker.limits import die_with, limit_resources
from minesweep_cli.worker.loading import LoadedController, flush_files
from minesweep_cli.worker.sandbox import Rights, confine, stand_ins
from minesweep_cli.worker.seeding import prepare_random

_BUFFER_BYTES_PER_CELL = 8  # A turn that opens a whole board needs about 5 bytes for each cell.


def main() -> None:
    """Read this worker's settings from standard input, apply its limits, and run the controller or other program.

    The referee sends the settings as a `wire.Order`. This function never returns.
    """
    _, payload = wire.receive(0)
    order: wire.Order = marshal.loads(payload)
    die_with(order["parent"])
    if order["scratch"]:
        _enter_the_sandbox(order)
    limit_resources(order["memory"])
    wire.send(1, wire.READY)  # From here on, a failure counts as the controller's.
    if order["command"]:
        _become(order["command"])
    with suppress(EOFError, OSError, wire.WireError):
        requests, replies = _hide_the_pipes()
        wire.receive(requests)  # This waits for LOAD, which starts the clock for loading.
        _serve(order, requests, replies)
    # End as a script would, but without waiting for the controller's threads.
    atexit._run_exitfuncs()
    gc.unfreeze()  # `flush_files` cannot find a frozen file.
    flush_files()
    os._exit(0)


def _enter_the_sandbox(order: wire.Order) -> None:
    rights = Rights(may_exec=bool(order["command"]), is_build=order["is_build"], may_connect=order["may_connect"])
    own_files = [os.path.join(order["home"], name) for name in order["files"]]
    confine([*order["readable"], *own_files], [*order["listable"], order["home"]], order["scratch"], rights)
    stand_ins.install(order["scratch"])


def _become(command: list[str]) -> None:
    """Replace this process with a program, which keeps the pipes, the limits and the sandbox."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores this signal, and the program would inherit that.
    try:
        os.execv(command[0], command)
    except OSError as error:
        wire.write_all(1, os.fsencode(f"crash cannot run {os.path.basename(command[0])}: {error.strerror}\n"))
        os._exit(1)


def _hide_the_pipes() -> tuple[int, int]:
    """Move the referee's two pipes from standard input and output to new descriptors, and return those descriptors.

    This keeps a controller's `input` and `print` from disturbing the messages on the pipes.
    """
    requests = os.dup(0)
    replies = os.dup(1)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def _serve(order: wire.Order, requests: int, replies: int) -> None:
    """Load the Python controller, and answer the referee until its pipe closes, which raises EOFError."""
    # A fatal signal, or the watchdog's SIGTERM, makes the worker print the controller's stack.
    faulthandler.enable(all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, all_threads=False, chain=True)
    prepare_random()
    sys.argv = [order["path"]]
    sys.path.insert(0, os.path.dirname(order["path"]))
    sys.dont_write_bytecode = True
    try:
        controller = LoadedController(order["interface"], order["path"], dict(order["parameters"]), may_freeze=True)
        wire.send(replies, wire.READY)
    except Fault as fault:
        wire.send(replies, wire.FAULT, wire.pack_fault(fault))
        return
    while True:
        try:
            _answer_turns(controller, requests, replies)
        except Fault as fault:
            wire.send(replies, wire.FAULT, wire.pack_fault(fault))


def _answer_turns(controller: LoadedController, requests: int, replies: int) -> None:
    """Answer the referee's messages, game after game, until the controller raises Fault."""
    already_read = b""
    buffer = bytearray()
    while True:
        kind, length, beginning = wire.receive_head(requests, already_read)
        if kind == wire.TURN:
            changes = unpack(wire.receive_payload(requests, length, beginning))
            wire.send(replies, wire.MOVES, pack(controller.answer(changes)))
        elif kind == wire.LARGE_TURN:
            turn = unpack_large_turn(wire.receive_payload_into(buffer, requests, length, beginning))
            wire.send(replies, wire.MOVES, pack(controller.answer_large(turn)))
        else:  # The message is GAME.
            briefing, seed = wire.unpack_game(wire.receive_payload(requests, length, beginning))
            # The first use of new memory is slow, so the buffer for large turns is made off the clock.
            if len(buffer) < _BUFFER_BYTES_PER_CELL * briefing.rows * briefing.cols:
                buffer = bytearray(_BUFFER_BYTES_PER_CELL * briefing.rows * briefing.cols)
            controller.new_game(briefing, seed)
            wire.write_all(replies, wire.READY_MESSAGE)
        already_read = controller.serve(requests, replies)
