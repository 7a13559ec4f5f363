"""A short run is nearly all imports, so it must not import what it does not use."""

import subprocess
import sys

import pytest
from helpers import WINNER

LIBRARIES = {"yaml", "chardet", "msgspec", "filelock", "jinja2", "distributed", "multiprocessing", "statistics"}
OURS = {
    *("analysis", "solver", "submissions.collecting", "config", "cli.compare", "cli.results", "results.migration"),
    *("layouts.reading", "layouts.folders", "parsing.yaml_tree", "reports.html", "reports.differences"),
    *("verdicts.comparison", "verdicts.luck"),
}
COMMAND = """
import atexit, sys
from minesweep_cli.cli.main import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


def imported_by(minesweep, *args):
    command = [sys.executable, "-c", COMMAND, *args]
    return set(subprocess.run(command, cwd=minesweep.folder, check=True, capture_output=True, text=True).stderr.split())


@pytest.mark.parametrize("more", [["single_point"], ["bot", "--layouts", "beginner"]])
def test_a_run_of_one_game_imports_nothing_heavy_that_it_does_not_use(minesweep, more):
    minesweep.bot("bot", WINNER)
    imported = imported_by(minesweep, "run", "--games", "1", *more)
    assert "minesweep_cli.reports.formats.table" in imported
    assert not imported & {*LIBRARIES, "rich.progress", *(f"minesweep_cli.{name}" for name in OURS)}


def test_a_run_that_prints_json_does_not_import_rich(minesweep):
    assert "rich" not in imported_by(minesweep, "run", "single_point", "--games", "1", "--format", "json")


def test_the_garbage_collector_is_on_again_when_a_controller_plays(minesweep):
    minesweep.bot("bot", "import gc\nassert gc.isenabled()\n" + WINNER)
    minesweep("run", "bot", "--games", 1, "--isolation", "none")
