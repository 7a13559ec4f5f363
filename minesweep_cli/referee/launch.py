"""Starts a worker, and tells it what to become."""

import marshal
import os
from time import perf_counter

from minesweep_cli.errors import RunnerError
from minesweep_cli.referee.child import Child
from minesweep_cli.referee.processes import python_running
from minesweep_cli.referee.settings import Entrant, Settings
from minesweep_cli.worker import wire

_START_TIMEOUT = 60.0
# One core for each game, as for every other controller.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def launch(entrant: Entrant, settings: Settings) -> Child:
    """No code of the controller has run when this fails, so a failure is the runner's."""
    env = {**_ONE_THREAD, **os.environ, "PYTHONHASHSEED": "0"}
    order = {
        "parent": os.getpid(),
        "memory": settings.memory,
        "interface": entrant.interface,
        "path": str(entrant.path),
    }
    child = Child(python_running("minesweep_cli.worker.main"), entrant.path.parent, env, settings)
    child.clock.deadline = perf_counter() + _START_TIMEOUT
    try:
        wire.send(child.requests, wire.ORDER, marshal.dumps(order))
        wire.receive(child.replies)
    except (EOFError, OSError, wire.WireError):
        cause = child.post_mortem().detail
        child.close()
        raise RunnerError(f"a worker did not start: {cause}") from None
    return child
