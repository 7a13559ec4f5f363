"""Parses the text by which a user refers to a controller, and gives each controller of a run a unique name.

The text is a `PATH`, followed by an optional `@REVISION` and then an optional `:NAME=VALUE,NAME=VALUE`.
"""

import os
import re
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import Parameters, ParameterValue, parameter_text
from minesweep_cli.errors import InputError
from minesweep_cli.text import one_line, quoted

_NAME = r"[^\W\d][\w-]*"  # A parameter's name begins with a letter or an underscore.
_SETTING = re.compile(rf"(?P<name>{_NAME})=(?P<value>.*)")
_END_OF_PATH = re.compile(rf"@(?=.)|:(?={_NAME}=)")
_INTEGER = re.compile(r"[-+]?[0-9]{1,1000}")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "None": None}


class Reference(NamedTuple):
    """The path, git revision and parameters by which a user refers to a controller, as in `mybot@HEAD:depth=2`."""

    path: str
    revision: str = ""
    settings: str = ""  # These are the parameters, as the user typed them.

    @property
    def suffix(self) -> str:
        """Return the text that follows the path, such as `@HEAD:depth=2`."""
        suffix = ""
        if self.revision:
            suffix += f"@{self.revision}"
        if self.settings:
            suffix += f":{self.settings}"
        return suffix

    @property
    def variant(self) -> str:
        """Return the text that follows the path, with the parameters sorted and in a standard spelling."""
        settings = ",".join(f"{name}={parameter_text(value)}" for name, value in self.parameters())
        return self._replace(settings=settings).suffix

    def parameters(self) -> Parameters:
        """Return the parameters with their values converted. Raise InputError for a malformed or repeated one."""
        if not self.settings:
            return ()
        found: dict[str, ParameterValue] = {}
        for setting in self.settings.split(","):
            parts = _SETTING.fullmatch(setting)
            if not parts or not setting.isprintable() or parts["name"] in found:
                raise InputError(
                    f"{one_line(self.path + self.suffix)}: {quoted(setting)} is malformed or repeated; "
                    "write each parameter once, as in mybot:depth=2,greedy=true"
                )
            found[parts["name"]] = _converted(parts["value"])
        return tuple(sorted(found.items()))


def read_reference(typed: str) -> Reference:
    """Split the text that a user typed for a controller into a path, a git revision and parameters.

    A path may itself contain `@` or `:`, so the longest prefix of the text that exists on disk is taken as the path.
    """
    if os.path.exists(typed):
        return Reference(typed)
    shortest_path = 1
    if sys.platform == "win32":
        drive, _ = os.path.splitdrive(typed)
        shortest_path = max(1, len(drive))
    possible_ends = [found.start() for found in _END_OF_PATH.finditer(typed, shortest_path)]
    if not possible_ends:
        return Reference(typed)
    existing_ends = [end for end in possible_ends if os.path.exists(typed[:end])]
    end = max(existing_ends, default=possible_ends[0])
    revision, _, settings = typed[end:].removeprefix("@").partition(":")  # Git allows no colon in a revision's name.
    return Reference(typed[:end], revision, settings)


def _converted(text: str) -> ParameterValue:
    """Return a parameter's text as a number, a truth value or None if it spells one, and otherwise unchanged."""
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        return float(text)
    return _CONSTANTS.get(text, text)


class Naming(NamedTuple):
    """The facts from which a controller's name is made."""

    folder: Path
    stated_name: str  # A manifest may state a name, which is then used in place of the folder's.
    suffix: str  # This is the revision and the parameters, such as "@HEAD:depth=2".


def unique_names(namings: Sequence[Naming]) -> list[str]:
    """Return a different name for each controller. Where two names would still be equal, the second ends in `#2`."""
    folder_names = _distinct_folder_names({each.folder for each in namings if not each.stated_name})
    names = []
    uses = Counter[str]()
    for each in namings:
        name = (each.stated_name or folder_names[each.folder]) + each.suffix
        # A folder's name may hold bytes that the locale could not decode. They are read as UTF-8.
        name = name.encode(errors="surrogateescape").decode(errors="replace")
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return names


def _distinct_folder_names(folders: Collection[Path]) -> dict[Path, str]:
    """Return a distinct name for each folder.

    Folders that have the same name are prefixed with as many parent folders as it takes to tell them apart, as in
    `ann/bot` and `kim/bot`.
    """
    parts = {folder: name_parts(folder) for folder in folders}
    parts_used = dict.fromkeys(folders, 1)
    while True:
        names = {folder: "/".join(parts[folder][-parts_used[folder] :]) for folder in folders}
        uses = Counter(names.values())
        to_lengthen = [
            folder for folder in folders if uses[names[folder]] > 1 and parts_used[folder] < len(parts[folder])
        ]
        if not to_lengthen:
            return names
        for folder in to_lengthen:
            parts_used[folder] += 1


def name_parts(folder: Path) -> tuple[str, ...]:
    """Return the parts of a folder's path that a controller's name may use.

    If the folder is below the working folder, the parts are those of its relative path, since the absolute path differs
    from machine to machine.
    """
    here = Path.cwd()
    if here in folder.parents:
        return folder.relative_to(here).parts
    return folder.parts[1:] or folder.parts  # The first part is the root or the drive.
