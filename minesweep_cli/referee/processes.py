"""Starting and ending processes, on each platform."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from minesweep_cli.worker.limits import PR_SET_CHILD_SUBREAPER, prctl

_adopting = False

# A session of its own keeps the terminal's Ctrl-C away, and lets one signal reach all that it starts.
if sys.platform == "win32":
    from minesweep_cli.referee import windows

    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    _groups: dict[int, windows.ProcessGroup] = {}
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}


def python_running(module: str) -> list[str]:
    """The command that calls `main` of one of our modules, from this very copy of the package."""
    root = str(Path(__file__).resolve().parents[2])
    boot = f"import sys; sys.path.insert(0, {root!r}); import minesweep_cli; del sys.path[0]"
    return [sys.executable, "-P", "-u", "-X", "utf8", "-c", f"{boot}; from {module} import main; main()"]


def start_group(command: list[str], memory: int, **options: Any) -> subprocess.Popen[bytes]:
    """A process that `signal_group` reaches with all that it starts. `memory` is for Windows alone."""
    if sys.platform == "win32":
        process = subprocess.Popen(command, creationflags=DETACHED["creationflags"] | windows.SUSPENDED, **options)
        _groups[process.pid] = windows.ProcessGroup(process.pid, memory)
        return process
    return subprocess.Popen(command, **DETACHED, **options)


def signal_group(pid: int, name: str) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, getattr(signal, name))
    elif name in ("SIGTERM", "SIGKILL") and pid in _groups:
        _groups.pop(pid).end()


def readable(fd: int, timeout: float) -> bool:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        with suppress(OSError):
            if _winapi.PeekNamedPipe(msvcrt.get_osfhandle(fd), 0)[0]:
                return True
        time.sleep(timeout)
        return False
    return bool(select.select([fd], [], [], timeout)[0])


def resident_bytes(pid: int) -> int:
    """0 where it cannot be known."""
    if sys.platform == "win32":
        return windows.resident_bytes(pid)
    try:
        with open(f"/proc/{pid}/statm", "rb", buffering=0) as statm:
            return int(statm.read(100).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0


def has_been_told_to_end(pid: int) -> bool:
    """A stopped process keeps SIGTERM pending until it goes on. False where that cannot be known."""
    if sys.platform != "linux":
        return False
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_bytes().splitlines():
            if line.startswith(b"ShdPnd:"):
                pending = int(line.split()[1], 16)
                return any(
                    pending >> (each - 1) & 1 for each in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
                )
    return False


def adopt_orphans() -> None:
    """What a controller leaves behind becomes our child, even after `setsid`. Only for a process that is all ours."""
    global _adopting
    _adopting = prctl(PR_SET_CHILD_SUBREAPER, 1)


def kill_orphans(keep: set[int]) -> None:
    """End every child of this process but `keep`."""
    if not _adopting:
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
    if status >= 0:
        return f"exited with status {status}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"was killed by signal {-status}"
