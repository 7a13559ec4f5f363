"""Reads a Canvas download, in which each file is named NAME[_LATE]_USERID_FILEID_ORIGINAL."""

from collections.abc import Sequence

from minesweep_cli.errors import InputError
from minesweep_cli.submissions.items import Item
from minesweep_cli.submissions.record import Origin
from minesweep_cli.submissions.sites.canvas_names import Reading, likely_readings
from minesweep_cli.submissions.submission import Submission, Upload, attempts_of
from minesweep_cli.text import one_line


def recognised(items: Sequence[Item]) -> list[Item]:
    """Return the files that have Canvas's form of name.

    Canvas gives each id one name. Files that give one id to several names only look like Canvas's, and are left out.
    """
    files = [item for item in items if item.file]
    readings = likely_readings([item.name for item in files])
    names_by_id: dict[tuple[str, str], set[str]] = {}
    for first, *others in readings.values():
        if not others:
            names_by_id.setdefault((first.site, first.user_id), set()).add(first.name)
    shared_ids = {key for key, names in names_by_id.items() if len(names) > 1}
    return [
        item
        for item in files
        if any((reading.site, reading.user_id) not in shared_ids for reading in readings.get(item.name, ()))
    ]


def submissions(items: Sequence[Item]) -> list[Submission]:
    """Return each person's submission. Raise InputError if it cannot be told which number of a name is the id."""
    readings = likely_readings([item.name for item in items])
    files_by_person: dict[tuple[str, str, str], list[tuple[Reading, Item]]] = {}
    for item in items:
        reading, *others = readings[item.name]
        if others:
            raise _unclear(item.name, reading, others[0])
        files_by_person.setdefault((reading.site, reading.name, reading.user_id), []).append((reading, item))
    return list(map(_submission, files_by_person.values()))


def _submission(files: list[tuple[Reading, Item]]) -> Submission:
    """Return the submission that consists of one person's files. It is late if its latest file is."""
    latest, latest_item = max(files, key=lambda file: (file[0].file_id, file[0].late))
    origin = Origin(latest.name, latest.site, latest.user_id, latest.late, latest.file_id, item=latest_item.name)
    uploads = [Upload(reading.file_id, entry) for reading, item in files for entry in item.entries_as(reading.original)]
    return Submission(origin, attempts_of(uploads, on_canvas=True))


def _unclear(name: str, first: Reading, second: Reading) -> InputError:
    """Return the error for a name that has two likely readings. It gives the new name that would settle each one."""
    as_first = name.removesuffix(first.original) + "file-" + first.original
    as_second = second.name.replace("_", "-") + name.removeprefix(second.name)
    return InputError(
        one_line(
            f"in {name}, the person's Canvas id may be {first.user_id} or {second.user_id}; unpack the download, and "
            f"rename that file to {as_first} for the first or {as_second} for the second. If the download is not from "
            "Canvas, give each person a folder in it"
        )
    )
