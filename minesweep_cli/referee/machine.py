"""Measures the time that the machine takes from a controller, which no limit may count against it."""

import os
import sys
import time
from contextlib import suppress
from time import perf_counter, process_time, thread_time

TICK = 0.05  # how often a watchdog looks
_STANDSTILL = 0.1  # a watchdog that is this late was not running
_MOST_WAITING = 0.95  # of any stretch of time, so that a controller that waits on purpose still reaches its limit


class StolenTime:
    """Two things count, and a controller can bring about neither.

    One is time in which the watchdog too stood still, as under a closed lid. The other, known on Linux only, is time in
    which a thread was ready but had no core, beyond what the controller's other threads can have taken from it.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self.total = 0.0
        self.restart()

    def restart(self) -> None:
        """After a pause in which nobody looked."""
        self._at, self._our_work = perf_counter(), process_time()
        self._uncounted = self._idle = 0.0
        self._work, self._threads = _usage(self._pid)
        self._passed_over: dict[str, float] = {}  # for each thread, the others' work since we last saw it run

    def total_at(self, now: float) -> float:
        """Call it at least once every TICK."""
        our_work, (work, threads) = process_time(), _usage(self._pid)
        passed, worked = max(0.0, now - self._at), max(0.0, work - self._work)
        waited, passed_over = 0.0, {}
        for thread, (running, waiting) in threads.items():
            running_before, waiting_before = self._threads.get(thread, (0.0, 0.0))
            by_the_others = max(0.0, worked - (running - running_before))
            in_all = by_the_others + self._passed_over.get(thread, 0.0)
            waited = max(waited, waiting - waiting_before - in_all)
            passed_over[thread] = by_the_others if running > running_before else in_all
        self._passed_over = passed_over
        # The kernel adds a wait only when it ends, so one look may find more than has passed since the last.
        self._uncounted += waited
        # Many threads may report one wait, so no more counts than the time in which the controller did no work.
        self._idle = max(0.0, self._idle + passed - worked)
        stolen = min(self._uncounted, self._idle, _MOST_WAITING * passed)
        self._idle -= stolen
        self._uncounted = min(self._uncounted - stolen, self._idle)
        if (unexplained := passed - TICK - worked - (our_work - self._our_work)) > _STANDSTILL:
            stolen = max(stolen, unexplained)
        self._at, self._our_work, self._work, self._threads = now, our_work, work, threads
        self.total += stolen
        return self.total


def is_overloaded() -> bool:
    """Whether a busy thread of ours gets little of a core."""
    began, work = perf_counter(), thread_time()
    while perf_counter() - began < 0.3:
        pass
    return thread_time() - work < 0.6 * (perf_counter() - began)


def _usage(first: int) -> tuple[float, dict[str, tuple[float, float]]]:
    """The processor seconds of a process and its descendants, and each thread's seconds of running and of waiting."""
    work, threads, pids = 0.0, {}, [first] if sys.platform == "linux" else []
    for pid in pids:  # it grows as we go
        with suppress(OSError):
            for name in os.listdir(f"/proc/{pid}/task"):
                with suppress(OSError, ValueError):
                    running, waiting, _ = _numbers(f"/proc/{pid}/task/{name}/schedstat")
                    threads[name] = running / 1e9, waiting / 1e9
                    pids += _numbers(f"/proc/{pid}/task/{name}/children")
            # Last, so that it covers all the waiting that was read. The id is Linux's for a process's processor clock.
            work += time.clock_gettime(~pid << 3 | 2)
    return work, threads


def _numbers(path: str) -> list[int]:
    with open(path, "rb", buffering=0) as file:
        return list(map(int, file.read(4096).split()))
