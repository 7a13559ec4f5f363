"""Defines `Submission`, which holds all that one person handed in, and sorts a person's uploads into attempts."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.submissions.archives import Entry, is_archive
from minesweep_cli.submissions.record import Origin
from minesweep_cli.text import natural_order

CODE_SUFFIXES = (".py", ".java", ".cpp", ".hpp", ".h", ".cs", ".dll", ".js", ".yaml", ".yml")
# This splits a file's name into its stem and its whole extension, such as ".tar.gz".
_STEM_AND_EXTENSION = re.compile(r"(.+?)((?:\.tar)?\.\w+|)", re.IGNORECASE | re.DOTALL)
# A browser adds " (1)" to the stem of a name that it has seen before.
_BROWSER_MARK = re.compile(r"(?<=.) ?\((\d{1,3})\)$")
# Canvas adds "-1" and so on to a repeated name, and after several repeats a UUID. The marks may pile up.
_CANVAS_MARK = re.compile(r"(?<=.)(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[ +]?\(\d{1,3}\))$", re.I)
# An author marks a second or later version with "_v2" and so on.
_VERSION_MARK = re.compile(r"(?<=.)[ _-]v([2-9]|[1-9]\d)$", re.IGNORECASE)


class Submission(NamedTuple):
    """Everything that one person handed in, according to one download."""

    origin: Origin
    # Each attempt holds files that were handed in at one time. The latest attempt comes first.
    attempts: Sequence[Iterable[Entry]]


class Upload(NamedTuple):
    """A file that a person handed in on a course site. A later upload has a higher `order`."""

    order: int
    entry: Entry


def attempts_of(uploads: Sequence[Upload], *, on_canvas: bool = False) -> list[list[Entry]]:
    """Sort one person's uploads into attempts, with the latest first, and give each file its original name.

    Where the site does not tell two versions of a file apart by their order, their names do: `bot (1).zip` and
    `bot_v2.zip` each count as later than `bot.zip`. A file is left out if a later one has the same original name.
    """
    latest_versions: dict[tuple[int, str], int] = {}
    for order, entry in uploads:
        family, version = _family_and_version(entry)
        latest_versions[order, family] = max(version, latest_versions.get((order, family), 0))

    entries_by_time: dict[tuple[int, int], list[Entry]] = {}
    for order, entry in uploads:
        family, version = _family_and_version(entry)
        versions_behind = latest_versions[order, family] - version
        entries_by_time.setdefault((order, -versions_behind), []).extend(_renamed(entry, on_canvas))

    attempts = []
    later_names: set[str] = set()
    for _, entries in sorted(entries_by_time.items(), reverse=True):
        entries += _copies_under_standard_names(entries)
        if not_replaced := [entry for entry in entries if entry.parts[0] not in later_names]:
            attempts.append(not_replaced)
        later_names.update(entry.parts[0] for entry in entries)
    return attempts


def is_a_later_version(entry: Entry) -> bool:
    """Tell whether a file's name marks it as a later version of another, as `bot (1).zip` and `bot_v2.zip` do."""
    _, version = _family_and_version(entry)
    return version > 0


def _split(name: str) -> tuple[str, str]:
    """Return the stem and the whole extension of a file's name, such as "bot" and ".tar.gz"."""
    found = _STEM_AND_EXTENSION.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")


def _family_and_version(entry: Entry) -> tuple[str, int]:
    """Return the name that all versions of a file share, and a number that is higher for a later version."""
    if len(entry.parts) > 1:
        return "/".join(entry.parts), 0
    stem, extension = _split(entry.parts[0])
    version = 0
    if found := _BROWSER_MARK.search(stem):
        stem = stem[: found.start()]
        version += int(found[1])
    found = _VERSION_MARK.search(stem)
    # Whoever hands in MyAI.py and MyAI_v2.py together means the standard name to play.
    if found and not could_be_a_controller(stem[: found.start()] + extension):
        stem = stem[: found.start()]
        version += int(found[1])
    return stem + extension, version


def _renamed(entry: Entry, on_canvas: bool) -> list[Entry]:
    """Return an uploaded file under each name that it should have in the person's folder.

    Code and archives lose the marks that a browser or Canvas added. A data file such as table-1.txt may have been
    numbered by its author, so it is kept under both names.
    """
    if len(entry.parts) > 1:
        return [entry]
    name = entry.parts[0]
    stem, extension = _split(name)
    mark = _CANVAS_MARK if on_canvas else _BROWSER_MARK
    while mark.search(stem):
        stem = mark.sub("", stem)
    names = [stem + extension]
    if not name.lower().endswith(CODE_SUFFIXES) and not is_archive(name):
        names.append(name)
    return [entry._replace(parts=(each,)) for each in dict.fromkeys(names)]


def _copies_under_standard_names(attempt: Sequence[Entry]) -> list[Entry]:
    """Return a copy named MyAI.py of a file such as MyAI_v2.py, if the attempt has no MyAI.py. Only that name can play.

    The same holds for the other standard names of a main file. Of several versions, the highest is copied.
    """
    files = {entry.parts[0]: entry for entry in attempt if len(entry.parts) == 1}
    copies = {}
    for name in sorted(files, key=natural_order):
        stem, extension = _split(name)
        standard_name = _VERSION_MARK.sub("", stem) + extension
        if could_be_a_controller(standard_name) and standard_name not in files:
            copies[standard_name] = files[name]._replace(parts=(standard_name,))
    return list(copies.values())
