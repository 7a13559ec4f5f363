"""This package is the sandbox for Linux, which a worker enters before it runs any of a controller's code.

Landlock decides which files the worker may open, and seccomp which system calls it may make. Both still hold after
the worker has replaced itself with another program.
"""

import os
import sys
from functools import cache
from typing import NamedTuple

_PR_SET_NO_NEW_PRIVS = 38
_MAX_FILE_BYTES = 64 * 1024**2
_MAX_OPEN_FILES = 256
_CAPABILITY_VERSION_3 = 0x20080522


class Rights(NamedTuple):
    """Holds the extra permissions of a process in the sandbox. By default it has none of them."""

    may_exec: bool = False  # The process may replace itself with another program.
    is_build: bool = False  # It is a build, which may start processes, and run the programs that it has made.
    may_connect: bool = False  # It may connect to IP addresses, but it still cannot listen.


@cache
def unavailable() -> str:
    """Return the reason why this machine cannot confine a controller, or an empty string if it can."""
    if sys.platform != "linux":
        return "it needs Linux"
    if sys.maxsize < 2**32:  # Our list of system calls lacks those of 32-bit programs.
        return "it needs a 64-bit Linux and Python"
    from minesweep_cli.worker.sandbox import landlock, seccomp

    if not landlock.abi():
        return "this kernel does not offer Landlock (Linux 5.13 or later)"
    if not seccomp.library():
        return "libseccomp is missing (Debian: libseccomp2)"
    return _obstacle_in_a_trial()


def _obstacle_in_a_trial() -> str:
    """Try the sandbox on a temporary thread, and return what went wrong, or an empty string if it worked.

    This test is needed because a container may block features that the Linux kernel supports.
    """
    from threading import Thread

    obstacle = "a trial of it did not end"

    def trial() -> None:
        nonlocal obstacle
        try:
            _confine_this_thread([], [], os.devnull, Rights())
        except OSError as error:
            obstacle = f"a trial of it failed ({error})"
            return
        obstacle = "it does not take hold here"
        try:
            os.listdir("/")
        except PermissionError:
            obstacle = ""

    # Each restriction binds only the thread that sets it and what that thread starts, so this process stays free.
    thread = Thread(target=trial)
    thread.start()
    thread.join()
    return obstacle


def protections() -> list[str]:
    """Return the names of the sandbox's protections on this machine, as a JSON report lists them."""
    from minesweep_cli.worker.sandbox import landlock

    return [f"landlock-{landlock.abi()}", "seccomp", "no-capabilities", "clean-environment"]


def confine(readable: list[str], listable: list[str], scratch: str, rights: Rights) -> None:
    """Put this process into the sandbox, or raise OSError if any part of the sandbox fails to take hold.

    The process can then read the `readable` paths, list the `listable` folders, and write only in `scratch`. Call this
    before any other thread starts, since an earlier thread would stay free.
    """
    import resource

    from minesweep_cli.worker.limits import lower_limit

    lower_limit(resource.RLIMIT_FSIZE, _MAX_FILE_BYTES)
    if not rights.is_build:  # A compiler is spared this limit, as it may open hundreds of libraries.
        lower_limit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
    _confine_this_thread(readable, listable, scratch, rights)


def _confine_this_thread(readable: list[str], listable: list[str], scratch: str, rights: Rights) -> None:
    import ctypes

    from minesweep_cli.worker.limits import prctl
    from minesweep_cli.worker.sandbox import landlock, seccomp

    # The filter is made first, while its library can still be read. It is loaded last, as it forbids the steps between.
    syscalls = seccomp.Filter(**rights._asdict())
    if not prctl(_PR_SET_NO_NEW_PRIVS, 1):
        raise OSError("cannot give up new privileges")
    landlock.restrict(readable, listable, scratch, **rights._asdict())
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)  # The id 0 means this thread.
    no_capabilities = (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(header, no_capabilities) != 0:
        raise OSError("cannot drop capabilities")
    syscalls.load()
