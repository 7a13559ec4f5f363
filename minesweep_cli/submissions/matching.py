"""Recognises a person in several downloads, and in the folder that an earlier `collect` wrote for them.

A person who has an id is recognised by the site and the id. Any other sign counts only if it fits exactly one person
and one folder, so that two people are never swapped or merged on a guess.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from pathlib import Path

from minesweep_cli.controllers.interfaces import MANIFEST_FILE
from minesweep_cli.submissions.record import Origin, Record, read_record
from minesweep_cli.submissions.submission import Submission
from minesweep_cli.text import file_name, natural_order

# A sign gives the same value for two submissions of one person, or None if it does not apply.
_Sign = Callable[[Origin], Hashable | None]


def latest_of_each_person(submissions: list[Submission]) -> list[Submission]:
    """Return each person's latest submission. If it is not known which of two is later, the one listed last is taken.

    Two submissions of plain downloads are never taken for one person's, since people may share a name.
    """
    for sign in (_id, _email, _item_on_a_site):
        latest: dict[Hashable, Submission] = {}
        for index, submission in enumerate(submissions):
            person = sign(submission.origin) or index
            if person not in latest or not submission.origin.is_older_than(latest[person].origin):
                latest[person] = submission
        submissions = list(latest.values())
    return submissions


def choose_folder_names(people: Sequence[Origin], into: Path, hashes_of: Callable[[int], set[str]]) -> list[str]:
    """Return the name of each person's folder within `into`, in the order of `people`.

    A person who has a folder keeps it. Anyone else gets a name that nothing in `into` has yet.

    `hashes_of` takes an index into `people`, and returns the SHA-256 of each of that person's files. It is slow, so it
    is called only for namesakes who have no id.
    """
    existing = sorted(os.listdir(into), key=natural_order)
    records = {name: record for name in existing if (record := read_record(into / name))}
    matches = _Matches(people, records)
    for sign in (_id, _email, _canvas_file):
        matches.match_by(sign)
    matches.match_namesakes_by_files(hashes_of)
    for sign in (_download_and_item, _item, _name):
        matches.match_by(sign)
    for fits in (_has_old_name_and_id, _has_old_item, _has_old_id):
        matches.match_old_records(fits)

    taken = {name.casefold() for name in existing}
    namesakes = Counter(person.name.casefold() for person in people)
    names = []
    for index, person in enumerate(people):
        is_shared = namesakes[person.name.casefold()] > 1 or person.name.casefold() in taken
        wanted = f"{person.name}-{person.id}" if is_shared and person.id else person.name
        names.append(matches.folders.get(index) or file_name(wanted, taken))
    return names


def unmatched_old_folders(into: Path, chosen: Collection[str]) -> list[str]:
    """Return the folders in `into` that an earlier release wrote, other than those that were `chosen` for people."""
    others = [name for name in sorted(os.listdir(into), key=natural_order) if name not in chosen]
    return [name for name in others if (record := read_record(into / name)) and record.origin.late is None]


class _Matches:
    """Pairs people with existing folders. A pair that has been made is never changed."""

    def __init__(self, people: Sequence[Origin], records: Mapping[str, Record]) -> None:
        # This maps a person's index to the name of their folder.
        self.folders: dict[int, str] = {}
        self._people = people
        self._records = records

    def match_by(self, sign: _Sign) -> None:
        """Pair each person with the folder for which this sign gives the same value."""
        folders = {name: sign(origin) for name, (origin, _) in self._records.items() if origin.late is not None}
        self._match_unique(dict(enumerate(map(sign, self._people))), folders, may_be_copied=sign is _id)

    def match_namesakes_by_files(self, hashes_of: Callable[[int], set[str]]) -> None:
        """Pair each namesake who has no id with the folder of that name that holds the very same files."""
        people_per_name = Counter(map(_name, self._people))
        folders_per_name = Counter(_name(origin) for origin, _ in self._records.values())
        people: dict[int, Hashable | None] = {}
        for index, person in enumerate(self._people):
            name = _name(person)
            if name and folders_per_name[name] and max(people_per_name[name], folders_per_name[name]) > 1:
                people[index] = (name, frozenset(hashes_of(index)))
        folders: dict[str, Hashable | None] = {}
        for folder, (origin, hashes) in self._records.items():
            submitted = frozenset(str(value) for file, value in hashes.items() if file != MANIFEST_FILE)
            folders[folder] = (_name(origin), submitted)
        self._match_unique(people, folders)

    def match_old_records(self, fits: Callable[[Origin, Origin], bool]) -> None:
        """Pair people with the folders that an earlier release wrote. Like that release, this takes both in order."""
        for folder, (old, _) in self._records.items():
            if old.late is None:
                for index, person in enumerate(self._people):
                    if fits(person, old):
                        self._pair(index, folder)

    def _match_unique(
        self,
        people: Mapping[int, Hashable | None],
        folders: Mapping[str, Hashable | None],
        *,
        may_be_copied: bool = False,
    ) -> None:
        """Pair a person and a folder wherever they alone have some value.

        If `may_be_copied` is true, folders with one value are taken for copies of one folder, and the first is used.
        """
        people_per_value = Counter(people.values())
        folders_by_value: dict[Hashable, list[str]] = {}
        for folder, value in folders.items():
            folders_by_value.setdefault(value, []).append(folder)
        for index, value in people.items():
            if value is None or people_per_value[value] > 1 or value not in folders_by_value:
                continue
            first, *others = folders_by_value[value]
            if may_be_copied or not others:
                self._pair(index, first)

    def _pair(self, index: int, folder: str) -> None:
        if index not in self.folders and folder not in self.folders.values():
            self.folders[index] = folder


def _id(origin: Origin) -> Hashable | None:
    return (origin.site, origin.id) if origin.id else None


def _email(origin: Origin) -> Hashable | None:
    return (origin.site, origin.email) if origin.email else None


def _canvas_file(origin: Origin) -> Hashable | None:
    """Recognise a Canvas group by its name and its latest file, since it may carry the id of any one member."""
    return (origin.name, origin.order) if origin.site == "canvas" and origin.order else None


def _name(origin: Origin) -> Hashable | None:
    """Recognise by name a person of whom nothing better is known."""
    return None if origin.id or origin.email else (origin.site, origin.name)


def _item(origin: Origin) -> Hashable | None:
    return (_name(origin), origin.item) if _name(origin) else None


def _item_on_a_site(origin: Origin) -> Hashable | None:
    return _item(origin) if origin.site else None


def _download_and_item(origin: Origin) -> Hashable | None:
    return (_item(origin), origin.download) if _name(origin) else None


def _has_old_name_and_id(person: Origin, old: Origin) -> bool:
    return (person.name, person.id) == (old.name, old.id)


def _has_old_item(person: Origin, old: Origin) -> bool:
    """Tell whether an earlier release took the name and the id in `old` from this person's file or folder name."""
    if old.id:
        return person.item.startswith((f"{old.name}_{old.id}_", f"{old.name}_LATE_{old.id}_"))
    if person.site in ("blackboard", "brightspace"):  # Each attempt was taken for a person.
        return old.name.startswith(person.item)
    return old.name in (person.item, person.item.partition(".")[0])


def _has_old_id(person: Origin, old: Origin) -> bool:
    """Tell whether a person whose name has changed has the id of a record that an earlier release wrote.

    Such a record names no site. It is from Canvas or Moodle, and only Moodle's names have spaces or capital letters.
    """
    if not old.id or person.id != old.id or old.name == f"anon_{old.id}":
        return False
    is_from_moodle = " " in old.name or old.name != old.name.lower()
    return person.site == ("moodle" if is_from_moodle else "canvas")
