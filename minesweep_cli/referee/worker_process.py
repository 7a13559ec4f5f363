"""Manages a worker, which is the process that holds a controller, from the referee's side.

A watchdog thread collects what the worker prints, and kills the worker if it passes a limit. So the referee can wait
for an answer with a plain blocking read: if the answer is late, the pipe closes.
"""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from time import perf_counter, sleep
from typing import cast

from minesweep_cli.game.outcome import Fault, Kind
from minesweep_cli.referee import processes
from minesweep_cli.referee.confinement import MAX_WRITTEN_BYTES, Scratch
from minesweep_cli.referee.machine import TICK, StolenTime
from minesweep_cli.referee.output import Output, add_dying_output
from minesweep_cli.referee.settings import Clock, Settings
from minesweep_cli.worker.tracebacks import out_of_memory

_SECONDS_TO_EXIT = 0.3  # A worker whose input was closed has this long to save its files.
_SECONDS_TO_DIE = 0.2  # A worker that has closed its output is given this long, so that its exit status can be read.
_SECONDS_TO_DUMP = 0.1  # A worker has this long after SIGTERM to print its stack.
_SIGKILLED = -9  # This is the exit status of a process that SIGKILL ended.
_PIPE_BYTES = 64 * 1024

# Such a function takes the id of a worker's process group, and returns the fault for a limit that the group has passed.
GroupLimits = Callable[[int], Fault | None]

# This maps the id of each living worker to its scratch folder, if it has one.
_running: dict[int, Scratch | None] = {}
# The lock is held while a worker starts, so that it is not killed as an orphan before it is listed.
_running_lock = threading.RLock()


def kill_all() -> None:
    """Kill every worker, because this process is about to exit.

    `_running_lock` is acquired and never released, so that no other thread can start a new worker.
    """
    _running_lock.acquire()
    for pid in _running:
        processes.signal_group(pid, "SIGKILL")
    processes.kill_orphans(keep=set())
    for scratch in _running.values():
        if scratch:
            scratch.close()


class _WorkerClock(Clock):
    """Times a worker. Both the referee's thread and the watchdog's thread use it."""

    def __init__(self, pid: int) -> None:
        self._meter = StolenTime(pid)
        self._lock = threading.Lock()

    def restart(self) -> None:
        """Resume measuring after a deliberate pause, which must not count as time lost to a busy machine."""
        with self._lock:
            self._meter.restart()

    def catch_up(self) -> None:
        self.is_late()

    def is_late(self) -> bool:
        """Bring `stolen` up to date, and tell whether the deadline has passed."""
        with self._lock:
            # Read the time first, and only once. If the machine stands still during this call, the next call accounts
            # for the whole standstill, which therefore cannot make the worker look late.
            now = perf_counter()
            self.stolen = self._meter.total_at(now)
            return now - self.stolen > self.deadline


class WorkerProcess:
    """Runs a child process, and a watchdog thread that collects the process's output and enforces its limits.

    `requests` is the file descriptor that writes to the process's standard input, and `replies` is the file descriptor
    that reads its standard output.
    """

    def __init__(
        self,
        command: list[str],
        *,
        folder: Path,
        env: dict[str, str],
        settings: Settings,
        scratch: Scratch | None = None,
    ) -> None:
        pipe = subprocess.PIPE
        with _running_lock:
            self._process = processes.start_group(
                command, settings.memory, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=env
            )
            _running[self._process.pid] = scratch
        self._stdin = cast(FileIO, self._process.stdin)
        self._stdout = cast(FileIO, self._process.stdout)
        self._stderr = cast(FileIO, self._process.stderr)
        self._has_printed = processes.readability_test(self._stderr.fileno())  # Call this only under the lock.
        self.requests = self._stdin.fileno()
        self.replies = self._stdout.fileno()
        self.clock = _WorkerClock(self._process.pid)
        self._scratch = scratch
        self._max_memory = settings.memory
        self._group_limits: GroupLimits | None = None
        self._output = Output(settings.output_cap)
        self._killed_for: Fault | None = None  # This is the limit for which the watchdog killed the worker, if it did.
        self._has_ended = False
        self._lock = threading.RLock()  # This lock guards the output, the pipes and `_has_ended`.
        self._awake = threading.Event()  # This event is clear while the worker is paused, and the watchdog then sleeps.
        self._awake.set()
        threading.Thread(target=self._watch, daemon=True).start()

    def add_output(self, data: bytes) -> None:
        """Add bytes to the controller's printed output. The caller has read them from the pipe that carries replies."""
        with self._lock:
            self._output.add(data)

    def peek_output(self) -> str:
        """Return what the controller has printed since `take_output` was last called."""
        with self._lock:
            self._drain()
            return self._output.text()

    def take_output(self) -> str:
        """Return what the controller has printed since the last call, and forget it."""
        with self._lock:
            self._drain()
            return self._output.take()

    def pause(self) -> None:
        """Stop the worker until `resume` is called, so that its threads take no time from the controller that plays."""
        self._awake.clear()
        self._signal("SIGSTOP")

    def resume(self) -> None:
        self.clock.restart()
        self._signal("SIGCONT")
        self._awake.set()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Suspend the worker for the length of a `with` block.

        The referee does this while it prepares a turn with many changed cells. That time is not charged to the
        controller, so the controller's threads must not be able to compute during it.
        """
        self._signal("SIGSTOP")
        try:
            yield
        finally:
            self._signal("SIGCONT")

    def was_killed_in_its_pause(self) -> bool:
        """Tell whether somebody else killed the worker while it was paused.

        A paused process cannot do anything, so the controller is not to blame for such a death.
        """
        if self._awake.is_set() or self._killed_for:
            return False
        status = self._process.poll()
        if status is None:
            return processes.has_been_told_to_end(self._process.pid)
        return status == _SIGKILLED

    def post_mortem(self) -> Fault:
        """End a worker that has stopped answering, and return the fault that says why it stopped."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_DIE)
        status = self._process.poll()
        self._end()
        fault = self._killed_for or _fault_for_exit(status)
        add_dying_output(fault, self.peek_output())
        return fault

    def run_to_end(self, group_limits: GroupLimits | None) -> int:
        """Wait until the process, which is a compiler, has exited, and return its exit status.

        Raise Fault if it passed one of a worker's limits, or of `group_limits`.
        """
        self._group_limits = group_limits
        self._stdin.close()
        while data := os.read(self.replies, _PIPE_BYTES):
            self.add_output(data)
        status = self._process.wait()
        self._end()
        if self._killed_for:
            raise self._killed_for
        return status

    def close(self) -> None:
        """Ask the worker to exit by closing its input, give it a moment to save its files, and then kill it."""
        if not self._has_ended:
            self.clock.allow(_SECONDS_TO_EXIT)
            self._stdin.close()
            self.resume()
            with suppress(OSError):
                while os.read(self.replies, _PIPE_BYTES):
                    pass
        self._end()
        self._awake.set()  # The watchdog must wake up to see that it can end.
        with self._lock:
            for pipe in (self._stdin, self._stdout, self._stderr):
                pipe.close()

    def _signal(self, name: str) -> None:
        with self._lock:
            if not self._has_ended:  # Once the worker has ended, another process may have its id.
                processes.signal_group(self._process.pid, name)

    def _end(self) -> None:
        """Kill the worker and all that it has started, and delete its scratch folder."""
        with self._lock:
            if self._has_ended:
                return
            self._has_ended = True
            processes.signal_group(self._process.pid, "SIGKILL")
            self._process.wait()
            with _running_lock:
                del _running[self._process.pid]
                processes.kill_orphans(keep=set(_running))
                if self._scratch:
                    self._scratch.close()
            self._drain()

    def _drain(self) -> bool:
        """Read any pending output from the worker's standard error, and tell whether the pipe is still open."""
        if self._stderr.closed:
            return False
        if not self._has_printed():
            return True
        data = os.read(self._stderr.fileno(), 1 << 20)  # One read of this size empties even an enlarged pipe.
        self._output.add(data)
        return bool(data)

    def _watch(self) -> None:
        """Collect the worker's output and check its limits until the worker ends. The watchdog thread runs this."""
        stderr = self._stderr.fileno()
        can_print = True
        next_check = 0.0
        while self._awake.wait() and not self._has_ended:
            with suppress(OSError):  # Another thread may have closed the pipe.
                if can_print:
                    processes.readable(stderr, TICK)
                else:
                    sleep(TICK)
            with self._lock:
                can_print = self._drain()
            # A flood of output wakes this loop far more often than the limits need checking.
            if perf_counter() >= next_check:
                next_check = perf_counter() + TICK / 2
                self._enforce_limits()

    def _enforce_limits(self) -> None:
        """End the worker if it has passed a limit, or clear up after it if it has exited."""
        self._killed_for = self._passed_limit()
        if self._killed_for:
            self._signal("SIGTERM")  # This makes a Python worker print its stack.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_DUMP)
            self._end()
        elif self._process.poll() is not None:
            self._end()  # Something that the worker started may still hold its pipes open, and block the referee.

    def _passed_limit(self) -> Fault | None:
        """Return the fault for a limit that the worker has passed, or None if it is within all of them."""
        if self.clock.is_late():
            return Fault("timeout")  # The referee knows which time limit applied, and adds the message.
        # The worker also limits its own memory with RLIMIT_DATA, but that misses shared mappings.
        if processes.resident_bytes(self._process.pid) > self._max_memory:
            return out_of_memory()
        if self._scratch and self._scratch.written.is_passed():
            words = f"wrote over {MAX_WRITTEN_BYTES >> 20} MiB to its scratch folder; write less"
            return Fault.in_our_words("crash", words)
        return self._group_limits(self._process.pid) if self._group_limits else None


def _fault_for_exit(status: int | None) -> Fault:
    """Return the fault of a worker that stopped answering although the watchdog had not killed it.

    `status` is the worker's exit status, or None if the worker was still running.
    """
    if status is None:
        return Fault.in_our_words("crash", "the process closed its output")
    message = f"the process {processes.describe_exit(status)}"
    if status > 0:  # A controller chooses its own exit status, and could pass on a board that way.
        return Fault("crash", message, our_words="the process exited")
    kind: Kind = "segmentation_fault" if status == -signal.SIGSEGV else "ordinary"
    return Fault("crash", message, kind=kind, our_words=message)
