"""Confinement on Linux, which a worker applies to itself before it runs any of a controller's code.

Landlock decides which files it may open, and seccomp which system calls it may make. Both last through `exec`.
"""

import sys

_PR_SET_NO_NEW_PRIVS = 38
MAX_FILE_BYTES = 64 * 1024**2
_MAX_OPEN_FILES = 256


def unavailable() -> str:
    """Why this machine cannot confine a controller, or nothing."""
    if sys.platform != "linux":
        return "it needs Linux"
    from minesweep_cli.worker.sandbox import landlock, seccomp

    if not landlock.abi():
        return "this kernel does not offer Landlock (Linux 5.13 or later)"
    return "" if seccomp.library() else "libseccomp is missing (Debian: libseccomp2)"


def protections() -> list[str]:
    from minesweep_cli.worker.sandbox import landlock

    return [f"landlock-{landlock.abi()}", "seccomp", "no-capabilities", "clean-environment"]


def confine(readable: list[str], scratch: str, *, may_exec: bool) -> None:
    """Raises OSError unless every part takes hold. Call it before any thread starts: those would stay free."""
    import ctypes
    import resource

    from minesweep_cli.worker.limits import lower_limit, prctl
    from minesweep_cli.worker.sandbox import landlock, seccomp

    lower_limit(resource.RLIMIT_FSIZE, MAX_FILE_BYTES)
    lower_limit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
    syscalls = seccomp.Filter(may_exec=may_exec)
    if not prctl(_PR_SET_NO_NEW_PRIVS, 1):
        raise OSError("cannot give up new privileges")
    landlock.restrict(readable, scratch, may_exec=may_exec)
    version_3_of_this_process, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(version_3_of_this_process, no_capabilities):
        raise OSError("cannot drop capabilities")
    syscalls.load()
