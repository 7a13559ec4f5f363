"""Finds the files of controllers."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.text import natural_order, one_line
from minesweep_cli.tournament.interfaces import NATIVE_FILE, controllers_among, interface_of

MAX_DEPTH = 20


def find_one(source: str) -> Path:
    """The file of the controller that `source` names: a file, its folder, or a bundled name."""
    files = _search(source, deep=False) or _search(source, deep=True)
    if len(files) > 1:
        raise InputError(f"{source}: holds {len(files)} controllers; name one, or use `minesweep tournament`")
    if not files:
        raise _nothing_in(source)
    return files[0]


def find_all(sources: Sequence[str], notice: Callable[[str], None]) -> list[Path]:
    """The controllers in and below `sources`; by default those in ./controllers, else the bundled ones."""
    if not sources and not _search("controllers", deep=True):
        return list(bundled.controllers().values())
    files: list[Path] = []
    for source in sources or ["controllers"]:
        if not (found := _search(source, deep=True)):
            raise _nothing_in(source)
        files += found
        if missed := _folders_without(found, source):
            more = f" and {len(missed) - 20} more" if len(missed) > 20 else ""
            notice(one_line(f"{source}: no controller found in {', '.join(missed[:20])}{more}."))
    return list(dict.fromkeys(files))


def own_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder under `root` with its files' names, but no hidden folders, packages or .NET build output."""
    for folder, folders, files in os.walk(root):
        if "pyvenv.cfg" in files and folder != str(root):
            folders.clear()
            continue
        skipped = {"node_modules", *(("bin", "obj") if any(name.endswith(".cs") for name in files) else ())}
        kept = (name for name in folders if not name.startswith((".", "__")) and name not in skipped)
        too_deep = len(Path(folder).parts) - len(root.parts) >= MAX_DEPTH
        folders[:] = [] if too_deep else sorted(kept, key=natural_order)
        yield Path(folder), sorted(files, key=natural_order)


def _search(source: str, *, deep: bool) -> list[Path]:
    path = Path(os.path.abspath(source))
    if os.path.isfile(path):
        if not interface_of(path):
            raise InputError(f"{source}: a controller's file must be named {NATIVE_FILE}; rename it")
        return [path]
    files: list[Path] = []
    for folder, names in own_folders(path):
        files += controllers_among(folder, names)
        if not deep:
            break
    is_an_entry = any(file.parent == path for file in files)
    if deep and not is_an_entry and os.access(path, os.R_OK):  # the organiser's links are followed, an entrant's not
        for link in sorted(entry for entry in path.iterdir() if os.path.islink(entry) and os.path.isdir(entry)):
            files += [file for folder, names in own_folders(link) for file in controllers_among(folder, names)]
    if not files and source in bundled.controllers():
        return [bundled.controllers()[source]]
    return files


def _folders_without(files: Sequence[Path], source: str) -> list[str]:
    """Among submissions, those that get no row."""
    root = Path(os.path.abspath(source))
    if any(file.parent == root or not file.is_relative_to(root) or file == root for file in files):
        return []
    taken = {file.relative_to(root).parts[0] for file in files}
    names = (name for name in os.listdir(root) if not name.startswith((".", "__")) and os.path.isdir(root / name))
    return sorted(set(names) - taken, key=natural_order)


def _nothing_in(source: str) -> InputError:
    if not os.path.isdir(source):
        names = ", ".join(bundled.controllers())
        return InputError(f"{source}: no such file or folder; the bundled controllers are {names}")
    scripts = [file.name for file in sorted(Path(source).glob("*.py*")) if file.is_file()]
    mend = f"rename your controller's file ({', '.join(scripts[:3])}?)" if scripts else "`minesweep new` makes one"
    return InputError(f"{source}: no {NATIVE_FILE} in this folder; {mend}")
