"""Decides which course site a download is from.

That is decided once for the whole download, since a single name may look like a site's by chance.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from minesweep_cli.submissions.items import Item, without
from minesweep_cli.submissions.sites import blackboard, brightspace, canvas, gradescope, moodle, plain
from minesweep_cli.submissions.submission import Submission


class Site(NamedTuple):
    """A course site, with the two functions of its module."""

    title: str
    recognised: Callable[[Sequence[Item]], list[Item]]
    submissions: Callable[[Sequence[Item]], list[Submission]]


_CANVAS = Site("Canvas", canvas.recognised, canvas.submissions)
# If two sites recognise equally many names, the first is taken. Canvas is last, as its form of name is the loosest.
_SITES = (
    Site("Gradescope", gradescope.recognised, gradescope.submissions),
    Site("Moodle", moodle.recognised, moodle.submissions),
    Site("Blackboard", blackboard.recognised, blackboard.submissions),
    Site("Brightspace", brightspace.recognised, brightspace.submissions),
    _CANVAS,
)


def site_of(items: Sequence[Item]) -> Site | None:
    """Return the course site that recognises the most of these items, or None for a plain download.

    Ordinary names can look like Canvas's. So Canvas must recognise more items than remain for other people.
    """
    site = max(_SITES, key=lambda site: len(site.recognised(items)))
    recognised = site.recognised(items)
    if not recognised:
        return None
    if site is _CANVAS and len(recognised) <= len(plain.recognised(without(items, recognised))):
        return None
    return site
