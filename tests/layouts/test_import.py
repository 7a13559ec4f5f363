"""Tests `layouts import`, and the reading of folders that hold other programs' boards."""

import os
import subprocess
import sys

import pytest
import yaml

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.parsing.decoding import MAX_BYTES

WORLD = "2 4\n4 1\n0 0 1 0\n1 0 0 0\n"
GRID = "..*.\n*...\n"


@pytest.fixture
def worlds(minesweep):
    for number in (10, 2, 1):
        minesweep.write(f"worlds/world{number}.txt", WORLD)
    return minesweep.folder / "worlds"


def names(source):
    return [name for suite in find_suites(str(source)) for name, _ in suite.layouts()]


def test_import_prints_one_suite_with_names_of_their_own(minesweep, worlds):
    (minesweep.folder / "world1.mbf").write_bytes(b"\4\2\0\2\0\1\2\0")
    minesweep.write("world1-2.txt", GRID)
    minesweep.write("old.yaml", "layouts:\n- mines: []\n- {name: kept, generate: {count: 1}}")
    done = minesweep("layouts", "import", "worlds", "world1.mbf", "world1-2.txt", "old.yaml")
    layouts = yaml.safe_load(done.stdout)["layouts"]
    assert layouts[0] == {"name": "world1", "start": [1, 3], "grid": GRID}
    assert layouts[3] == {"name": "world1-3", "grid": GRID}
    expected = ["world1", "world2", "world10", "world1-3", "world1-2", "old-1", "kept-1"]
    assert names(minesweep.write("all.yaml", done.stdout)) == expected
    assert "a first click can hit a mine" in done.stderr


@pytest.mark.parametrize(("text", "cause"), [(WORLD[:-8], "cut short"), ("generate: {count: 9000000}", "64 MiB")])
def test_import_prints_nothing_if_a_file_is_wrong(minesweep, worlds, text, cause):
    minesweep.write("last", text)
    done = minesweep("layouts", "import", "worlds", "last", status=2)
    assert (done.stdout, cause in done.stderr) == ("", True)


def test_stray_files_do_not_stop_a_folder(minesweep, worlds):
    quiet = {"README.txt": GRID, ".world3.txt": "[", "world1.txt~": WORLD}
    named = {"notes.txt": "Made in May\nmines: 10\n", "out.json": '{"layouts": []}', "scores.txt": ""}
    named |= {"table.txt": "+-----+\n| bot |\n+-----+\n| 0.9 |\n+-----+\n", "wins.txt": "900 1000\n85 100\n72 100\n"}
    for name, text in (quiet | named).items():
        minesweep.write(f"worlds/{name}", text)
    with open(worlds / "results.db", "wb") as file:
        file.write(b"SQLite format 3\0")
        file.truncate(MAX_BYTES + 1)
    done = minesweep("layouts", "list", "worlds")
    assert done.stdout.splitlines()[1].split() == ["worlds", "3", "2×4/2", "start"]
    assert done.stderr.endswith(": notes.txt, out.json, results.db, scores.txt, table.txt and 1 more\n")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_in_a_folder_is_not_opened(worlds):
    os.mkfifo(worlds / "pipe")
    assert len(names(worlds)) == 3


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("cut", WORLD[:-8].encode()),
        ("cut.bin", b"\4\2\0\2\0\1\2"),
        ("titled.txt", b"My board\n..*.\n*...\n"),
        ("world3.txt", b""),
        ("world3.txt", b"\xff\0junk"),
        ("a.mine", b"junk"),
        ("a.mbf", b"\4"),
    ],
)
def test_a_damaged_board_stops_a_folder(worlds, name, data):
    (worlds / name).write_bytes(data)
    with pytest.raises(InputError, match=name):
        names(worlds)


def test_yaml_does_not_load_the_other_parsers(minesweep):
    minesweep.write("maps/a.yaml", "mines: []")
    minesweep.write("maps/README.md", "Maps")
    code = "import sys, minesweep_cli.layouts.finding as f; f.find_suites('maps'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=minesweep.folder, text=True).split()
    assert "minesweep_cli.layouts.reading" in loaded
    assert "minesweep_cli.layouts.formats" not in loaded
