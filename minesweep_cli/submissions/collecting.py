"""Writes a folder for each person of a download, with a manifest that gives their name and the file of their bot."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minesweep_cli.controllers.interfaces import MANIFEST_FILE, NATIVE, interface_of
from minesweep_cli.controllers.manifests import followed
from minesweep_cli.controllers.programs import JARS_FOLDER
from minesweep_cli.errors import InputError
from minesweep_cli.parsing.decoding import to_text
from minesweep_cli.parsing.yaml_quoting import yaml_text
from minesweep_cli.signatures import COLLECTED
from minesweep_cli.submissions.archives import FolderEntries, file_entry
from minesweep_cli.submissions.bots import Chosen, OtherBot, choose_bot
from minesweep_cli.submissions.downloads import read_download
from minesweep_cli.submissions.folders import hashes_of, update_folder
from minesweep_cli.submissions.items import Item
from minesweep_cli.submissions.matching import choose_folder_names, latest_of_each_person, unmatched_old_folders
from minesweep_cli.submissions.record import Origin, read_record
from minesweep_cli.submissions.sites import plain
from minesweep_cli.submissions.submission import Submission
from minesweep_cli.submissions.total import refuse_too_large
from minesweep_cli.submissions.unpacking import File, Files, all_files, unpack
from minesweep_cli.text import file_name, one_line

# This matches a line of requirements.txt that names a package, and captures that name.
_REQUIREMENT = re.compile(r"^ *([A-Za-z0-9][\w.-]*) *(?:[\[<>=!~;@#].*)?$", re.MULTILINE)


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
    # These links were left out of the folder.
    links: Sequence[str] = ()
    changed: bool = True
    # This is true if the submission replaces one that an earlier `collect` wrote.
    replaces: bool = False
    # These are the new names of the user's own or edited files that were in the way.
    moved_aside: Sequence[str] = ()
    # This is the person's id on the course site, if the download gives one.
    id: str | None = None
    # This is true if the folder was left as it is, because it holds later work than the download does.
    kept_newer: bool = False
    # These are remarks for the user, such as that an archive was not unpacked.
    notes: Sequence[str] = ()


def collect(
    downloads: Sequence[Path], into: Path, encoding: str | None, notice: Callable[[str], None]
) -> list[Collected]:
    """Unpack the downloads into a folder for each person within `into`, and return a row for each person.

    `encoding` is that of the file names in zips, or None to guess it. `notice` receives messages for the user.
    """
    downloads = list({os.path.realpath(download): download for download in downloads}.values())
    with ExitStack() as open_zips:
        submissions = []
        for download in downloads:
            if Path(os.path.realpath(into)).is_relative_to(os.path.realpath(download)):
                raise InputError(f"--into {into}: lies in the download {download}; choose a folder outside it")
            submissions += read_download(download, encoding, open_zips, notice)
        people = latest_of_each_person(submissions)
        refuse_too_large(downloads, people, encoding)

        def hashes_of_person(index: int) -> set[str]:
            return set(hashes_of(all_files(unpack(people[index].attempts, encoding))).values())

        try:
            into.mkdir(parents=True, exist_ok=True)
            names = choose_folder_names([person.origin for person in people], into, hashes_of_person)
        except OSError as error:
            raise InputError(f"--into {into}: cannot be written ({error.strerror}); choose another folder") from None
        if old_folders := unmatched_old_folders(into, names):
            words = (
                "these folders of an earlier release match nobody in this download; remove any duplicate of a person"
            )
            notice(one_line(f"{into}: {words}: {', '.join(old_folders)}."))
        return [_collect_person(person, into / name, encoding) for person, name in zip(people, names, strict=True)]


def collect_one(path: Path, into: Path) -> Path:
    """Unpack one person's folder or file into a new folder within `into`, and return that new folder."""
    name = os.path.basename(os.path.abspath(path))
    item = Item(name, below=FolderEntries(path)) if path.is_dir() else Item(name, file_entry(path, (name,)))
    [person] = plain.submissions([item])
    folder = into / file_name(person.origin.name, set())
    _collect_person(person, folder, encoding=None)
    return folder


def _collect_person(person: Submission, folder: Path, encoding: str | None) -> Collected:
    """Write one person's folder. A submission that cannot be unpacked gets a manifest that states the problem."""
    attempts = unpack(person.attempts, encoding)
    files = all_files(attempts)
    try:
        chosen = choose_bot(attempts)
    except OSError as error:
        chosen = Chosen(problem=f"it cannot be unpacked here ({error.strerror}); check its files' names")
        files = {}
    files, chosen = _clear_of_our_names(_with_jars(files, chosen), chosen)
    row = Collected(
        name=folder.name,
        late=bool(person.origin.late),
        id=person.origin.id or None,
        links=[link for attempt in attempts for link in attempt.links],
        missing_packages=_missing_packages(files),
        **chosen._asdict(),
    )
    files[MANIFEST_FILE] = _manifest(row)

    origin = person.origin
    record = read_record(folder)
    if record and origin.is_older_than(record.origin):
        if record.hashes != hashes_of(files):
            return _row_of_kept_folder(folder, record.origin)
        # The files are the same, so there is nothing to report. The record keeps what the later download said.
        origin = record.origin
        row = row._replace(late=bool(origin.late), id=origin.id or None)
    if record:
        row = row._replace(notes=[*row.notes, *_on_changes(record.origin, origin, row, folder)])
    try:
        update = update_folder(folder, origin, files)
        row = row._replace(changed=update.changed, replaces=update.replaces, moved_aside=update.moved_aside)
        return _with_users_choice(row, folder)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: cannot be written ({error.strerror}); mend that, and collect again"
        ) from None


def _on_changes(before: Origin, now: Origin, row: Collected, folder: Path) -> list[str]:
    """Return a note on each change since the last `collect` that could alter a person's mark unnoticed."""
    notes = []
    if before.late is not None and before.name != now.name:
        notes.append(f"the site now gives this person's id to the name {now.name}")
    if before.late is not None and before.late != now.late and before.order == now.order:
        notes.append(f"the same upload is {'now' if now.late else 'no longer'} marked as late")
    if row.problem and not followed(folder / MANIFEST_FILE).manifest.problem:
        notes.append("their earlier submission had a bot, and this one has none that plays")
    return notes


def _row_of_kept_folder(folder: Path, origin: Origin) -> Collected:
    """Return the row of a person whose folder stays as it is, because it holds later work than the download does."""
    problem = followed(folder / MANIFEST_FILE).manifest.problem or None
    row = Collected(folder.name, bool(origin.late), id=origin.id or None, problem=problem)
    return _with_users_choice(row._replace(changed=False, kept_newer=True), folder)


def _with_jars(files: Files, chosen: Chosen) -> Files:
    """Return a submission's files, with a copy of a Java agent's libraries in the agent's own folder.

    The course's shell keeps `jars` beside `src`, but a controller is made only of the files in and below its folder.
    """
    home = PurePosixPath(chosen.file or "").parent
    if chosen.interface != "uci_java" or home.name != "src":
        return files
    own_jars = home / JARS_FOLDER
    if any(PurePosixPath(name).is_relative_to(own_jars) for name in files):
        return files
    copies = {}
    for name, file in files.items():
        path = PurePosixPath(name)
        if path.parent == home.parent / JARS_FOLDER and path.suffix.lower() == ".jar":
            copies[str(own_jars / path.name)] = file
    return files | copies


def _clear_of_our_names(files: Files, chosen: Chosen) -> tuple[Files, Chosen]:
    """Return a submission's files and its bots, arranged so that none clashes with the two files that we write.

    `collect` writes a manifest, and a record whose file name is the value of COLLECTED. A submitted file with the
    record's name is dropped. A submission that has a manifest of its own is moved into a subfolder.
    """
    files = {name: file for name, file in files.items() if name.partition("/")[0].lower() != COLLECTED}
    if not any(name.lower().startswith("minesweeper_controller.y") for name in files):
        return files, chosen
    moved = chosen._replace(
        file=chosen.file and f"submission/{chosen.file}",
        passed_over=[OtherBot(f"submission/{file}", kind) for file, kind in chosen.passed_over],
    )
    return {f"submission/{name}": file for name, file in files.items()}, moved


def _manifest(row: Collected) -> File:
    """Return the manifest (`minesweeper_controller.yaml`) for a person's folder.

    It gives the person's name, and either the file of the bot that plays or the reason why no bot can play.
    """
    last_line = f"problem: {yaml_text(row.problem)}" if row.problem else f"file: {yaml_text(row.file or '')}"
    return File(f"name: {yaml_text(row.name)}\n{last_line}\n".encode())


def _with_users_choice(row: Collected, folder: Path) -> Collected:
    """Return a person's row, corrected if the user has edited a manifest to choose another bot or state a problem."""
    with suppress(InputError, ValueError):
        file, manifest = followed(folder / MANIFEST_FILE)
        if manifest.problem:
            return row._replace(problem=row.problem or manifest.problem)
        chosen = file.resolve().relative_to(folder.resolve()).as_posix()
        others = [other for other in row.passed_over if other.file != chosen]
        if row.file:
            our_choice, _ = followed(folder / row.file)
            if our_choice.resolve() == file.resolve():
                return row._replace(problem=None)
            others.append(OtherBot(row.file, "overruled in the manifest"))
        interface = interface_of(file) or NATIVE
        return row._replace(file=chosen, interface=interface.name, problem=None, passed_over=others)
    return row


def _missing_packages(files: Files) -> list[str]:
    """Return the packages that any requirements.txt among the files names, and that are not installed."""
    required = set()
    for name, file in files.items():
        if name.rpartition("/")[2].lower() == "requirements.txt":
            required.update(_REQUIREMENT.findall(to_text(file.content)))
    return sorted(package for package in required if not _is_installed(package))


@cache
def _is_installed(package: str) -> bool:
    return any(metadata.distributions(name=package))
