"""Lists the files of a zip or of a folder in one common form, without reading them yet."""

import calendar
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.signatures import SIGNS_OF_AN_ENVIRONMENT
from minesweep_cli.submissions.zip_names import member_names

_JUNK = re.compile(r"__MACOSX|__pycache__|site-packages|\.git|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini")
# A virtual environment has these files and folders at its top.
_PARTS_OF_AN_ENVIRONMENT = {"bin", "lib", "lib64", "include", "scripts", "share", *SIGNS_OF_AN_ENVIRONMENT}
ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
# We cannot unpack a file with one of these suffixes. Each has the name of its format.
_UNREADABLE_FORMATS = {".rar": "RAR", ".7z": "7-Zip", ".tar.bz2": "bzip2", ".tar.xz": "xz", ".tar.zst": "Zstandard"}
# A zip states each member's compression method as a number. `zipfile` cannot read these methods.
_UNREADABLE_METHODS = {1: "Shrink", 6: "Implode", 9: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}
# Reading a damaged or encrypted archive may raise any of these.
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    IndexError,
)


class UnknownMethod(RuntimeError):
    """Raised on opening a zip's member whose compression method we cannot read. The message is the method's name."""


class Entry(NamedTuple):
    """Describes one file, folder or link that was found while listing a zip or a folder."""

    # These are the parts of the path as it was stored. They may include "..", and an absolute path begins with "".
    parts: tuple[str, ...]
    size: int = 0
    # This function opens the file for reading. A folder or a link has none.
    open: Callable[[], IO[bytes]] | None = None
    is_link: bool = False
    is_executable: bool = False
    # This is the date that a zip gives the file, in seconds. It is 0 for any other file.
    modified: int = 0


def is_archive(name: str) -> bool:
    """Tell whether a file's name is that of an archive that we can unpack."""
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def unreadable_format(name: str) -> str:
    """Return the format, such as "RAR", of a file that is named like an archive that we cannot unpack, or else ""."""
    for suffix, format_name in _UNREADABLE_FORMATS.items():
        if name.lower().endswith(suffix):
            return format_name
    return ""


def is_junk(parts: tuple[str, ...]) -> bool:
    """Tell whether a path is, or lies in, something that a tool left behind, such as __MACOSX."""
    return any(map(_JUNK.fullmatch, parts))


def zip_entries(archive: zipfile.ZipFile, encoding: str | None) -> list[Entry]:
    """Return the entries of a zip, without junk such as __MACOSX. `encoding` is that of its names, or None to guess."""
    entries = []
    for member, name in zip(archive.infolist(), member_names(archive, encoding), strict=True):
        parts = path_parts(name)
        if not parts or is_junk(parts):
            continue
        mode = member.external_attr >> 16  # The upper half of the attributes is the Unix file mode.
        if stat.S_ISLNK(mode):
            entries.append(Entry(parts, is_link=True))
        elif name.endswith("/"):
            entries.append(Entry(parts))
        else:
            is_executable = bool(mode & stat.S_IXUSR)
            opener = partial(_open_member, archive, member)
            entries.append(Entry(parts, member.file_size, opener, is_executable=is_executable, modified=_date(member)))
    return entries


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except NotImplementedError:
        method = member.compress_type
        raise UnknownMethod(_UNREADABLE_METHODS.get(method, f"method {method}")) from None


def _date(member: zipfile.ZipInfo) -> int:
    """Return the date of a zip's member in seconds, or 0 if it has none. A zip without dates says 1980."""
    year, month = member.date_time[:2]
    if year <= 1980 or not 1 <= month <= 12:
        return 0
    return calendar.timegm(member.date_time)


def path_parts(name: str) -> tuple[str, ...]:
    """Split a path at its slashes. An absolute path keeps an empty first part, so that it can be refused later."""
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if not name or name.startswith("/"):
        return ("", *parts)
    return parts


class FolderEntries:
    """The entries below a folder. The folder is walked anew on each iteration, so no list of them stays in memory."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def __iter__(self) -> Iterator[Entry]:
        """Yield the files and links. A link to a file within the root counts as an ordinary file."""
        real_root = os.path.realpath(self.root)
        for folder, subfolders, files in os.walk(self.root):
            names = [*sorted(subfolders), *sorted(files)]
            if any(sign in names for sign in SIGNS_OF_AN_ENVIRONMENT):
                # A virtual environment is skipped whole, unless it was made in the bot's own folder.
                holds_a_bot = any(map(could_be_a_controller, files))
                names = [name for name in names if holds_a_bot and name.lower() not in _PARTS_OF_AN_ENVIRONMENT]
            names = [name for name in names if not _JUNK.fullmatch(name)]
            subfolders[:] = sorted(set(subfolders) & set(names))  # `os.walk` enters only the folders in this list.
            for name in names:
                path = Path(folder, name)
                parts = path.relative_to(self.root).parts
                if os.path.isfile(path) and Path(os.path.realpath(path)).is_relative_to(real_root):
                    yield file_entry(path, parts)
                elif os.path.islink(path):
                    yield Entry(parts, is_link=True)


def file_entry(path: Path, parts: tuple[str, ...]) -> Entry:
    """Return an entry that has the path `parts`, and whose content is that of the file at `path`."""
    status = path.stat()
    return Entry(parts, status.st_size, lambda: path.open("rb"), is_executable=bool(status.st_mode & stat.S_IXUSR))


def without_environments(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries that do not belong to a virtual environment.

    If an environment was created directly in a bot's folder, only the environment's usual contents, such as `lib`, are
    dropped from that folder.
    """
    entries = list(entries)
    environments = {
        entry.parts[:depth]
        for entry in entries
        for depth, part in enumerate(entry.parts)
        if part in SIGNS_OF_AN_ENVIRONMENT
    }
    if not environments:
        return entries
    folders_with_a_bot = bot_folders(entries)

    def is_in_an_environment(parts: tuple[str, ...]) -> bool:
        for depth, name in enumerate(parts):
            folder = parts[:depth]
            if folder not in environments:
                continue
            if folder not in folders_with_a_bot or name.lower() in _PARTS_OF_AN_ENVIRONMENT:
                return True
        return False

    return [entry for entry in entries if not is_in_an_environment(entry.parts)]


def bot_folders(entries: Iterable[Entry]) -> set[tuple[str, ...]]:
    """Return the archive's folders that hold a bot's main file, such as minesweeper_controller.py, going by names."""
    return {entry.parts[:-1] for entry in entries if could_be_a_controller(entry.parts[-1])}
