"""Works out a controller's identity from the list of its files, and notices edits to those files during a run.

A results file stores the identity, so that a later run can tell whether the stored games are of the same code.
"""

import hashlib
import os
import posixpath
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from minesweep_cli.controllers.sources import imported_names, source_text
from minesweep_cli.controllers.spec import ControllerSpec, Identity
from minesweep_cli.errors import InputError
from minesweep_cli.signatures import file_hash, head_of
from minesweep_cli.text import short_path

# This is part of the identity of every controller that imports our solver. Raise it when the solver's choices change.
SOLVER_VERSION = 2

_REPORT_SUFFIXES = (".txt", ".json", ".csv", ".md", ".xml", ".html")
_MAX_NAMED_FILES = 1000  # A controller with more files gets a short hash for each top folder, not for each file.
# This matches `minesweep_cli.solver` and `from minesweep_cli import solver`.
_OUR_SOLVER = re.compile(r"minesweep_cli(\.solver| +import\b[\w\s,(]*\bsolver\b)")
_PYTHON_SCRIPT = re.compile(rb"#!.*python")


def identify(controller: ControllerSpec) -> Identity:
    """Return the identity of a controller whose files have been listed."""
    root = controller.path.parent
    files = controller.files
    all_hashes = {name: file_hash(root / name) for name in files.names}
    all_hashes |= {f"{name}/": hashlib.sha256(os.fsencode(target)).digest() for name, target in files.links}
    hashes = {name: value for name, value in all_hashes.items() if not _awaits_a_report(root / name)}
    python_files = [root / name for name in files.names if _is_python(controller, name)]
    uses_our_solver = any(_OUR_SOLVER.search(source_text(file)) for file in python_files)
    solver_version = SOLVER_VERSION if uses_our_solver else 0
    # Results files of format version 1 hashed only the files. The release that wrote them had no controller parameters,
    # and its solver was version 1.
    fits_version_1 = solver_version <= 1 and not controller.parameters
    return Identity(
        digest=_digest(hashes, ascii((controller.parameters, solver_version))),
        version_1_digest=_digest(all_hashes) if fits_version_1 else "",
        hashes=_short_hashes(hashes),
        packages=_installed_packages(root, python_files),
        solver_version=solver_version,
    )


def _is_python(controller: ControllerSpec, name: str) -> bool:
    """Tell whether one of the controller's files is Python code. The script that a manifest runs may have any name."""
    if name.endswith(".py"):
        return True
    if name not in map(posixpath.normpath, controller.command):
        return False
    is_given_to_python = "python" in controller.command[0]
    return is_given_to_python or bool(_PYTHON_SCRIPT.match(head_of(controller.path.parent / name, 256)))


def _awaits_a_report(path: Path) -> bool:
    """Tell whether a file is empty and has a report's suffix, such as `.txt`.

    Such a file may have just been created by `tee`, which is about to write this run's report into it.
    """
    return path.suffix.lower() in _REPORT_SUFFIXES and not head_of(path, 1)


def _digest(hashes: Mapping[str, bytes], extra: str = "") -> str:
    """Return a single hash that combines the files' hashes and `extra`.

    Results files store this hash, so the way in which it is computed must not change.
    """
    parts = [os.fsencode(name) + b"\0" + hashes[name] for name in sorted(hashes)]
    return hashlib.sha256(b"".join(parts) + extra.encode()).hexdigest()


def _short_hashes(hashes: Mapping[str, bytes]) -> tuple[tuple[str, str], ...]:
    """Return a pair of a name and a short hash for each file.

    If there are more than _MAX_NAMED_FILES files, each top-level folder gets a single pair for all the files below it.
    """
    groups: dict[str, dict[str, bytes]] = {}
    for name, value in hashes.items():
        group = name if len(hashes) <= _MAX_NAMED_FILES else name.partition("/")[0]
        groups.setdefault(group, {})[name] = value
    return tuple((group, _digest(members)[:12]) for group, members in groups.items())


def _installed_packages(root: Path, python_files: Iterable[Path]) -> tuple[tuple[str, str], ...]:
    """Return the name and the version of each installed distribution that the files import."""
    versions: dict[str, str] = {}
    for module in imported_names(python_files):
        is_its_own = os.path.exists(root / f"{module}.py") or os.path.exists(root / module / "__init__.py")
        if not is_its_own and module not in sys.stdlib_module_names and module != "minesweep_cli":
            versions |= _distributions_of(module)
    return tuple(sorted(versions.items()))


@cache
def _providers() -> Mapping[str, list[str]]:
    """Return the names of the installed distributions that provide each top-level module."""
    from importlib.metadata import packages_distributions  # This import is slow, and few controllers need it.

    return packages_distributions()


def _distributions_of(module: str) -> dict[str, str]:
    """Return the version, by name, of each installed distribution that provides a module."""
    from importlib import metadata

    versions = {}
    # An editable install may not say which modules it has, so the distribution of the module's name counts too.
    for name in _providers().get(module, [module]):
        with suppress(metadata.PackageNotFoundError, ValueError):
            versions[name] = str(metadata.version(name))
    return versions


class EditWatch:
    """Remembers the state of a controller's files as a run begins, so that the run can stop if one is edited."""

    def __init__(self, controller: ControllerSpec, *, it_may_write: bool) -> None:
        """Record the state of the controller's files.

        `it_may_write` is true if the controller may write to its own folder. Only its code files are recorded then.
        """
        self._name = controller.name
        self._stamps = {}
        for name in controller.files.names:
            if "node_modules/" in name:  # Installed packages may be too many files to look at after every batch.
                continue
            path = controller.path.parent / name
            # An empty file may be the one that `tee` fills with this run's messages.
            if controller.is_code(name) or (not it_may_write and head_of(path, 1)):
                self._stamps[path] = _stamp(path)

    def refuse_edits(self) -> None:
        """Raise InputError if a watched file has been changed or deleted since the run began."""
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise InputError(
                    f"{short_path(path)}: changed during the run, which stops here so as not to mix two versions of "
                    f"{self._name}; run it again, with --update if it has an --out"
                )


def _stamp(path: Path) -> tuple[int, ...]:
    """Return a file's modification time, size and inode, to detect edits. A missing file gives an empty tuple."""
    with suppress(OSError):
        found = os.stat(path)
        return found.st_mtime_ns, found.st_size, found.st_ino
    return ()
