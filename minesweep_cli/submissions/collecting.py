"""Writes a folder for each person of a download, with a manifest that gives their name and the file of their bot."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.choosing import choose, is_skeleton
from minesweep_cli.controllers.finding import controllers_in
from minesweep_cli.controllers.interfaces import MANIFEST_FILE, followed, interface_of
from minesweep_cli.errors import InputError
from minesweep_cli.parsing.decoding import to_text
from minesweep_cli.parsing.yaml_quoting import yaml_text
from minesweep_cli.signatures import COLLECTED
from minesweep_cli.submissions.downloads import Submission, read_download
from minesweep_cli.submissions.folders import choose_folder_names, update_folder
from minesweep_cli.submissions.total import refuse_too_large
from minesweep_cli.submissions.unpacking import File, Files, Refused, Unpacked
from minesweep_cli.temporary import TemporaryFolder
from minesweep_cli.text import one_line

# This matches a line of requirements.txt that names a package, and captures that name.
_REQUIREMENT = re.compile(r"^ *([A-Za-z0-9][\w.-]*) *(?:[\[<>=!~;@#].*)?$", re.MULTILINE)


class OtherBot(NamedTuple):
    """A bot in a submission that was not chosen to play. `kind` gives the reason, such as that it is a backup."""

    file: str
    kind: str


class Collected(NamedTuple):
    """What `collect` reports about one person. These fields are also those of its JSON output."""

    name: str
    late: bool
    interface: str | None = None
    # This is the file of the bot that plays, relative to the person's folder.
    file: str | None = None
    # This says why the person has nothing playable.
    problem: str | None = None
    passed_over: Sequence[OtherBot] = ()
    # A requirements.txt names these packages, and they are not installed.
    missing_packages: Sequence[str] = ()
    # These symbolic links were left out of the folder.
    links: Sequence[str] = ()
    changed: bool = True
    # This is true if the submission replaces one that an earlier `collect` wrote.
    replaces: bool = False
    # These are the new names of the user's own or edited files that were in the way.
    moved_aside: Sequence[str] = ()


def collect(
    downloads: Sequence[Path], into: Path, encoding: str | None, notice: Callable[[str], None]
) -> list[Collected]:
    """Unpack the downloads into a folder for each person within `into`, and return a row for each person.

    `encoding` is that of the file names in zips, or None to guess it. `notice` receives messages for the user.
    """
    downloads = list(dict.fromkeys(downloads))
    with ExitStack() as open_zips:
        people: dict[str, Submission] = {}
        namesakes = Counter[str]()
        for download in downloads:
            if Path(os.path.realpath(into)).is_relative_to(os.path.realpath(download)):
                raise InputError(f"--into {into}: lies in the download {download}; choose a folder outside it")
            for person in read_download(download, encoding, open_zips, notice):
                # A later submission under the same key replaces the earlier one.
                people[_person_key(person, namesakes)] = person
        refuse_too_large(downloads, people.values(), encoding)
        try:
            into.mkdir(parents=True, exist_ok=True)
            folder_names = choose_folder_names(people, into)
        except OSError as error:
            raise InputError(f"--into {into}: cannot be written ({error.strerror}); choose another folder") from None
        return [_collect_person(key, person, into / folder_names[key], encoding) for key, person in people.items()]


def _person_key(person: Submission, namesakes: Counter[str]) -> str:
    """Return the key by which a later `collect` recognises this person's folder.

    The key is NAME/ID if the course site gives an id. Otherwise it is NAME/-1, NAME/-2 and so on, counted in
    `namesakes`, so that two people of one name are never merged.
    """
    if person.site_id:
        return f"{person.name}/{person.site_id}"
    namesakes[person.name] += 1
    return f"{person.name}/-{namesakes[person.name]}"


def _collect_person(key: str, person: Submission, folder: Path, encoding: str | None) -> Collected:
    """Write one person's folder. A submission that cannot be unpacked gets a manifest that states the problem."""
    row = Collected(folder.name, person.late)
    files: Files = {}
    try:
        unpacked = Unpacked(person.entries(), encoding)
        files = _clear_of_our_names(unpacked.files)
        row = row._replace(links=unpacked.links, missing_packages=_missing_packages(files))
        row = _with_chosen_bot(row, files)
    except Refused as refusal:
        row = row._replace(problem=str(refusal))
    except OSError as error:
        row = row._replace(problem=f"it cannot be unpacked here ({error.strerror}); check its files' names")
        files = {}
    files[MANIFEST_FILE] = _manifest(row)
    try:
        update = update_folder(folder, key, files)
        row = row._replace(changed=update.changed, replaces=update.replaces, moved_aside=update.moved_aside)
        return _with_users_choice(row, folder)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: cannot be written ({error.strerror}); mend that, and collect again"
        ) from None


def _clear_of_our_names(files: Files) -> Files:
    """Return a submission's files, arranged so that none clashes with the two files that `collect` writes itself.

    `collect` writes a manifest, and a record whose file name is the value of COLLECTED. A submitted file with the
    record's name is dropped. A submission that has a manifest of its own is moved into a subfolder.
    """
    files = {name: file for name, file in files.items() if name.partition("/")[0].lower() != COLLECTED}
    if any(name.lower().startswith("minesweeper_controller.y") for name in files):
        return {f"submission/{name}": file for name, file in files.items()}
    return files


def _manifest(row: Collected) -> File:
    """Return the manifest (`minesweeper_controller.yaml`) for a person's folder.

    It gives the person's name, and either the file of the bot that plays or the reason why no bot can play.
    """
    last_line = f"problem: {yaml_text(row.problem)}" if row.problem else f"file: {yaml_text(row.file or '')}"
    return File(f"name: {yaml_text(row.name)}\n{last_line}\n".encode())


def _with_chosen_bot(row: Collected, files: Files) -> Collected:
    """Choose which bot among a person's files will play, and return the person's row with that choice filled in.

    If no bot can play, the row gets the reason instead. The choice is made in a temporary copy of the files, so that
    a bot that the user added to the person's folder is never chosen.
    """
    if not files:
        return row._replace(problem="it is empty")
    with closing(TemporaryFolder()) as copy:
        root = copy.path
        for name, submitted in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(submitted.content)
        found = controllers_in(root, deep=True)
        if not found:
            listed = ", ".join(list(files)[:5])
            if len(files) > 5:
                listed += ", …"
            problem = f"no controller among {listed}; its file needs a name such as MyAI.py"
            return row._replace(problem=one_line(problem))
        [chosen], passed_over = choose(found, root, only_one=True)
        file, manifest = followed(chosen)
        row = row._replace(
            interface=interface_of(file),
            file=chosen.relative_to(root).as_posix(),
            passed_over=[OtherBot(other.relative_to(root).as_posix(), kind) for other, kind in passed_over.items()],
        )
        if manifest.problem:
            return row._replace(problem=manifest.problem)
        if is_skeleton(file):
            return row._replace(problem="it is the course's untouched skeleton")
        return row


def _with_users_choice(row: Collected, folder: Path) -> Collected:
    """Return a person's row, corrected if the user has edited the folder's manifest to choose a different bot."""
    with suppress(InputError, ValueError):
        file, manifest = followed(folder / MANIFEST_FILE)
        if manifest.problem:
            return row
        chosen = file.resolve().relative_to(folder.resolve()).as_posix()
        others = [other for other in row.passed_over if other.file != chosen]
        if row.file:
            our_choice, _ = followed(folder / row.file)
            if our_choice.resolve() == file.resolve():
                return row
            others.append(OtherBot(row.file, "overruled in the manifest"))
        return row._replace(file=chosen, interface=interface_of(file), problem=None, passed_over=others)
    return row


def _missing_packages(files: Files) -> list[str]:
    """Return the packages that any requirements.txt among the files names, and that are not installed."""
    required = set()
    for name, file in files.items():
        if name.rpartition("/")[2].lower() == "requirements.txt":
            required.update(_REQUIREMENT.findall(to_text(file.content)))
    return sorted(package for package in required if not any(metadata.distributions(name=package)))
