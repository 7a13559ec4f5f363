"""Reads the files of one submission into memory, unpacks the zips among them, and enforces the limits on its size."""

import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, NamedTuple

from minesweep_cli.controllers.files import MAX_DEPTH
from minesweep_cli.submissions.archives import Entry, bot_folders, without_environments, zip_entries
from minesweep_cli.text import quoted

MAX_BYTES = 100 * 1024**2
MAX_FILES = 5000
MAX_ZIPS_DEEP = 3
# These two limits are higher, because they count virtual environments too, which are dropped afterwards. The first is
# on the size of all a submission's zips, and the second on the entries of one zip or folder.
_MAX_ZIP_BYTES = 512 * 1024**2
_MAX_LISTED = 100_000
_MAX_NAME_BYTES = 250
# Even a tiny file takes this much of a disk.
_DISK_BLOCK = 4096
# Reading a damaged or encrypted zip may raise any of these.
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
# No part of a path may be empty, be "..", be a drive such as "C:", or hold a zero byte.
_FORBIDDEN_NAME = re.compile(r"|\.\.|[A-Za-z]:|.*\0.*", re.DOTALL)
_FORBIDDEN_ON_WINDOWS = re.compile(r'.*[<>:"|?*].*|.*[. ]', re.DOTALL)


class Refused(Exception):
    """Raised when one submission cannot be unpacked. The other submissions are still collected."""


class File(NamedTuple):
    content: bytes
    is_executable: bool = False


# The key is the file's path within its submission, with forward slashes.
Files = dict[str, File]


class Unpacked:
    """The files of one submission, read into memory with its zips unpacked.

    The constructor raises Refused if the submission is over a limit, is damaged, or has a path that is not allowed.
    """

    def __init__(self, entries: Iterable[Entry], encoding: str | None, *, only_sizes: bool = False) -> None:
        """Read a submission's entries, and unpack the zips among them.

        If `only_sizes` is true, zips are still opened and the limits are still enforced, but `files` stays empty.
        """
        self.files: Files = {}
        # These are the paths of the symbolic links, which are left out.
        self.links: list[str] = []
        self.size_on_disk = 0
        self._encoding = encoding
        self._only_sizes = only_sizes
        self._file_count = 0
        self._bytes = 0
        self._zip_bytes = 0
        self._add(entries, folder=(), zip_depth=0)
        folders = {name[:index] for name in self.files for index, sign in enumerate(name) if sign == "/"}
        if clashes := folders & self.files.keys():
            raise Refused(f"{quoted(min(clashes))} is both a file and a folder; rename one")

    def _add(self, listed: Iterable[Entry], folder: tuple[str, ...], zip_depth: int) -> None:
        """Add the listed entries to the submission, with `folder` put before each of their paths.

        `zip_depth` is the number of the submission's nested zips that enclose these entries.

        The limits are checked against the entries' declared sizes before anything is read. That is safe, because
        reading a zip's member never gives more bytes than its declared size.
        """
        listed = list(islice(listed, _MAX_LISTED + 1))
        entries = [entry._replace(parts=folder + entry.parts) for entry in without_environments(listed)]
        for entry in entries:
            _check_path(entry.parts)
        self.links += ["/".join(entry.parts) for entry in entries if entry.is_link]
        files = [entry for entry in entries if entry.open]
        zips = [entry for entry in files if _is_zip(entry)]
        # A zip beside a bot may be that bot's data, so it is kept as a file as well as unpacked.
        folders_with_a_bot = bot_folders(files)
        kept = [entry for entry in files if not _is_zip(entry) or entry.parts[:-1] in folders_with_a_bot]

        self._file_count += len(files)
        self._bytes += sum(entry.size for entry in kept)
        self._zip_bytes += sum(entry.size for entry in zips)
        if self._file_count > MAX_FILES or len(listed) > _MAX_LISTED:
            raise Refused(f"it has over the limit of {MAX_FILES:,} files; hand in the bot alone")
        if self._bytes > MAX_BYTES or self._zip_bytes > _MAX_ZIP_BYTES:
            raise Refused(f"unpacked, it is over the limit of {MAX_BYTES >> 20} MiB; hand in the bot alone")
        if zips and zip_depth == MAX_ZIPS_DEEP:
            raise Refused(f"its zips are nested over the limit of {MAX_ZIPS_DEEP} deep; hand in one")

        for entry in kept:
            self.size_on_disk += max(entry.size, _DISK_BLOCK)
            if not self._only_sizes:
                with _opened(entry) as file:
                    self.files["/".join(entry.parts)] = File(file.read(entry.size), entry.is_executable)
        for entry in zips:
            self._unzip(entry, zip_depth + 1)

    def _unzip(self, entry: Entry, zip_depth: int) -> None:
        """Add the content of a zip, in a folder that has the zip's name without its suffix."""
        folder_name = entry.parts[-1][: -len(".zip")].strip("._ ") or "zip"
        # The zip is copied out first, because each seek within an outer zip would decompress it again from its start.
        with _opened(entry) as file, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            with zipfile.ZipFile(copy) as archive:
                self._add(zip_entries(archive, self._encoding), (*entry.parts[:-1], folder_name), zip_depth)


def _is_zip(entry: Entry) -> bool:
    return entry.parts[-1].lower().endswith(".zip")


def _check_path(parts: tuple[str, ...]) -> None:
    """Raise Refused unless a file can be written under this path, and would lie within the person's folder."""
    if not all(map(_is_allowed_name, parts)):
        raise Refused(f"the path {quoted('/'.join(parts))} leads out of its folder, or can be no file's; pack it anew")
    if len(parts) >= MAX_DEPTH:
        raise Refused(f"its folders are over the limit of {MAX_DEPTH - 1} levels deep; flatten them")


def _is_allowed_name(name: str) -> bool:
    if sys.platform == "win32" and _FORBIDDEN_ON_WINDOWS.fullmatch(name):
        return False
    return not _FORBIDDEN_NAME.fullmatch(name) and len(name.encode(errors="replace")) <= _MAX_NAME_BYTES


@contextmanager
def _opened(entry: Entry) -> Iterator[IO[bytes]]:
    """Open an entry's file. An error in reading it, anywhere within the `with` block, is raised as Refused."""
    assert entry.open
    try:
        with entry.open() as file:
            yield file
    except _DAMAGE as error:
        cause = "needs a password" if "encrypted" in str(error) else "is damaged, or cannot be read"
        raise Refused(f"{quoted('/'.join(entry.parts))} {cause}; hand it in again") from None
