"""Starts a worker for a controller or for a compiler, and tells that worker how to confine itself."""

import marshal
import os
import sys
from pathlib import Path

from minesweep_cli.controllers.building import Program
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.outcome import Fault
from minesweep_cli.referee import confinement, readable
from minesweep_cli.referee.confinement import Scratch
from minesweep_cli.referee.processes import python_running
from minesweep_cli.referee.settings import Settings
from minesweep_cli.referee.worker_process import WorkerProcess
from minesweep_cli.worker import wire

_START_TIMEOUT = 60.0  # A worker has this many seconds to start and to confine itself.


def order_for(controller: ControllerSpec, settings: Settings, program: Program | None, folder: Path) -> wire.Order:
    """Return the instructions for a new worker, which will run in `folder`."""
    is_confined = settings.isolation == "sandbox"
    grants = readable.Grants([], [])
    if is_confined:
        grants = readable.grants(controller, settings, program.readable if program else [])
    return {
        "parent": os.getpid(),
        "memory": settings.memory,
        "command": program.command if program else [],
        "interface": controller.interface.name,
        "path": str(controller.path),
        "parameters": controller.parameters,
        "scratch": str(folder) if is_confined else "",
        "home": str(controller.path.parent),
        "files": controller.files.names,
        "readable": grants.readable,
        "listable": grants.listable,
        "may_connect": settings.allow_network,
        "is_build": False,
    }


def start_worker(
    settings: Settings, order: wire.Order, program: Program | None, folder: Path, scratch: Scratch | None
) -> WorkerProcess:
    """Start a worker, and wait until it has confined itself.

    None of the controller's code has run by then, so a worker that fails is a RunnerError, and not a Fault.
    """
    env = confinement.environment(settings, folder)
    if program:
        env |= program.env
    if program and sys.platform == "win32":
        # The program is started directly: Windows has no `exec`, and a worker would have nothing to set up there.
        try:
            return WorkerProcess(program.command, folder=folder, env=env, settings=settings, scratch=scratch)
        except OSError as error:
            raise Fault("crash", f"cannot run {os.path.basename(program.command[0])}: {error.strerror}") from None
    command = python_running("minesweep_cli.worker.main")
    worker = WorkerProcess(command, folder=folder, env=env, settings=settings, scratch=scratch)
    worker.clock.allow(_START_TIMEOUT)
    try:
        wire.send(worker.requests, wire.ORDER, marshal.dumps(dict(order)))
        # Read no more than the READY message, as a program's first output may follow it at once.
        wire.receive(worker.replies, os.read(worker.replies, len(wire.READY_MESSAGE)))
    except (EOFError, OSError, wire.WireError):
        cause = worker.post_mortem().detail
        worker.close()
        raise RunnerError(f"a worker did not start: {cause}") from None
    return worker
