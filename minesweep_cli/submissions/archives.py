"""The files of a zip or a folder, listed alike and not yet read."""

import os
import re
import stat
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple
from unicodedata import normalize

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.signatures import SIGNS_OF_AN_ENVIRONMENT

_JUNK = re.compile(r"__MACOSX|__pycache__|site-packages|\.git|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini")
_PARTS_OF_AN_ENVIRONMENT = {"bin", "lib", "lib64", "include", "scripts", "share", *SIGNS_OF_AN_ENVIRONMENT}
_UTF8_FLAG, _UNICODE_PATH = 0x800, 0x7075
# A zip does not say which code page its names are in. Each is taken only if the text comes out in its own script.
_CODE_PAGES = (
    ("utf-8", ".+"),
    ("euc-kr", "[가-힣]+"),
    ("gb2312", "[一-鿿]+"),
    ("cp866", "[ЁА-яё]{3,}"),
    ("cp932", "[ぁ-ヿ一-鿿]{2,}"),
)


class Entry(NamedTuple):
    parts: tuple[str, ...]  # as stored, so perhaps with ".." or an empty first part
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None  # None for a folder, and for a link
    is_link: bool = False
    is_executable: bool = False


def zip_entries(archive: zipfile.ZipFile, encoding: str | None) -> list[Entry]:
    unmarked = [each for each in archive.infolist() if not each.flag_bits & _UTF8_FLAG]
    encoding = encoding or _code_page(b"\n".join(each.orig_filename.encode("cp437") for each in unmarked))
    entries = []
    for each in archive.infolist():
        name = each.orig_filename if each.flag_bits & _UTF8_FLAG else _legacy_name(each, encoding)
        name, mode = normalize("NFC", name).replace("\\", "/"), each.external_attr >> 16
        parts = tuple(part for at, part in enumerate(name.split("/")) if part != "." and (part or not at))
        if name.endswith("/") or stat.S_ISLNK(mode):
            entries.append(Entry(parts, is_link=stat.S_ISLNK(mode)))
        else:
            entries.append(Entry(parts, each.file_size, partial(archive.open, each), is_executable=bool(mode & 0o100)))
    return [entry for entry in entries if entry.parts and not any(map(_JUNK.fullmatch, entry.parts))]


class FolderEntries:
    """The files of a folder, which is walked anew each time that they are asked for."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __iter__(self) -> Iterator[Entry]:
        return _folder_entries(self._root)


def _folder_entries(root: Path) -> Iterator[Entry]:
    """A link to one of its own files counts as that file."""
    real_root = os.path.realpath(root)
    for folder, folders, files in os.walk(root):
        if any(sign in folders or sign in files for sign in SIGNS_OF_AN_ENVIRONMENT):
            holds_a_bot = any(map(could_be_a_controller, files))
            for names in (folders, files):
                names[:] = [name for name in names if holds_a_bot and name.lower() not in _PARTS_OF_AN_ENVIRONMENT]
        folders[:] = sorted(name for name in folders if not _JUNK.fullmatch(name))
        for path in (Path(folder, name) for name in (*folders, *sorted(files)) if not _JUNK.fullmatch(name)):
            parts = path.relative_to(root).parts
            if os.path.isfile(path) and Path(os.path.realpath(path)).is_relative_to(real_root):
                yield file_entry(path, parts)
            elif os.path.islink(path):
                yield Entry(parts, is_link=True)


def file_entry(path: Path, parts: tuple[str, ...]) -> Entry:
    found = path.stat()
    return Entry(parts, found.st_size, lambda: path.open("rb"), is_executable=bool(found.st_mode & 0o100))


def without_environments(entries: Iterable[Entry]) -> list[Entry]:
    """Where a virtual environment was made in the bot's own folder, only its parts go."""
    entries = list(entries)
    roots = {e.parts[:at] for e in entries for at, part in enumerate(e.parts) if part in SIGNS_OF_AN_ENVIRONMENT}
    homes = {entry.parts[:-1] for entry in entries if could_be_a_controller(entry.parts[-1])}

    def is_inside(parts: tuple[str, ...]) -> bool:
        inside = (at for at in range(len(parts)) if parts[:at] in roots)
        return any(parts[:at] not in homes or parts[at].lower() in _PARTS_OF_AN_ENVIRONMENT for at in inside)

    return [entry for entry in entries if not is_inside(entry.parts)] if roots else entries


def _code_page(names: bytes) -> str:
    for encoding, script in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            runs = re.findall(r"[^\0-\x7f]+", names.decode(encoding))
            if all(re.fullmatch(script, run) for run in runs):
                return encoding
    return "cp850"


def _legacy_name(info: zipfile.ZipInfo, encoding: str) -> str:
    extra, stored = info.extra, info.orig_filename.encode("cp437")
    while len(extra) >= 4:  # some programs add the name in UTF-8
        kind, size = struct.unpack("<HH", extra[:4])
        if kind == _UNICODE_PATH and size > 5:
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return stored.decode(encoding, errors="replace")
