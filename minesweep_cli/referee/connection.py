"""A referee's connection to a controller: in this process, in a Python worker, or to a command in its place."""

import marshal
import os
import sys
from collections.abc import Sequence
from typing import Protocol

from minesweep_cli.controllers.programs import Program, program_for
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.record import Fault
from minesweep_cli.referee import confinement
from minesweep_cli.referee.confinement import Scratch
from minesweep_cli.referee.inline import InlineConnection
from minesweep_cli.referee.piped import LineConnection, WireConnection
from minesweep_cli.referee.processes import python_running
from minesweep_cli.referee.settings import Clock, Settings
from minesweep_cli.referee.worker_process import WorkerProcess
from minesweep_cli.worker import wire

_START_TIMEOUT = 60.0


class Connection(Protocol):
    """`load`, `new_game` and `answer` raise Fault when the controller fails."""

    clock: Clock

    def load(self) -> None: ...

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None: ...

    def answer(self, changes: Sequence[int]) -> Sequence[int]: ...

    def take_output(self) -> str: ...

    def pause(self) -> None: ...

    def was_killed_in_its_pause(self) -> bool: ...

    def resume(self) -> None: ...

    def close(self) -> None: ...


def connect(controller: ControllerSpec, settings: Settings) -> Connection:
    if controller.problem:
        raise Fault("crash", controller.problem)
    if program := program_for(controller, settings.load_timeout):
        if sys.platform == "win32":  # it has no `exec`, and a worker would have nothing to set up
            env = confinement.environment(settings, None)
            return LineConnection(
                WorkerProcess(program.command, folder=controller.path.parent, env=env, settings=settings), controller
            )
        return LineConnection(_start_worker(controller, settings, program), controller)
    return (
        InlineConnection(controller)
        if settings.isolation == "none"
        else WireConnection(_start_worker(controller, settings, None))
    )


def _start_worker(controller: ControllerSpec, settings: Settings, program: Program | None) -> WorkerProcess:
    """No code of the controller has run when this fails, so a failure is the runner's."""
    scratch = Scratch(controller.home) if settings.isolation == "sandbox" else None
    order = {
        "parent": os.getpid(),
        "memory": settings.memory,
        "interface": controller.interface,
        "path": str(controller.path),
        "parameters": controller.parameters,
        "command": program and program.command,
        "scratch": scratch and str(scratch.path),
        "readable": scratch and confinement.readable_by(controller, settings) + (program.readable if program else []),
    }
    env = confinement.environment(settings, scratch.path if scratch else None) | (program.env if program else {})
    folder = scratch.path if scratch else controller.path.parent
    worker = WorkerProcess(
        python_running("minesweep_cli.worker.main"), folder=folder, env=env, settings=settings, scratch=scratch
    )
    worker.clock.allow(_START_TIMEOUT)
    try:
        wire.send(worker.requests, wire.ORDER, marshal.dumps(order))
        wire.receive(worker.replies, os.read(worker.replies, 8))  # exactly 8 bytes: a command's output may follow
    except (EOFError, OSError, wire.WireError):
        cause = worker.post_mortem().detail
        worker.close()
        raise RunnerError(f"a worker did not start: {cause}") from None
    return worker
