"""The one value that stands for a controller, from the command line to the worker."""

import os
from pathlib import Path
from typing import NamedTuple

PROTOCOL_VERSION = 1  # of the lines that the `command` interface speaks
COURSE_INTERFACES = ("uci", "uci_java", "uci_cpp", "cs50")  # their own hosts have no flood fill

Parameters = tuple[tuple[str, bool | int | float | str], ...]  # sorted by name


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
    variant: str = ""  # its revision and parameters, in one spelling: "@HEAD:depth=2"
    digest: str = ""  # its identity; worked out only for a results file
    version_1_digests: tuple[str, ...] = ()  # what results files of that version may know it by

    @property
    def home(self) -> Path:
        """The folder, or the single file, that belongs to it."""
        return self.path if self.shares_folder else self.path.parent

    def owns(self, file: Path) -> bool:
        """Whether `file` is an ordinary file in its home. A link could lead to a rival, or to the layouts."""
        home = Path(os.path.realpath(self.path.parent), self.path.name if self.shares_folder else "")
        return os.path.isfile(file) and Path(os.path.realpath(file)).is_relative_to(home)


def parameter_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
