"""Files as git has them at a revision, and the packages that a controller imports from its own repository.

A revision is written to a temporary folder through an index of its own, so the working tree and its index stay as
they are.
"""

import filecmp
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from minesweep_cli.controllers.sources import imported_names
from minesweep_cli.errors import InputError
from minesweep_cli.text import short_path

_OURS = "minesweep_cli"


class Revision:
    def __init__(self, path: Path, revision: str, temporary: Path, typed: str) -> None:
        """`path` is real and absolute, and need not exist any more."""
        self._typed, self._index = typed, temporary / "index"
        self.top = next(folder for folder in (path, *path.parents) if folder.is_dir())
        self.top = Path(
            self._git(
                "rev-parse", "--show-toplevel", mend="no file has this name, and to read it as PATH@REVISION"
            ).strip()
        )
        self.copy = temporary / "tree" / self.top.name
        mend = f'git has no revision "{revision}"; check it, or fetch it if the clone is shallow'
        tree = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}", mend=mend)
        self._git("read-tree", tree.strip())
        entries = (entry.split("\t", 1) for entry in self._git("ls-files", "--stage", "-z").split("\0") if entry)
        self._modes = {name: facts.split()[0] for facts, name in entries}
        self.files = list(self._modes)

    def write(self, inside: PurePosixPath) -> Path:
        """Writes a file or a folder of the repository, and gives its place."""
        names = [name for name in self.files if PurePosixPath(name).is_relative_to(inside)]
        if submodule := next((name for name in names if self._modes[name] == "160000"), None):
            raise InputError(f"{self._typed}: {submodule} is a submodule; check the revision out, and name that folder")
        self._git("checkout-index", "--force", f"--prefix={self.copy.as_posix()}/", "-z", "--stdin", given=names)
        return self.copy / inside

    def _git(self, *arguments: str, given: Sequence[str] = (), mend: str = "") -> str:
        try:
            done = _git(self.top, arguments, given, {"GIT_INDEX_FILE": str(self._index)})
        except FileNotFoundError:
            raise InputError(
                f"{self._typed}: no such file or folder, and PATH@REVISION needs git; install it"
            ) from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ").partition("\n")[0]
            raise InputError(": ".join(filter(None, [self._typed, mend, said])))
        return os.fsdecode(done.stdout)


def with_own_packages(
    folder: Path, revision: Revision | None, *, temporary: Callable[[], Path], notice: Callable[[str], None], name: str
) -> Path:
    """A folder that plays the packages of the controller's repository where other copies of them are installed.

    Else two versions of a controller would import the same code, and no difference between them would show. Such
    packages are copied beside the controller, where Python looks first.
    """
    names = imported_names(folder.rglob("*.py"))
    top, files = (revision.copy, revision.files) if revision else (folder, None)
    home = folder
    for package in names:  # it grows as we go
        if package in sys.stdlib_module_names or (folder / package).exists() or (folder / f"{package}.py").exists():
            continue
        if not (installed := _installed(package)):
            continue
        if files is None:
            top, files = _working_tree(folder)
        if not (inside := _find(package, files, PurePosixPath(folder.relative_to(top).as_posix()))):
            continue
        own = revision.write(inside) if revision else top / inside
        names += [each for each in imported_names(_python_files(own)) if each not in names and package != _OURS]
        if package == _OURS:  # a worker has imported it before any controller's code runs
            if not _same(own / "solver", installed / "solver"):
                raise InputError(
                    f"{name} imports {_OURS}, whose solver in its repository is not the installed one; "
                    "play each version with its own minesweep and --out, and compare the two files"
                )
        elif not _same(own, installed):
            if home == folder and not revision:
                home = shutil.copytree(folder, temporary() / folder.name, symlinks=True, ignore=_left_behind)
            if own.is_dir():
                shutil.copytree(own, home / own.name, symlinks=True, ignore=_left_behind)
            else:
                shutil.copy(own, home)
            notice(f"{name} plays with its repository's {inside}, not the {package} in {short_path(installed.parent)}.")
    return home


def _git(
    folder: Path, arguments: Sequence[str], given: Sequence[str] = (), env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    # Inside a hook, these name the hook's repository, and relative to its folder.
    inherited = {
        key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    command = ["git", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", *arguments]
    names = b"".join(os.fsencode(name) + b"\0" for name in given)
    return subprocess.run(command, cwd=folder, input=names, capture_output=True, env=inherited | (env or {}))


def _working_tree(folder: Path) -> tuple[Path, list[str]]:
    """The top of a controller's repository, and the Python files in it that might be packages."""
    above = [folder, *folder.parents]
    repository = next((each for each in above if (each / ".git").exists()), None)
    top = repository or (Path.cwd() if Path.cwd() in above else folder)
    patterns = ("*.py", "*/__init__.py", "src/*.py", "src/*/*.py")
    near = (file for each in above[: above.index(top) + 1] for pattern in patterns for file in each.glob(pattern))
    files = [file.relative_to(top).as_posix() for file in near]
    if repository and shutil.which("git"):
        listed = _git(top, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.py"]).stdout
        files += [name for name in os.fsdecode(listed).split("\0") if name and (top / name).exists()]
    return top, files


def _find(package: str, files: Sequence[str], controller: PurePosixPath) -> PurePosixPath | None:
    """The copy nearest to the controller. One without `__init__.py` counts only in a folder above it, or in `src`."""
    roots = {root for folder in controller.parents for root in (folder, folder / "src")}
    listed, found = set(files), set()
    for name in files:
        if "site-packages/" not in name and (part := re.match(rf"(.*/)?{package}(\.py$|(?=/.*\.py$))", name)):
            place = PurePosixPath(part[0])
            is_top_package = f"{place}/__init__.py" in listed and str(place.parent / "__init__.py") not in listed
            if (is_top_package or place.parent in roots) and not controller.is_relative_to(place):
                found.add(place)

    def distance(place: PurePosixPath) -> tuple[int, int, str]:
        steps_up = next(up for up, folder in enumerate(controller.parents) if place.is_relative_to(folder))
        return steps_up, len(place.parts), str(place)

    return min(found, key=distance, default=None)


def _installed(package: str) -> Path | None:
    try:
        spec = find_spec(package)  # for a top-level name, this runs none of its code
    except (ImportError, ValueError):
        return None
    place = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(os.path.realpath(place)) if place else None


def _python_files(place: Path) -> list[Path]:
    return sorted(place.rglob("*.py")) if place.is_dir() else [place]


def _same(own: Path, installed: Path) -> bool:
    def pairs(first: Path, second: Path, pattern: str) -> list[tuple[Path, Path]]:
        found = (file for file in first.rglob(pattern) if file.is_file() and file.suffix != ".pyc")
        return [(file, second / file.relative_to(first)) for file in found] if first.is_dir() else [(first, second)]

    both_ways = pairs(own, installed, "*") + pairs(installed, own, "*.py")
    return all(other.is_file() and filecmp.cmp(file, other, shallow=False) for file, other in both_ways)


def _left_behind(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name in (".git", "__pycache__") or Path(folder, name, "pyvenv.cfg").exists()]
