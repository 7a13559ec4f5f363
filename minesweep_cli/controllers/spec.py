"""The one value that stands for a controller, from the command line to the worker."""

import os
from pathlib import Path
from typing import NamedTuple

PROTOCOL_VERSION = 1  # of the lines that the `command` interface speaks
COURSE_INTERFACES = ("uci", "uci_java", "uci_cpp", "cs50")  # their own hosts have no flood fill
_CODE = (
    *(".py", ".java", ".cpp", ".hpp", ".h", ".cs", ".js", ".mjs", ".sh", ".rb", ".pl", ".lua"),
    *(".dll", ".so", ".exe", ".jar"),
)

ParameterValue = bool | int | float | str | None
Parameters = tuple[tuple[str, ParameterValue], ...]  # sorted by name


class FileList(NamedTuple):
    """The files that make up a controller. A name is a path from the folder of its main file, with `/` in it."""

    names: tuple[str, ...] = ()  # The ordinary files are sorted by name.
    folders: tuple[str, ...] = ()  # A folder comes before the folders in it.
    links: tuple[tuple[str, str], ...] = ()  # Each pair is a link's name, and the listed folder to which it leads.
    left_out: tuple[tuple[str, str], ...] = ()  # Each pair is a name that it does not get, and the reason.
    secrets: tuple[str, ...] = ()  # It must not read these real paths, wherever they lie.
    layout_prints: frozenset[str] = frozenset()  # Nor may it read a file that has one of these fingerprints.


class Identity(NamedTuple):
    """What tells one version of a controller from another."""

    digest: str = ""  # This hash covers its files, its parameters and the version of our solver.
    version_1_digests: tuple[str, ...] = ()  # A results file of version 1 may know it by any of these.
    hashes: tuple[tuple[str, str], ...] = ()  # These short hashes, by name, show which file has changed.
    packages: tuple[tuple[str, str], ...] = ()  # Each pair is a distribution that it imports, and its version.


class ControllerSpec(NamedTuple):
    name: str  # in reports; unique in its run
    path: Path  # its main file, absolute
    source: str  # what to give `--controller` to play it again
    interface: str = "native"
    command: tuple[str, ...] = ()  # from its manifest
    shares_folder: bool = False  # true if its one file lies among its rivals' files
    problem: str = ""  # why it cannot load, where that is known before trying
    parameters: Parameters = ()
    location: str = ""  # the real path of the home that was named, if it is not bundled; `path` may be in a copy
    origin: str = ""  # This is the real path of its main file's folder, or of the folder of which that is a copy.
    variant: str = ""  # its revision and parameters, in one spelling: "@HEAD:depth=2"
    files: FileList = FileList()  # A run lists them as it begins.
    identity: Identity = Identity()  # A run works it out only for a results file.

    @property
    def home(self) -> Path:
        """The folder, or the single file, that belongs to it."""
        return self.path if self.shares_folder else self.path.parent

    @property
    def is_cs171_agent(self) -> bool:
        return self.interface.startswith("uci")

    @property
    def real_homes(self) -> tuple[str, ...]:
        """Return the real paths that belong to the controller. A bundled controller is public, and has none."""
        if not self.location:
            return ()
        if self.shares_folder:
            return (self.location,)
        return self.location, self.origin  # The two differ where a manifest names a file in a subfolder.

    def is_code(self, name: str) -> bool:
        """Tell whether one of its files is code, by its suffix or because it is what runs."""
        if name == self.path.name or os.path.splitext(name)[1].lower() in _CODE:
            return True
        return os.path.basename(name) in map(os.path.basename, self.command)


def parameter_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
