"""Finds the controllers that a user asked for by path or by name, and gives each a name for the leaderboard."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli import bundled
from minesweep_cli.controllers.choosing import choose, is_a_courses_repository, is_course_bot
from minesweep_cli.controllers.files import MAX_DEPTH
from minesweep_cli.controllers.interfaces import (
    MAIN_SUFFIXES,
    NATIVE,
    NATIVE_FILE,
    Interface,
    interface_of,
    main_files_among,
    owner_of,
)
from minesweep_cli.controllers.manifests import Followed, Manifest, followed, speaks_for_its_folder
from minesweep_cli.controllers.naming import Naming, Reference, read_reference, unique_names
from minesweep_cli.controllers.spec import ControllerSpec, Parameters
from minesweep_cli.errors import InputError
from minesweep_cli.signatures import is_environment
from minesweep_cli.temporary import TemporaryFolder
from minesweep_cli.text import as_an_argument, command_line, listed, natural_order, one_line, short_path
from minesweep_cli.worker.loading import unknown_parameter

if TYPE_CHECKING:
    from minesweep_cli.controllers.revision import Revision

# A file with one of these suffixes may be all that a person handed in. A YAML file is more likely the organiser's.
_SUBMISSION_SUFFIXES = tuple({".zip", *MAIN_SUFFIXES} - {".yaml", ".yml"})
_HIDDEN_PREFIXES = (".", "__")
_MAX_NAMES_IN_A_NOTICE = 20
_MAX_PATHS_IN_A_COMMAND = 5


class NoController(InputError):
    """Raised when a path holds no controller, either on disk or at the git revision that the user named."""


class _Found(NamedTuple):
    """A controller's main file, as a search found it."""

    file: Path  # For a git revision, this file lies in a temporary copy.
    typed_file: Path  # This is the same file below the path that the user typed. For a revision, it need not exist.
    reference: Reference
    revision: "Revision | None" = None


class Finder(ExitStack):
    """Finds controllers. Use it in a `with` block, whose end deletes the temporary copies of git revisions."""

    def __init__(self, notice: Callable[[str], None]) -> None:
        super().__init__()
        self._notice = notice

    def each(self, sources: Sequence[str], *, compared: bool = False) -> list[ControllerSpec]:
        """Return exactly one controller for each source.

        A source is the path of a main file, the path of its folder, or the name of a bundled controller. If `compared`
        is true, each controller imports packages from its own repository, in preference to their installed versions.
        """
        found = []
        for source in sources:
            candidates = self._find(source, wants_one=True)
            if len(candidates) > 1:
                raise InputError(
                    f"{source}: holds {len(candidates)} controllers; name one, or use `minesweep tournament`"
                )
            found += candidates
        return self._specs(found, compared=compared)

    def all(self, sources: Sequence[str], default: Sequence[str] = ()) -> list[ControllerSpec]:
        """Return all controllers at or below the paths in `sources`, which may also name bundled controllers.

        If `sources` is empty, return the controllers in ./controllers. If there are none, use `default` as the sources.
        If `default` is empty too, return all bundled controllers.
        """
        if not sources:
            if _search("controllers", deep=True):
                sources = ["controllers"]
                self._tell_of_controllers_nearby("those in ./controllers", sources)
            elif not default:
                self._tell_of_controllers_nearby("the bundled controllers", list(bundled.controllers()))
        found = []
        for source in sources or default:
            found += self._find(source, wants_one=False)
        if not found:
            found = [_Found(file, file, Reference(name)) for name, file in bundled.controllers().items()]
        distinct = {(each.typed_file, each.reference.variant): each for each in found}
        return self._specs(list(distinct.values()), compared=False)

    def _tell_of_controllers_nearby(self, who_plays: str, sources: Sequence[str]) -> None:
        """Tell a user who named no controller that those in the working folder, or just below it, do not play."""
        here = Path.cwd()
        if controllers_in(here, deep=False):
            names, paths = [here.name], ["."]
        else:
            visible = [folder.name for folder in here.glob("*/") if not folder.name.startswith(_HIDDEN_PREFIXES)]
            names = [name for name in visible if name != "controllers" and controllers_in(here / name, deep=False)]
            names.sort(key=natural_order)
            paths = list(map(as_an_argument, names)) if len(names) <= _MAX_PATHS_IN_A_COMMAND else ["."]
        if names:
            notice = one_line(f"No controller was named, so only {who_plays} play. To add {listed(names)}:")
            command = command_line(["minesweep", "tournament", *dict.fromkeys([*paths, *sources])])
            self._notice(f"{notice}\n  {command}")

    def _find(self, source: str, *, wants_one: bool) -> list[_Found]:
        """Return the main files of the controllers at `source`, which is a path or a name as the user typed it.

        Raise NoController if there are none.
        """
        reference = read_reference(source)
        if not reference.revision:
            files = self._main_files(reference.path, source, wants_one=wants_one)
            if not files:
                raise _nothing_in(reference.path)
            return [_Found(file, file, reference) for file in files]
        revision, copy = self._check_out(reference, source)
        files = self._main_files(str(copy), source, wants_one=wants_one)
        if not files:
            raise NoController(f"{source}: that revision has no controller there; check the path")
        typed = Path(os.path.abspath(reference.path))
        return [_Found(file, typed / file.relative_to(copy), reference, revision) for file in files]

    def _main_files(self, place: str, source: str, *, wants_one: bool) -> list[Path]:
        """Return the main files that are to play from the file or folder `place`. Notices call that place `source`."""
        if wants_one:
            at_the_top = _search(place, deep=False)
            # A course bot at the top is often an old copy of the real one, which lies in the course's folders below.
            if at_the_top and not any(map(is_course_bot, at_the_top)):
                return at_the_top
        files = _search(place, deep=True)
        if not files:
            return []
        root = Path(os.path.abspath(place))
        if wants_one:
            files = self._chosen(files, files, root, source)
            return [file for file in files if file.parent == root] or files
        files = self._without_spare_course_bots(files, root, source)
        self._tell_of_empty_submissions(files, root, source)
        return files

    def _without_spare_course_bots(self, files: list[Path], root: Path, source: str) -> list[Path]:
        """Return a tournament's main files, without the spare bots of each person who took a university course.

        A course bot is spare if it is the course's untouched starter code, or an old copy of the person's real bot.
        Other kinds of controller are all kept, since an author who keeps an `old/bot` means it to play.
        """
        if len(files) < 2:
            return files
        course_bots = [file for file in files if is_course_bot(file)]
        if is_a_courses_repository(root, files):
            return self._chosen(files, course_bots, root, source)
        bots_by_person: dict[str, list[Path]] = {}
        for file in course_bots:
            bots_by_person.setdefault(file.relative_to(root).parts[0], []).append(file)
        for person, bots in bots_by_person.items():
            files = self._chosen(files, bots, root / person, os.path.join(source, person))
        return files

    def _chosen(self, files: list[Path], candidates: list[Path], submission: Path, label: str) -> list[Path]:
        """Choose among `candidates`, the bots of one submission, and return `files` without the rejected candidates.

        If any candidate is rejected, the user gets a notice that begins with `label`.
        """
        choice = choose(candidates, submission)
        if choice.passed_over:
            self._notice(one_line(f"{label}: {choice.notice(submission)}."))
        return [file for file in files if file not in choice.passed_over]

    def _tell_of_empty_submissions(self, files: Sequence[Path], root: Path, source: str) -> None:
        """Tell the user which submissions in a folder hold no controller, and so are not on the leaderboard."""
        names = _submissions_without_a_controller(files, root)
        if not names:
            return
        notice = f"{source}: no controller found in {listed(names, _MAX_NAMES_IN_A_NOTICE)}."
        if any("." in name for name in names):  # Some are files, such as zips, which `collect` would unpack.
            notice += " `minesweep collect` gives everyone a row."
        self._notice(one_line(notice))

    def _check_out(self, reference: Reference, source: str) -> tuple["Revision", Path]:
        """Check out the reference's path, at its git revision, into a temporary folder.

        Return the revision and the path of the copy.
        """
        from minesweep_cli.controllers.revision import Revision  # A run without a revision need not import it.

        path = Path(os.path.realpath(reference.path))
        revision = Revision(path, reference.revision, self._temporary_folder(), source)
        inside = PurePosixPath(path.relative_to(revision.top).as_posix())
        is_file = str(inside) in revision.files
        revision.write(inside.parent if is_file else inside)
        return revision, revision.copy / inside

    def _temporary_folder(self) -> Path:
        return self.enter_context(closing(TemporaryFolder())).path

    def _specs(self, found: Sequence[_Found], *, compared: bool) -> list[ControllerSpec]:
        """Return a controller with a unique name for each main file that was found.

        If a main file is a manifest that points to another file, the controller plays from that other file.
        """
        targets = [followed(each.file) for each in found]
        names = unique_names(list(map(_naming, found, targets)))
        controllers = list(map(_spec, names, found, targets))
        if not compared and not any(each.revision for each in found):
            return controllers
        from minesweep_cli.controllers.repository import with_own_packages  # A plain run need not import it.

        return [
            with_own_packages(controller, each.revision, self._temporary_folder, self._notice)
            for controller, each in zip(controllers, found, strict=True)
        ]


def holds_a_controller(home: str) -> bool:
    """Tell whether a controller still exists at `home`, a path that was recorded in a results file.

    The path must be either a file, or a folder that directly contains a controller's main file.
    """
    return os.path.isfile(home) or (os.path.isdir(home) and bool(_search(home, deep=False)))


def controllers_in(root: Path, *, deep: bool) -> list[Path]:
    """Return the main files of the controllers in a folder. If `deep` is true, search its subfolders too."""
    files: list[Path] = []
    spoken_for = None  # A manifest in this folder says what plays, so the folders below it are skipped.
    for folder, names in _searched_folders(root):
        if spoken_for and folder.is_relative_to(spoken_for):
            continue
        found = [folder / name for name in names if speaks_for_its_folder(folder / name)][:1]
        if found:
            spoken_for = folder
        else:
            found = main_files_among(folder, names)
        if not deep:
            return found
        files += found
    return files


def _searched_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield `root` and each folder below it, together with the names of that folder's files.

    Folders whose names begin with `.` or `__` are skipped, as are virtual environments, `node_modules` and .NET's build
    output.
    """
    for path, subfolders, files in os.walk(root):
        folder = Path(path)
        skipped = {"node_modules"}
        if any(name.endswith(".cs") for name in files):
            skipped |= {"bin", "obj"}
        # `os.walk` enters only the folders that stay in `subfolders`.
        if len(folder.parts) - len(root.parts) >= MAX_DEPTH:
            subfolders.clear()
        visible = [name for name in subfolders if not name.startswith(_HIDDEN_PREFIXES) and name not in skipped]
        subfolders[:] = sorted((name for name in visible if not is_environment(folder / name)), key=natural_order)
        yield folder, sorted(files, key=natural_order)


def _search(source: str, *, deep: bool) -> list[Path]:
    """Return the main files that `source` stands for. It is a file, a folder or a bundled controller's name.

    `source` is taken as a bundled name only if no controller is found at that path.
    """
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
    # The organiser made the links at the top of a folder of submissions, so only those links are followed.
    is_one_controller = any(file.parent == path for file in files)
    if deep and not is_one_controller and os.access(path, os.R_OK):
        for link in sorted(entry for entry in path.iterdir() if os.path.islink(entry) and os.path.isdir(entry)):
            files += controllers_in(link, deep=True)
    if not files and source in bundled.controllers():
        return [bundled.controllers()[source]]
    return files


def _submissions_without_a_controller(files: Sequence[Path], root: Path) -> list[str]:
    """Return the names of the submissions in `root` that hold none of these main files."""
    is_folder_of_submissions = all(root in file.parent.parents for file in files)
    if not is_folder_of_submissions:
        return []
    with_a_controller = {file.relative_to(root).parts[0] for file in files}
    names = []
    for name in os.listdir(root):
        is_submission = os.path.isdir(root / name) or name.lower().endswith(_SUBMISSION_SUFFIXES)
        if is_submission and not name.startswith(_HIDDEN_PREFIXES) and name not in with_a_controller:
            names.append(name)
    return sorted(names, key=natural_order)


def _nothing_in(source: str) -> NoController:
    """Return the error for a path that holds no controller. The error's advice depends on what the path contains."""
    if not os.path.isdir(source):
        names = ", ".join(bundled.controllers())
        return NoController(f"{source}: no such file or folder; the bundled controllers are {names}")
    submissions = [name for name in os.listdir(source) if name.lower().endswith(_SUBMISSION_SUFFIXES)]
    scripts = [file.name for file in sorted(Path(source).glob("*.py*")) if file.is_file()]
    if len(submissions) > 3 or any(Path(source).glob("*.zip")):
        advice = "if it holds submissions, use `minesweep collect`"
    elif scripts:
        advice = f"rename your controller's file ({', '.join(scripts[:3])}?)"
    else:
        advice = "`minesweep new` makes one"
    return NoController(f"{source}: no {NATIVE_FILE} in this folder; {advice}")


def _naming(found: _Found, target: Followed) -> Naming:
    # A contest entry that shares its folder is named as if it had a subfolder with its author's name.
    folder = found.typed_file.parent / owner_of(found.file)
    if folder.name == "include":  # A header in a project's `include` or `src/include` is named after the project.
        folder = folder.parent.parent if folder.parent.name == "src" else folder.parent
    return Naming(folder, target.manifest.name, found.reference.suffix)


def _spec(name: str, found: _Found, target: Followed) -> ControllerSpec:
    """Return the controller for a main file that was found.

    `target` holds the file that really plays. This differs from the main file if a manifest points to another file.
    """
    interface = interface_of(target.file) or NATIVE
    parameters = found.reference.parameters()
    typed_folder = found.typed_file.parent
    is_bundled = target.file in bundled.controllers().values()
    if is_bundled and not os.path.exists(target.file.parent.name):
        source = target.file.parent.name
    elif interface == NATIVE or target.file != found.file:
        source = short_path(typed_folder)
    else:
        source = short_path(found.typed_file)
    if is_bundled:
        location = ""
    elif owner_of(found.file):
        location = os.path.realpath(found.typed_file)
    else:
        location = os.path.realpath(typed_folder)
    return ControllerSpec(
        name=name,
        path=target.file,
        source=source + found.reference.suffix,
        interface=interface,
        command=target.manifest.command,
        build=target.manifest.build,
        shares_folder=bool(owner_of(target.file)),
        problem=target.manifest.problem or _problem_with(parameters, interface, target.manifest),
        parameters=parameters,
        location=location,
        origin=os.path.realpath(typed_folder / os.path.relpath(target.file.parent, found.file.parent)),
        variant=found.reference.variant,
    )


def _problem_with(parameters: Parameters, interface: Interface, manifest: Manifest) -> str:
    """Return the message for a parameter that the controller is known not to take, or "" if there is none."""
    if not interface.takes_parameters:
        return unknown_parameter(dict(parameters), ())
    if manifest.parameters is not None:
        return unknown_parameter(dict(parameters), manifest.parameters)
    return ""  # A Python controller's parameters are checked as it loads.
