"""Provides the two pools that play batches on this machine: in processes of their own, or in this very process."""

import pickle
import queue
import subprocess
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, cast

from minesweep_cli.errors import RunnerError
from minesweep_cli.referee import processes
from minesweep_cli.runner.job import REPORT_SECONDS, Batch, Job, Played, main
from minesweep_cli.runner.pools import BATCHES_PER_JOB
from minesweep_cli.runner.pools.forking import ForkedProcess, can_fork


class JobProcess:
    """Starts a job, which is a process that plays batches of games, and talks to it through its pipes."""

    def __init__(self) -> None:
        self._process = _start_job()
        self._batches = cast(IO[bytes], self._process.stdin)
        self._results = cast(IO[bytes], self._process.stdout)

    def play(self, batch: Batch, future: Future[Played]) -> None:
        """Have the job play the batch, wait until the batch ends, and put the result or the error into the future.

        If the job sends some games early, the future gets those games, and its `rest` is a new future for the others.
        """
        try:
            self._batches.write(pickle.dumps(batch))
            self._batches.flush()
            result = pickle.load(self._results)
            while isinstance(result, list):  # A list holds the games that finished before a slow one.
                rest: Future[Played] = Future()
                future.set_result(Played(records=result, seconds=REPORT_SECONDS, rest=rest))
                future = rest
                result = pickle.load(self._results)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            ending = processes.describe_exit(self._process.wait())
            result = RunnerError(f"a referee {ending}; a run with --out can go on with --resume")
        if isinstance(result, Exception):
            future.set_exception(result)
        else:
            future.set_result(result)

    def ask_to_exit(self) -> None:
        """Close the job's standard input, which makes the job end its controllers and exit."""
        with suppress(OSError):
            self._batches.close()

    def wait(self) -> None:
        """Wait until the job's process has exited."""
        self._process.wait()
        self._results.close()


def _start_job() -> ForkedProcess | subprocess.Popen[bytes]:
    if can_fork():
        return ForkedProcess(main)
    command = processes.python_running(main.__module__)
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **processes.DETACHED)


def close_jobs(jobs: Sequence[JobProcess]) -> None:
    """End these jobs, all at the same time, and wait until they have exited."""
    for job in jobs:
        job.ask_to_exit()
    for job in jobs:
        job.wait()


class LocalPool:
    """Plays batches in a fixed number of processes on this machine, with a thread to wait for each process."""

    def __init__(self, jobs: int) -> None:
        self.width = BATCHES_PER_JOB * jobs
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
        except Exception as error:  # If the future were left unset, the run would wait for it for ever.
            future.set_exception(error)
        finally:
            self._idle.put(job)


class InlinePool:
    """Plays each batch at once in the thread that submits it. This is the pool for `--isolation none`."""

    width = 1

    def __init__(self) -> None:
        self._job = Job()

    def submit(self, batch: Batch) -> Future[Played]:
        future: Future[Played] = Future()
        future.set_result(self._job.play(batch))
        return future

    def close(self) -> None:
        self._job.close()
