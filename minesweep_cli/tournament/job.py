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
from contextlib import suppress
from typing import IO, NoReturn, cast

from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.referee import child, processes
from minesweep_cli.tournament.batch import Batch, Played, Referee
from minesweep_cli.worker.limits import PR_SET_CHILD_SUBREAPER, prctl

_GRACE = 0.5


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

    def play(self, batch: Batch) -> Played:
        try:
            self._batches.write(pickle.dumps(batch))
            self._batches.flush()
            result: Played | Exception = pickle.load(self._results)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise RunnerError(f"a referee {processes.describe_exit(self._process.wait())}") from None
        if isinstance(result, Exception):
            raise result
        return result

    def dismiss(self) -> None:
        with suppress(OSError):
            self._batches.close()

    def close(self) -> None:
        self.dismiss()
        self._process.wait()
        self._results.close()


def main() -> NoReturn:
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    batches: queue.SimpleQueue[Batch | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(batches,), daemon=True).start()
    referee = Referee()
    gc.freeze()  # a full collection in mid-move would be on the controller's clock
    with open(sys.stdout.fileno(), "wb", closefd=False) as results:
        while True:
            if (batch := batches.get()) is None:
                referee.close()
                _leave()
            result = _play(referee, batch)
            try:
                results.write(pickle.dumps(result))
                results.flush()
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
