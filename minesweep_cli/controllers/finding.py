"""From what the user typed to named controllers."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli import bundled
from minesweep_cli.controllers.choosing import choose, is_a_courses_repository, is_course_bot
from minesweep_cli.controllers.files import MAX_DEPTH
from minesweep_cli.controllers.interfaces import (
    NATIVE_FILE,
    Manifest,
    controllers_among,
    followed,
    interface_of,
    owner_of,
    speaks_for_its_folder,
)
from minesweep_cli.controllers.naming import Reference, read_reference, unique_names
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.temporary import TemporaryFolder
from minesweep_cli.text import command_line, natural_order, one_line, short_path
from minesweep_cli.worker.loading import unknown_parameter

if TYPE_CHECKING:
    from minesweep_cli.controllers.repository import Revision


_HANDED_IN = (".zip", ".py", ".java", ".cpp", ".cs")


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
        files = [] if all_depths else _search(place, deep=False)
        if not files or any(map(is_course_bot, files)):  # an older copy of a course bot often lies at the top
            files = self._without_skeletons(_search(place, deep=True), place, source, is_one=not all_depths)
        if not files:
            raise (
                NoController(f"{source}: that revision has no controller there; check the path")
                if revision
                else _nothing_in(place)
            )
        if all_depths and (missed := _folders_without(files, place)):
            more = f" and {len(missed) - 20} more" if len(missed) > 20 else ""
            advice = " `minesweep collect` gives everyone a row." * any("." in name for name in missed)
            self._notice(one_line(f"{source}: no controller found in {', '.join(missed[:20])}{more}.{advice}"))
        if not revision:
            return [_Found(file, file, reference) for file in files]
        typed = Path(os.path.abspath(reference.path))
        return [_Found(file, typed / file.relative_to(place), reference, revision) for file in files]

    def _without_skeletons(self, files: list[Path], place: str, source: str, *, is_one: bool) -> list[Path]:
        """In a tournament only course bots are passed over: an author's `old/bot` is there to play."""
        root = Path(os.path.abspath(place))
        if len(files) < 2:
            return files
        is_whole = is_one or is_a_courses_repository(root, files)
        submissions: dict[Path, list[Path]] = {}
        for file in files if is_one else filter(is_course_bot, files):
            submissions.setdefault(root if is_whole else root / file.relative_to(root).parts[0], []).append(file)
        for folder, found in submissions.items():
            if (choice := choose(found, folder)).passed_over:
                name = source if is_whole else os.path.join(source, folder.name)
                self._notice(one_line(f"{name}: {choice.notice(folder)}."))
                files = [file for file in files if file not in choice.passed_over]
        at_the_top = [file for file in files if file.parent == root]
        return at_the_top if is_one and at_the_top else files

    def _checked_out(self, reference: Reference, source: str) -> tuple[str, "Revision"]:
        from minesweep_cli.controllers.repository import Revision

        path = Path(os.path.realpath(reference.path))
        revision = Revision(path, reference.revision, self._temporary_folder(), source)
        inside = PurePosixPath(path.relative_to(revision.top).as_posix())
        revision.write(inside.parent if str(inside) in revision.files else inside)
        return str(revision.copy / inside), revision

    def _temporary_folder(self) -> Path:
        return self.enter_context(closing(TemporaryFolder())).path

    def _specs(self, found: Sequence[_Found], compared: bool) -> list[ControllerSpec]:
        plays = [followed(each.file) for each in found]
        places = [
            (each.named.parent / owner_of(each.file), manifest.name, each.reference.suffix)
            for each, (_, manifest) in zip(found, plays, strict=True)
        ]
        controllers = [_spec(*each) for each in zip(unique_names(places), found, plays, strict=True)]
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


def controllers_in(root: Path, *, deep: bool) -> list[Path]:
    files: list[Path] = []
    spoken_for = None
    for folder, names in _searched_folders(root):
        if not (spoken_for and folder.is_relative_to(spoken_for)):
            files += (found := controllers_among(folder, names))
            spoken_for = folder if found and speaks_for_its_folder(found[0]) else None
        if not deep:
            break
    return files


def _searched_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield each folder under `root` with its files' names, but no hidden folders, packages or .NET build output."""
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
        if path.suffix.lower() == ".zip":
            raise InputError(
                f"{source}: is a zip; unpack it with `minesweep collect {command_line([source])} --into class`"
            )
        if not interface_of(path):
            raise InputError(f"{source}: a controller's file must be named {NATIVE_FILE}; rename it")
        return [path]
    files = controllers_in(path, deep=deep)
    # Links at the top of a folder of submissions are the organiser's, and are followed. Those in a submission are not.
    is_one_controller = any(file.parent == path for file in files)
    if deep and not is_one_controller and os.access(path, os.R_OK):
        for link in sorted(entry for entry in path.iterdir() if os.path.islink(entry) and os.path.isdir(entry)):
            files += controllers_in(link, deep=True)
    if not files and source in bundled.controllers():
        return [bundled.controllers()[source]]
    return files


def _folders_without(files: Sequence[Path], source: str) -> list[str]:
    """Among submissions, those that get no row."""
    root = Path(os.path.abspath(source))
    if any(file.parent == root or not file.is_relative_to(root) or file == root for file in files):
        return []
    taken = {file.relative_to(root).parts[0] for file in files}
    visible = (name for name in os.listdir(root) if not name.startswith((".", "__")))
    names = (name for name in visible if os.path.isdir(root / name) or name.lower().endswith(_HANDED_IN))
    return sorted(set(names) - taken, key=natural_order)


def _nothing_in(source: str) -> NoController:
    if not os.path.isdir(source):
        names = ", ".join(bundled.controllers())
        return NoController(f"{source}: no such file or folder; the bundled controllers are {names}")
    if len([name for name in os.listdir(source) if name.lower().endswith(_HANDED_IN)]) > 3 or any(
        Path(source).glob("*.zip")
    ):
        return NoController(
            f"{source}: no {NATIVE_FILE} in this folder; if it holds submissions, use `minesweep collect`"
        )
    scripts = [file.name for file in sorted(Path(source).glob("*.py*")) if file.is_file()]
    mend = f"rename your controller's file ({', '.join(scripts[:3])}?)" if scripts else "`minesweep new` makes one"
    return NoController(f"{source}: no {NATIVE_FILE} in this folder; {mend}")


def _spec(name: str, found: _Found, plays: tuple[Path, Manifest]) -> ControllerSpec:
    (_, named, reference, _), (file, manifest) = found, plays
    interface = interface_of(file) or "native"
    is_bundled = file in bundled.controllers().values()
    if is_bundled and not os.path.exists(file.parent.name):
        source = file.parent.name
    else:
        source = short_path(named.parent if interface == "native" or file != found.file else named)
    parameters = reference.parameters()
    known = () if interface in ("dotnet", "uci_java", "uci_cpp") else manifest.parameters  # Python says so as it loads
    return ControllerSpec(
        name=name,
        path=file,
        source=source + reference.suffix,
        interface=interface,
        command=manifest.command,
        shares_folder=bool(owner_of(file)),
        problem=manifest.problem or ("" if known is None else unknown_parameter(dict(parameters), known)),
        parameters=parameters,
        location="" if is_bundled else os.path.realpath(named if owner_of(found.file) else named.parent),
        origin=os.path.realpath(named.parent / os.path.relpath(file.parent, found.file.parent)),
        variant=reference.variant,
    )
