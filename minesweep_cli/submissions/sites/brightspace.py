"""Reads a Brightspace download, which has a folder or files for each attempt.

A folder's name is like "501-77 - Ann Doe - Oct 10, 2025 1022 AM", and a file's name goes on with " - ORIGINAL". The
first number is the person's id, and the second is the assignment's.
"""

import re
from collections.abc import Sequence

from minesweep_cli.submissions.items import Item
from minesweep_cli.submissions.record import Origin
from minesweep_cli.submissions.submission import Submission, Upload, attempts_of

# `strptime` is not used for the date, because it follows this machine's language.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NAME = re.compile(
    rf"(?P<id>[0-9]+)-[0-9]+ - (?P<name>.+?) - (?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?), (?P<year>\d{{4}}) "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s(?P<half>AM|PM)(?: - (?P<original>.+))?"
)


def recognised(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if _NAME.fullmatch(item.name)]


def submissions(items: Sequence[Item]) -> list[Submission]:
    """Return each person's submission, which holds all their attempts."""
    matches = [(found, item) for item in items if (found := _NAME.fullmatch(item.name))]
    uploads: dict[tuple[str, str], list[Upload]] = {}
    origins: dict[tuple[str, str], Origin] = {}
    for found, item in sorted(matches, key=lambda match: _order(match[0])):
        person = (found["name"], found["id"])
        order = _order(found)
        before_the_date = item.name[: found.start("month")]
        origins[person] = Origin(found["name"], "brightspace", found["id"], order=order, item=before_the_date)
        uploads.setdefault(person, []).extend(Upload(order, entry) for entry in item.entries_as(found["original"]))
    return [Submission(origins[person], attempts_of(uploads[person])) for person in sorted(origins)]


def _order(found: re.Match[str]) -> int:
    """Return the time of an attempt as a number with the digits YYYYMMDDHHMM."""
    month = _MONTHS.index(found["month"]) + 1
    hour = int(found["hour"]) % 12
    if found["half"] == "PM":
        hour += 12
    return int(f"{found['year']}{month:02}{int(found['day']):02}{hour:02}{found['minute']}")
