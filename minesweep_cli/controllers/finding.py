"""From what the user typed to named controllers."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.controllers.interfaces import NATIVE_FILE, controllers_among, interface_of, owner_of, read_command
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.text import natural_order, one_line, short_path

MAX_DEPTH = 20


def find_each(sources: Sequence[str]) -> list[ControllerSpec]:
    """Exactly one controller for each source: a file, its folder, or a bundled name."""
    return _named([_find_one(source) for source in sources])


def _find_one(source: str) -> Path:
    files = _search(source, deep=False) or _search(source, deep=True)
    if len(files) > 1:
        raise InputError(f"{source}: holds {len(files)} controllers; name one, or use `minesweep tournament`")
    if not files:
        raise _nothing_in(source)
    return files[0]


def find_all(sources: Sequence[str], notice: Callable[[str], None]) -> list[ControllerSpec]:
    """The controllers in and below `sources`; by default those in ./controllers, else the bundled ones."""
    if not sources and not _search("controllers", deep=True):
        return _named(list(bundled.controllers().values()))
    files: list[Path] = []
    for source in sources or ["controllers"]:
        if not (found := _search(source, deep=True)):
            raise _nothing_in(source)
        files += found
        if missed := _folders_without(found, source):
            more = f" and {len(missed) - 20} more" if len(missed) > 20 else ""
            notice(one_line(f"{source}: no controller found in {', '.join(missed[:20])}{more}."))
    return _named(list(dict.fromkeys(files)))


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
    # Links at the top of a folder of submissions are the organiser's, and are followed. Those in a submission are not.
    is_one_controller = any(file.parent == path for file in files)
    if deep and not is_one_controller and os.access(path, os.R_OK):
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


def _named(files: Sequence[Path]) -> list[ControllerSpec]:
    """Each is named by its folder, with as many parents as tell it from the others."""
    places = {file: _place(file.parent / owner_of(file)) for file in files}
    depth = dict.fromkeys(files, 1)
    while True:
        names = {file: "/".join(places[file][-depth[file] :]) for file in depth}
        taken = Counter(names.values())
        clashing = [file for file in depth if taken[names[file]] > 1 and depth[file] < len(places[file])]
        if not clashing:
            break
        for file in clashing:
            depth[file] += 1
    controllers, seen = [], Counter[str]()
    for file in files:
        name = os.fsencode(names[file]).decode(errors="replace")
        seen[name] += 1
        controllers.append(_spec(name if seen[name] == 1 else f"{name}#{seen[name]}", file))
    return controllers


def _place(folder: Path) -> tuple[str, ...]:
    """Below the working folder, a name must not depend on what that is called: it differs from machine to machine."""
    here = Path.cwd()
    return folder.relative_to(here).parts if here in folder.parents else folder.parts[1:] or folder.parts


def _spec(name: str, file: Path) -> ControllerSpec:
    interface = interface_of(file) or "native"
    if file in bundled.controllers().values() and not os.path.exists(file.parent.name):
        source = file.parent.name
    else:
        source = short_path(file.parent if interface == "native" else file)
    controller = ControllerSpec(
        name=name, path=file, source=source, interface=interface, shares_folder=bool(owner_of(file))
    )
    if not os.path.isfile(file):
        return controller._replace(problem="it is not an ordinary file; replace it with the file itself")
    if controller.interface != "command":
        return controller
    try:
        return controller._replace(command=read_command(file))
    except InputError as error:  # one broken entry must not stop a tournament
        return controller._replace(problem=str(error))
