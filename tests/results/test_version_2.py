"""Files that the second release wrote."""

import json
import shutil

import pytest
from helpers import DATA

FILES = sorted(file.stem for file in (DATA / "version-2").glob("*.db"))


@pytest.fixture
def old(minesweep):
    shutil.copytree(DATA / "version-2", minesweep.folder, dirs_exist_ok=True)
    return minesweep


def whole(shell, file):
    return shell.json("report", file, "--per-game", "--history")


@pytest.mark.parametrize("name", FILES)
def test_a_file_reports_what_it_did_then_and_stays_untouched(old, name):
    file = old.folder / f"{name}.db"
    before = file.read_bytes()
    assert whole(old, file.name) == json.loads(file.with_suffix(".json").read_text())
    assert file.read_bytes() == before
