"""Lists the files that make up a controller.

This one list decides what the controller's identity covers, what it may read in the sandbox, what a cluster receives,
and what is compiled.
"""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from minesweep_cli import signatures
from minesweep_cli.controllers.spec import ControllerSpec, FileList

MAX_DEPTH = 20
MAX_FILES = 100_000

# Each reason completes the sentence "NAME is kept from the controller, because …".
RESULTS = "it is a results file, which holds the mines"
LAYOUTS = "it holds layouts of the run"
RIVAL = "it is another controller of the run"
REPORT = "it is a report of minesweep's"
_ENVIRONMENT = "it is a virtual environment"
_OUTSIDE = "it is a link that leads out of the controller's folder"
_TOO_DEEP = f"it lies over {MAX_DEPTH} folders deep"
# A file or a folder whose name matches one of these patterns is left out for that reason.
_REASONS_BY_NAME = {
    "it belongs to version control": r"\.(git|hg|svn|gitignore|gitattributes|gitmodules|gitkeep)",
    "it is a cache": r"__pycache__|__MACOSX|\.(.*_cache|ipynb_checkpoints|hypothesis|idea|vs|vscode|DS_Store|.*\.swp)",
    "it is a README": r"(?i)readme(\.(md|markdown|rst|txt|html|pdf))?",
    "it is a log": r"(?i).*\.(log(\.\d+)?|prof)|\.coverage",
    "it is the record of `minesweep collect`": re.escape(signatures.COLLECTED),
}
_CMAKES_FILES = ("CMakeCache.txt", "CMakeFiles")  # With these, CMake refuses to build in a copy of the folder.
_CACHE_MARK = "CACHEDIR.TAG"  # A file of this name marks a folder as a cache, such as Cargo's `target`.
# Python, Java, .NET and Node each say one of these when they cannot open a file or import a module.
_FAILURES_TO_OPEN = re.compile(
    "No such file|Permission denied|No module named|cannot import name|unable to open|not found|ENOENT|EACCES"
    "|Cannot find module|NoSuchFile|AccessDenied|FileNotFound|DirectoryNotFound|UnauthorizedAccess"
)


class Bounds(NamedTuple):
    """Says which paths a run hides from its controllers, and which paths the user allows them to read.

    All are real paths, which means that their symbolic links are resolved.
    """

    # Each secret path maps to the reason why it is secret. A controller's own folder is no secret from that controller.
    secrets: Mapping[str, str]
    layout_prints: frozenset[str] = frozenset()  # A file with one of these fingerprints is a copy of the layouts.
    allowed: tuple[str, ...] = ()  # These are the paths of --allow-read.
    # If this is true, a link may lead out of the controller's folder. It is true for a local run without the sandbox.
    follows_links: bool = False


class _TooManyFiles(Exception):
    """Raised to stop listing a folder that holds more than MAX_FILES files."""


def with_files(controller: ControllerSpec, bounds: Bounds) -> ControllerSpec:
    """Return the controller with the list of its files, or with a `problem` if it has too many files."""
    try:
        return controller._replace(files=_Lister(controller, bounds).file_list())
    except _TooManyFiles:
        problem = f"its folder holds over the limit of {MAX_FILES:,} files; give the controller a folder of its own"
        return controller._replace(problem=problem)


def hint_on_left_out(controller: ControllerSpec, detail: str) -> str:
    """Return a hint if the error message `detail` names a file that we hid from the controller, and otherwise ""."""
    if not _FAILURES_TO_OPEN.search(detail):
        return ""
    # A traceback's frames and the controller's own path hold names too, but not the name that failed to open.
    without_frames = re.sub(r'(?m)^ *File ".*', "", detail)
    text = without_frames.replace(str(controller.path.parent), "")
    for name, reason in controller.files.left_out:
        # The plain test is far quicker than the pattern, which makes sure that the name is not part of a longer one.
        if name in text and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text):
            return f"{name} is kept from the controller, because {reason}.{_advice(reason)}"
    return ""


def _advice(reason: str) -> str:
    """Return a sentence on how to give a controller a file that was left out. A secret can never be given."""
    if reason in (RESULTS, LAYOUTS, RIVAL):
        return ""
    if reason == _OUTSIDE:
        return " Put a copy in its place, or name its target with --allow-read."
    return " If the controller needs it, name it with --allow-read."


class _Lister:
    """Lists a controller's files by walking its folder once, and deciding which entries belong to the controller."""

    def __init__(self, controller: ControllerSpec, bounds: Bounds) -> None:
        self._controller = controller
        self._bounds = bounds
        self._root = _real(controller.path.parent)
        self._secrets = dict(bounds.secrets)
        for home in controller.real_homes:
            self._secrets.pop(home, None)
        # A git revision plays in a copy of its folder, so the secret and the allowed paths must hold in the copy too.
        self._secrets_here = dict(self._secrets)
        if str(self._root) != controller.origin:
            self._secrets_here |= {self._as_played(path): reason for path, reason in self._secrets.items()}
        self._allowed_here = {*bounds.allowed, *map(self._as_played, bounds.allowed)}
        # Our standard output and error may go to files in the folder, as with `minesweep run . > report.json`.
        self._our_streams = {_inode(1), _inode(2)} - {None}
        self._names: list[str] = []
        self._folders: list[str] = []
        self._links: dict[str, str] = {}
        self._left_out: dict[str, str] = {}

    def file_list(self) -> FileList:
        """Walk the controller's folder, and return the list of its files."""
        if self._controller.shares_folder:
            self._add(self._controller.path.name, self._root / self._controller.path.name, above=())
        else:
            self._add_entries("", self._root, above=())
        own_folders = {".", *self._folders}
        links = {}
        for name, target in self._links.items():
            if target in own_folders:
                links[name] = target
            else:
                self._left_out[name] = "it is a link to a folder that is left out"
        return FileList(
            names=tuple(sorted(self._names)),
            folders=tuple(self._folders),
            links=tuple(links.items()),
            left_out=tuple(self._left_out.items()),
            secrets=tuple(self._secrets),
            layout_prints=self._bounds.layout_prints,
        )

    def _as_played(self, path: str) -> str:
        """Translate a path in the controller's original folder into the same path in the folder from which it plays.

        The two folders differ for a controller at a git revision, which plays from a temporary copy. A path outside the
        original folder is returned unchanged.
        """
        origin = self._controller.origin
        if path.startswith(origin + os.sep):
            return str(self._root) + path.removeprefix(origin)
        return path

    def _add_entries(self, prefix: str, folder: Path, above: tuple[Path, ...]) -> None:
        """Add what is in a folder. `above` holds the real paths of the folders through which the walk came."""
        try:
            entries = sorted(os.listdir(folder))
        except OSError:
            return
        for entry in entries:
            self._add(prefix + entry, folder / entry, (*above, folder))

    def _add(self, name: str, path: Path, above: tuple[Path, ...]) -> None:
        """Add one file, folder or link to the list under `name`, or record why it is left out."""
        is_link = os.path.islink(path)
        real = _real(path) if is_link else path
        is_folder = os.path.isdir(real)
        if not is_folder and not (os.path.isfile(real) and os.access(real, os.R_OK)):
            return
        reason = self._why_secret(real, is_link)
        if not reason and is_link and not self._may_follow(real):
            reason = _OUTSIDE
        if not reason and str(real) not in self._allowed_here:
            reason = self._why_needless(name, real, is_folder)
        if reason:
            self._left_out[name] = reason
        elif not is_folder:
            self._names.append(name)
        elif is_link and real.is_relative_to(self._root):
            self._links[name] = real.relative_to(self._root).as_posix()
        elif real not in above:  # A link may lead back to a folder that the walk is in.
            self._folders.append(name)
            self._add_entries(f"{name}/", real, above)
        if len(self._names) + len(self._folders) > MAX_FILES:
            raise _TooManyFiles

    def _why_secret(self, real: Path, is_link: bool) -> str:
        """Return why a path must be kept from the controller, or an empty text if it is no secret."""
        paths = [real]
        if is_link:  # The walk never enters a secret folder, but a link may lead into one.
            paths += real.parents
        for path in paths:
            if path == self._root:
                break
            if reason := self._secrets_here.get(str(path)):
                return reason
        if not real.is_file():
            return ""
        if signatures.has_fingerprint(real, self._bounds.layout_prints):
            return LAYOUTS
        return RESULTS if signatures.belongs_to_results(real) else ""

    def _may_follow(self, target: Path) -> bool:
        """Tell whether the controller may read the target of a link in its folder."""
        if self._bounds.follows_links or any(map(target.is_relative_to, self._bounds.allowed)):
            return True
        return target.is_relative_to(self._root) and not self._controller.shares_folder

    def _why_needless(self, name: str, real: Path, is_folder: bool) -> str:
        """Return why the controller does not need a file or a folder, or an empty text if it may need it."""
        if not is_folder and self._controller.is_code(name):
            return ""
        for reason, pattern in _REASONS_BY_NAME.items():
            if re.fullmatch(pattern, name.rpartition("/")[2]):
                return reason
        if self._controller.build and (real.name in _CMAKES_FILES or os.path.isfile(real / _CACHE_MARK)):
            return "it is left over from a build by hand"
        if not is_folder:
            is_ours = _inode(real) in self._our_streams or signatures.is_report(real)
            return REPORT if is_ours else ""
        if signatures.is_environment(real):
            return _ENVIRONMENT
        return _TOO_DEEP if name.count("/") >= MAX_DEPTH else ""


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `Path.resolve`, this raises no error for a link that leads to itself.


def _inode(file: Path | int) -> tuple[int, int] | None:
    """Return the device and inode of a path or a file descriptor, or None if the system does not tell them."""
    with suppress(OSError):
        found = os.stat(file)
        if found.st_ino:
            return found.st_dev, found.st_ino
    return None
