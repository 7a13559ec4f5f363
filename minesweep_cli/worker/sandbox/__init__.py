"""Confinement on Linux, which a worker applies to itself before it runs any of a controller's code.

Landlock decides which files it may open, and seccomp which system calls it may make. Both last through `exec`.
"""

import os
import sys
from functools import cache
from typing import NamedTuple

_PR_SET_NO_NEW_PRIVS = 38
MAX_FILE_BYTES = 64 * 1024**2
_MAX_OPEN_FILES = 256


class Rights(NamedTuple):
    may_exec: bool = False
    may_fork: bool = False  # for compilers, which start their own programs and run none of a controller's code
    may_connect: bool = False  # to IP addresses; it still cannot listen


@cache
def unavailable() -> str:
    """Why this machine cannot confine a controller, or nothing. A container may forbid what its kernel offers."""
    if sys.platform != "linux":
        return "it needs Linux"
    if sys.maxsize < 2**32:  # Our list of system calls lacks those of 32-bit programs.
        return "it needs a 64-bit Linux and Python"
    from threading import Thread

    from minesweep_cli.worker.sandbox import landlock, seccomp

    if not landlock.abi():
        return "this kernel does not offer Landlock (Linux 5.13 or later)"
    if not seccomp.library():
        return "libseccomp is missing (Debian: libseccomp2)"
    obstacles = ["a trial of it did not end"]

    def trial() -> None:
        try:
            _confine_this_thread([], [], os.devnull, Rights())
        except OSError as error:
            obstacles[0] = f"a trial of it failed ({error})"
        else:
            obstacles[0] = "it does not take hold here"
            try:
                os.listdir("/")
            except PermissionError:
                obstacles[0] = ""

    thread = Thread(target=trial)  # every guard binds only the thread that sets it, and what that starts
    thread.start()
    thread.join()
    return obstacles[0]


def protections() -> list[str]:
    from minesweep_cli.worker.sandbox import landlock

    return [f"landlock-{landlock.abi()}", "seccomp", "no-capabilities", "clean-environment"]


def confine(readable: list[str], listable: list[str], scratch: str, rights: Rights) -> None:
    """Raises OSError unless every part takes hold. Call it before any thread starts: those would stay free."""
    import resource

    from minesweep_cli.worker.limits import lower_limit

    lower_limit(resource.RLIMIT_FSIZE, MAX_FILE_BYTES)
    if not rights.may_fork:  # a compiler opens hundreds of libraries
        lower_limit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
    _confine_this_thread(readable, listable, scratch, rights)


def _confine_this_thread(readable: list[str], listable: list[str], scratch: str, rights: Rights) -> None:
    import ctypes

    from minesweep_cli.worker.limits import prctl
    from minesweep_cli.worker.sandbox import landlock, seccomp

    syscalls = seccomp.Filter(**rights._asdict())
    if not prctl(_PR_SET_NO_NEW_PRIVS, 1):
        raise OSError("cannot give up new privileges")
    landlock.restrict(readable, listable, scratch, may_exec=rights.may_exec, may_connect=rights.may_connect)
    version_3_of_this_process, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(version_3_of_this_process, no_capabilities):
        raise OSError("cannot drop capabilities")
    syscalls.load()
