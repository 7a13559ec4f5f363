"""Works out what the setup of a version 2 results file lacks, from the suites that the file holds."""

import os
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.layouts.secrecy import secrecy_of
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.results.setup import Setup

_LAYOUT_OPTIONS = ("--layouts", "--games", "--seed", "--board-format")


def completed_from_suites(setup: Setup, suites: str, path: Path) -> Setup:
    selection = Selection.from_json(suites)
    # The paths were stored as they were typed, so each is tried from here and from the folder of the results file.
    typed = dict.fromkeys(str(suite.path) for source in selection.sources for suite in source.suites)
    layout_files = [*map(os.path.realpath, typed), *typed]
    arguments = setup.arguments
    if selection.seed is not None and bundled.DEFAULT_SUITE in setup.suites:
        # With a seed, `standard` now stands for other boards, so only the file can give those of its games again.
        while arguments and arguments[0] in _LAYOUT_OPTIONS:
            arguments = arguments[2:]
        arguments = ["--layouts", str(path), *arguments]
    return setup._replace(layout_files=layout_files, secrecy=secrecy_of(selection), arguments=arguments)
