"""How a controller is written: `PATH`, then perhaps `@REVISION`, then perhaps `:NAME=VALUE,NAME=VALUE`."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import Parameters, ParameterValue, parameter_text
from minesweep_cli.errors import InputError
from minesweep_cli.text import one_line, quoted

_SETTING = re.compile(r"([^\W\d][\w-]*)=(.*)")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "None": None}


class Reference(NamedTuple):
    path: str
    revision: str = ""
    settings: str = ""  # the parameters as typed

    @property
    def suffix(self) -> str:
        """All that follows the path."""
        return f"@{self.revision}" * bool(self.revision) + f":{self.settings}" * bool(self.settings)

    @property
    def variant(self) -> str:
        """The suffix, in the same spelling however the parameters were typed."""
        settings = ",".join(f"{name}={parameter_text(value)}" for name, value in self.parameters())
        return self._replace(settings=settings).suffix

    def parameters(self) -> Parameters:
        found: dict[str, ParameterValue] = {}
        for setting in self.settings.split(",") if self.settings else ():
            parts = _SETTING.fullmatch(setting)
            if not parts or not setting.isprintable() or parts[1] in found:
                raise InputError(
                    f"{one_line(self.path + self.suffix)}: {quoted(setting)} is no new parameter; "
                    "write each once, as in mybot:depth=2,greedy=true"
                )
            found[parts[1]] = _converted(parts[2])
        return tuple(sorted(found.items()))


def read_reference(typed: str) -> Reference:
    """A path that exists as typed is always a path, and the longest path that exists is the one meant."""
    if os.path.exists(typed):
        return Reference(typed)
    marks = [found.start() for found in re.finditer(r"@(?=.)|:(?=[^\W\d][\w-]*=)", typed) if found.start()]
    if sys.platform == "win32":
        marks = [at for at in marks if at >= len(os.path.splitdrive(typed)[0])]
    if not marks:
        return Reference(typed)
    at = next((at for at in reversed(marks) if os.path.exists(typed[:at])), marks[0])
    revision, _, settings = typed[at:].removeprefix("@").partition(":")  # git allows no colon in a revision's name
    return Reference(typed[:at], revision, settings)


def unique_names(places: Sequence[tuple[Path, str, str]]) -> list[str]:
    """For each folder, stated name and suffix: that name, or the folder's, with as many parents as set it apart."""
    parts = {folder: name_parts(folder) for folder, stated, _ in places if not stated}
    depth = dict.fromkeys(parts, 1)
    while True:
        short = {folder: "/".join(parts[folder][-depth[folder] :]) for folder in parts}
        taken = Counter(short.values())
        clashing = [folder for folder in parts if taken[short[folder]] > 1 and depth[folder] < len(parts[folder])]
        if not clashing:
            break
        for folder in clashing:
            depth[folder] += 1
    names, seen = [], Counter[str]()
    for folder, stated, suffix in places:
        # A folder's name may hold bytes that the locale could not decode. They are read as UTF-8.
        name = ((stated or short[folder]) + suffix).encode(errors="surrogateescape").decode(errors="replace")
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return names


def name_parts(folder: Path) -> tuple[str, ...]:
    """Below the working folder, a name must not depend on what that is called: it differs from machine to machine."""
    here = Path.cwd()
    return folder.relative_to(here).parts if here in folder.parents else folder.parts[1:] or folder.parts


def _converted(text: str) -> ParameterValue:
    if re.fullmatch(r"[-+]?[0-9]{1,1000}", text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else _CONSTANTS.get(text, text)
