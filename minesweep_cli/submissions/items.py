"""Lists the files and folders at one level of a download, in the same form for a zip and for a folder."""

import os
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from minesweep_cli.errors import InputError
from minesweep_cli.submissions.archives import DAMAGE, Entry, FolderEntries, file_entry, zip_entries
from minesweep_cli.text import natural_order


class Item(NamedTuple):
    """A file or a folder at one level of a download."""

    name: str
    # This is the file itself. A folder has none.
    file: Entry | None = None
    # These are all the entries below a folder, with paths that are relative to it.
    below: Iterable[Entry] = ()

    def entries_as(self, name: str | None) -> list[Entry]:
        """Return the entries of this file or folder as they would be if it were called `name`.

        Without a name, a file keeps its own, and a folder's entries are returned as they lie in it.
        """
        if self.file:
            return [self.file._replace(parts=(name or self.name,))]
        if name:
            return [entry._replace(parts=(name, *entry.parts)) for entry in self.below]
        return list(self.below)

    def inside(self) -> list["Item"]:
        """Return the items that lie directly in this folder."""
        if isinstance(self.below, FolderEntries):
            return _items_of_folder(self.below.root)
        return items_of_zip(self.below)

    def head(self, size: int) -> bytes:
        """Return up to `size` bytes from the start of this file. A folder or a damaged file gives no bytes."""
        if not self.file or not self.file.open:
            return b""
        try:
            with self.file.open() as file:
                return file.read(size)
        except DAMAGE:
            return b""


def top_items(download: Path, encoding: str | None, open_zips: ExitStack) -> list[Item]:
    """Return the items at the top of a zip or a folder. A zip stays open until `open_zips` is closed."""
    if os.path.isdir(download):
        return _items_of_folder(download)
    try:
        return items_of_zip(zip_entries(open_zips.enter_context(zipfile.ZipFile(download)), encoding))
    except OSError as error:
        raise InputError(f"{download}: cannot be read ({error.strerror}); give a zip or a folder") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(f"{download}: is no zip, or is damaged; download it again") from None


def _items_of_folder(folder: Path) -> list[Item]:
    items = []
    try:
        for stored_name in sorted(os.listdir(folder), key=natural_order):
            if stored_name.startswith((".", "__")):  # Such a name is hidden, or is __MACOSX or __pycache__.
                continue
            name = normalize("NFC", stored_name)
            path = folder / stored_name
            if path.is_dir():
                items.append(Item(name, below=FolderEntries(path)))
            elif path.is_file():
                items.append(Item(name, file_entry(path, (name,))))
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}); check its rights") from None
    return items


def items_of_zip(entries: Iterable[Entry]) -> list[Item]:
    """Return the items at the top of these entries, without the hidden ones."""
    files: dict[str, Entry] = {}
    folders: dict[str, list[Entry]] = {}
    for entry in entries:
        name, rest = entry.parts[0], entry.parts[1:]
        if name.startswith(".") and name != "..":
            continue
        if rest:
            folders.setdefault(name, []).append(entry._replace(parts=rest))
        elif entry.open:
            files[name] = entry
        else:
            folders.setdefault(name, [])
    items = [Item(name, file) for name, file in files.items()]
    items += [Item(name, below=below) for name, below in folders.items()]
    return sorted(items, key=lambda item: natural_order(item.name))


def without(items: Sequence[Item], unwanted: Sequence[Item]) -> list[Item]:
    """Return the items that are not among the unwanted ones."""
    unwanted_ids = set(map(id, unwanted))  # A zip may hold a file and a folder of one name, so names would not do.
    return [item for item in items if id(item) not in unwanted_ids]
