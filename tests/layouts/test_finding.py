"""Tests that `--layouts` finds the right suites for a file, a folder or a bundled name."""

from pathlib import Path

import pytest

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.parsing.decoding import MAX_BYTES, read_bytes


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(source):
    return [(suite.name, [name for name, _ in suite.layouts()]) for suite in find_suites(source)]


@pytest.mark.parametrize(
    ("name", "generator"),
    [
        ("beginner", Generator(9, 9, 10, 1)),
        ("intermediate", Generator(16, 16, 40, 2)),
        ("expert", Generator(16, 30, 99, 3)),
    ],
)
def test_bundled_suites(name, generator):
    [suite] = find_suites(name)
    assert (suite.name, suite.total, suite.entries[0].source) == (name, 1000, generator)


def test_the_users_layouts_win_over_a_bundled_name(minesweep):
    minesweep.write("beginner", "mines: []")
    minesweep.write("expert/a.yml", "mines: []")
    minesweep.write("intermediate/minesweeper_controller.yaml", "command: bot")
    assert [find_suites(name)[0].total for name in ("beginner", "expert", "intermediate")] == [1, 1, 1000]


def test_a_folder_gathers_runs_of_single_layouts(minesweep):
    for name in ("w10.yaml", "w2.YML", "z.yaml"):
        minesweep.write(f"maps/{name}", "mines: []")
    minesweep.write("maps/w3.yaml", "name: own\nmines: []")
    minesweep.write("maps/x.yaml", "layouts:\n- mines: []")
    for name in (".hidden.yaml", "notes.txt", "minesweeper_controller.yaml", "inner.yaml/a.yaml"):
        minesweep.write(f"maps/{name}", "[")
    assert names("maps/") == [("maps", ["w2", "own", "w10"]), ("x", ["1"]), ("maps", ["z"])]


def test_names_that_clash_in_a_folder_give_way_to_file_names(minesweep):
    for file, name in {"a.yaml": "x", "a.yml": "x", "b.yaml": "x", "c.yaml": "b", "d.yaml": "kept"}.items():
        minesweep.write(f"maps/{file}", f"name: {name}\nmines: []")
    assert names("maps") == [("maps", ["a.yaml", "a.yml", "b.yaml", "c", "kept"])]


def test_a_clash_that_no_file_name_mends_is_refused(minesweep):
    for file in ("a.yaml", "a.yml"):
        minesweep.write(f"maps/{file}", "generate: {count: 1}")
    for file in ("a.txt", "a.yaml-1"):
        minesweep.write(f"maps/{file}", "*..\n...\n...\n")
    with pytest.raises(InputError, match=r'a\.yaml and .*a\.yaml-1 both give a layout named "a\.yaml-1"; rename one'):
        names("maps")


@pytest.mark.parametrize("source", ["begginer", "", "a" * 5000], ids=["typo", "empty", "long"])
def test_an_unknown_source_lists_the_bundled_names(source):
    with pytest.raises(InputError, match="beginner, contest, expert, intermediate, patterns, standard"):
        find_suites(source)


def test_a_folder_without_layouts_is_refused():
    with pytest.raises(InputError, match="folder holds no"):
        find_suites(".")


@pytest.mark.parametrize(("path", "cause"), [("gone", "no such file"), (".", "a folder"), ("big", "64 MiB")])
def test_files_that_cannot_be_read(path, cause):
    with open("big", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match=cause):
        read_bytes(Path(path))


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs /dev/zero")
def test_an_endless_stream_is_refused():
    with pytest.raises(InputError, match="64 MiB"):
        read_bytes(Path("/dev/zero"))
