"""What a worker imposes on itself before a controller's code runs."""

import os
import signal
import sys

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


def prctl(option: int, value: int) -> bool:
    """Linux's process control. Tells whether it worked."""
    if sys.platform != "linux":
        return False
    import ctypes

    return not ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def die_with(parent: int) -> None:
    if sys.platform == "linux" and prctl(PR_SET_PDEATHSIG, signal.SIGKILL) and os.getppid() != parent:
        os._exit(1)  # it died before we asked


def limit_resources(memory: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    lower_limit(resource.RLIMIT_CORE, 0)
    if sys.platform == "linux":
        # Not RLIMIT_AS: runtimes reserve far more address space than they use.
        lower_limit(resource.RLIMIT_DATA, memory)


def lower_limit(kind: int, most: int) -> None:
    import resource

    hard = resource.getrlimit(kind)[1]
    limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (limit, limit))
