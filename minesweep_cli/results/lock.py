"""Lets one command at a time write a results file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from minesweep_cli import signatures
from minesweep_cli.errors import InputError


class LockedFile(NamedTuple):
    """Holds the path of a results file that this command has locked, so that no other command can write to it."""

    path: Path  # This is the path as the user typed it.
    real_path: str
    existed: bool  # The path held a results file when it was locked. An empty file, as from `mktemp`, does not count.


@contextmanager
def locked(path: Path) -> Iterator[LockedFile]:
    """Lock a path so that no other command writes to it, and check that it is writable. Its content is not changed.

    The lock is on a separate file, so other programs can still read the results. The lock is released when our process
    ends, even if the process is killed.
    """
    import filelock  # A run without --out is spared this import.

    if os.path.exists(path) and not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(f"{path}: is not a file that can be written; choose another --out")
    if _has_content(path) and not signatures.is_results_file(path):
        raise InputError(f"{path}: is not a minesweep results file, and is never replaced; choose another --out")
    real_path = os.path.realpath(path)
    side_file = Path(real_path + signatures.LOCK)
    lock = filelock.FileLock(side_file, blocking=False)
    try:
        side_file.touch()  # This fails where the folder is missing, which filelock would create.
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{path}: another run is writing it; wait for that, or choose another --out") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another --out") from None
    try:
        yield LockedFile(path, real_path, existed=_has_content(path))
    finally:
        # The side file must go while we still hold it. Windows refuses that, and there filelock removes it.
        with suppress(OSError):
            side_file.unlink()
        lock.release()


def _has_content(path: Path) -> bool:
    return os.path.exists(path) and path.stat().st_size > 0
