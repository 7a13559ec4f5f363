"""Lists the files of a tar archive, with or without gzip, while bounding the work that a hostile archive can cause."""

import gzip
import io
import stat
import tarfile
from functools import partial
from typing import IO, Self
from unicodedata import normalize

from minesweep_cli.submissions.archives import Entry, is_junk, path_parts

_GZIP_MAGIC = b"\x1f\x8b"
# `tarfile` reads a member's header into memory whole, however long the header says that it is.
_MAX_HEADER_BYTES = 32 * 1024
_MAX_BYTES_OF_ALL_HEADERS = 32 * 1024**2
# `tarfile` copies the archive's global fields into every member.
_MAX_GLOBAL_FIELDS = 50


class TooLarge(Exception):
    """Raised when a tar's content is longer than the caller allows."""


class TooManyMembers(Exception):
    """Raised when a tar has more members than the caller allows, or when their headers are over our limit."""


class _CheckedMember(tarfile.TarInfo):
    """Raises an error for a damaged header, which `tarfile` would take for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.InvalidHeaderError:  # type: ignore[attr-defined]
            raise tarfile.ReadError("a header is damaged") from None


class Tar:
    """A tar archive whose members have been listed. Its files can be read as long as `file` stays open."""

    def __init__(self, file: IO[bytes], encoding: str | None, max_bytes: int, max_members: int) -> None:
        """List the archive in `file`, which may have `max_members` members and `max_bytes` bytes once decompressed.

        `encoding` is that of names which are not in UTF-8, or None if it is not known.
        """
        is_compressed = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
        file.seek(0)
        reader = _BoundedReader(gzip.GzipFile(fileobj=file, mode="rb") if is_compressed else file, max_bytes)
        # Closing the archive would do nothing, as it does not own its file.
        self._archive = tarfile.TarFile(fileobj=reader, encoding="utf-8", tarinfo=_CheckedMember)
        self.entries: list[Entry] = []
        self.member_count = 0
        for member in self._archive:
            self.member_count += 1
            if self.member_count > max_members:
                raise TooManyMembers
            if member.size < 0 or len(self._archive.pax_headers) > _MAX_GLOBAL_FIELDS:
                raise tarfile.ReadError("a header is damaged")
            self._add(member, encoding)
        # This is the length of the decompressed archive.
        self.size = reader.tell()
        reader.is_listing = False

    def _add(self, member: tarfile.TarInfo, encoding: str | None) -> None:
        """Add an entry for a file or a link. Folders, devices and named pipes are left out."""
        parts = path_parts(_decoded_name(member, encoding))
        if not parts or is_junk(parts):
            return
        if member.issym() or member.islnk():
            self.entries.append(Entry(parts, is_link=True))
        elif member.isfile():
            is_executable = bool(member.mode & stat.S_IXUSR)
            self.entries.append(Entry(parts, member.size, partial(self._open, member), is_executable=is_executable))

    def _open(self, member: tarfile.TarInfo) -> IO[bytes]:
        file = self._archive.extractfile(member)
        assert file
        return file


def _decoded_name(member: tarfile.TarInfo, encoding: str | None) -> str:
    stored = member.name.encode(errors="surrogateescape")
    try:
        return normalize("NFC", stored.decode())
    except UnicodeDecodeError:
        return normalize("NFC", stored.decode(encoding or "cp1252", errors="replace"))


class _BoundedReader(io.BufferedIOBase):
    """Passes a tar's bytes to `tarfile`, and raises an error before it would read or skip past a limit."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, max_bytes: int) -> None:
        # While the members are being listed, only their headers are read.
        self.is_listing = True
        self._file = file
        self._max_bytes = max_bytes
        self._header_bytes = 0

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0 or (self.is_listing and size > _MAX_HEADER_BYTES):
            raise tarfile.ReadError("a header is damaged")
        if self.is_listing:
            self._header_bytes += size
            if self._header_bytes > _MAX_BYTES_OF_ALL_HEADERS:
                raise TooManyMembers
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if offset > self._max_bytes:
            raise TooLarge
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True
