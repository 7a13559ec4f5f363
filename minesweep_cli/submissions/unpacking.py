"""Reads one submission's files into memory, unpacks the archives among them, and enforces the limits on its size."""

import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, NamedTuple

from minesweep_cli.controllers.files import MAX_DEPTH
from minesweep_cli.submissions.archives import (
    ARCHIVE_SUFFIXES,
    DAMAGE,
    Entry,
    UnknownMethod,
    bot_folders,
    is_archive,
    unreadable_format,
    without_environments,
    zip_entries,
)
from minesweep_cli.submissions.tars import Tar, TooLarge, TooManyMembers
from minesweep_cli.text import quoted

MAX_BYTES = 100 * 1024**2
MAX_FILES = 5000
MAX_ARCHIVES_DEEP = 3
# These two limits are higher, because they count virtual environments too, which are dropped afterwards. The first is
# on the size of all a submission's archives, and the second on the entries of one archive or folder.
_MAX_ARCHIVE_BYTES = 512 * 1024**2
_MAX_LISTED = 100_000
# Listing a tar is slow, so all of a submission's tars share this limit on their members.
_MAX_TAR_MEMBERS = 30_000
_MAX_NAME_BYTES = 250
# Even a tiny file takes this much of a disk.
_DISK_BLOCK = 4096
_TOO_MANY = f"it has over the limit of {MAX_FILES:,} files; hand in the bot alone"
_TOO_LARGE = f"unpacked, it is over the limit of {MAX_BYTES >> 20} MiB; hand in the bot alone"
# A course's boards, which it calls worlds, are numbered text files. Students hand them in by the thousand.
_WORLD_FILE = re.compile(r"\D*\d.*\.txt")
_MAX_WORLD_FILES = 100
# A script, a Linux program and a macOS program each begin with one of these.
_PROGRAM_MAGIC = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")
# No part of a path may be empty, be "." or "..", be a drive such as "C:", or hold a zero byte.
_FORBIDDEN_NAME = re.compile(r"|\.\.?|[A-Za-z]:|.*\0.*", re.DOTALL)
_FORBIDDEN_ON_WINDOWS = re.compile(r'.*[<>:"|?*].*|.*[. ]', re.DOTALL)


class _Refused(Exception):
    """Raised when an attempt, or an archive in it, cannot be unpacked. All else is still collected."""


class File(NamedTuple):
    content: bytes
    is_executable: bool = False
    # This is the number of the submission's nested archives out of which the file came.
    archive_depth: int = 0


# The key is the file's path within its submission, with forward slashes.
Files = dict[str, File]


@dataclass
class Attempt:
    """The files that a person handed in at one time, read into memory with their archives unpacked."""

    files: Files = field(default_factory=dict)
    # These are the paths of the links, which are left out.
    links: list[str] = field(default_factory=list)
    # Each of these says why the attempt, or an archive in it, could not be unpacked.
    problems: list[str] = field(default_factory=list)
    # Each of these tells the user of something else that was left out.
    notes: list[str] = field(default_factory=list)
    size_on_disk: int = 0
    # This is true if the person handed in no file, as in an empty archive. Files that were replaced later still count.
    is_empty: bool = False

    def include(self, other: "Attempt") -> None:
        """Add all that was unpacked into `other`. A file that this attempt has already is not replaced."""
        self.files |= {name: file for name, file in other.files.items() if name not in self.files}
        self.links += other.links
        self.problems += other.problems
        self.notes += other.notes
        self.size_on_disk += other.size_on_disk


def unpack(attempts: Sequence[Iterable[Entry]], encoding: str | None, *, only_sizes: bool = False) -> list[Attempt]:
    """Read one person's attempts, which are in order from the latest to the earliest, and share one set of limits.

    An attempt that is over a limit, is damaged, or has a path that is not allowed gets a problem and no files. A file
    or a folder at the top of an attempt is left out if a later attempt has one of that name. If `only_sizes` is true,
    archives are still opened and the limits are still enforced, but no file is kept.
    """
    unpacker = _Unpacker(encoding, only_sizes)
    unpacked = []
    later_names: set[str] = set()
    for entries in attempts:
        try:
            attempt = unpacker.read(entries)
        except _Refused as refusal:
            attempt = Attempt(problems=[str(refusal)])
        attempt.is_empty = not attempt.files and not attempt.problems
        attempt.files = {name: file for name, file in attempt.files.items() if _top(name) not in later_names}
        later_names.update(map(_top, attempt.files))
        unpacked.append(attempt)
    return unpacked


def all_files(attempts: Iterable[Attempt]) -> Files:
    return {name: file for attempt in attempts for name, file in attempt.files.items()}


def _top(name: str) -> str:
    """Return the first part of a path, without its letter case, which some file systems ignore."""
    return name.partition("/")[0].casefold()


class _Unpacker:
    """Reads the attempts of one person, and counts what they take against the limits."""

    def __init__(self, encoding: str | None, only_sizes: bool) -> None:
        self._encoding = encoding
        self._only_sizes = only_sizes
        self._file_count = 0
        self._bytes = 0
        self._archive_bytes = 0
        self._tar_members = 0

    def read(self, entries: Iterable[Entry]) -> Attempt:
        """Return the content of one attempt, or raise _Refused."""
        attempt = self._read(entries, folder=(), depth=0)
        folders = {name[:index] for name in attempt.files for index, sign in enumerate(name) if sign == "/"}
        if clashes := folders & attempt.files.keys():
            raise _Refused(f"{quoted(min(clashes))} is both a file and a folder; rename one")
        return attempt

    def _read(self, listed: Iterable[Entry], folder: tuple[str, ...], depth: int) -> Attempt:
        """Read the listed entries, with `folder` put before each of their paths.

        `depth` is the number of the submission's nested archives that enclose these entries.

        The limits are checked against the entries' declared sizes before anything is read. That is safe, because
        reading an archive's member never gives more bytes than its declared size.
        """
        try:
            listed = list(islice(listed, _MAX_LISTED + 1))
        except OSError as error:
            raise _Refused(f"it cannot be read ({error.strerror}); check its files' names and rights") from None
        if len(listed) > _MAX_LISTED:
            raise _Refused(_TOO_MANY)
        entries = without_environments(listed)
        links = ["/".join(folder + entry.parts) for entry in entries if entry.is_link]
        result = Attempt(links=links)
        worlds = _world_files(entries, room=MAX_FILES - self._file_count)
        if worlds:
            result.notes.append(f"left out {len(worlds):,} world files, first {quoted('/'.join(folder + min(worlds)))}")
        entries = [entry._replace(parts=folder + entry.parts) for entry in entries if entry.parts not in worlds]
        for entry in entries:
            _check_path(entry.parts)

        files = [entry for entry in entries if entry.open]
        archives = [entry for entry in files if is_archive(entry.parts[-1])]
        # An archive beside a bot may be that bot's data, so it is kept as a file as well as unpacked.
        folders_with_a_bot = bot_folders(files)
        kept = [entry for entry in files if not is_archive(entry.parts[-1]) or entry.parts[:-1] in folders_with_a_bot]
        self._count(len(files), sum(entry.size for entry in kept))

        for entry in kept:
            result.size_on_disk += max(entry.size, _DISK_BLOCK)
            if not self._only_sizes:
                result.files["/".join(entry.parts)] = _read_file(entry, depth)
            if format_name := unreadable_format(entry.parts[-1]):
                result.problems.append(_cannot_read(entry, format_name))
        for entry in archives:
            try:
                result.include(self._read_archive(entry, depth + 1))
            except _Refused as refusal:
                if not folders_with_a_bot:
                    raise
                # The bot lies outside this archive, which is often an older copy of the whole project.
                result.notes.append(f"did not unpack {quoted('/'.join(entry.parts))}: {refusal}")
        return result

    def _count(self, file_count: int, size: int) -> None:
        """Count files that are about to be read. Files that are refused are not counted, and leave room for others."""
        if self._file_count + file_count > MAX_FILES:
            raise _Refused(_TOO_MANY)
        if self._bytes + size > MAX_BYTES:
            raise _Refused(_TOO_LARGE)
        self._file_count += file_count
        self._bytes += size

    def _read_archive(self, entry: Entry, depth: int) -> Attempt:
        """Read the content of a zip or a tar, into a folder that has the archive's name without its suffix."""
        if depth > MAX_ARCHIVES_DEEP:
            raise _Refused(f"its archives are nested over the limit of {MAX_ARCHIVES_DEEP} deep; hand in one")
        if self._archive_bytes + entry.size > _MAX_ARCHIVE_BYTES:
            raise _Refused(_TOO_LARGE)
        self._archive_bytes += entry.size
        name = entry.parts[-1]
        suffix = next(suffix for suffix in ARCHIVE_SUFFIXES if name.lower().endswith(suffix))
        folder = (*entry.parts[:-1], name[: -len(suffix)].strip("._ ") or "zip")
        # The archive is copied out first, because each seek within an outer one would decompress that from its start.
        with _opened(entry) as file, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            if suffix != ".zip":
                return self._read(self._tar_entries(copy), folder, depth)
            with zipfile.ZipFile(copy) as archive:
                return self._read(zip_entries(archive, self._encoding), folder, depth)

    def _tar_entries(self, file: IO[bytes]) -> list[Entry]:
        """List a tar. That means decompressing it, so its full length counts among the bytes of archives."""
        room = _MAX_ARCHIVE_BYTES - self._archive_bytes
        # A tar that cannot be listed may have used up any amount of time, so it is charged a share of the limit.
        self._archive_bytes += min(room, MAX_BYTES)
        try:
            tar = Tar(file, self._encoding, room, _MAX_TAR_MEMBERS - self._tar_members)
        except TooLarge:
            raise _Refused(_TOO_LARGE) from None
        except TooManyMembers:
            self._tar_members = _MAX_TAR_MEMBERS
            raise _Refused(_TOO_MANY) from None
        self._archive_bytes += tar.size - min(room, MAX_BYTES)
        self._tar_members += tar.member_count
        return tar.entries


def _world_files(entries: Sequence[Entry], room: int) -> set[tuple[str, ...]]:
    """Return the paths of the course's world files that are to be left out. `room` is how many files may be kept.

    A bot can read only its own folder, so worlds elsewhere are of no use to it. Files like them in a bot's own folder
    may be its data, and are left out only if the person would otherwise be refused.
    """
    worlds = {entry.parts for entry in entries if entry.open and _WORLD_FILE.fullmatch(entry.parts[-1])}
    if len(worlds) <= _MAX_WORLD_FILES:
        return set()
    homes = bot_folders(entries)
    elsewhere = set()
    if homes:
        elsewhere = {parts for parts in worlds if not any(parts[:depth] in homes for depth in range(len(parts)))}
    file_count = sum(1 for entry in entries if entry.open)
    return worlds if file_count - len(elsewhere) > room else elsewhere


def _read_file(entry: Entry, archive_depth: int) -> File:
    """Read a file. A program counts as executable even if its archive does not say so, as a zip from Windows cannot."""
    with _opened(entry) as file:
        content = file.read(entry.size)
    return File(content, entry.is_executable or content.startswith(_PROGRAM_MAGIC), archive_depth)


def _cannot_read(entry: Entry, method: str) -> str:
    return f"{quoted('/'.join(entry.parts))} is packed with {method}, which we cannot read; pack it as an ordinary zip"


def _check_path(parts: tuple[str, ...]) -> None:
    """Raise _Refused unless a file can be written under this path, and would lie within the person's folder."""
    if not all(map(_is_allowed_name, parts)):
        raise _Refused(f"the path {quoted('/'.join(parts))} leads out of its folder, or can be no file's; pack it anew")
    if len(parts) >= MAX_DEPTH:
        raise _Refused(f"its folders are over the limit of {MAX_DEPTH - 1} levels deep; flatten them")


def _is_allowed_name(name: str) -> bool:
    if sys.platform == "win32" and _FORBIDDEN_ON_WINDOWS.fullmatch(name):
        return False
    return not _FORBIDDEN_NAME.fullmatch(name) and len(name.encode(errors="replace")) <= _MAX_NAME_BYTES


@contextmanager
def _opened(entry: Entry) -> Iterator[IO[bytes]]:
    """Open an entry's file. An error in reading it, anywhere within the `with` block, is raised as _Refused."""
    assert entry.open
    try:
        with entry.open() as file:
            yield file
    except UnknownMethod as error:
        raise _Refused(_cannot_read(entry, str(error))) from None
    except DAMAGE as error:
        cause = "needs a password" if "encrypted" in str(error) else "is damaged, or cannot be read"
        raise _Refused(f"{quoted('/'.join(entry.parts))} {cause}; hand it in again") from None
