"""Who handed in what: the names that Canvas and Moodle give, or one folder or zip for each person."""

import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.errors import InputError
from minesweep_cli.submissions.archives import Entry, FolderEntries, file_entry, zip_entries
from minesweep_cli.text import natural_order, one_line

_CANVAS = [
    re.compile(r"(?P<name>anon_(?P<id>[A-Za-z0-9]+))(?P<late>_LATE)?(?:_\d+)?_(?P<order>\d+)_(?P<file>.+)"),
    re.compile(r"(?P<name>.+?)(?P<late>_LATE)?_(?P<id>\d+)_(?P<order>\d+)_(?P<file>.+)"),
    re.compile(r"(?P<name>.+?)(?P<late>_LATE)?_(?P<id>\d+)_(?P<order>)(?P<file>(?:text|link)\.html)"),
]
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_HANDED_IN_AGAIN = re.compile(r"(.+?)(?:-\d{1,2})+(\.\w+)")
_CODE = (".py", ".java", ".cpp", ".hpp", ".h", ".cs", ".dll", ".js", ".yaml", ".yml", ".zip")
_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass
class Submission:
    name: str
    site_id: str = ""  # tells namesakes apart
    late: bool = False
    sources: list[Iterable[Entry]] = field(default_factory=list)  # a folder is walked only when it is needed

    def entries(self) -> Iterator[Entry]:
        return chain.from_iterable(self.sources)


def read_download(
    path: Path, encoding: str | None, stack: ExitStack, notice: Callable[[str], None]
) -> list[Submission]:
    people: dict[tuple[str, str], Submission] = {}
    handed_in: dict[str, list[tuple[int, Entry]]] = {}  # Canvas's files by person, each with its number
    strays = []
    for name, content in _top_level(path, encoding, stack):
        file = content if isinstance(content, Entry) else None
        if found := _MOODLE.fullmatch(name):
            person = people.setdefault(("id", found["id"]), Submission(found["name"], found["id"]))
            inner = (found["file"],) if found["file"] else ()
            if isinstance(content, Entry):
                person.sources.append([content._replace(parts=inner or (name,))])
            else:
                person.sources.append(
                    [each._replace(parts=inner + each.parts) for each in content] if inner else content
                )
        elif file and (found := next(filter(None, (pattern.fullmatch(name) for pattern in _CANVAS)), None)):
            person = people.setdefault(("id", found["id"]), Submission(found["name"], found["id"]))
            person.late |= bool(found["late"])
            handed_in.setdefault(found["id"], []).append(
                (int(found["order"] or 0), file._replace(parts=(found["file"],)))
            )
        elif name in ("", "..") or name.startswith(".") or (file and not name.lower().endswith(_CODE + _ARCHIVES)):
            strays.append(name or "/")
        elif isinstance(content, Entry):
            owner, _, rest = name.rpartition("_")  # as in kim_MyAI.py
            owner, rest = (owner, rest) if owner and could_be_a_controller(rest) else (name.partition(".")[0], name)
            people["file", name] = Submission(owner, sources=[[content._replace(parts=(rest,))]])
        else:
            people["folder", name] = Submission(name, sources=[content])
    for site_id, files in handed_in.items():
        people["id", site_id].sources.append(_as_they_were_named(files))
    if strays := [name for name in strays if not name.startswith(".") or name == ".."]:
        notice(one_line(f"{path}: passed over what belongs to nobody: {', '.join(strays[:10])}."))
    if not people:
        raise InputError(
            f"{path}: holds no submissions; give a Canvas or Moodle zip, or a folder or zip for each person"
        )
    return list(people.values())


def _top_level(path: Path, encoding: str | None, stack: ExitStack) -> list[tuple[str, Entry | Iterable[Entry]]]:
    """Each name at the top, with its file or with what lies in it."""
    try:
        if path.is_dir():
            names = sorted((name for name in os.listdir(path) if not name.startswith("__")), key=natural_order)
            return [
                (
                    normalize("NFC", name),
                    FolderEntries(path / name) if (path / name).is_dir() else file_entry(path / name, (name,)),
                )
                for name in names
                if (path / name).is_dir() or (path / name).is_file()
            ]
        entries = zip_entries(stack.enter_context(zipfile.ZipFile(path)), encoding)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); give a zip or a folder") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(f"{path}: is no zip, or is damaged; download it again") from None
    level = _grouped(entries)
    # A zip of a whole folder: that folder is no person, unless it looks like one's project.
    if len(level) == 1 and isinstance(inside := level[0][1], list) and not _MOODLE.fullmatch(level[0][0]):
        names = [name for name, _ in _grouped(inside)]
        if names and not any(
            name == "src" or name.startswith("Minesweeper_") or could_be_a_controller(name) for name in names
        ):
            return _grouped(inside)
    return level


def _grouped(entries: list[Entry]) -> list[tuple[str, Entry | Iterable[Entry]]]:
    files, folders = {}, dict[str, list[Entry]]()
    for entry in entries:
        if entry.open and len(entry.parts) == 1:
            files[entry.parts[0]] = entry
        else:
            folders.setdefault(entry.parts[0], []).extend(
                [entry._replace(parts=entry.parts[1:])] * (len(entry.parts) > 1)
            )
    return sorted([*files.items(), *folders.items()], key=lambda item: natural_order(item[0]))


def _as_they_were_named(files: list[tuple[int, Entry]]) -> list[Entry]:
    """Canvas adds -1, -2 to a file that is handed in again. Its author may number data so, which keeps both names."""
    named = {}
    for _, entry in sorted(files, key=lambda file: file[0]):
        again = _HANDED_IN_AGAIN.fullmatch(entry.parts[0])
        if again:
            named[again[1] + again[2]] = entry
        if not again or again[2].lower() not in _CODE:
            named[entry.parts[0]] = entry
    return [entry._replace(parts=(name,)) for name, entry in named.items()]
