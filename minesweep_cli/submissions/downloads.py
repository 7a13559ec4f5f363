"""Works out who handed in each file of a download, which is a zip or a folder of a whole class's submissions.

The course site is decided once for the whole download, since a single name may look like a site's by chance.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.interfaces import could_be_a_controller
from minesweep_cli.errors import InputError
from minesweep_cli.submissions.archives import is_archive
from minesweep_cli.submissions.bots import defines_reveal
from minesweep_cli.submissions.items import Item, top_items
from minesweep_cli.submissions.sites import blackboard, brightspace, canvas, gradescope, moodle, plain
from minesweep_cli.submissions.submission import Submission
from minesweep_cli.text import one_line

_MAX_WRAPPERS = 5
_MAX_NAMES_IN_A_NOTICE = 10
_MAX_SOURCE_BYTES = 1024**2
# A folder with one of these names is part of one person's project.
_PROJECT_FOLDER = re.compile(r"src|Minesweeper_(Python|Cpp|Java|Student.*)")


class _Site(NamedTuple):
    """A course site, with the two functions of its module."""

    title: str
    recognised: Callable[[Sequence[Item]], list[Item]]
    submissions: Callable[[Sequence[Item]], list[Submission]]


_CANVAS = _Site("Canvas", canvas.recognised, canvas.submissions)
# If two sites recognise equally many names, the first is taken. Canvas is last, as its form of name is the loosest.
_SITES = (
    _Site("Gradescope", gradescope.recognised, gradescope.submissions),
    _Site("Moodle", moodle.recognised, moodle.submissions),
    _Site("Blackboard", blackboard.recognised, blackboard.submissions),
    _Site("Brightspace", brightspace.recognised, brightspace.submissions),
    _CANVAS,
)


def read_download(
    path: Path, encoding: str | None, open_zips: ExitStack, notice: Callable[[str], None]
) -> list[Submission]:
    """Return the submissions in a zip or a folder. A zip stays open, for reading them, until `open_zips` is closed."""

    def tell(words: str, names: Sequence[str]) -> None:
        if names:
            notice(one_line(f"{path}: {words}: {', '.join(names[:_MAX_NAMES_IN_A_NOTICE])}."))

    items = _without_wrapper(top_items(path, encoding, open_zips), is_zip=not os.path.isdir(path))
    people = []
    if site := _site_of(items):
        of_the_site = site.recognised(items)
        try:
            people = site.submissions(of_the_site)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        items = _without(items, of_the_site)
        tell(f"these names do not fit {site.title}'s, so each is a person with no id", _names(plain.recognised(items)))
    else:
        tell("is read as a plain download, with no ids, as few names fit Canvas's", _names(canvas.recognised(items)))
    of_nobody = _without(items, plain.recognised(items))
    tell("passed over what belongs to nobody", _names(of_nobody))
    people += plain.submissions(plain.recognised(items))
    if not people:
        raise InputError(f"{path}: holds no submissions; give a course site's zip, or a folder or zip for each person")

    shared_ids = _shared_ids(people)
    tell("several names have each of these ids, so those people are kept apart, with no id", sorted(shared_ids))
    result = []
    for origin, attempts in people:
        site_id = "" if origin.id in shared_ids else origin.id
        result.append(Submission(origin._replace(id=site_id, download=os.path.realpath(path)), attempts))
    return result


def _site_of(items: Sequence[Item]) -> _Site | None:
    """Return the course site that recognises the most of these items, or None for a plain download.

    Ordinary names can look like Canvas's. So Canvas must recognise more items than remain for other people.
    """
    site = max(_SITES, key=lambda site: len(site.recognised(items)))
    recognised = site.recognised(items)
    if not recognised:
        return None
    if site is _CANVAS and len(recognised) <= len(plain.recognised(_without(items, recognised))):
        return None
    return site


def _shared_ids(people: Sequence[Submission]) -> set[str]:
    """Return the ids that one download gives to several names. Such an id does not tell who a person is."""
    names_by_id: dict[tuple[str, str], set[str]] = {}
    for origin, _ in people:
        if origin.id:
            names_by_id.setdefault((origin.site, origin.id), set()).add(origin.name)
    return {site_id for (_, site_id), names in names_by_id.items() if len(names) > 1}


def _without_wrapper(items: list[Item], *, is_zip: bool) -> list[Item]:
    """Return the items of a download, with a folder that only wraps the whole class replaced by its content."""
    wrapper = _possible_wrapper(items)
    if not wrapper:
        return items
    beside = [item for item in items if item is not wrapper]
    inside = wrapper.inside()

    # A course site's names are unmistakable, so they are looked for below several wrappers.
    level = inside
    for _ in range(_MAX_WRAPPERS):
        if _site_of(level):
            return level + beside
        inner_wrapper = _possible_wrapper(level)
        if not inner_wrapper or plain.recognised(level) != [inner_wrapper]:
            break
        level = inner_wrapper.inside()

    if plain.recognised(beside):
        return items
    with_work = list(filter(_holds_work, inside))
    if len(with_work) > 1:
        return inside + beside
    # One bot in one folder may be a class of one, or one person's project. Zipping a folder usually wraps it.
    is_a_class_of_one = bool(with_work) and not with_work[0].name.lower().endswith(".py")
    if is_a_class_of_one and (is_zip or beside):
        return inside + beside
    return items


def _possible_wrapper(items: Sequence[Item]) -> Item | None:
    """Return the only folder among these items, unless it is plainly one person's."""
    folders = [item for item in plain.recognised(items) if not item.file]
    if len(folders) != 1 or _site_of(items):
        return None
    if any(_marks_a_project(item.name) for item in folders[0].inside()):
        return None
    return folders[0]


def _marks_a_project(name: str) -> bool:
    """Tell whether a folder that contains this name, such as `src`, is one person's project and not a whole class's."""
    # A contest's entries, such as kim_MineSweeperController.cs, do share a folder.
    is_a_contest_entry = name.lower().endswith("_minesweepercontroller.cs")
    return bool(_PROJECT_FOLDER.fullmatch(name)) or (could_be_a_controller(name) and not is_a_contest_entry)


def _holds_work(item: Item) -> bool:
    """Tell whether a file is a bot or an archive, or whether a folder holds one of those or any Python file."""
    if not item.file:
        names = (entry.parts[-1] for entry in item.below)
        return any(could_be_a_controller(name) or is_archive(name) or name.endswith(".py") for name in names)
    if is_archive(item.name) or could_be_a_controller(item.name.rpartition("_")[2]):
        return True
    return item.name.endswith(".py") and defines_reveal(item.head(_MAX_SOURCE_BYTES).decode(errors="replace"))


def _without(items: Sequence[Item], unwanted: Sequence[Item]) -> list[Item]:
    unwanted_ids = set(map(id, unwanted))  # A zip may hold a file and a folder of one name, so names would not do.
    return [item for item in items if id(item) not in unwanted_ids]


def _names(items: Sequence[Item]) -> list[str]:
    return [item.name or "/" for item in items]
