"""The one folder in which a confined controller may write."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from time import monotonic

MAX_BYTES = 256 * 1024**2
_ENTRY_BYTES = 32 * 1024  # what an entry counts for at least, which bounds their number too
_MAX_LINKS = 500
_MAX_COPY = 256 * 1024


class Scratch:
    def __init__(self, home: Path) -> None:
        """It is also the working folder. The controller's own files appear in it, so relative paths work."""
        self.path = Path(tempfile.mkdtemp(prefix="minesweep-"))
        self._next_look = 0.0
        with suppress(OSError):
            for name in os.listdir(home)[:_MAX_LINKS]:
                found = os.lstat(home / name)
                if stat.S_ISREG(found.st_mode) and found.st_size < _MAX_COPY and not name.endswith(".py"):
                    shutil.copyfile(home / name, self.path / name)  # an old log, say, that it will write anew
                else:
                    (self.path / name).symlink_to(home / name)

    def is_overfull(self) -> bool:
        """Looks a few times a second at most: it shares a core with the referee."""
        if monotonic() < self._next_look:
            return False
        self._next_look = monotonic() + 0.25
        size, folders = 0, [str(self.path)]
        for folder in folders:  # it grows as we go
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    size += max(_ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
                    if size > MAX_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        return False

    def remove(self) -> None:
        with suppress(RecursionError):
            shutil.rmtree(self.path, ignore_errors=True)
