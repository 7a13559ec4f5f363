"""Finds controllers by their file names, and names them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.referee.settings import Entrant
from minesweep_cli.text import natural_order

FILE_NAME = "minesweeper_controller.py"


def find_one(source: str) -> Path:
    """The file of the controller that `source` names: a file, its folder, or a bundled name."""
    files = _search(source, deep=False) or _search(source, deep=True)
    if len(files) > 1:
        raise InputError(f"{source}: holds {len(files)} controllers; name one, or use `minesweep tournament`")
    if not files:
        raise _nothing_in(source)
    return files[0]


def find_all(sources: Sequence[str]) -> list[Path]:
    """The controllers in and below `sources`; by default those in ./controllers, else the bundled ones."""
    if not sources:
        nearby = _search("controllers", deep=True) if os.path.isdir("controllers") else []
        return nearby or list(bundled.controllers().values())
    files: list[Path] = []
    for source in sources:
        if not (found := _search(source, deep=True)):
            raise _nothing_in(source)
        files += found
    return list(dict.fromkeys(files))


def name_entrants(files: Sequence[Path]) -> list[Entrant]:
    """Each is named by its folder, with as many parents as tell it from the others."""
    places = {file: file.parent.parts for file in files}
    depth = dict.fromkeys(files, 1)
    while True:
        names = {file: "/".join(places[file][-depth[file] :]) for file in depth}
        taken = Counter(names.values())
        clashing = [file for file in depth if taken[names[file]] > 1 and depth[file] < len(places[file]) - 1]
        if not clashing:
            break
        for file in clashing:
            depth[file] += 1
    entrants, seen = [], Counter[str]()
    for file in files:
        name = os.fsencode(names[file]).decode(errors="replace")
        seen[name] += 1
        entrants.append(Entrant(name if seen[name] == 1 else f"{name}#{seen[name]}", file))
    return entrants


def own_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder under `root` with its files' names, without hidden folders and installed packages."""
    visited = set()
    for folder, folders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited or ("pyvenv.cfg" in files and folder != str(root)):
            folders.clear()
            continue
        visited.add(real)
        kept = (name for name in folders if not name.startswith((".", "__")) and name != "node_modules")
        folders[:] = sorted(kept, key=natural_order)
        yield Path(folder), sorted(files, key=natural_order)


def _search(source: str, *, deep: bool) -> list[Path]:
    path = Path(os.path.abspath(source))
    if os.path.isfile(path):
        if path.name != FILE_NAME:
            raise InputError(f"{source}: a controller's file must be named {FILE_NAME}; rename it")
        return [path]
    files: list[Path] = []
    for folder, names in own_folders(path):
        files += _controllers_among(folder, names)
        if not deep:
            break
    if not files and source in bundled.controllers():
        return [bundled.controllers()[source]]
    return files


def _controllers_among(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / name for name in names if name == FILE_NAME]


def _nothing_in(source: str) -> InputError:
    if not os.path.isdir(source):
        names = ", ".join(bundled.controllers())
        return InputError(f"{source}: no such file or folder; the bundled controllers are {names}")
    scripts = [file.name for file in sorted(Path(source).glob("*.py*")) if file.is_file()]
    mend = f"rename your controller's file ({', '.join(scripts[:3])}?)" if scripts else "`minesweep new` makes one"
    return InputError(f"{source}: no {FILE_NAME} in this folder; {mend}")
