"""Defines `ControllerSpec`, which describes one controller.

The same description is used at every stage, from reading the command line to starting the controller's process.
"""

import os
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.interfaces import NATIVE, Interface

PROTOCOL_VERSION = 1  # This is the version of the line protocol, which a controller with a `command` speaks.
_CODE_SUFFIXES = (
    *(".py", ".java", ".c", ".cpp", ".hpp", ".h", ".cs", ".rs", ".js", ".mjs", ".sh", ".rb", ".pl", ".lua"),
    *(".dll", ".so", ".exe", ".jar"),
)

ParameterValue = bool | int | float | str | None
Parameters = tuple[tuple[str, ParameterValue], ...]  # The pairs of a name and a value are sorted by name.


class FileList(NamedTuple):
    """The files that make up a controller. Each name is a path from the folder of its main file, written with `/`."""

    names: tuple[str, ...] = ()  # These are the ordinary files, sorted by name.
    folders: tuple[str, ...] = ()  # A folder comes before the folders in it.
    links: tuple[tuple[str, str], ...] = ()  # Each pair is a link's name, and the listed folder to which it leads.
    left_out: tuple[tuple[str, str], ...] = ()  # Each pair is a name that the controller does not get, and the reason.
    secrets: tuple[str, ...] = ()  # The controller must not read these real paths, wherever they lie.
    layout_prints: frozenset[str] = frozenset()  # The controller must not read a file with one of these fingerprints.


class Identity(NamedTuple):
    """The hashes and package versions that tell one version of a controller from another."""

    digest: str = ""  # This hash covers the controller's files, its parameters and the version of our solver.
    # This is the controller's hash as results files of format version 1 computed it. It is empty if no such file could
    # hold this controller.
    version_1_digest: str = ""
    hashes: tuple[tuple[str, str], ...] = ()  # Each pair is a file's name and a short hash, to show which file changed.
    # Each pair is the name and the version of an installed package that the controller imports.
    packages: tuple[tuple[str, str], ...] = ()
    solver_version: int = 0  # This is 0 if the controller does not import our solver.


class ControllerSpec(NamedTuple):
    """All that a run needs to know of one controller: its name, where it is, and how to start it."""

    name: str  # Reports show this name, which is unique in the run.
    path: Path  # This is the absolute path of the main file. For a git revision, it lies in a temporary copy.
    source: str  # Giving this text to `--controller` plays the controller again.
    interface: Interface = NATIVE
    command: tuple[str, ...] = ()  # This is the command that the controller's manifest names, if it has one.
    build: tuple[str, ...] = ()  # These are the shell commands with which the manifest builds the controller.
    shares_folder: bool = False  # This is true if the controller is a single file that lies among its rivals' files.
    problem: str = ""  # This says why the controller cannot load, where that is known before trying.
    parameters: Parameters = ()
    # This is the real path of the folder or single file that the user named. A bundled controller has none.
    location: str = ""
    origin: str = ""  # This is the real path of the main file's folder, or of the folder of which that is a copy.
    variant: str = ""  # This is the revision and the parameters in a standard spelling, such as "@HEAD:depth=2".
    files: FileList = FileList()  # A run fills this list in as it begins.
    identity: Identity = Identity()  # A run works the identity out only if it uses a results file.

    @property
    def home(self) -> Path:
        """Return the controller's folder, or its single file if it shares a folder with other controllers."""
        return self.path if self.shares_folder else self.path.parent

    @property
    def real_homes(self) -> tuple[str, ...]:
        """Return the paths, with links resolved, of the folders or the single file that belong to the controller.

        A bundled controller has no such paths, since its files are public.
        """
        if not self.location:
            return ()
        if self.shares_folder:
            return (self.location,)
        return self.location, self.origin  # The two differ where a manifest names a file in a subfolder.

    def is_code(self, name: str) -> bool:
        """Tell whether one of the controller's files is code.

        A file is code if it has a suffix such as `.py` or `.dll`, is the main file, or is named in `command`.
        """
        if name == self.path.name or os.path.splitext(name)[1].lower() in _CODE_SUFFIXES:
            return True
        return os.path.basename(name) in map(os.path.basename, self.command)


def parameter_text(value: object) -> str:
    """Return a parameter's value as text, with `true` and `false` in lower case.

    This spelling is used in controllers' names and in the line protocol.
    """
    return str(value).lower() if isinstance(value, bool) else str(value)
