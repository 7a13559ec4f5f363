"""A referee's connection to a controller: in this process, in a Python worker, or to a command in its place."""

import marshal
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol

from minesweep_cli.controllers.building import Builder, Program
from minesweep_cli.controllers.programs import program_for
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.record import Fault
from minesweep_cli.referee import confinement, readable
from minesweep_cli.referee.confinement import Scratch
from minesweep_cli.referee.inline import InlineConnection
from minesweep_cli.referee.piped import CourseConnection, DotnetConnection, LineConnection, WireConnection
from minesweep_cli.referee.processes import python_running
from minesweep_cli.referee.settings import Clock, Settings
from minesweep_cli.referee.worker_process import WorkerProcess
from minesweep_cli.worker import wire
from minesweep_cli.worker.adapters.uci import SHELLS
from minesweep_cli.worker.loading import UnknownParameter

_START_TIMEOUT = 60.0


class Connection(Protocol):
    """`load`, `new_game` and `answer` raise Fault when the controller fails."""

    clock: Clock

    def load(self) -> None: ...

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None: ...

    def prepare(self, changes: list[int]) -> None:
        """Do the referee's share of a turn. The clock is stopped, so nothing may reach the controller yet."""

    def answer(self) -> Sequence[int]:
        """Deliver the prepared turn, and return the controller's moves. The clock is running."""

    def take_output(self) -> str: ...

    def pause(self) -> None: ...

    def was_killed_in_its_pause(self) -> bool: ...

    def resume(self) -> None: ...

    def close(self) -> None: ...


def connect(controller: ControllerSpec, settings: Settings) -> Connection:
    if controller.problem:
        is_users_mistake = isinstance(controller.problem, UnknownParameter)
        raise Fault("crash", controller.problem, kind="unknown_parameter" if is_users_mistake else "ordinary")
    program = program_for(
        controller,
        Builder(partial(_compile, controller, settings), confined=settings.isolation == "sandbox"),
        settings.memory,
    )
    if not program and settings.isolation == "none":
        return InlineConnection(controller)
    scratch = Scratch(controller) if settings.isolation == "sandbox" else None
    worker = _start_worker(
        controller,
        program,
        settings,
        folder=scratch.path if scratch else controller.path.parent,
        scratch=scratch,
        order={
            "interface": controller.interface,
            "path": str(controller.path),
            "parameters": controller.parameters,
            "home": str(controller.path.parent),
            "files": controller.files.names,
        },
    )
    if not program:
        return WireConnection(worker, controller)
    if controller.interface == "dotnet":
        return DotnetConnection(worker, controller)
    return (CourseConnection if controller.interface in SHELLS else LineConnection)(worker, controller)


def _compile(
    controller: ControllerSpec, settings: Settings, compiler: Program, folder: Path, seconds: float | None
) -> None:
    """Confined as a controller is, but free to start processes. It gets none of `--allow-read` and `--env`."""
    settings = settings._replace(
        memory=max(settings.memory, Settings().memory), env=(), allow_read=(), output_cap=1 << 14, allow_network=False
    )
    compiler = compiler._replace(readable=[*compiler.readable, *readable.COMPILERS_READ])
    order: dict[str, object] = {"is_compiler": True, "home": str(folder), "files": ()}
    worker = _start_worker(controller, compiler, settings, folder=folder, scratch=None, order=order)
    with closing(worker):
        worker.clock.allow(limit := seconds or settings.load_timeout)
        fault = worker.run_to_end()
        if fault and fault.outcome == "timeout":
            raise Fault("crash", f"did not compile within {limit:g} s (--load-timeout)", kind="slow_compiler")
        if fault:
            lines = worker.take_output().strip().splitlines() or [fault.detail]
            first = next((at for at, line in enumerate(lines) if "error" in line or "undefined" in line), 0)
            raise Fault("crash", "does not compile: " + "\n".join(line[:300] for line in lines[first : first + 20]))


def _start_worker(
    controller: ControllerSpec,
    program: Program | None,
    settings: Settings,
    *,
    folder: Path,
    scratch: Scratch | None,
    order: dict[str, object],
) -> WorkerProcess:
    """No code of the controller has run when this fails, so a failure is the runner's."""
    confined = settings.isolation == "sandbox"
    env = confinement.environment(settings, folder if confined else None) | (program.env if program else {})
    if program and sys.platform == "win32":  # it has no `exec`, and a worker would have nothing to set up
        try:
            return WorkerProcess(program.command, folder=folder, env=env, settings=settings)
        except OSError as error:
            raise Fault("crash", f"cannot run {os.path.basename(program.command[0])}: {error.strerror}") from None
    order = {
        "parent": os.getpid(),
        "memory": settings.memory,
        "command": program and program.command,
        "is_compiler": False,
        "may_connect": settings.allow_network,
        "scratch": confined and str(folder),
        "grants": confined and tuple(readable.grants(controller, settings, program.readable if program else [])),
    } | order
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
