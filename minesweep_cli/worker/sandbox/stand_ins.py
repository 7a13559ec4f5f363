"""What ordinary Python code expects and the sandbox refuses, done in ways that need no further right."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any


def install(scratch: str) -> None:
    vars(import_module("_multiprocessing"))["SemLock"] = _ThreadSemaphore
    for name in ("chmod", "utime"):  # `shutil.copy` and `shelve` call these on the files that they make
        setattr(os, name, _doing_nothing_in(scratch, getattr(os, name)))


def _doing_nothing_in(scratch: str, real: Callable[..., None]) -> Callable[..., None]:
    def stand_in(path: Any, *arguments: Any, **named: Any) -> None:
        inside = not isinstance(path, int) and os.fsdecode(os.path.realpath(path, strict=True)).startswith(
            scratch + os.sep
        )
        if not inside:
            real(path, *arguments, **named)

    return stand_in


class _ThreadSemaphore:
    """For `multiprocessing`'s locks. The real one lives in /dev/shm; with no second process, threads will do."""

    SEM_VALUE_MAX = 2**31 - 1
    name, handle = None, 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        import threading

        self.kind, self.maxvalue = kind, maxvalue  # kind 0 is a recursive lock
        self._value, self._held, self._owner = value, 0, 0
        self._changed, self._me = threading.Condition(), threading.get_ident

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if self.kind or not self._is_mine():
                if not self._changed.wait_for(lambda: self._value, timeout if block else 0):
                    return False
                self._value, self._owner = self._value - 1, self._me()
            self._held += 1
            return True

    def release(self) -> None:
        with self._changed:
            if self._value >= self.maxvalue or not (self.kind or self._is_mine()):
                raise ValueError("semaphore or lock released too many times")
            self._held -= 1
            if self.kind or not self._held:
                self._value += 1
                self._changed.notify()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *error: object) -> None:
        self.release()

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == self._me()

    def _count(self) -> int:
        return self._held

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return not self._value
