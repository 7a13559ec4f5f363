"""Reads a Moodle download, whose folders or files are named NAME_ID_assignsubmission_KIND[_ORIGINAL]."""

import re
from collections.abc import Sequence

from minesweep_cli.submissions.archives import Entry
from minesweep_cli.submissions.items import Item
from minesweep_cli.submissions.record import Origin
from minesweep_cli.submissions.submission import Submission, Upload, attempts_of

# The default team, which holds everyone who is in no group, has no id.
_NAME = re.compile(r"(?P<item>(?P<name>.+?)_(?:(?P<id>[0-9]*)_)?assignsubmission_[a-z]+)(?:_(?P<original>.*))?")
# A zip may date each file by the moment of packing it, so dates that are this close say nothing about the uploads.
_SAME_ATTEMPT_SECONDS = 60


def recognised(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if _NAME.fullmatch(item.name)]


def submissions(items: Sequence[Item]) -> list[Submission]:
    """Return each person's submission. Moodle's names give no order, so the dates in the zip take its place."""
    entries_by_person: dict[tuple[str, str], list[Entry]] = {}
    item_names: dict[tuple[str, str], str] = {}
    for item in items:
        found = _NAME.fullmatch(item.name)
        assert found
        person = (found["name"], found["id"] or "")
        entries_by_person.setdefault(person, []).extend(item.entries_as(found["original"]))
        item_names.setdefault(person, found["item"])
    result = []
    for (name, site_id), entries in entries_by_person.items():
        newest = max((entry.modified for entry in entries), default=0)
        origin = Origin(name, "moodle", site_id, order=newest or None, item=item_names[name, site_id])
        result.append(Submission(origin, attempts_of(_uploads(entries))))
    return result


def _uploads(entries: Sequence[Entry]) -> list[Upload]:
    """Put one person's files in order by their dates. All the files of a folder share the date of its newest file."""
    dates: dict[str, int] = {}
    for entry in entries:
        dates[entry.parts[0]] = max(entry.modified, dates.get(entry.parts[0], 0))
    orders = {}
    order = previous_date = 0
    for date in sorted(set(dates.values())):
        if date - previous_date > _SAME_ATTEMPT_SECONDS:
            order += 1
        orders[date] = order
        previous_date = date
    return [Upload(orders[dates[entry.parts[0]]], entry) for entry in entries]
