"""Our own folders: the cache, and temporary ones that a later run clears away if their maker was killed."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from glob import escape, glob
from pathlib import Path

_PREFIX = "minesweep-scratch-"


class TemporaryFolder:
    """Its maker holds a lock on it, which ends with that process."""

    def __init__(self) -> None:
        while True:
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
            self._fd = _locked(self.path, wait=True)
            if self.path.exists():  # else another run took it for abandoned, just before we locked it
                return

    def close(self) -> None:
        _remove(self.path)
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(base, "minesweep").absolute()


def our_folders() -> list[str]:
    """Return the real paths of the cache, of every run's temporary folders, and of the one that Dask makes."""
    folders = [str(cache_folder()), *_temporary_folders(_PREFIX), *_temporary_folders("dask-scratch-space")]
    return [os.path.realpath(folder) for folder in folders]


def _temporary_folders(prefix: str) -> list[str]:
    return glob(os.path.join(escape(tempfile.gettempdir()), prefix + "*"))


def remove_abandoned() -> None:
    for folder in _temporary_folders(_PREFIX):
        if (fd := _locked(Path(folder), wait=False)) is not None:
            _remove(Path(folder))
            os.close(fd)


def _locked(folder: Path, *, wait: bool) -> int | None:
    """None where there are no such locks, for a folder of another user's, or for one that is in use."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            with suppress(OSError):
                if os.fstat(fd).st_uid == os.geteuid():
                    fcntl.flock(fd, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                    return fd
            os.close(fd)
    return None


def _remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
