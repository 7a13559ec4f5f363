"""Seats a controller: in this process, in a worker, or as a command that a worker becomes."""

import marshal
import os
import sys
from time import perf_counter

from minesweep_cli.errors import RunnerError
from minesweep_cli.game.record import Fault
from minesweep_cli.referee import access
from minesweep_cli.referee.child import Child
from minesweep_cli.referee.inline import InlineSeat
from minesweep_cli.referee.lines import LineSeat
from minesweep_cli.referee.piped import PipedSeat
from minesweep_cli.referee.processes import python_running
from minesweep_cli.referee.programs import Program, program_for
from minesweep_cli.referee.scratch import Scratch
from minesweep_cli.referee.seat import Seat
from minesweep_cli.referee.settings import Entrant, Settings
from minesweep_cli.worker import wire

_START_TIMEOUT = 60.0


def seat(entrant: Entrant, settings: Settings) -> Seat:
    if entrant.problem:
        raise Fault("crash", entrant.problem)
    if program := program_for(entrant, settings):
        if sys.platform == "win32":  # it has no `exec`, and a worker would have nothing to set up
            return LineSeat(Child(program.command, entrant.path.parent, access.environment(settings, None), settings))
        return LineSeat(_start_worker(entrant, settings, program))
    return InlineSeat(entrant) if settings.isolation == "none" else PipedSeat(_start_worker(entrant, settings, None))


def _start_worker(entrant: Entrant, settings: Settings, program: Program | None) -> Child:
    """No code of the controller has run when this fails, so a failure is the runner's."""
    scratch = Scratch(entrant.home) if settings.isolation == "sandbox" else None
    order = {
        "parent": os.getpid(),
        "memory": settings.memory,
        "interface": entrant.interface,
        "path": str(entrant.path),
        "command": program and program.command,
        "scratch": scratch and str(scratch.path),
        "readable": scratch and access.readable_by(entrant, settings) + (program.readable if program else []),
    }
    env = access.environment(settings, scratch.path if scratch else None) | (program.env if program else {})
    folder = scratch.path if scratch else entrant.path.parent
    child = Child(python_running("minesweep_cli.worker.main"), folder, env, settings, scratch)
    child.clock.deadline = perf_counter() + _START_TIMEOUT
    try:
        wire.send(child.requests, wire.ORDER, marshal.dumps(order))
        wire.receive(child.replies, os.read(child.replies, 8))  # and no further: a command's output may follow
    except (EOFError, OSError, wire.WireError):
        cause = child.post_mortem().detail
        child.close()
        raise RunnerError(f"a worker did not start: {cause}") from None
    return child
