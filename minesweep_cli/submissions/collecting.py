"""Writes a folder for each person, with a manifest that names them and their bot.

Each folder keeps a record of what was written to it, so that a later download replaces that and nothing else.
"""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from minesweep_cli.controllers.choosing import choose, is_skeleton
from minesweep_cli.controllers.finding import controllers_in
from minesweep_cli.controllers.interfaces import MANIFEST_FILE, followed, interface_of
from minesweep_cli.errors import InputError
from minesweep_cli.own_files import content_hash, move_aside
from minesweep_cli.parsing.decoding import decode
from minesweep_cli.parsing.yaml_quoting import yaml_text
from minesweep_cli.signatures import COLLECTED
from minesweep_cli.submissions.downloads import Submission, read_download
from minesweep_cli.submissions.total import refuse_too_large
from minesweep_cli.submissions.unpacking import Refused, Unpacked
from minesweep_cli.temporary import TemporaryFolder
from minesweep_cli.text import file_name, one_line

_Files = dict[str, tuple[bytes, bool]]


class Collected(NamedTuple):
    name: str
    late: bool
    interface: str | None = None
    file: str | None = None  # in the person's folder
    problem: str | None = None
    passed_over: Sequence[tuple[str, str]] = ()  # other bots, each with what it is
    missing_packages: Sequence[str] = ()
    links: Sequence[str] = ()  # left out
    changed: bool = True
    replaces: bool = False  # what an earlier download gave this person
    moved_aside: Sequence[str] = ()  # files that somebody had edited, under their new names


def collect(
    downloads: Sequence[Path], into: Path, encoding: str | None, notice: Callable[[str], None]
) -> list[Collected]:
    with ExitStack() as stack:
        people: dict[str, Submission] = {}
        namesakes = Counter[str]()
        for download in dict.fromkeys(downloads):
            if Path(os.path.realpath(into)).is_relative_to(os.path.realpath(download)):
                raise InputError(f"--into {into}: lies in the download {download}; choose a folder outside it")
            for person in read_download(download, encoding, stack, notice):
                namesakes[person.name] += not person.site_id
                people[f"{person.name}/{person.site_id or -namesakes[person.name]}"] = person  # a later one replaces
        refuse_too_large(list(dict.fromkeys(downloads)), people.values(), encoding)
        try:
            into.mkdir(parents=True, exist_ok=True)
            folders = _folders(people, into)
        except OSError as error:
            raise InputError(f"--into {into}: cannot be written ({error.strerror}); choose another folder") from None
        return [_collect(key, person, into / folders[key], encoding) for key, person in people.items()]


def _folders(people: dict[str, Submission], into: Path) -> dict[str, str]:
    """Whoever has a folder keeps it. A folder that is not ours is never taken."""
    names = os.listdir(into)
    taken, folders = {name.casefold() for name in names}, {_record(into / name).get("person"): name for name in names}
    uses = Counter(person.name.casefold() for person in people.values())
    for key, person in people.items():
        if key not in folders:
            is_shared = uses[person.name.casefold()] > 1 or person.name.casefold() in taken
            folders[key] = file_name(
                f"{person.name}-{person.site_id}" if is_shared and person.site_id else person.name, taken
            )
    return {key: folders[key] for key in people}


def _collect(key: str, person: Submission, folder: Path, encoding: str | None) -> Collected:
    row, files = Collected(folder.name, person.late), _Files()
    try:
        unpacked = Unpacked(person.entries(), encoding)
        files = {name: file for name, file in unpacked.files.items() if name.partition("/")[0].lower() != COLLECTED}
        if any(name.lower().startswith("minesweeper_controller.y") for name in files):  # ours must stand there
            files = {f"submission/{name}": file for name, file in files.items()}
        row = _examined(row._replace(links=unpacked.links, missing_packages=_missing_packages(files)), files)
    except Refused as refusal:
        row = row._replace(problem=str(refusal))
    except OSError as error:
        row, files = row._replace(problem=f"it cannot be unpacked here ({error.strerror}); check its files' names"), {}
    says = f"problem: {yaml_text(row.problem)}" if row.problem else f"file: {yaml_text(row.file or '')}"
    files[MANIFEST_FILE] = f"name: {yaml_text(row.name)}\n{says}\n".encode(), False
    try:
        was_there, moved = bool(_record(folder).get("files")), list[Path]()
        changed = _synchronise(folder, key, files, moved)
        moved_aside = [each.relative_to(folder).as_posix() for each in moved]
        return _as_it_plays(
            row._replace(changed=changed, replaces=changed and was_there, moved_aside=moved_aside), folder
        )
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: cannot be written ({error.strerror}); mend that, and collect again"
        ) from None


def _as_it_plays(row: Collected, folder: Path) -> Collected:
    """Somebody may have overruled our choice, in the manifest."""
    with suppress(InputError, ValueError):
        file, manifest = followed(folder / MANIFEST_FILE)
        chosen = file.resolve().relative_to(folder.resolve()).as_posix()
        ours = row.file and followed(folder / row.file)[0].resolve()
        if not manifest.problem and file.resolve() != ours:
            others = [each for each in row.passed_over if each[0] != chosen]
            others += [(row.file, "overruled in the manifest")] if row.file else []
            return row._replace(file=chosen, interface=interface_of(file), problem=None, passed_over=others)
    return row


def _examined(row: Collected, files: _Files) -> Collected:
    """In a copy, so that nothing that somebody added to the person's folder is taken for their bot."""
    with closing(TemporaryFolder()) as copy:
        root = copy.path
        for name, (content, _) in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        if not (found := controllers_in(root, deep=True)):
            listed = ", ".join(list(files)[:5]) + ", …" * (len(files) > 5)
            problem = f"no controller among {listed}; its file needs a name such as MyAI.py" if files else "it is empty"
            return row._replace(problem=one_line(problem))
        [chosen], passed_over = choose(found, root, only_one=True)
        file, manifest = followed(chosen)
        return row._replace(
            interface=interface_of(file),
            file=chosen.relative_to(root).as_posix(),
            problem=manifest.problem or ("it is the course's untouched skeleton" if is_skeleton(file) else None),
            passed_over=[(each.relative_to(root).as_posix(), kind) for each, kind in passed_over.items()],
        )


def _missing_packages(files: _Files) -> list[str]:
    missing = set()
    for name, (content, _) in files.items():
        if name.rpartition("/")[2].lower() == "requirements.txt":
            with suppress(InputError):
                for package in re.findall(
                    r"^ *([A-Za-z0-9][\w.-]*) *(?:[\[<>=!~;@#].*)?$", decode(content, name), re.MULTILINE
                ):
                    if not any(metadata.distributions(name=package)):
                        missing.add(package)
    return sorted(missing)


def _synchronise(folder: Path, key: str, files: _Files, moved: list[Path]) -> bool:
    """Tells whether anything changed. A file that somebody else wrote or edited is moved aside, and never lost."""
    before: dict[str, str] = _record(folder).get("files", {})
    hashes = {name: hashlib.sha256(content).hexdigest() for name, (content, _) in files.items()}
    if before == hashes and all((folder / name).is_file() for name in files):
        return False
    folder.mkdir(exist_ok=True)
    _write_record(folder, key, before)  # first, so that the folder is known as this person's whatever happens
    for name in sorted(before.keys() | files.keys(), key=files.__contains__):
        path = folder / name
        for above in reversed(Path(name).parents[:-1]):
            if os.path.islink(folder / above) or os.path.isfile(folder / above):
                moved.append(move_aside(folder / above))
        found = content_hash(path)
        if found and name in files and (found == hashes[name] or before.get(name) == hashes[name]):
            continue
        if found and found == before.get(name):
            path.unlink()
        elif os.path.lexists(path):
            moved.append(move_aside(path))
        if name in files:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name][0])
            if files[name][1]:
                path.chmod(path.stat().st_mode | 0o100)
        else:
            with suppress(OSError):
                os.removedirs(path.parent)  # those that are empty now
    _write_record(folder, key, hashes)
    return True


def _record(folder: Path) -> dict[str, Any]:
    """Empty unless it is one that we could have written."""
    with suppress(OSError, ValueError):
        match None if folder.is_symlink() else json.loads((folder / COLLECTED).read_bytes()):
            case {"person": str(person), "files": dict(files)} if not any(
                Path(name).anchor or ".." in Path(name).parts for name in files
            ):
                return {"person": person, "files": files}
    return {}


def _write_record(folder: Path, key: str, hashes: dict[str, str]) -> None:
    (folder / COLLECTED).unlink(missing_ok=True)
    (folder / COLLECTED).write_text(json.dumps({"person": key, "files": hashes}), encoding="utf-8")
