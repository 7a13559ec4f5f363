"""The pools on this machine: jobs in processes of their own, or one job in this process."""

import pickle
import queue
import subprocess
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, cast

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.referee import processes
from minesweep_cli.runner.job import REPORT_SECONDS, Batch, Job, Played
from minesweep_cli.runner.options import Options
from minesweep_cli.worker.loading import flush_files


class JobProcess:
    """The runner's end of the pipes to a job."""

    def __init__(self) -> None:
        command, pipe = processes.python_running(Job.__module__), subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, **processes.DETACHED)
        self._batches = cast(IO[bytes], self._process.stdin)
        self._results = cast(IO[bytes], self._process.stdout)

    def play(self, batch: Batch, future: Future[Played]) -> None:
        try:
            self._batches.write(pickle.dumps(batch))
            self._batches.flush()
            while isinstance(result := pickle.load(self._results), list):  # the games before a slow one
                future, early = Future(), future
                early.set_result(Played(records=result, seconds=REPORT_SECONDS, rest=future))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            result = RunnerError(f"a referee {processes.describe_exit(self._process.wait())}")
        if isinstance(result, Exception):
            future.set_exception(result)
        else:
            future.set_result(result)

    def ask_to_exit(self) -> None:
        with suppress(OSError):
            self._batches.close()

    def wait(self) -> None:
        self._process.wait()
        self._results.close()


def close_jobs(jobs: Sequence[JobProcess]) -> None:
    for job in jobs:
        job.ask_to_exit()
    for job in jobs:
        job.wait()


class LocalPool:
    def __init__(self, options: Options, jobs: int, controllers: Sequence[ControllerSpec]) -> None:
        self.width = 2 * jobs  # one at play and one waiting, so that no job idles
        self._jobs = [JobProcess() for _ in range(jobs)]
        self._idle: queue.LifoQueue[JobProcess] = queue.LifoQueue()
        for job in self._jobs:
            self._idle.put(job)
        self._threads = ThreadPoolExecutor(jobs)

    def submit(self, batch: Batch) -> Future[Played]:
        future: Future[Played] = Future()
        self._threads.submit(self._play, batch, future)
        return future

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        close_jobs(self._jobs)
        self._threads.shutdown()

    def _play(self, batch: Batch, future: Future[Played]) -> None:
        job = self._idle.get()
        try:
            job.play(batch, future)
        except Exception as error:  # else the run would wait for ever
            future.set_exception(error)
        finally:
            self._idle.put(job)


class InlinePool:
    """`--isolation none`: this process, this thread."""

    width = 1

    def __init__(self, options: Options, jobs: int, controllers: Sequence[ControllerSpec]) -> None:
        self._job = Job()

    def submit(self, batch: Batch) -> Future[Played]:
        future: Future[Played] = Future()
        future.set_result(self._job.play(batch))
        return future

    def close(self) -> None:
        self._job.close()
        flush_files()
