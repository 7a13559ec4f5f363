"""Lets a controller import a package from its own repository, even if another copy of that package is installed.

Suppose that a bot imports `brain` from its repository, and that `brain` is installed too. `compare bot@HEAD bot` would
then play the installed `brain` on both sides, and report no difference whatever had changed. So the repository's copy
is put beside the controller, where Python looks first.
"""

import filecmp
import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minesweep_cli.controllers.files import Bounds, with_files
from minesweep_cli.controllers.revision import Revision, run_git
from minesweep_cli.controllers.sources import imported_names
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.signatures import is_environment
from minesweep_cli.text import short_path

_OUR_PACKAGE = "minesweep_cli"
# In the folders above a controller, these patterns find the packages that git does not list.
_NEARBY_PATTERNS = ("*.py", "*/__init__.py", "src/*.py", "src/*/*.py")


class _Package(NamedTuple):
    """A package or single module that a controller's repository holds, and that is installed too."""

    name: str
    inside: PurePosixPath  # This is the path of the repository's copy, from the top of the repository.
    own: Path  # The repository's copy lies here on disk.
    installed: Path


def with_own_packages(
    controller: ControllerSpec,
    revision: Revision | None,
    new_folder: Callable[[], Path],
    notice: Callable[[str], None],
) -> ControllerSpec:
    """Copy packages from the controller's repository into its folder, and return the controller that plays from there.

    Only imported packages that differ from their installed versions are copied. To leave the user's working tree
    unchanged, a controller there is first copied to a temporary folder, which `new_folder` makes.
    """
    if not controller.location or controller.shares_folder:  # Bundled bots and lone C# files have no such packages.
        return controller
    differing = []
    for package in _imported_packages(controller, _Repository(controller.home, revision)):
        if package.name == _OUR_PACKAGE:
            _refuse_another_solver(controller, package)
        elif not _is_same(package.own, package.installed):
            differing.append(package)
    home = controller.home
    if differing and not revision:
        home = _copy_into(new_folder(), home)
    for package in differing:
        _copy_into(home, package.own)
        notice(
            f"{controller.name} plays with its repository's {package.inside}, "
            f"not the {package.name} in {short_path(package.installed.parent)}."
        )
    return controller._replace(path=home / controller.path.name)


class _Repository:
    """Finds packages in the repository that contains a controller's folder.

    It searches a git revision if it is given one, and otherwise the user's working tree.
    """

    def __init__(self, home: Path, revision: Revision | None) -> None:
        self._revision = revision
        self._top = revision.copy if revision else _top_of_working_tree(home)
        self._home = PurePosixPath(home.relative_to(self._top).as_posix())
        # These are the folders above the controller, the nearest first. If the controller's folder is the top of the
        # repository, the list holds only that folder.
        self._above = list(self._home.parents) or [self._home]

    def find(self, package: str) -> PurePosixPath | None:
        """Return the path of the copy of a package that lies nearest to the controller, or None if there is no copy.

        The path is relative to the top of the repository.
        """
        places = [place for place in _places_named(package, self._files) if not self._home.is_relative_to(place)]
        for folder in self._above:
            below = [place for place in places if place.is_relative_to(folder) and self._is_top_level(place)]
            if below:
                return min(below, key=lambda place: (len(place.parts), str(place)))
        return None

    def on_disk(self, inside: PurePosixPath) -> Path:
        """Return the path on disk of one of the repository's files or folders. For a git revision, write it first."""
        return self._revision.write(inside) if self._revision else self._top / inside

    def _is_top_level(self, place: PurePosixPath) -> bool:
        """Tell whether a folder or a Python file seems to be a top-level package or module, imported by name alone."""
        for folder in self._above:
            if place.parent in (folder, folder / "src"):
                return True
        return str(place / "__init__.py") in self._files and str(place.parent / "__init__.py") not in self._files

    @cached_property
    def _files(self) -> set[str]:
        """Return the files to search for packages, as paths relative to the top of the repository."""
        if self._revision:
            return set(self._revision.files)
        files: set[str] = set()
        for folder in (self._home, *self._home.parents):
            for pattern in _NEARBY_PATTERNS:
                files.update(file.relative_to(self._top).as_posix() for file in (self._top / folder).glob(pattern))
        if (self._top / ".git").exists() and shutil.which("git"):
            listed = run_git(self._top, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.py"]).stdout
            files.update(name for name in os.fsdecode(listed).split("\0") if name and (self._top / name).exists())
        return files


def _top_of_working_tree(home: Path) -> Path:
    """Return the top of the git repository that contains the folder `home`.

    Outside a repository, return the working folder if it contains `home`, and otherwise `home` itself.
    """
    for folder in (home, *home.parents):
        if (folder / ".git").exists():
            return folder
    return Path.cwd() if home.is_relative_to(Path.cwd()) else home


def _places_named(package: str, files: Collection[str]) -> set[PurePosixPath]:
    """Return the Python files and folders that have the package's name, apart from those in `site-packages`."""
    places: set[PurePosixPath] = set()
    for name in files:
        if package in name and name.endswith(".py") and "site-packages/" not in name:
            file = PurePosixPath(name)
            matches = [place for place in (file, *file.parents) if place.name in (package, f"{package}.py")]
            places.update(matches[:1])  # In `brain/brain/__init__.py`, the inner folder is the package.
    return places


def _imported_packages(controller: ControllerSpec, repository: _Repository) -> Iterator[_Package]:
    """Yield each package that the controller imports, and that is both installed and in the controller's repository.

    The imports of those packages are followed too.
    """
    home = controller.home
    listed = with_files(controller, Bounds(secrets={})).files.names
    names = _imports_of(home / name for name in (controller.path.name, *listed))
    for name in names:  # The list grows as the loop finds what each package imports in turn.
        is_beside_controller = (home / name).exists() or (home / f"{name}.py").exists()
        if name in sys.stdlib_module_names or is_beside_controller:
            continue
        installed = _installed_at(name)
        if not installed:
            continue
        inside = repository.find(name)
        if not inside:
            continue
        own = repository.on_disk(inside)
        if name != _OUR_PACKAGE:
            names += [each for each in _imports_of([own, *sorted(own.rglob("*.py"))]) if each not in names]
        yield _Package(name, inside, own, installed)


def _imports_of(paths: Iterable[Path]) -> list[str]:
    return imported_names(path for path in paths if path.suffix == ".py")


def _installed_at(package: str) -> Path | None:
    """Return the real path of the folder or file that `import package` would load, or None if there is none."""
    try:
        spec = find_spec(package)  # For a name without a dot, this runs none of the package's code.
    except (ImportError, ValueError):
        return None
    if not spec:
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(os.path.realpath(place)) if place else None


def _refuse_another_solver(controller: ControllerSpec, ours: _Package) -> None:
    """Raise InputError if the repository holds minesweep itself, with a solver other than the installed one.

    Our package cannot be replaced by a copy, since it is imported before any of the controller's code runs.
    """
    if not _is_same(ours.own / "solver", ours.installed / "solver"):
        raise InputError(
            f"{controller.name} imports {_OUR_PACKAGE}, whose solver in its repository is not the installed one; "
            "play each version with its own minesweep and --out, and compare the two files"
        )


def _is_same(own: Path, installed: Path) -> bool:
    """Tell whether two copies of a package are equal. The installed copy may hold extra data files."""
    if not own.is_dir() or not installed.is_dir():
        return own.is_file() and installed.is_file() and filecmp.cmp(own, installed, shallow=False)
    names = {file.relative_to(own) for file in own.rglob("*") if file.is_file() and file.suffix != ".pyc"}
    names |= {file.relative_to(installed) for file in installed.rglob("*.py") if file.is_file()}
    return all(_is_same(own / name, installed / name) for name in names)


def _copy_into(folder: Path, original: Path) -> Path:
    """Copy a file or a folder into `folder`, and return the path of the copy."""
    copy = folder / original.name
    if original.is_dir():
        shutil.copytree(original, copy, symlinks=True, ignore=_not_worth_copying)
    else:
        shutil.copy(original, copy)
    return copy


def _not_worth_copying(folder: str, names: list[str]) -> list[str]:
    # This only saves time. The run lists the copy's files afterwards, and that list decides what the controller gets.
    return [name for name in names if name in (".git", "__pycache__") or is_environment(Path(folder, name))]
