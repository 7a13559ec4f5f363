"""Updates each person's folder to match their latest submission, without ever losing a file of the user's.

Each folder holds a record of which person it belongs to, and of the hash of every file that we wrote into it. An update
follows two rules:

- A file that is the same in the new submission as in the last one is left alone. So an edit of the user's, such as
  another choice of bot in the manifest, survives the next `collect`.
- Any other file that must go is deleted only if it still has the recorded hash. Otherwise it is renamed to NAME.orig.
"""

import hashlib
import json
import os
import stat
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.own_files import content_hash, move_aside
from minesweep_cli.signatures import COLLECTED
from minesweep_cli.submissions.downloads import Submission
from minesweep_cli.submissions.unpacking import Files
from minesweep_cli.text import file_name


class _Record(NamedTuple):
    """Records which person a folder belongs to, and which files an earlier `minesweep collect` wrote into it."""

    # This key identifies the person from one download to the next. It is None if the folder is not one of ours.
    person: str | None
    # This maps each file's path within the folder to the SHA-256 of the content that we wrote.
    hashes: dict[str, str]


class Update(NamedTuple):
    """Describes the changes that `update_folder` made to a person's folder."""

    changed: bool
    # This is true if the folder changed, and held an earlier submission before.
    replaces: bool
    # These are the new paths, within the folder, of the user's files that were in the way.
    moved_aside: list[str]


def choose_folder_names(people: dict[str, Submission], into: Path) -> dict[str, str]:
    """Return the name of each person's folder within `into`, by the person's key.

    A person who has a folder keeps it. Anyone else gets a name that nothing in `into` has yet.
    """
    existing = os.listdir(into)
    taken = {name.casefold() for name in existing}
    owned = {_read_record(into / name).person: name for name in existing}
    namesakes = Counter(person.name.casefold() for person in people.values())
    chosen = {}
    for key, person in people.items():
        if key in owned:
            chosen[key] = owned[key]
            continue
        is_shared = namesakes[person.name.casefold()] > 1 or person.name.casefold() in taken
        wanted = f"{person.name}-{person.site_id}" if is_shared and person.site_id else person.name
        chosen[key] = file_name(wanted, taken)
    return chosen


def update_folder(folder: Path, person_key: str, files: Files) -> Update:
    """Replace the person's earlier submission in `folder` with `files`, and keep any file that the user has edited.

    A file that is the same in both submissions is left alone. Any other file that must go is deleted if it is still as
    we wrote it, and is otherwise renamed to NAME.orig.
    """
    earlier = _read_record(folder).hashes
    latest = {name: hashlib.sha256(file.content).hexdigest() for name, file in files.items()}
    if earlier == latest and all((folder / name).is_file() for name in files):
        return Update(changed=False, replaces=False, moved_aside=[])
    folder.mkdir(exist_ok=True)
    # The record is written before the files as well as after them, so that the folder is known as this person's even if
    # we are interrupted.
    _write_record(folder, _Record(person_key, earlier))
    moved: list[Path] = []

    # Files that the submission has dropped go first, since a new file may need the name of their folder.
    for name in sorted(earlier.keys() - files.keys()):
        moved += _unblock_parents(folder, name)
        moved += _remove(folder / name, earlier[name])
        with suppress(OSError):
            os.removedirs((folder / name).parent)  # This removes only the folders that have become empty.

    for name, file in sorted(files.items()):
        path = folder / name
        moved += _unblock_parents(folder, name)
        on_disk = content_hash(path)
        is_same_as_last_time = earlier.get(name) == latest[name]
        if on_disk == latest[name] or (on_disk and is_same_as_last_time):
            continue
        moved += _remove(path, earlier.get(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        if file.is_executable:
            path.chmod(path.stat().st_mode | stat.S_IXUSR)

    _write_record(folder, _Record(person_key, latest))
    moved_aside = [path.relative_to(folder).as_posix() for path in moved]
    return Update(changed=True, replaces=bool(earlier), moved_aside=moved_aside)


def _unblock_parents(folder: Path, name: str) -> list[Path]:
    """Rename any file or link that stands in the place of one of the parent folders of `name`.

    Return a list that holds its new path, or an empty list if nothing was in the way. Links are renamed because writing
    or deleting through a link would change files outside the person's folder.
    """
    parent = folder
    for part in Path(name).parts[:-1]:
        parent /= part
        if os.path.islink(parent) or os.path.isfile(parent):
            return [move_aside(parent)]
    return []


def _remove(path: Path, written_hash: str | None) -> list[Path]:
    """Delete the file at `path` if it is unchanged since we wrote it, and otherwise rename whatever is there.

    Return a list that holds the new path, or an empty list if nothing was renamed.
    """
    if written_hash and content_hash(path) == written_hash:
        path.unlink()
    elif os.path.lexists(path):
        return [move_aside(path)]
    return []


def _read_record(folder: Path) -> _Record:
    """Return the folder's record. One that is missing, damaged, or names a file outside the folder counts as empty."""
    if not os.path.islink(folder):
        with suppress(OSError, ValueError):
            match json.loads((folder / COLLECTED).read_bytes()):
                case {"person": str(person), "files": dict(hashes)} if not any(map(_leads_outside, hashes)):
                    return _Record(person, hashes)
    return _Record(None, {})


def _leads_outside(name: str) -> bool:
    """Tell whether a path is absolute, or climbs out of its folder with ".."."""
    return bool(Path(name).anchor) or ".." in Path(name).parts


def _write_record(folder: Path, record: _Record) -> None:
    path = folder / COLLECTED
    path.unlink(missing_ok=True)  # If the record is a link, we must not write through it.
    path.write_text(json.dumps({"person": record.person, "files": record.hashes}), encoding="utf-8")
