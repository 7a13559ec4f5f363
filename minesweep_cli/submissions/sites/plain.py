"""Reads a download that comes from no course site. Each folder, archive or source file at its top is one person's."""

from collections.abc import Sequence

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.submissions.archives import ARCHIVE_SUFFIXES, unreadable_format
from minesweep_cli.submissions.items import Item
from minesweep_cli.submissions.record import Origin
from minesweep_cli.submissions.submission import CODE_SUFFIXES, Submission, Upload, attempts_of, is_a_later_version


def recognised(items: Sequence[Item]) -> list[Item]:
    """Return the items that can be somebody's submission. A README, say, cannot."""
    return [item for item in items if _is_a_submission(item)]


def submissions(items: Sequence[Item]) -> list[Submission]:
    return list(map(_submission, items))


def _is_a_submission(item: Item) -> bool:
    if not item.file:
        return item.name not in ("", "..")  # A zip may hold absolute paths, and paths that lead out of it.
    return item.name.lower().endswith((*CODE_SUFFIXES, *ARCHIVE_SUFFIXES, ".gz")) or bool(unreadable_format(item.name))


def _submission(item: Item) -> Submission:
    """Return the submission that consists of one item, and take the person's name from the item's name.

    For example, kim_MyAI.py becomes the file MyAI.py of a person named kim, and kim.zip also belongs to kim.
    """
    if not item.file:
        origin = Origin(item.name, item=item.name)
        if any(each.file and is_a_later_version(each.file) for each in item.inside()):
            return Submission(origin, attempts_of([Upload(0, entry) for entry in item.below]))
        return Submission(origin, [item.below])  # The folder is then walked only when its files are needed.
    owner, _, rest = item.name.rpartition("_")
    if owner and could_be_a_controller(rest):
        return Submission(Origin(owner, item=item.name), [item.entries_as(rest)])
    return Submission(Origin(item.name.partition(".")[0], item=item.name), [item.entries_as(None)])
