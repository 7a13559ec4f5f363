"""Updates each person's folder to match their latest submission, without ever losing a file of the user's.

Each folder holds a record of which person it belongs to, and of the hash of every file that we wrote into it. An update
follows two rules:

- A file that is the same in the new submission as in the last one is left alone. So an edit of the user's, such as
  another choice of bot in the manifest, survives the next `collect`. The exception is a manifest to which the user
  added a `problem`. New work replaces that manifest, since the problem would keep the new work from playing.
- Any other file that must go is deleted only if it still has the recorded hash. Otherwise it is renamed to NAME.orig.
"""

import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.manifests import followed
from minesweep_cli.own_files import content_hash, move_aside
from minesweep_cli.submissions.record import Origin, Record, read_record, write_record
from minesweep_cli.submissions.unpacking import Files


class Update(NamedTuple):
    """Describes the changes that `update_folder` made to a person's folder."""

    changed: bool
    # This is true if the folder changed, and held an earlier submission before.
    replaces: bool
    # These are the new paths, within the folder, of the user's files that were in the way.
    moved_aside: list[str]


def hashes_of(files: Files) -> dict[str, str]:
    """Return the SHA-256 of each file, by its path."""
    return {name: hashlib.sha256(file.content).hexdigest() for name, file in files.items()}


def update_folder(folder: Path, origin: Origin, files: Files) -> Update:
    """Replace the person's earlier submission in `folder` with `files`, and keep any file that the user has edited.

    A file that is the same in both submissions is left alone. The exception is a manifest to which the user added a
    `problem`, which new work replaces. Any file that must go is deleted if it is still as we wrote it, and is otherwise
    renamed to NAME.orig.
    """
    record = read_record(folder)
    earlier = record.hashes if record else {}
    latest = hashes_of(files)
    is_new_work = earlier != latest
    if not is_new_work and all((folder / name).is_file() for name in files):
        _make_executable(folder, files)
        if record != Record(origin, latest):  # The person's lateness or id may change while no file does.
            write_record(folder, Record(origin, latest))
        return Update(changed=False, replaces=False, moved_aside=[])
    folder.mkdir(exist_ok=True)
    # The record is written before the files as well as after them, so that the folder is known as this person's even if
    # we are interrupted.
    write_record(folder, Record(origin, earlier))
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
        if on_disk == latest[name]:
            continue
        if on_disk and earlier.get(name) == latest[name]:  # The user has edited this file, and the person has not.
            would_block_new_work = is_new_work and _states_a_problem(path)
            if not would_block_new_work:
                continue
        moved += _remove(path, earlier.get(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)

    _make_executable(folder, files)
    write_record(folder, Record(origin, latest))
    moved_aside = [path.relative_to(folder).as_posix() for path in moved]
    return Update(changed=True, replaces=bool(earlier), moved_aside=moved_aside)


def _states_a_problem(path: Path) -> bool:
    """Tell whether a file is a manifest that says why its controller cannot play."""
    file, manifest = followed(path)
    return file == path and bool(manifest.problem)


def _make_executable(folder: Path, files: Files) -> None:
    """Give each program among the files its execute bit. No file is changed through a link."""
    for name, file in files.items():
        if not file.is_executable:
            continue
        path = folder.resolve() / name
        if path.resolve() == path and not os.access(path, os.X_OK):
            path.chmod(path.stat().st_mode | stat.S_IXUSR)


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
