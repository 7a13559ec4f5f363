"""Starts, inspects and ends processes, and hides the differences between Linux, macOS and Windows."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from minesweep_cli.worker.limits import PR_SET_CHILD_SUBREAPER, prctl

_is_adopting = False  # This is true once `adopt_orphans` has succeeded.

# DETACHED holds the arguments of `Popen` that give a process a group of its own. The terminal's Ctrl-C then misses the
# process, and one signal from us reaches it along with all that it starts.
if sys.platform == "win32":
    from minesweep_cli.referee import windows

    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    _groups: dict[int, windows.ProcessGroup] = {}
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}


def python_running(module: str) -> list[str]:
    """Return a command that starts a new Python process and calls the `main` function of one of our modules.

    The new process imports the same copy of `minesweep_cli` that the current process uses.
    """
    root = str(Path(__file__).resolve().parents[2])
    boot = f"import sys; sys.path.insert(0, {root!r}); import minesweep_cli; del sys.path[0]"
    return [sys.executable, "-P", "-u", "-X", "utf8", "-c", f"{boot}; from {module} import main; main()"]


def start_group(command: list[str], memory: int, **options: Any) -> subprocess.Popen[bytes]:
    """Start a process in a group of its own, for `signal_group`. The other arguments are those of `Popen`.

    `memory` limits the group on Windows alone. Elsewhere a worker sets that limit itself.
    """
    if sys.platform == "win32":
        process = subprocess.Popen(command, creationflags=DETACHED["creationflags"] | windows.SUSPENDED, **options)
        _groups[process.pid] = windows.ProcessGroup(process.pid, memory)
        return process
    return subprocess.Popen(command, **DETACHED, **options)


def signal_group(pid: int, name: str) -> None:
    """Send the named signal to a process and its group. Windows can only end a group, and ignores other signals."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, getattr(signal, name))
    elif name in ("SIGTERM", "SIGKILL") and pid in _groups:
        _groups.pop(pid).end()


def readable(fd: int, timeout: float) -> bool:
    """Wait up to `timeout` seconds for data in a pipe, and tell whether it can be read without blocking."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        with suppress(OSError):
            if _winapi.PeekNamedPipe(msvcrt.get_osfhandle(fd), 0)[0]:
                return True
        time.sleep(timeout)
        return False
    return bool(select.select([fd], [], [], timeout)[0])


def readability_test(fd: int) -> Callable[[], object]:
    """Return a function that tells at once whether a pipe can be read. It is faster than `readable`, for one thread."""
    if sys.platform != "linux":
        return partial(readable, fd, 0)
    poller = select.poll()
    poller.register(fd, select.POLLIN)
    return partial(poller.poll, 0)


def resident_bytes(pid: int) -> int:
    """Return how much of a process's memory is in RAM, or 0 where that cannot be known."""
    if sys.platform == "win32":
        return windows.resident_bytes(pid)
    try:
        with open(f"/proc/{pid}/statm", "rb", buffering=0) as statm:
            return int(statm.read(100).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0


def members_of(group: int) -> list[int]:
    """Return the ids of the processes in a process group. This needs Linux."""
    members = []
    if sys.platform == "linux":
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError):
                if os.getpgid(int(name)) == group:
                    members.append(int(name))
    return members


def has_been_told_to_end(pid: int) -> bool:
    """Tell whether a stopped process has a fatal signal pending, and so will die as soon as it is resumed.

    Only Linux reports this. On other systems the answer is always False.
    """
    if sys.platform != "linux":
        return False
    fatal_signals = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_bytes().splitlines():
            if line.startswith(b"ShdPnd:"):
                pending = int(line.split()[1], 16)  # Bit 0 of this mask stands for signal 1, and so on.
                return any(pending & (1 << (number - 1)) for number in fatal_signals)
    return False


def adopt_orphans() -> None:
    """Have Linux make this process the parent of any process that a controller leaves behind, even after `setsid`.

    Call this only in a process that minesweep itself started, because it enables `kill_orphans`, which kills every
    child of the calling process that it is not told to keep.
    """
    global _is_adopting
    _is_adopting = prctl(PR_SET_CHILD_SUBREAPER, 1)


def kill_orphans(keep: set[int]) -> None:
    """Kill every child of this process whose id is not in `keep`. This does nothing without `adopt_orphans`."""
    if not _is_adopting:
        return
    while orphans := _children() - keep:
        for pid in orphans:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _children() -> set[int]:
    pids: set[int] = set()
    for listing in Path("/proc/self/task").glob("*/children"):
        with suppress(OSError):
            pids.update(map(int, listing.read_text().split()))
    return pids


def describe_exit(status: int) -> str:
    """Describe an exit status with a phrase that completes "the process …", such as "was killed by SIGSEGV"."""
    if status >= 0:
        return f"exited with status {status}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"was killed by signal {-status}"
