"""A worker as its referee sees it: the process, what it prints, and the watchdog that ends it at its limits.

Because the watchdog kills a late worker, the referee can use plain blocking reads.
"""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from time import perf_counter, sleep
from typing import cast

from minesweep_cli.game.record import Fault
from minesweep_cli.referee import processes
from minesweep_cli.referee.confinement import MAX_SCRATCH_BYTES, Scratch
from minesweep_cli.referee.machine import TICK, StolenTime
from minesweep_cli.referee.output import Output, add_dying_output
from minesweep_cli.referee.settings import Clock, Settings
from minesweep_cli.worker.tracebacks import out_of_memory

_GRACE = 0.3
_SIGKILLED = -9

_running: dict[int, Scratch | None] = {}
_running_lock = threading.RLock()  # a process that is just starting must not be taken for an orphan


def kill_all() -> None:
    """For a job that is about to exit. It keeps the lock, so that no worker starts after this."""
    _running_lock.acquire()
    for pid in _running:
        processes.signal_group(pid, "SIGKILL")
    processes.kill_orphans(keep=set())
    for scratch in filter(None, _running.values()):
        scratch.close()


class _WorkerClock(Clock):
    def __init__(self, pid: int) -> None:
        self._meter = StolenTime(pid)
        self._lock = threading.Lock()

    def restart(self) -> None:
        with self._lock:
            self._meter.restart()

    def catch_up(self) -> None:
        self.is_late()

    def is_late(self) -> bool:
        # Read the time once, and first: a standstill at any point in here is then left whole for the next look.
        with self._lock:
            now = perf_counter()
            self.stolen = self._meter.total_at(now)
            return now - self.stolen > self.deadline


class WorkerProcess:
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
            _running[self._process.pid] = self._scratch = scratch
        self._pipes = cast(list[FileIO], [self._process.stdin, self._process.stdout, self._process.stderr])
        self.requests, self.replies = self._pipes[0].fileno(), self._pipes[1].fileno()
        self.clock = _WorkerClock(self._process.pid)
        self._printed = self._pipes[2]
        self._output = Output(settings.output_cap)
        self._memory = settings.memory
        self._killed_for: Fault | None = None
        self._lock = threading.RLock()
        self._awake = threading.Event()
        self._awake.set()
        self._ended = False
        threading.Thread(target=self._watch, daemon=True).start()

    def add_output(self, data: bytes) -> None:
        with self._lock:
            self._output.add(data)

    def peek_output(self) -> str:
        with self._lock:
            self._drain()
            return self._output.text()

    def take_output(self) -> str:
        with self._lock:
            self._drain()
            return self._output.take()

    def pause(self) -> None:
        """An idle controller's threads must not take time from the one that plays."""
        self._awake.clear()
        self._signal("SIGSTOP")

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Stop the worker while the referee prepares a large turn, so that no thread of it thinks off the clock."""
        self._signal("SIGSTOP")
        try:
            yield
        finally:
            self._signal("SIGCONT")

    def was_killed_in_its_pause(self) -> bool:
        """A stopped worker can do nothing, so somebody else did it."""
        if self._awake.is_set() or self._killed_for:
            return False
        status = self._process.poll()
        return processes.has_been_told_to_end(self._process.pid) if status is None else status == _SIGKILLED

    def resume(self) -> None:
        self.clock.restart()
        self._signal("SIGCONT")
        self._awake.set()

    def post_mortem(self) -> Fault:
        """Why the process stopped answering."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
        status = self._process.poll()
        self._end()
        cause = "closed its output" if status is None else processes.describe_exit(status)
        without_status = "exited" if status and status > 0 else cause  # A controller chooses its own exit status.
        fault = self._killed_for or Fault("crash", f"the process {cause}", our_words=f"the process {without_status}")
        add_dying_output(fault, self.peek_output())
        return fault

    def run_to_end(self) -> Fault | None:
        """For a compiler. Gives why it failed, if it did."""
        self._pipes[0].close()
        while data := os.read(self.replies, 1 << 16):
            self.add_output(data)
        status = self._process.wait()
        self._end()
        return self._killed_for or (Fault("crash", processes.describe_exit(status)) if status else None)

    def close(self) -> None:
        """The end of its input asks it to exit. It has a moment to save its files."""
        if not self._ended:
            self.clock.allow(_GRACE)
            self._pipes[0].close()
            self.resume()
            with suppress(OSError):
                while os.read(self.replies, 1 << 16):
                    pass
        self._end()
        self._awake.set()
        with self._lock:
            for pipe in self._pipes:
                pipe.close()

    def _signal(self, name: str) -> None:
        with self._lock:
            if not self._ended:  # once it has ended, another process may have its id
                processes.signal_group(self._process.pid, name)

    def _end(self) -> None:
        with self._lock:
            if self._ended:
                return
            self._ended = True
            processes.signal_group(self._process.pid, "SIGKILL")
            self._process.wait()
            with _running_lock:
                processes.kill_orphans(keep=_running.keys() - {self._process.pid})
                if scratch := _running.pop(self._process.pid):
                    scratch.close()
            self._drain()

    def _drain(self) -> bool:
        """Read what waits in the pipe; a pipe holds 64 KiB. False once nobody can write to it."""
        if self._printed.closed:
            return False
        if not processes.readable(self._printed.fileno(), 0):
            return True
        data = os.read(self._printed.fileno(), 1 << 20)
        self._output.add(data)
        return bool(data)

    def _watch(self) -> None:
        fd, printing, next_check = self._printed.fileno(), True, 0.0
        while self._awake.wait() and not self._ended:
            with suppress(OSError):  # another thread may have closed the pipe
                if printing:
                    processes.readable(fd, TICK)
                else:
                    sleep(TICK)
            with self._lock:
                printing = self._drain()
            if perf_counter() >= next_check:
                next_check = perf_counter() + TICK / 2
                self._check_limits()

    def _check_limits(self) -> None:
        if self.clock.is_late():
            self._killed_for = Fault("timeout", "")  # the game loop knows which limit it was
        elif processes.resident_bytes(self._process.pid) > self._memory:  # RLIMIT_DATA misses shared maps
            self._killed_for = out_of_memory()
        elif self._scratch and self._scratch.is_overfull():
            self._killed_for = Fault.in_our_words(
                "crash", f"wrote over {MAX_SCRATCH_BYTES >> 20} MiB to its scratch folder; write less"
            )
        elif self._process.poll() is None:
            return
        if self._killed_for:
            self._signal("SIGTERM")  # makes a Python worker print its stack
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.1)
        self._end()  # also when it has exited: something that it started may hold its pipes open
