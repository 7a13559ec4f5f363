"""What a `--layouts` value stands for: a file, a folder or a bundled name."""

import os
from itertools import groupby
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.folders import read_folder
from minesweep_cli.layouts.names import Names
from minesweep_cli.layouts.reading import LayoutFile, read_file
from minesweep_cli.layouts.suite import Entry, Suite
from minesweep_cli.text import one_line


def find_suites(source: str) -> list[Suite]:
    path = Path(source)
    is_folder = os.path.isdir(source)
    if is_folder:
        if files := read_folder(path):
            return _gathered(path, files)
    elif _may_be_a_file(source):
        return [read_file(path).suite]
    known = bundled.suites()
    if source.lower() in known:
        return [read_file(known[source.lower()]).suite]
    if is_folder:
        raise InputError(
            f"{one_line(source)}: this folder holds no layouts (subfolders are not read); name one that does"
        )
    raise InputError(
        f"{one_line(source) or repr(source)}: no such file, folder or bundled suite; "
        f"the bundled suites are {', '.join(known)}"
    )


def _may_be_a_file(source: str) -> bool:
    try:
        os.stat(source)
    except PermissionError:
        return True  # reading it gives the right message
    except (OSError, ValueError):
        return False
    return True


def _gathered(folder: Path, files: list[LayoutFile]) -> list[Suite]:
    singles = iter(_named_apart([file.suite for file in files if file.single]))
    name = os.path.basename(os.path.abspath(folder)) or str(folder)
    suites: list[Suite] = []
    for single, run in groupby(files, key=lambda file: file.single):
        if single:
            suites.append(Suite(name, tuple(next(singles) for _ in run), folder))
        else:
            suites.extend(file.suite for file in run)
    return suites


def _named_apart(singles: list[Suite]) -> list[Entry]:
    """Layouts whose names clash take their files' stems, and then the whole names, which cannot clash."""
    entries = [suite.entries[0] for suite in singles]
    fallbacks = [[suite.path.name, suite.path.stem] for suite in singles]
    while clashing := {at for clash in Names(entries).clashes() for at in (clash.first, clash.second)}:
        for at in clashing:
            if fallbacks[at]:
                entries[at] = entries[at]._replace(name=fallbacks[at].pop())
    return entries
