"""From what the user typed to named controllers."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli import bundled
from minesweep_cli.controllers.files import own_folders
from minesweep_cli.controllers.interfaces import NATIVE_FILE, controllers_among, interface_of, owner_of, read_manifest
from minesweep_cli.controllers.naming import Reference, read_reference, unique_names
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.text import natural_order, one_line, short_path
from minesweep_cli.worker.loading import unknown_parameter

if TYPE_CHECKING:
    from minesweep_cli.controllers.repository import Revision


class NoController(InputError):
    """The path, or the path at that revision, holds no controller."""


class _Found(NamedTuple):
    file: Path  # to play
    named: Path  # the same file under the path that was typed, where it may not exist
    reference: Reference
    revision: "Revision | None" = None


class Finder(ExitStack):
    """Use it in a `with` block: a controller from git is played in a temporary folder."""

    def __init__(self, notice: Callable[[str], None]) -> None:
        super().__init__()
        self._notice = notice

    def each(self, sources: Sequence[str], *, compared: bool = False) -> list[ControllerSpec]:
        """Exactly one controller for each source: a file, its folder, or a bundled name."""
        found = []
        for source in sources:
            some = self._find(source, all_depths=False)
            if len(some) > 1:
                raise InputError(f"{source}: holds {len(some)} controllers; name one, or use `minesweep tournament`")
            found += some
        return self._specs(found, compared)

    def all(self, sources: Sequence[str], default: Sequence[str] = ()) -> list[ControllerSpec]:
        """Those in and below `sources`. Without any: those in ./controllers, else `default`, else the bundled ones."""
        if not sources and _search("controllers", deep=True):
            sources = ["controllers"]
        found = [each for source in sources or default for each in self._find(source, all_depths=True)]
        found = found or [_Found(file, file, Reference(name)) for name, file in bundled.controllers().items()]
        distinct = {(each.named, each.reference.variant): each for each in found}
        return self._specs(list(distinct.values()), compared=False)

    def _find(self, source: str, *, all_depths: bool) -> list[_Found]:
        reference = read_reference(source)
        place, revision = self._checked_out(reference, source) if reference.revision else (reference.path, None)
        files = (not all_depths and _search(place, deep=False)) or _search(place, deep=True)
        if not files:
            raise (
                NoController(f"{source}: that revision has no controller there; check the path")
                if revision
                else _nothing_in(place)
            )
        if all_depths and (missed := _folders_without(files, place)):
            more = f" and {len(missed) - 20} more" if len(missed) > 20 else ""
            self._notice(one_line(f"{source}: no controller found in {', '.join(missed[:20])}{more}."))
        if not revision:
            return [_Found(file, file, reference) for file in files]
        typed = Path(os.path.abspath(reference.path))
        return [_Found(file, typed / file.relative_to(place), reference, revision) for file in files]

    def _checked_out(self, reference: Reference, source: str) -> tuple[str, "Revision"]:
        from minesweep_cli.controllers.repository import Revision

        path = Path(os.path.realpath(reference.path))
        revision = Revision(path, reference.revision, self._temporary_folder(), source)
        inside = PurePosixPath(path.relative_to(revision.top).as_posix())
        revision.write(inside.parent if str(inside) in revision.files else inside)
        return str(revision.copy / inside), revision

    def _temporary_folder(self) -> Path:
        from tempfile import TemporaryDirectory

        return Path(self.enter_context(TemporaryDirectory(prefix="minesweep-", ignore_cleanup_errors=True))).resolve()

    def _specs(self, found: Sequence[_Found], compared: bool) -> list[ControllerSpec]:
        names = unique_names([(each.named.parent / owner_of(each.file), each.reference.suffix) for each in found])
        controllers = [_spec(name, each) for name, each in zip(names, found, strict=True)]
        if compared or any(each.revision for each in found):
            from minesweep_cli.controllers.repository import with_own_packages

            for at, (controller, each) in enumerate(zip(controllers, found, strict=True)):
                if controller.location and not controller.shares_folder:
                    home = with_own_packages(
                        controller.home,
                        each.revision,
                        temporary=self._temporary_folder,
                        notice=self._notice,
                        name=controller.name,
                    )
                    controllers[at] = controller._replace(path=home / controller.path.name)
        return controllers


def holds_a_controller(home: str) -> bool:
    return os.path.isfile(home) or (os.path.isdir(home) and bool(_search(home, deep=False)))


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


def _nothing_in(source: str) -> NoController:
    if not os.path.isdir(source):
        names = ", ".join(bundled.controllers())
        return NoController(f"{source}: no such file or folder; the bundled controllers are {names}")
    scripts = [file.name for file in sorted(Path(source).glob("*.py*")) if file.is_file()]
    mend = f"rename your controller's file ({', '.join(scripts[:3])}?)" if scripts else "`minesweep new` makes one"
    return NoController(f"{source}: no {NATIVE_FILE} in this folder; {mend}")


def _spec(name: str, found: _Found) -> ControllerSpec:
    file, named, reference, _ = found
    interface, shares_folder = interface_of(file) or "native", bool(owner_of(file))
    is_bundled = file in bundled.controllers().values()
    if is_bundled and not os.path.exists(file.parent.name):
        source = file.parent.name
    else:
        source = short_path(named.parent if interface == "native" else named)
    controller = ControllerSpec(
        name=name,
        path=file,
        source=source + reference.suffix,
        interface=interface,
        shares_folder=shares_folder,
        parameters=reference.parameters(),
        location="" if is_bundled else os.path.realpath(named if shares_folder else named.parent),
        variant=reference.variant,
    )
    if not os.path.isfile(file):
        return controller._replace(problem="it is not an ordinary file; replace it with the file itself")
    known: Sequence[str] | None = () if interface == "dotnet" else None  # a Python controller says so as it loads
    if interface == "command":
        try:
            command, known = read_manifest(file)
        except InputError as error:  # one broken submission must not stop a tournament
            return controller._replace(problem=str(error))
        controller = controller._replace(command=command)
    return controller._replace(problem="" if known is None else unknown_parameter(dict(controller.parameters), known))
