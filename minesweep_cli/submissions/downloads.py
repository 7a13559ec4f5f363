"""Works out who handed in each file of a download, which is a zip or a folder of a whole class's submissions.

Canvas and Moodle put the person's name and id into each file's name. In any other download, each top-level folder, zip
or source file is taken as one person's submission.
"""

import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.errors import InputError
from minesweep_cli.submissions.archives import Entry, FolderEntries, file_entry, zip_entries
from minesweep_cli.text import natural_order, one_line

# Canvas has one form of name for anonymous grading, one for uploaded files, and one for typed text or a link.
_CANVAS_NAMES = [
    re.compile(r"(?P<name>anon_(?P<id>[A-Za-z0-9]+))(?P<late>_LATE)?(?:_\d+)?_(?P<order>\d+)_(?P<file>.+)"),
    re.compile(r"(?P<name>.+?)(?P<late>_LATE)?_(?P<id>\d+)_(?P<order>\d+)_(?P<file>.+)"),
    re.compile(r"(?P<name>.+?)(?P<late>_LATE)?_(?P<id>\d+)_(?P<order>)(?P<file>(?:text|link)\.html)"),
]
_MOODLE_NAME = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_HANDED_IN_AGAIN = re.compile(r"(?P<stem>.+?)(?:-\d{1,2})+(?P<suffix>\.\w+)")
_CODE_SUFFIXES = (".py", ".java", ".cpp", ".hpp", ".h", ".cs", ".dll", ".js", ".yaml", ".yml", ".zip")
# We cannot unpack these archives, but each is still somebody's submission.
_ARCHIVE_SUFFIXES = (".rar", ".7z", ".tar", ".gz", ".tgz")

# A name at the top of a download stands for either one file, or the entries within a folder.
_Content = Entry | Iterable[Entry]


@dataclass
class Submission:
    """Everything that one person handed in."""

    name: str
    # This is the person's id on the course site, if there is one. It tells namesakes apart.
    site_id: str = ""
    late: bool = False
    # The files are kept in groups, so that a folder is walked only when its files are needed.
    sources: list[Iterable[Entry]] = field(default_factory=list)

    def entries(self) -> Iterator[Entry]:
        return chain.from_iterable(self.sources)


class _Upload(NamedTuple):
    """A file that was handed in on Canvas. A later upload has a higher `order`."""

    order: int
    entry: Entry


def read_download(
    path: Path, encoding: str | None, open_zips: ExitStack, notice: Callable[[str], None]
) -> list[Submission]:
    """Return the submissions in a zip or a folder. A zip stays open, for reading them, until `open_zips` is closed."""
    # A person's key is ("id", their id on the site), or else ("file", name) or ("folder", name).
    people: dict[tuple[str, str], Submission] = {}
    canvas_uploads: dict[str, list[_Upload]] = {}
    strays = []
    for name, content in _top_level(path, encoding, open_zips):
        if found := _MOODLE_NAME.fullmatch(name):
            person = people.setdefault(("id", found["id"]), Submission(found["name"], found["id"]))
            person.sources.append(_moodle_entries(content, found["file"]))
        elif isinstance(content, Entry) and (found := _match_canvas_name(name)):
            person = people.setdefault(("id", found["id"]), Submission(found["name"], found["id"]))
            if found["late"]:
                person.late = True
            upload = _Upload(int(found["order"] or 0), content._replace(parts=(found["file"],)))
            canvas_uploads.setdefault(found["id"], []).append(upload)
        elif name in ("", ".."):  # A zip may hold absolute paths, and paths that lead out of it.
            strays.append(name or "/")
        elif name.startswith("."):
            continue
        elif not isinstance(content, Entry):
            people["folder", name] = Submission(name, sources=[content])
        elif name.lower().endswith(_CODE_SUFFIXES + _ARCHIVE_SUFFIXES):
            people["file", name] = _submission_of_one_file(name, content)
        else:
            strays.append(name)
    for site_id, uploads in canvas_uploads.items():
        people["id", site_id].sources.append(_under_original_names(uploads))
    if strays:
        notice(one_line(f"{path}: passed over what belongs to nobody: {', '.join(strays[:10])}."))
    if not people:
        raise InputError(
            f"{path}: holds no submissions; give a Canvas or Moodle zip, or a folder or zip for each person"
        )
    return list(people.values())


def _match_canvas_name(name: str) -> re.Match[str] | None:
    for pattern in _CANVAS_NAMES:
        if found := pattern.fullmatch(name):
            return found
    return None


def _moodle_entries(content: _Content, original_name: str | None) -> Iterable[Entry]:
    """Return the entries of a file or folder from Moodle, renamed to `original_name` if that name is known."""
    if isinstance(content, Entry):
        return [content._replace(parts=(original_name,)) if original_name else content]
    if original_name:
        return [entry._replace(parts=(original_name, *entry.parts)) for entry in content]
    return content


def _submission_of_one_file(name: str, entry: Entry) -> Submission:
    """Return the submission that consists of a single file, and take the person's name from the file's name.

    For example, kim_MyAI.py becomes the file MyAI.py of a person named kim, and kim.zip also belongs to kim.
    """
    owner, _, rest = name.rpartition("_")
    if owner and could_be_a_controller(rest):
        return Submission(owner, sources=[[entry._replace(parts=(rest,))]])
    return Submission(name.partition(".")[0], sources=[[entry._replace(parts=(name,))]])


def _under_original_names(uploads: list[_Upload]) -> list[Entry]:
    """Return the latest version of each file that one person uploaded to Canvas, under its original name.

    Canvas renames helper.py to helper-1.py when it is handed in again. But a data file such as table-1.txt may have
    been numbered by its author, so it is kept under both names.
    """
    by_name = {}
    for _, entry in sorted(uploads, key=lambda upload: upload.order):
        again = _HANDED_IN_AGAIN.fullmatch(entry.parts[0])
        if again:
            by_name[again["stem"] + again["suffix"]] = entry
        if not again or again["suffix"].lower() not in _CODE_SUFFIXES:
            by_name[entry.parts[0]] = entry
    return [entry._replace(parts=(name,)) for name, entry in by_name.items()]


def _top_level(path: Path, encoding: str | None, open_zips: ExitStack) -> list[tuple[str, _Content]]:
    """Return each name at the top of a download, with its content, in natural order."""
    try:
        if path.is_dir():
            return _top_level_of_folder(path)
        entries = zip_entries(open_zips.enter_context(zipfile.ZipFile(path)), encoding)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); give a zip or a folder") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(f"{path}: is no zip, or is damaged; download it again") from None
    level = _grouped_by_first_part(entries)
    if len(level) == 1:
        # If the zip holds just one folder, the people are inside that folder, unless it is itself one person's.
        [(name, content)] = level
        if isinstance(content, list) and content and not _MOODLE_NAME.fullmatch(name):
            inner_level = _grouped_by_first_part(content)
            if not any(_marks_a_project(inner_name) for inner_name, _ in inner_level):
                return inner_level
    return level


def _top_level_of_folder(folder: Path) -> list[tuple[str, _Content]]:
    level: list[tuple[str, _Content]] = []
    for name in sorted(os.listdir(folder), key=natural_order):
        if name.startswith("__"):  # Such a folder is __MACOSX or __pycache__.
            continue
        path = folder / name
        if path.is_dir():
            level.append((normalize("NFC", name), FolderEntries(path)))
        elif path.is_file():
            level.append((normalize("NFC", name), file_entry(path, (normalize("NFC", name),))))
    return level


def _marks_a_project(name: str) -> bool:
    """Tell whether a folder that contains this name, such as `src`, is one person's project and not a whole class's."""
    return name == "src" or name.startswith("Minesweeper_") or could_be_a_controller(name)


def _grouped_by_first_part(entries: list[Entry]) -> list[tuple[str, _Content]]:
    """Return each name at the top of a zip with its content. Paths within a folder become relative to that folder."""
    files: dict[str, Entry] = {}
    folders: dict[str, list[Entry]] = {}
    for entry in entries:
        name, rest = entry.parts[0], entry.parts[1:]
        if rest:
            folders.setdefault(name, []).append(entry._replace(parts=rest))
        elif entry.open:
            files[name] = entry
        else:
            folders.setdefault(name, [])
    return sorted([*files.items(), *folders.items()], key=lambda item: natural_order(item[0]))
