"""Manages our cache folder and our temporary folders.

If a killed process leaves a temporary folder behind, a later run removes it.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob
from pathlib import Path

_PREFIX = "minesweep-scratch-"


class TemporaryFolder:
    """Creates a temporary folder, and holds a lock on it while it is in use.

    The lock is released when the process ends, even if the process is killed. So `remove_abandoned` knows that a folder
    without a lock can be removed.
    """

    def __init__(self) -> None:
        while True:
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
            self._fd = _lock(self.path, wait=True)
            # Another run may have removed the folder as abandoned just before we locked it. If so, we make a new one.
            if self.path.exists():
                return

    def close(self) -> None:
        """Remove the folder with all that it holds, and release its lock."""
        remove_folder(self.path)
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None


def cache_folder() -> Path:
    """Return our folder in the user's cache. It may not exist yet."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(base, "minesweep").absolute()


def our_folders() -> list[str]:
    """Return the real paths of our cache folder, every run's temporary folders, and Dask's scratch folders."""
    folders = [str(cache_folder()), *_temporary_folders(_PREFIX), *_temporary_folders("dask-scratch-space")]
    return [os.path.realpath(folder) for folder in folders]


def _temporary_folders(prefix: str) -> list[str]:
    """Return the paths in the system's temporary folder whose names begin with `prefix`."""
    return glob(os.path.join(escape(tempfile.gettempdir()), prefix + "*"))


def remove_abandoned() -> None:
    """Remove this user's temporary folders that no living process has locked."""
    for folder in _temporary_folders(_PREFIX):
        fd = _lock(Path(folder), wait=False)
        if fd is not None:
            remove_folder(Path(folder))
            os.close(fd)


def _lock(folder: Path, *, wait: bool) -> int | None:
    """Lock a folder, and return the file descriptor that holds the lock.

    Return None on Windows, or if the folder belongs to another user. If `wait` is false, also return None if the folder
    is locked already.
    """
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            with suppress(OSError):
                if os.fstat(fd).st_uid == os.geteuid():
                    fcntl.flock(fd, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
                    return fd
            os.close(fd)
    return None


def entries_below(folder: Path) -> Iterator[os.DirEntry[str]]:
    """Yield all that lies below a folder, however deep it is. No link is followed, and errors are passed over."""
    pending = [str(folder)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                yield entry


def remove_folder(folder: Path) -> None:
    with suppress(RecursionError):  # A controller can nest folders deeper than `rmtree` can recurse.
        shutil.rmtree(folder, ignore_errors=True)
