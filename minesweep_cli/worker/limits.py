"""Sets the limits that a worker imposes on itself, with or without the sandbox, before a controller's code runs."""

import os
import signal
import sys

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


def prctl(option: int, value: int) -> bool:
    """Set an option of this process with Linux's `prctl`, and tell whether that worked."""
    if sys.platform != "linux":
        return False
    import ctypes

    status: int = ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))
    return status == 0


def die_with(parent: int) -> None:
    """Have Linux kill this process when its parent, which has this id, dies."""
    if sys.platform == "linux" and prctl(PR_SET_PDEATHSIG, signal.SIGKILL) and os.getppid() != parent:
        os._exit(1)  # The parent had already died, so no signal will come.


def limit_resources(memory: int) -> None:
    """Forbid core dumps and, on Linux, limit this process to `memory` bytes."""
    if sys.platform == "win32":
        return
    import resource

    lower_limit(resource.RLIMIT_CORE, 0)
    if sys.platform == "linux":
        # RLIMIT_AS would not do, because runtimes reserve far more address space than they use.
        lower_limit(resource.RLIMIT_DATA, memory)


def lower_limit(kind: int, most: int) -> None:
    """Lower a resource limit for good, to `most` or to the present hard limit if that is lower."""
    import resource

    hard = resource.getrlimit(kind)[1]
    limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (limit, limit))
