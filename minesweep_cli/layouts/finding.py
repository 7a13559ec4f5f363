"""Finds the suites that a value of `--layouts` stands for, which is a file, a folder or a bundled suite's name."""

import os
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.parsed_suites import read_bundled
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.text import one_line


def find_suites(source: str, board_format: str | None = None) -> list[Suite]:
    """Return the suites for `source`, which is a file, a folder or the name of a bundled suite.

    If a file, or a folder with layouts, has the same name as a bundled suite, the file or folder is used.
    """
    path = Path(source)
    is_folder = os.path.isdir(source)
    # The readers of files are slow to import, and a bundled suite needs none of them.
    if is_folder:
        from minesweep_cli.layouts.folders import suites_in

        if suites := suites_in(path, board_format):
            return suites
    elif _may_be_a_file(source):
        from minesweep_cli.layouts.reading import read_file

        return [read_file(path, board_format).suite]
    known = bundled.suites()
    if source.lower() in known:
        return [read_bundled(known[source.lower()])]
    if is_folder:
        raise InputError(
            f"{one_line(source)}: this folder holds no layouts (subfolders are not read); name one that does"
        )
    raise InputError(
        f"{one_line(source) or repr(source)}: no such file, folder or bundled suite; "
        f"the bundled suites are {', '.join(known)}"
    )


def _may_be_a_file(source: str) -> bool:
    """Tell whether something exists at this path, or might exist where we have no permission to look."""
    try:
        os.stat(source)
    except PermissionError:
        return True  # The attempt to read the file will give the user the right message.
    except (OSError, ValueError):
        return False
    return True
