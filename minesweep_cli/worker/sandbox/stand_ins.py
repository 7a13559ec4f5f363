"""Replaces a few parts of Python's library that ordinary code relies on, and that would fail in the sandbox."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

_RECURSIVE_LOCK = 0  # This is the `kind` that `multiprocessing` gives to an RLock.


def install(scratch: str) -> None:
    """Replace the parts of Python's library that would fail in the sandbox with versions that work there.

    `scratch` is the folder in which the controller may write.
    """
    vars(import_module("_multiprocessing"))["SemLock"] = _ThreadSemaphore
    for name in ("chmod", "utime"):  # `shutil.copy` and `shelve` call these on the files that they make.
        setattr(os, name, _doing_nothing_in(scratch, getattr(os, name)))


def _doing_nothing_in(scratch: str, real: Callable[..., None]) -> Callable[..., None]:
    """Return a function that does nothing for a path in the scratch folder, and otherwise calls the real function."""

    def stand_in(path: Any, *arguments: Any, **named: Any) -> None:
        if isinstance(path, int) or not _is_inside(scratch, path):  # An int is a file descriptor.
            real(path, *arguments, **named)

    return stand_in


def _is_inside(folder: str, path: Any) -> bool:
    real_path = os.fsdecode(os.path.realpath(path, strict=True))
    return real_path.startswith(folder + os.sep)


class _ThreadSemaphore:
    """Replaces the semaphore behind the locks of `multiprocessing`, with the same attributes and methods.

    The real semaphore needs to write in /dev/shm. This replacement works only between threads, which is enough because
    the sandbox allows no second process.
    """

    SEM_VALUE_MAX = 2**31 - 1
    name = None
    handle = 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        import threading  # Most workers never need this module.

        self.kind = kind
        self.maxvalue = maxvalue
        self._is_recursive = kind == _RECURSIVE_LOCK
        self._value = value
        self._held = 0  # This counts the calls of `acquire` that have not been released.
        self._owner = 0  # This is the thread that last lowered the value.
        self._changed = threading.Condition()
        self._this_thread = threading.get_ident

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if self._is_recursive and self._is_mine():
                self._held += 1
                return True
            if not self._changed.wait_for(lambda: self._value > 0, timeout if block else 0):
                return False
            self._value -= 1
            self._owner = self._this_thread()
            self._held += 1
            return True

    def release(self) -> None:
        with self._changed:
            if self._value >= self.maxvalue or (self._is_recursive and not self._is_mine()):
                raise ValueError("semaphore or lock released too many times")
            self._held -= 1
            if not self._is_recursive or self._held == 0:
                self._value += 1
                self._changed.notify()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *error: object) -> None:
        self.release()

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == self._this_thread()

    def _count(self) -> int:
        return self._held

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return self._value == 0
