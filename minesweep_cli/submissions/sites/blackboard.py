"""Reads a Blackboard download, whose files are named TITLE_USERNAME_attempt_DATE_ORIGINAL.

Each attempt also has a receipt, TITLE_USERNAME_attempt_DATE.txt, which Blackboard writes and which is not work.
"""

import re
from collections.abc import Sequence

from minesweep_cli.submissions.items import Item
from minesweep_cli.submissions.record import Origin
from minesweep_cli.submissions.submission import Submission, Upload, attempts_of

# The head of a name is TITLE_USERNAME. Both parts may hold underscores.
_NAME = re.compile(r"(?P<head>.[^_]*_.+?)_attempt_(?P<date>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<original>.+))")
# The first line of a receipt is like "Name: Ann Doe (adoe)".
_USERNAME_IN_A_RECEIPT = re.compile(r".*\((.+)\)\s*$", re.MULTILINE)


def recognised(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if _NAME.fullmatch(item.name)]


def submissions(items: Sequence[Item]) -> list[Submission]:
    """Return each person's submission, under their username."""
    matches = [(found, item) for item in items if (found := _NAME.fullmatch(item.name))]
    titles = _titles(matches)
    uploads: dict[str, list[Upload]] = {}
    origins: dict[str, Origin] = {}
    for found, item in sorted(matches, key=lambda match: match[0]["date"]):
        username = _username(found["head"], titles)
        order = int(found["date"].replace("-", ""))
        before_the_date = item.name[: found.start("date")]
        origins[username] = Origin(username, "blackboard", username, order=order, item=before_the_date)
        entries = item.entries_as(found["original"]) if found["original"] else []
        uploads.setdefault(username, []).extend(Upload(order, entry) for entry in entries)
    return [Submission(origins[username], attempts_of(uploads[username])) for username in sorted(origins)]


def _titles(matches: Sequence[tuple[re.Match[str], Item]]) -> set[str]:
    """Return the assignments' titles, each with the underscore that follows it. A download usually has one.

    A receipt shows where the username begins. Without receipts, the title is the beginning that all the names share.
    """
    titles = set()
    for found, item in matches:
        if found["original"]:
            continue
        stated = _USERNAME_IN_A_RECEIPT.match(item.head(1000).decode(errors="replace"))
        if stated and found["head"].endswith(f"_{stated[1]}"):
            titles.add(found["head"].removesuffix(stated[1]))
    if titles:
        return titles
    shared = ""
    for words in zip(*(found["head"].split("_")[:-1] for found, _ in matches), strict=False):
        if len(set(words)) > 1:
            break
        shared += f"{words[0]}_"
    return {shared}


def _username(head: str, titles: set[str]) -> str:
    """Return TITLE_USERNAME without its title. If no known title fits, all of it is kept, so that nobody is merged."""
    fitting = [title for title in titles if head.startswith(title)]
    return head.removeprefix(max(fitting, key=len, default=""))
