"""Starts a controller, and gives the referee a connection to it that is the same for every kind of controller.

A Python controller runs either in the referee's own process or in a separate worker process. Any other controller is a
program of its own: a worker process first confines itself, and then replaces itself with that program.
"""

import marshal
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol

from minesweep_cli.controllers.building import Builder, Program
from minesweep_cli.controllers.programs import program_for
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.layout import Briefing
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.rules import Game
from minesweep_cli.referee import confinement, readable
from minesweep_cli.referee.confinement import Scratch
from minesweep_cli.referee.inline import InlineConnection
from minesweep_cli.referee.piped import CourseConnection, DotnetConnection, LineConnection, WireConnection
from minesweep_cli.referee.processes import python_running
from minesweep_cli.referee.settings import Clock, Settings
from minesweep_cli.referee.stopwatch import Stopwatch
from minesweep_cli.referee.worker_process import WorkerProcess
from minesweep_cli.worker import wire
from minesweep_cli.worker.loading import UnknownParameter

_START_TIMEOUT = 60.0  # A worker has this many seconds to start and to confine itself.
_COMPILER_OUTPUT_CAP = 16 * 1024
_COMPILER_LINES_SHOWN = 20
_LONGEST_COMPILER_LINE = 300


class Connection(Protocol):
    """Lets the referee talk to a controller. `load`, `new_game` and `answer` raise Fault if the controller fails."""

    clock: Clock

    def load(self) -> None:
        """Have the controller load its code, and wait until it is ready."""

    def new_game(self, briefing: Briefing, seed: int) -> None:
        """Tell the controller that a game begins, and wait until it is ready."""

    def take_ordinary_turns(self, game: Game, stopwatch: Stopwatch) -> None:
        """Play and time as many of the game's next turns as this connection has a faster way for, which may be none.

        If the stopwatch is left running, a turn has been delivered, and `answer` must be called to finish it.
        """

    def prepare(self, changes: list[int]) -> None:
        """Get the changed cells ready to send. The clock is stopped, so nothing may reach the controller yet."""

    def answer(self) -> Sequence[int]:
        """Deliver the prepared turn, and return the controller's moves. The clock is running."""

    def take_output(self) -> str:
        """Return what the controller has printed since the last call."""

    def pause(self) -> None:
        """Keep the controller from running, and from disturbing other controllers, until `resume` is called."""

    def was_killed_in_its_pause(self) -> bool:
        """Tell whether somebody else has killed the controller's process since `pause` was called."""

    def resume(self) -> None:
        """Let a paused controller run again."""

    def close(self) -> None:
        """End the controller, and free all that it holds."""


_CONNECTIONS: dict[str, Callable[[WorkerProcess, ControllerSpec], Connection]] = {
    "wire": WireConnection,
    "lines": LineConnection,
    "dotnet": DotnetConnection,
    "cs171": CourseConnection,
}


def connect(controller: ControllerSpec, settings: Settings) -> Connection:
    """Compile the controller if it needs that, start its process, and return a connection that is ready for `load`."""
    if isinstance(controller.problem, UnknownParameter):
        raise Fault("crash", controller.problem, kind="unknown_parameter")
    if controller.problem:
        raise Fault("crash", controller.problem)
    is_confined = settings.isolation == "sandbox"
    builder = Builder(partial(_compile, controller, settings), confined=is_confined)
    program = program_for(controller, builder, settings.memory)  # A Python controller has no program.
    if program is None and settings.isolation == "none":
        return InlineConnection(controller)
    scratch = Scratch(controller) if is_confined else None
    folder = scratch.path if scratch else controller.path.parent
    worker = _start_worker(settings, _order(controller, settings, program, folder), program, folder, scratch)
    return _CONNECTIONS[controller.interface.protocol](worker, controller)


def _compile(
    controller: ControllerSpec, settings: Settings, compiler: Program, folder: Path, seconds: float | None
) -> None:
    """Run a compiler on the copy of the sources in `folder`, and raise Fault if it fails.

    A compiler is confined like a controller, except that it may start processes. It gets none of the rights that the
    user gave to controllers, and at least the default amount of memory.
    """
    settings = settings._replace(
        memory=max(settings.memory, Settings().memory),
        env=(),
        allow_read=(),
        allow_network=False,
        output_cap=_COMPILER_OUTPUT_CAP,
    )
    compiler = compiler._replace(readable=[*compiler.readable, *readable.COMPILERS_READ])
    order = _order(controller, settings, compiler, folder)
    order["is_compiler"] = True
    order["home"] = str(folder)
    order["files"] = ()
    limit = seconds or settings.load_timeout
    with closing(_start_worker(settings, order, compiler, folder, scratch=None)) as worker:
        worker.clock.allow(limit)
        fault = worker.run_to_end()
        if fault and fault.outcome == "timeout":
            raise Fault("crash", f"did not compile within {limit:g} s (--load-timeout)", kind="slow_compiler")
        if fault:
            errors = _first_errors(worker.take_output()) or fault.message
            raise Fault("crash", f"does not compile: {errors}")


def _first_errors(output: str) -> str:
    """Return a few lines of a compiler's output, beginning with its first error if one can be found."""
    lines = output.strip().splitlines()
    first = next((index for index, line in enumerate(lines) if "error" in line or "undefined" in line), 0)
    return "\n".join(line[:_LONGEST_COMPILER_LINE] for line in lines[first : first + _COMPILER_LINES_SHOWN])


def _order(controller: ControllerSpec, settings: Settings, program: Program | None, folder: Path) -> wire.Order:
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
        "is_compiler": False,
    }


def _start_worker(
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
            return WorkerProcess(program.command, folder=folder, env=env, settings=settings)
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
