"""Starts a job as a copy of the runner's process, which saves the tenth of a second that a new Python takes to start.

Only a job is ever forked. A worker must start anew, as its memory may never hold the mines.
"""

import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_is_allowed = False


def allow_forking() -> None:
    """Declare that this process runs nothing but minesweep. A copy of a user's program could hold any surprise."""
    global _is_allowed
    _is_allowed = True


def can_fork() -> bool:
    """Tell whether a copy of this process is safe. It would lack any other thread, and that thread may hold a lock."""
    return _is_allowed and sys.platform == "linux" and threading.active_count() == 1


class ForkedProcess:
    """Calls a function in a copy of this process. It has the few attributes of a `subprocess.Popen` that a pool uses.

    Like a new process, the copy has a session of its own, and no open file but its two pipes and standard error.
    """

    def __init__(self, main: Callable[[], NoReturn]) -> None:
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                os.close(our_output)
                _part_from_the_parent(their_input, their_output)
                main()
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(1)  # The copy must never return into the runner's code.
        os.close(their_input)
        os.close(their_output)
        self.stdin = open(our_output, "wb")  # noqa: SIM115
        self.stdout = open(our_input, "rb")  # noqa: SIM115
        self._status: int | None = None
        self._waiting = threading.Lock()

    def wait(self) -> int:
        """Wait until the process has exited, and return its exit status. Several threads may call this method."""
        with self._waiting:
            if self._status is None:
                try:
                    self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
                except ChildProcessError:  # Linux keeps no status if whoever started the runner had SIGCHLD ignored.
                    self._status = 0
            return self._status


def _part_from_the_parent(standard_input: int, standard_output: int) -> None:
    """Give up the parent's session, its handler for SIGTERM, and its open files along with their locks."""
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()  # Collecting one of the parent's old files would close whatever has its descriptor by then.
    os.dup2(standard_input, 0)
    os.dup2(standard_output, 1)
    for fd in map(int, os.listdir("/proc/self/fd")):
        if fd > 2:
            with suppress(OSError):  # The listing includes its own descriptor, which is closed already.
                os.close(fd)
