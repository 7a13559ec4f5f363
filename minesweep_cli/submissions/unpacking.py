"""One submission's files, with its zips opened, and within limits."""

import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from itertools import islice

from minesweep_cli.controllers.files import MAX_DEPTH
from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.submissions.archives import Entry, without_environments, zip_entries
from minesweep_cli.text import quoted

MAX_BYTES, MAX_FILES, MAX_ZIPS_DEEP = 100 * 1024**2, 5000, 3
_MAX_ZIP_BYTES = 512 * 1024**2  # of its zips together, which may hold a virtual environment
_MAX_LISTED = 100_000
_DISK_BLOCK = 4096  # Even a tiny file takes this much of a disk.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    NotImplementedError,
    RuntimeError,
    ValueError,
)
_NO_NAME = re.compile(
    r"\.\.|[A-Za-z]:|.*\0.*|" + (r'.*[<>:"|?*].*|.*[. ]' if sys.platform == "win32" else ""), re.DOTALL
)


class Refused(Exception):
    """This submission cannot be unpacked. The others go on."""


class Unpacked:
    def __init__(self, entries: Iterable[Entry], encoding: str | None, *, only_sizes: bool = False) -> None:
        """With `only_sizes`, the zips are opened and the limits hold, but no other file is read."""
        self.files: dict[str, tuple[bytes, bool]] = {}  # by relative name: the content, and whether it is executable
        self.links: list[str] = []  # left out
        self.size_on_disk = 0
        self._encoding, self._only_sizes = encoding, only_sizes
        self._bytes = self._zip_bytes = self._count = 0
        self._add(entries, (), 0)
        folders = {name[:at] for name in self.files for at, sign in enumerate(name) if sign == "/"}
        if clash := min(folders & self.files.keys(), default=None):
            raise Refused(f"{quoted(clash)} is both a file and a folder; rename one")

    def _add(self, listed: Iterable[Entry], place: tuple[str, ...], depth: int) -> None:
        """The limits are held against the stated sizes before anything is read. A zip gives no more than it states."""
        listed = list(islice(listed, _MAX_LISTED + 1))
        entries = [entry._replace(parts=place + entry.parts) for entry in without_environments(listed)]
        for parts, *_ in entries:
            if any(_NO_NAME.fullmatch(part) or len(part.encode(errors="replace")) > 250 for part in parts):
                raise Refused(
                    f"the path {quoted('/'.join(parts))} leads out of its folder, or can be no file's; pack it anew"
                )
            if len(parts) >= MAX_DEPTH:
                raise Refused(f"its folders are over the limit of {MAX_DEPTH - 1} levels deep; flatten them")
        self.links += ["/".join(entry.parts) for entry in entries if entry.is_link]
        files = [entry for entry in entries if entry.open]
        zips = [entry for entry in files if entry.parts[-1].lower().endswith(".zip")]
        # A zip beside a bot may be its data, and so stays as it is, too.
        homes = {entry.parts[:-1] for entry in files if could_be_a_controller(entry.parts[-1])}
        plain = [entry for entry in files if not entry.parts[-1].lower().endswith(".zip") or entry.parts[:-1] in homes]
        self._count += len(files)
        self._bytes += sum(entry.size for entry in plain)
        self._zip_bytes += sum(entry.size for entry in zips)
        if self._count > MAX_FILES or len(listed) > _MAX_LISTED:
            raise Refused(f"it has over the limit of {MAX_FILES:,} files; hand in the bot alone")
        if self._bytes > MAX_BYTES or self._zip_bytes > _MAX_ZIP_BYTES:
            raise Refused(f"unpacked, it is over the limit of {MAX_BYTES >> 20} MiB; hand in the bot alone")
        if zips and depth == MAX_ZIPS_DEEP:
            raise Refused(f"its zips are nested over the limit of {MAX_ZIPS_DEEP} deep; hand in one")
        for entry in plain:
            self.size_on_disk += max(entry.size, _DISK_BLOCK)
            if not self._only_sizes:
                self._read(entry, unzip=False, depth=depth)
        for entry in zips:
            self._read(entry, unzip=True, depth=depth)

    def _read(self, entry: Entry, *, unzip: bool, depth: int) -> None:
        assert entry.open
        try:
            with entry.open() as file:
                if not unzip:
                    self.files["/".join(entry.parts)] = file.read(entry.size), entry.is_executable
                    return
                with tempfile.TemporaryFile() as copy:  # seeking inside a zip would unpack it again and again
                    shutil.copyfileobj(file, copy)
                    with zipfile.ZipFile(copy) as inner:
                        place = (*entry.parts[:-1], entry.parts[-1][:-4].strip("._ ") or "zip")
                        self._add(zip_entries(inner, self._encoding), place, depth + 1)
        except _DAMAGE as error:
            cause = "needs a password" if "encrypted" in str(error) else "is damaged, or cannot be read"
            raise Refused(f"{quoted('/'.join(entry.parts))} {cause}; hand it in again") from None
