"""Calls one of our functions many times in other processes, so that all cores share the work.

`multiprocessing` does not suit this job. Its new processes import the main script again, which would run a user's
call of the API a second time, and forking is unsafe beside the thread that draws a progress bar.
"""

import os
import pickle
import queue
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Thread
from traceback import format_exc
from typing import Any, TypeVar

from minesweep_cli.errors import RunnerError
from minesweep_cli.referee import processes
from minesweep_cli.referee.cores import usable_cores

CELLS_IN_A_TASK = 8000  # A task of the right length has games whose boards have about this many cells in all.

Task = TypeVar("Task")
Result = TypeVar("Result")


class Jobs:
    """Holds up to a given number of processes. Each is started only when there is work for it."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count or usable_cores()
        self._threads = ThreadPoolExecutor(self._count)  # Each thread waits for one process.
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield the function's result for each task, in order. Only a few tasks are read ahead."""
        waiting: deque[Future[Result]] = deque()
        for task in tasks:
            waiting.append(self._threads.submit(self._call, function, task))
            if len(waiting) > 2 * self._count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def close(self) -> None:
        """End all the processes, and abandon any work that is unfinished."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._started:
            process.kill()
        self._threads.shutdown()
        for process in self._started:
            with suppress(OSError), process:  # Leaving the block closes the pipes, and waits for the exit.
                pass

    def _call(self, function: Callable[[Task], Result], task: Task) -> Result:
        process = self._idle_process()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((function, task)))
            process.stdin.flush()
            result: Result | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise RunnerError(f"a process of ours {processes.describe_exit(process.wait())}") from None
        self._idle.put(process)
        if isinstance(result, Exception):
            raise result
        return result

    def _idle_process(self) -> subprocess.Popen[bytes]:
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        command = processes.python_running(__name__)
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **processes.DETACHED)
        self._started.append(process)
        return process


def main() -> None:
    """Answer each call that arrives on standard input."""
    calls: queue.SimpleQueue[tuple[Callable[[Any], object], object]] = queue.SimpleQueue()

    def read_calls() -> None:
        """Queue each call. End this process, even in the middle of a task, once the one that started it has gone."""
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=read_calls, daemon=True).start()
    # The stream `sys.stdout` is unbuffered, and so might write only a part of a long result.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb") as results:
        while True:
            results.write(pickle.dumps(_result_or_error(*calls.get())))
            results.flush()
    os._exit(0)  # An ordinary exit would abort, as the other thread is still reading standard input.


def _result_or_error(function: Callable[[Any], object], task: object) -> object:
    try:
        return function(task)
    except Exception as error:
        error.add_note(format_exc())  # An exception's own traceback is lost on the way to the other process.
        return error
