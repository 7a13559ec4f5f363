"""Measures stolen time, which is time in which a controller cannot run because the machine is busy or asleep.

Stolen time does not count towards any time limit.
"""

import os
import sys
import time
from contextlib import suppress
from time import perf_counter, process_time, thread_time
from typing import NamedTuple

TICK = 0.05  # A watchdog checks on its controller at intervals of this many seconds.
_STANDSTILL = 0.1  # A watchdog that is this many seconds late was not running at all.
# At most this share of any interval counts as waiting, so a controller that waits on purpose still reaches its limit.
_MAX_WAITING_SHARE = 0.95
_PROBE_SECONDS = 0.3
_MIN_SHARE_OF_A_CORE = 0.6


class _ThreadTimes(NamedTuple):
    """Holds the seconds that a thread has spent on a core, and the seconds that it has waited for a core."""

    running: float = 0.0
    waiting: float = 0.0


class _Usage(NamedTuple):
    """Holds the processor time that a process and its descendants have used so far."""

    work: float  # This is the total in seconds, which includes threads that have ended.
    threads: dict[str, _ThreadTimes]  # The keys are the ids of the living threads.


class StolenTime:
    """Adds up the seconds in which a controller's process could not run because the machine was busy or asleep.

    Two kinds of time count, and a controller can cause neither:

    - Time in which our watchdog, which checks on the controller, did not run either, as when a laptop's lid is closed.
    - Time in which one of the controller's threads was ready to run but had no core, less the time for which its other
      threads may have occupied that core. Only Linux reports this kind.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self.total = 0.0
        self.restart()

    def restart(self) -> None:
        """Start measuring from this moment, so that a deliberate pause is not taken for stolen time."""
        self._measured_at = perf_counter()
        self._our_work = process_time()
        self._usage = _usage_of(self._pid)
        self._uncounted_wait = 0.0  # Threads have reported this much waiting that is not in the total yet.
        self._idle = 0.0  # The controller did no work for this long, and that time is not in the total yet.
        # For each thread, this is how much work the controller's other threads have done since it was last seen to run.
        self._work_of_others: dict[str, float] = {}

    def total_at(self, now: float) -> float:
        """Return the total seconds, up to `now`, that the process has lost because the machine was busy or asleep.

        `now` is a reading of `perf_counter`. Call this method at least once every TICK seconds.
        """
        our_work = process_time()
        usage = _usage_of(self._pid)
        passed = max(0.0, now - self._measured_at)
        worked = max(0.0, usage.work - self._usage.work)
        stolen = self._count_waiting(self._longest_wait(usage, worked), passed, worked)
        standstill = passed - TICK - worked - (our_work - self._our_work)
        if standstill > _STANDSTILL:
            stolen = max(stolen, standstill)
        self._measured_at = now
        self._our_work = our_work
        self._usage = usage
        self.total += stolen
        return self.total

    def _longest_wait(self, usage: _Usage, worked: float) -> float:
        """Return the longest time that any thread has waited for a core since the last measurement.

        The time that the controller's other threads spent running is subtracted, as they may have caused the wait.
        """
        longest = 0.0
        work_of_others = {}
        for thread, times in usage.threads.items():
            before = self._usage.threads.get(thread, _ThreadTimes())
            ran = times.running - before.running
            others_lately = max(0.0, worked - ran)
            others_since_it_ran = others_lately + self._work_of_others.get(thread, 0.0)
            longest = max(longest, times.waiting - before.waiting - others_since_it_ran)
            work_of_others[thread] = others_lately if ran > 0 else others_since_it_ran
        self._work_of_others = work_of_others
        return longest

    def _count_waiting(self, waited: float, passed: float, worked: float) -> float:
        """Return how many seconds of waiting for a core count as stolen time in the latest interval.

        The interval lasted `passed` seconds, in which the controller ran for `worked` seconds and Linux reported
        `waited` seconds of waiting. Waiting that cannot be counted yet is carried over to the next interval.
        """
        # Linux reports a wait only when it ends, so one interval may show more waiting than its own length.
        self._uncounted_wait += waited
        # Many threads may report the same wait, so no more counts than the time in which the controller did no work.
        self._idle = max(0.0, self._idle + passed - worked)
        stolen = min(self._uncounted_wait, self._idle, _MAX_WAITING_SHARE * passed)
        self._idle -= stolen
        self._uncounted_wait = min(self._uncounted_wait - stolen, self._idle)
        return stolen


def is_overloaded() -> bool:
    """Tell whether the machine is overloaded, by running a short busy loop and measuring its share of a core."""
    began = perf_counter()
    work_before = thread_time()
    while perf_counter() - began < _PROBE_SECONDS:
        pass
    return thread_time() - work_before < _MIN_SHARE_OF_A_CORE * (perf_counter() - began)


def _usage_of(first_pid: int) -> _Usage:
    """Return the processor time of a process and its descendants. It is all zero on systems other than Linux."""
    work = 0.0
    threads = {}
    pending = [first_pid] if sys.platform == "linux" else []
    while pending:
        pid = pending.pop()
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with suppress(OSError, ValueError):
                    running_ns, waiting_ns, _ = _numbers_in(f"/proc/{pid}/task/{thread}/schedstat")
                    threads[thread] = _ThreadTimes(running_ns / 1e9, waiting_ns / 1e9)
                    pending += _numbers_in(f"/proc/{pid}/task/{thread}/children")
            # The work is read last, so that it covers all the waiting that was read above.
            work += time.clock_gettime(_processor_clock_of(pid))
    return _Usage(work, threads)


def _processor_clock_of(pid: int) -> int:
    """Return Linux's id for the clock that counts a process's processor time, as `clock_getcpuclockid` does in C."""
    return ~pid << 3 | 2


def _numbers_in(path: str) -> list[int]:
    with open(path, "rb", buffering=0) as file:
        return list(map(int, file.read(4096).split()))
