"""Tells a folder or a zip that holds a whole class from one that holds one person's work."""

import re
import zipfile
from collections.abc import Sequence

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.submissions.archives import DAMAGE, is_archive, unreadable_format, zip_entries
from minesweep_cli.submissions.bots import defines_reveal
from minesweep_cli.submissions.items import Item, items_of_zip, without
from minesweep_cli.submissions.sites import plain
from minesweep_cli.submissions.sites.recognition import site_of

_MAX_WRAPPERS = 5
_MAX_SOURCE_BYTES = 1024**2
# A folder with one of these names is part of one person's project.
_PROJECT_FOLDER = re.compile(r"src|Minesweeper_(Python|Cpp|Java|Student.*)")


def without_wrapper(items: list[Item], *, is_zip: bool) -> list[Item]:
    """Return the items of a download, with a folder that only wraps the whole class replaced by its content."""
    wrapper = _possible_wrapper(items)
    if not wrapper:
        return items
    beside = without(items, [wrapper])
    # A folder beside other people's files is usually a person's too. Only a course site's names show that it is not.
    is_alone = not plain.recognised(beside)

    level = wrapper.inside()
    for _ in range(_MAX_WRAPPERS):
        if site_of(level) or (is_alone and sum(map(holds_work, level)) > 1):
            return level + beside
        inner_wrapper = _possible_wrapper(level)
        if not inner_wrapper or plain.recognised(level) != [inner_wrapper]:
            break
        level = inner_wrapper.inside()

    # One bot in one folder may be a class of one, or one person's project. Zipping a folder usually wraps it.
    holds_a_person = any(holds_work(item) and not item.name.endswith(".py") for item in wrapper.inside())
    if is_alone and holds_a_person and (is_zip or beside):
        return wrapper.inside() + beside
    return items


def _possible_wrapper(items: Sequence[Item]) -> Item | None:
    """Return the only folder among these items, unless it is plainly one person's."""
    folders = [item for item in plain.recognised(items) if not item.file]
    if len(folders) != 1 or site_of(items):
        return None
    if any(_marks_a_project(item.name) for item in folders[0].inside()):
        return None
    return folders[0]


def is_a_download(item: Item, *, lies_in_a_zip: bool) -> bool:
    """Tell whether a folder or a zip is a course site's download, as the zip that a folder was unpacked from is."""
    if not item.file:
        return _is_a_class(item.inside())
    # Listing a zip within a zip would mean decompressing it, with no limit on its size.
    if lies_in_a_zip or not item.file.open or not item.name.lower().endswith(".zip"):
        return False
    try:
        with item.file.open() as file, zipfile.ZipFile(file) as archive:
            return _is_a_class(items_of_zip(zip_entries(archive, None)))
    except DAMAGE:
        return False


def _is_a_class(items: Sequence[Item]) -> bool:
    """Tell whether these items hold several pieces of work under a course site's names."""
    if any(_marks_a_project(item.name) for item in items):
        return False
    site = site_of(items)
    return site is not None and sum(map(holds_work, site.recognised(items))) > 1


def _marks_a_project(name: str) -> bool:
    """Tell whether a folder that contains this name, such as `src`, is one person's project and not a whole class's."""
    # A contest's entries, such as kim_MineSweeperController.cs, do share a folder.
    is_a_contest_entry = name.lower().endswith("_minesweepercontroller.cs")
    return bool(_PROJECT_FOLDER.fullmatch(name)) or (could_be_a_controller(name) and not is_a_contest_entry)


def holds_work(item: Item) -> bool:
    """Tell whether a file is a bot or an archive, or whether a folder holds such a file."""
    if not item.file:
        return any(holds_work(Item(entry.parts[-1], entry)) for entry in item.below)
    if is_archive(item.name) or unreadable_format(item.name):
        return True
    if could_be_a_controller(item.name) or could_be_a_controller(item.name.rpartition("_")[2]):
        return True
    return item.name.endswith(".py") and defines_reveal(item.head(_MAX_SOURCE_BYTES).decode(errors="replace"))
