"""A referee in a process of its own, so that nothing else competes with its clock.

It lives as long as its standard input is open. When the runner dies, even by SIGKILL, the pipe closes,
and the job ends its workers and itself. Both ends are ours, so they speak pickle.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, NoReturn, cast

from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.referee import child, processes
from minesweep_cli.tournament.batch import Batch, Played, Referee
from minesweep_cli.worker.wire import write_all

_GRACE = 0.5
_PATIENCE = 0.5


class Job:
    """The runner's end."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            processes.python_running(__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **processes.DETACHED,
        )
        self._batches = cast(IO[bytes], self._process.stdin)
        self._results = cast(IO[bytes], self._process.stdout)

    def play(self, batch: Batch, future: Future[Played]) -> None:
        try:
            self._batches.write(pickle.dumps(batch))
            self._batches.flush()
            while isinstance(result := pickle.load(self._results), list):
                future, early = Future(), future
                early.set_result(Played(result, _PATIENCE, rest=future))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            result = RunnerError(f"a referee {processes.describe_exit(self._process.wait())}")
        if isinstance(result, Exception):
            future.set_exception(result)
        else:
            future.set_result(result)

    def dismiss(self) -> None:
        with suppress(OSError):
            self._batches.close()

    def close(self) -> None:
        self.dismiss()
        self._process.wait()
        self._results.close()


def main() -> NoReturn:
    processes.adopt_orphans()
    batches: queue.SimpleQueue[Batch | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(batches,), daemon=True).start()
    referee = Referee()
    gc.freeze()  # a full collection in mid-move would be on the controller's clock
    threading.Thread(target=_hand_in_early, args=(referee,), daemon=True).start()
    while (batch := batches.get()) is not None:
        result = _play(referee, batch)
        with referee.handover:
            _send(result)
    referee.close()
    _leave()


def _hand_in_early(referee: Referee) -> NoReturn:
    """A game that takes long must not keep those before it from being stored."""
    while True:
        waiting = referee.oldest_finished()
        time.sleep(_PATIENCE)
        with referee.handover:
            if waiting and referee.oldest_finished() is waiting:
                _send(referee.take_finished())


def _send(result: object) -> None:
    try:
        write_all(1, pickle.dumps(result))
    except OSError:
        _leave()


def _play(referee: Referee, batch: Batch) -> Played | Exception:
    try:
        return referee.play(batch)
    except (InputError, RunnerError, OSError) as error:
        return error
    except Exception:
        return RunnerError(f"this is a bug in minesweep, not in a bot\n{traceback.format_exc()}")


def _listen(batches: queue.SimpleQueue[Batch | None]) -> NoReturn:
    try:
        while True:
            batches.put(pickle.load(sys.stdin.buffer))
    finally:
        batches.put(None)
        time.sleep(_GRACE)  # an idle referee lets its workers exit in good order; a busy one is not waited for
        _leave()


def _leave() -> NoReturn:
    child.kill_all()
    os._exit(0)
