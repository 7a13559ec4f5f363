"""Reads and writes the record that `minesweep collect` keeps in each person's folder."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from minesweep_cli.results.stored_controller import Person
from minesweep_cli.signatures import COLLECTED


class Origin(NamedTuple):
    """Says who handed in a submission and when, and where in which download it was found."""

    name: str
    # This is the course site, such as "canvas". A plain download has none.
    site: str = ""
    # This is the person's id on the site, if the download gives one.
    id: str = ""
    # This is None only in a record of an earlier release, which kept nothing but the name and the id.
    late: bool | None = False
    # Of two submissions by one person, the later has the higher order. It is None if the download does not tell.
    order: int | None = None
    # Only Gradescope gives an email address.
    email: str = ""
    # This is the name, or the start of the name, of one of the person's files or folders at the top of the download.
    item: str = ""
    # This is the real path of the download.
    download: str = ""

    def is_older_than(self, other: "Origin") -> bool:
        """Tell whether this submission is known to have been handed in before another one of the same person."""
        return self.order is not None and other.order is not None and self.order < other.order


class Record(NamedTuple):
    """Says whose submission a folder holds, and which files `collect` wrote into it."""

    origin: Origin
    # This maps each file's path within the folder to the SHA-256 of the content that we wrote.
    hashes: dict[str, str]


def person_in(folder: Path) -> Person | None:
    """Return the person whose submission `collect` wrote into this folder, or None if it did not write the folder."""
    origin = _origin(_fields_in(folder))
    if origin is None:
        return None
    if origin.late is None:  # An earlier release did not record the site, without which an id means nothing.
        return Person(late=None)
    return Person(origin.site, origin.id, origin.late, origin.order, origin.name)


def read_record(folder: Path) -> Record | None:
    """Return the record of a folder that `collect` may update.

    Return None if the folder is a link, or if its record is missing, is damaged, or names a file outside the folder.
    """
    if os.path.islink(folder):
        return None
    fields = _fields_in(folder)
    origin = _origin(fields)
    hashes = fields.get("files")
    if origin is None or not isinstance(hashes, dict) or any(map(_leads_outside, hashes)):
        return None
    return Record(origin, hashes)


def write_record(folder: Path, record: Record) -> None:
    """Write a folder's record, in place of any that it has."""
    fields = record.origin._asdict()
    person = f"{fields.pop('name')}/{record.origin.id}"
    path = folder / COLLECTED
    path.unlink(missing_ok=True)  # If the record is a link, we must not write through it.
    path.write_text(json.dumps({"person": person, **fields, "files": record.hashes}), encoding="utf-8")


def _fields_in(folder: Path) -> dict[str, Any]:
    """Return the JSON object in a folder's record, or an empty one if the record is missing or damaged."""
    with suppress(OSError, ValueError, RecursionError):
        fields = json.loads((folder / COLLECTED).read_bytes())
        if isinstance(fields, dict):
            return fields
    return {}


def _origin(fields: dict[str, Any]) -> Origin | None:
    """Return the origin that a record's fields state, or None if they state none."""
    match fields:
        case {"site": str(site), "id": str(site_id), "late": bool(late)}:
            order = fields.get("order")
            return Origin(
                name=str(fields.get("person", "")).removesuffix(f"/{site_id}"),
                site=site,
                id=site_id,
                late=late,
                order=order if isinstance(order, int) else None,
                email=str(fields.get("email", "")),
                item=str(fields.get("item", "")),
                download=str(fields.get("download", "")),
            )
        case {"person": str(person)}:
            # An earlier release wrote NAME/ID. People without an id were numbered as NAME/-1, NAME/-2 and so on.
            name, _, site_id = person.rpartition("/")
            return Origin(name, id="" if site_id.startswith("-") else site_id, late=None)
    return None


def _leads_outside(name: str) -> bool:
    """Tell whether a path is absolute, or climbs out of its folder with ".."."""
    return bool(Path(name).anchor) or ".." in Path(name).parts
