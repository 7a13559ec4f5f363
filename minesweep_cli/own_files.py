"""Writes files into a user's folder without destroying the user's work.

An existing file is replaced only if minesweep wrote it and nobody has edited it since.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from minesweep_cli.signatures import file_hash
from minesweep_cli.temporary import cache_folder
from minesweep_cli.text import file_name


def move_aside(path: Path) -> Path:
    """Rename a file to NAME.orig, or to a similar name if NAME.orig is taken, and return the new path."""
    taken = {name.casefold() for name in os.listdir(path.parent)}
    # The name is cut first, so that the limit on a name's length never cuts its ending off.
    return path.rename(path.with_name(file_name(f"{path.name[:100]}.orig", taken)))


def content_hash(path: Path) -> str:
    """Return the SHA-256 of an ordinary file, or "" for a link, a folder or a missing file."""
    if path.is_symlink() or not path.is_file():
        return ""
    return file_hash(path).hex()


class ReportFolder:
    """Writes reports into a folder. If a user's file has a report's name, that file is renamed and not overwritten.

    We recognise our own earlier reports by their hashes. The hashes are kept in our cache folder, so that we add
    nothing but reports to the user's folder.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.moved_aside: list[Path] = []
        self._folder = folder
        key = hashlib.sha256(os.fsencode(os.path.realpath(folder))).hexdigest()[:32]
        self._record = cache_folder() / "reports" / f"{key}.json"
        self._hashes: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):  # Without a record, every file in the way is moved aside.
            self._hashes = dict(json.loads(self._record.read_bytes()))

    def write(self, name: str, write_report: Callable[[TextIO], None]) -> None:
        """Write one report under a temporary name, and rename it to `name` once it is complete."""
        path = self._folder / name
        draft = self._folder / f".minesweep-{os.urandom(8).hex()}"
        try:
            with open(draft, "x", encoding="utf-8", errors="backslashreplace") as out:
                write_report(out)
            new_hash = content_hash(draft)
            if os.path.lexists(path) and content_hash(path) not in (new_hash, self._hashes.get(name)):
                self.moved_aside.append(move_aside(path))
            draft.replace(path)
            self._hashes[name] = new_hash
        finally:
            draft.unlink(missing_ok=True)

    def close(self) -> None:
        """Save the hashes of the reports, so that a later command knows which files it may replace."""
        with suppress(OSError):
            self._record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._record.write_text(json.dumps(self._hashes), encoding="utf-8")
