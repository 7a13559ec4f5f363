"""Works out what the setup of a version 2 results file lacks, from the suites that the file holds."""

import os
from pathlib import Path

from minesweep_cli.layouts.copies import find_copies
from minesweep_cli.layouts.plan import make_plan
from minesweep_cli.layouts.secrecy import secrecy_of
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.results.setup import Setup

_LAYOUT_OPTIONS = ("--layouts", "--games", "--seed", "--board-format")


def completed_from_suites(setup: Setup, suites: str, path: Path) -> Setup:
    selection = Selection.from_json(suites)
    # The paths were stored as they were typed, so each is tried from here and from the folder of the results file.
    typed = dict.fromkeys(str(suite.path) for source in selection.sources for suite in source.suites)
    layout_files = [*map(os.path.realpath, typed), *typed]
    # The same options may stand for other games today, so only the file can give its own games again.
    arguments = setup.arguments
    while arguments and arguments[0] in _LAYOUT_OPTIONS:
        arguments = arguments[2:]
    return setup._replace(
        layout_files=layout_files,
        secrecy=secrecy_of(selection),
        arguments=["--layouts", str(path), *arguments],
        copies=find_copies(make_plan(selection, setup.repeat).entries),
    )
