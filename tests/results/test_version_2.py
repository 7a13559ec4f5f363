"""Files that the second release wrote."""

import json
import os
import shutil

import pytest
from helpers import DATA, WINNER, needs_sandbox, sql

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


def version(shell, file):
    return sql(shell.folder / file, "PRAGMA user_version")[0][0]


def test_a_killed_run_resumes_and_is_migrated(old):
    before = whole(old, "killed.db")["games"]
    old("run", "bot", "--layouts", "suite.yaml", "--out", "killed.db", "--resume")
    after = whole(old, "killed.db")
    assert (after["games"][:12], len(after["games"]), after["isolation"]) == (before, 40, "process")
    assert version(old, "killed.db") == 3


def test_a_sequential_run_keeps_its_verdict(old):
    command = ("compare", "single_point", "exact", "--layouts", "beginner", "--games", 5000)
    result = old.json(*command, "--sequential", "--margin", 0.1, "--out", "sequential.db", "--resume")
    assert (result["verdict"], result["layouts"]) == ("better", 39)


def test_shards_merge_with_each_other_and_with_new_ones(old):
    old("run", "bot", "--layouts", "suite.yaml", "--shard", "2/2", "--out", "new-2.db")
    for second in ("shard-2.db", "new-2.db"):
        old("merge", second, "shard-1.db", "--out", "all.db", "--overwrite")
        assert (version(old, "all.db"), len(whole(old, "all.db")["games"])) == (3, 40)


def test_a_controller_keeps_its_identity_unless_it_has_a_file_that_was_not_covered(old):
    told = old("tournament", "bot", "prompted", "--out", "finished.db", "--update").stderr
    assert "prompted: 20 games to play; it has changed" in told and "  bot:" not in told
    assert "20 games kept, 0 to play" in old("run", "edited", "--out", "history.db", "--update").stderr
    old.write("edited/.setting", "1")
    assert "(.setting is new)" in old("run", "edited", "--out", "history.db", "--update").stderr


def test_a_grown_file_grows_on_with_its_secret_seed(old):
    before = whole(old, "grown.db")["games"]
    old("tournament", "--games", 11, "--out", "grown.db", "--update")
    after = whole(old, "grown.db")["games"]
    assert len(after) == 44 and all(game in after for game in before)
    assert "hidden" in old("report", "grown.db", "--format", "html").stderr


def test_its_seed_still_stands_for_the_written_boards_of_standard(old):
    def mines(file):
        return set(sql(old.folder / file, "SELECT mines FROM games WHERE layout = '1-one-cell'"))

    rerun = old("report", "finished.db", "--controller", "bot").stdout.split("  minesweep ")[1].splitlines()[0]
    old(*rerun.split(), "--out", "again.db")
    old("run", "exact", "--layouts", "standard", "--seed", 5, "--out", "finished.db", "--update")
    assert len(mines("finished.db")) == 1 and mines("again.db") == mines("finished.db")


def test_its_faults_are_hidden_too(old):
    report = old.json("report", "faults.db", "--per-game", "--controller", "faulty", "--hide-boards")
    assert "PRIVATE" not in str(report) and "minesweeper_controller" not in str(report)
    reasons = [game["reason"] for game in report["games"]]
    assert (reasons[0], reasons[2]) == ("ValueError", "no move within 0.5 s (--move-timeout)")


@needs_sandbox
def test_it_grants_no_rights_and_its_layouts_stay_secret(old):
    old.bot("late", WINNER)
    told = old("run", "late", "--out", "rights.db", "--update", status=2, env=os.environ | {"KEY": "1"}).stderr
    assert told.endswith("add --allow-read prompted --env KEY --allow-network\n")
    old.bot(".", "open('suite.yaml')\n" + WINNER)
    assert "holds layouts of the run" in old("compare", "shard-1.db", ".", status=2).stderr
