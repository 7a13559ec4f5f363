"""The one value that stands for a controller, from the command line to the worker."""

import os
from pathlib import Path
from typing import NamedTuple

PROTOCOL_VERSION = 1  # of the lines that the `command` interface speaks


class ControllerSpec(NamedTuple):
    name: str  # in reports; unique in its run
    path: Path  # its main file, absolute
    source: str  # what to give `--controller` to play it again
    interface: str = "native"
    command: tuple[str, ...] = ()  # from its manifest
    shares_folder: bool = False  # true if its one file lies among its rivals' files
    problem: str = ""  # why it cannot load, where that is known before trying
    digest: str = ""  # its identity; worked out only for a results file

    @property
    def home(self) -> Path:
        """The folder, or the single file, that belongs to it."""
        return self.path if self.shares_folder else self.path.parent

    def owns(self, file: Path) -> bool:
        """Whether `file` is an ordinary file in its home. A link could lead to a rival, or to the layouts."""
        home = Path(os.path.realpath(self.path.parent), self.path.name if self.shares_folder else "")
        return os.path.isfile(file) and Path(os.path.realpath(file)).is_relative_to(home)
