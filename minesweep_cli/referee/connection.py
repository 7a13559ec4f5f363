"""Starts a controller, and gives the referee a connection to it that is the same for every kind of controller.

A Python controller runs either in the referee's own process or in a separate worker process. Any other controller is a
program of its own: a worker process first confines itself, and then replaces itself with that program.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from minesweep_cli.controllers.building import Builder
from minesweep_cli.controllers.own_build import built
from minesweep_cli.controllers.programs import program_for
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.layout import Briefing
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.rules import Game
from minesweep_cli.referee.compiling import run_compiler
from minesweep_cli.referee.confinement import Scratch
from minesweep_cli.referee.inline import InlineConnection
from minesweep_cli.referee.launching import order_for, start_worker
from minesweep_cli.referee.piped import CourseConnection, DotnetConnection, LineConnection, WireConnection
from minesweep_cli.referee.settings import Clock, Settings
from minesweep_cli.referee.stopwatch import Stopwatch
from minesweep_cli.referee.worker_process import WorkerProcess
from minesweep_cli.worker.loading import UnknownParameter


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
    builder = Builder(partial(run_compiler, controller, settings), confined=is_confined)
    if controller.build:
        controller = built(controller, builder)
    program = program_for(controller, builder, settings.memory)  # A Python controller has no program.
    if program is None and settings.isolation == "none":
        return InlineConnection(controller)
    # A controller that was built lies in the cache, where nothing that it writes may stay.
    scratch = Scratch(controller) if is_confined or controller.build else None
    folder = scratch.path if scratch else controller.path.parent
    worker = start_worker(settings, order_for(controller, settings, program, folder), program, folder, scratch)
    return _CONNECTIONS[controller.interface.protocol](worker, controller)
