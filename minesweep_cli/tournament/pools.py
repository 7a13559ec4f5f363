"""Where batches are played. Every pool takes a batch and gives a future."""

import queue
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from minesweep_cli.tournament.batch import Batch, Played, Referee
from minesweep_cli.tournament.job import Job


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many batches to keep in flight."""

    def submit(self, batch: Batch) -> Future[Played]: ...

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, jobs: int) -> None:
        self.width = 2 * jobs  # one at play and one waiting, so no referee idles
        self._jobs = [Job() for _ in range(jobs)]
        self._idle: queue.LifoQueue[Job] = queue.LifoQueue()
        for job in self._jobs:
            self._idle.put(job)
        self._threads = ThreadPoolExecutor(jobs)

    def submit(self, batch: Batch) -> Future[Played]:
        future: Future[Played] = Future()
        self._threads.submit(self._play, batch, future)
        return future

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for job in self._jobs:
            job.dismiss()
        for job in self._jobs:
            job.close()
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

    def __init__(self) -> None:
        self._referee = Referee()

    def submit(self, batch: Batch) -> Future[Played]:
        future: Future[Played] = Future()
        future.set_result(self._referee.play(batch))
        return future

    def close(self) -> None:
        self._referee.close()
