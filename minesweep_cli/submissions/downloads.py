"""Works out who handed in each file of a download, which is a zip or a folder of a whole class's submissions."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.submissions.items import Item, top_items, without
from minesweep_cli.submissions.sites import canvas, plain
from minesweep_cli.submissions.sites.recognition import site_of
from minesweep_cli.submissions.submission import Submission
from minesweep_cli.submissions.wrappers import holds_work, is_a_download, without_wrapper
from minesweep_cli.text import one_line

_MAX_NAMES_IN_A_NOTICE = 10
# A download whose only name has more bots than this is a class that named its files alike, as in cs_171_5001_kim.zip.
_MAX_BOTS_OF_AN_ONLY_NAME = 4


def read_download(
    path: Path, encoding: str | None, open_zips: ExitStack, notice: Callable[[str], None]
) -> list[Submission]:
    """Return the submissions in a zip or a folder. A zip stays open, for reading them, until `open_zips` is closed."""

    def tell(words: str, names: Sequence[str]) -> None:
        if names:
            notice(one_line(f"{path}: {words}: {', '.join(names[:_MAX_NAMES_IN_A_NOTICE])}."))

    is_zip = not os.path.isdir(path)
    items = without_wrapper(top_items(path, encoding, open_zips), is_zip=is_zip)
    people = []
    site = site_of(items)
    if site:
        of_the_site = site.recognised(items)
        try:
            people = site.submissions(of_the_site)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        bots = _bots_of_an_only_canvas_name(people, of_the_site)
        if len(bots) > _MAX_BOTS_OF_AN_ONLY_NAME:
            site, people = None, []
        else:
            items = without(items, of_the_site)
        if site and len(bots) > 1:
            advice = "if they are different people's, put each in a folder of its own, and collect again"
            tell(f"these files were taken for one person's uploads to Canvas ({advice})", _names(bots))

    others = plain.recognised(items)
    inner_downloads = [item for item in others if is_a_download(item, lies_in_a_zip=is_zip)]
    tell("skipped these, as each holds a whole class (collect them separately)", _names(inner_downloads))
    tell("skipped these, as they belong to nobody", _names(without(items, others)))
    others = without(others, inner_downloads)
    if site:
        tell(f"these names do not fit {site.title}'s, so each is a person with no id", _names(others))
    else:
        tell(
            "is read as a plain download, with no ids, although some names look like Canvas's",
            _names(canvas.recognised(items)),
        )
    people += plain.submissions(others)
    if not people:
        raise InputError(f"{path}: holds no submissions; give a course site's zip, or a folder or zip for each person")

    shared_ids = _shared_ids(people)
    tell("several names have each of these ids, so those people are kept apart, with no id", sorted(shared_ids))
    result = []
    for origin, attempts in people:
        site_id = "" if origin.id in shared_ids else origin.id
        result.append(Submission(origin._replace(id=site_id, download=os.path.realpath(path)), attempts))
    return result


def _bots_of_an_only_canvas_name(people: Sequence[Submission], items: Sequence[Item]) -> list[Item]:
    """Return the items that are bots or archives, if Canvas's form of name gives them all the same NAME."""
    names = {origin.name for origin, _ in people if origin.site == "canvas"}
    if len(names) != 1:
        return []
    return list(filter(holds_work, items))


def _shared_ids(people: Sequence[Submission]) -> set[str]:
    """Return the ids that one download gives to several names. Such an id does not tell who a person is."""
    names_by_id: dict[tuple[str, str], set[str]] = {}
    for origin, _ in people:
        if origin.id:
            names_by_id.setdefault((origin.site, origin.id), set()).add(origin.name)
    return {site_id for (_, site_id), names in names_by_id.items() if len(names) > 1}


def _names(items: Sequence[Item]) -> list[str]:
    return [item.name or "/" for item in items]
