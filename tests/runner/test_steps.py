"""What preparing and playing a run do with the games that a results file holds already."""

import os
import shutil

import pytest
from helpers import LOSER, WINNER, by_name, easy_suite, sql

# It hangs for as long as the variable SLOW is set.
MOODY = """
import os, time
def reveal(mines):
    time.sleep(5 if os.environ.get("SLOW") else 0)
    return False, 0, 0
"""
SLOW = {"env": os.environ | {"SLOW": "1"}}
QUICKLY = ("--isolation", "process", "--move-timeout", 0.1)


def test_a_resume_does_not_reopen_a_sequential_test_that_a_withdrawal_ended(minesweep):
    minesweep.bot("good", WINNER)
    minesweep.bot("moody", MOODY)
    command = ("compare", "good", "moody", "--layouts", easy_suite(minesweep, 60), "--sequential", *QUICKLY)
    first = minesweep.json(*command, "--out", "r.db", status=1, **SLOW)
    assert (first["verdict"], first["candidate"]["withdrawn"]) == ("worse", True)
    again = minesweep.json(*command, "--out", "r.db", "--resume", status=1)
    assert (again["verdict"], again["layouts"]) == ("worse", first["layouts"])


def test_a_controller_that_plays_alone_still_refuses_a_margin_without_a_sequential_test(minesweep):
    assert "add --sequential" in minesweep("compare", "none", "exact", "--allow-new", "--margin", 0.1, status=2).stderr


def test_a_shard_without_layouts_still_finds_that_a_controller_does_not_load(minesweep):
    minesweep.bot("bot", "def (")
    assert "does not load" in minesweep("run", "bot", "--games", 1, "--shard", "2/2", status=2).stderr


@pytest.mark.parametrize(("index", "seconds"), [(2, -1), (3, 0.5)], ids=["no sense", "another shard's"])
def test_a_damaged_game_is_refused_before_the_file_is_written(minesweep, index, seconds):
    command = ("run", "exact", "--games", 6, "--shard", "1/2", "--out", "r.db", "--resume")
    minesweep(*command)
    file = minesweep.folder / "r.db"
    # The game is inserted, since the file would notice an UPDATE as an edit.
    sql(file, "CREATE TABLE spare AS SELECT * FROM games WHERE position = 2")
    sql(file, f"UPDATE spare SET position = {index}, seconds = {seconds}")
    sql(file, "INSERT OR REPLACE INTO games SELECT * FROM spare")
    before = file.read_bytes()
    assert "is damaged" in minesweep(*command, status=2).stderr
    assert file.read_bytes() == before


def test_a_retry_never_lowers_a_raised_limit_and_a_rerun_has_it(minesweep):
    command = ("run", minesweep.bot("bot", LOSER).name, "--out", "r.db", "--update")
    minesweep(*command, "--layouts", easy_suite(minesweep, 2))
    minesweep(*command, "--retry-faults", "--move-timeout", 30)
    report = minesweep(*command, "--retry-faults", "--move-timeout", 20).stdout
    assert "--move-timeout 30 --only" in report


def test_more_layouts_undo_the_end_of_a_sequential_test_for_a_controller_that_is_not_named(minesweep):
    minesweep.bot("good", WINNER)
    minesweep.bot("bad", LOSER)
    layouts = ("--layouts", easy_suite(minesweep, 40), "--out", "r.db", "--update")
    minesweep("compare", "bad", "good", "--sequential", *layouts, "--games", 30)
    assert minesweep.json("report", "r.db", "--controller", "bad")["complete"]
    minesweep("compare", "good", "good", "--sequential", "--margin", 0.5, *layouts, "--games", 40)
    assert (
        "stopped after"
        not in minesweep("compare", "r.db", "r.db", "--controller=bad", "--controller=bad", status=1).stdout
    )


def test_a_withdrawal_is_announced_once_and_not_again_by_a_resume(minesweep):
    command = ("run", minesweep.bot("moody", MOODY).name, "--layouts", easy_suite(minesweep, 9), *QUICKLY)
    assert minesweep(*command, "--out", "r.db", **SLOW).stderr.count("moody is withdrawn") == 1
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position = 1")
    told = minesweep(*command, "--out", "r.db", "--resume", **SLOW).stderr
    assert "which holds 8 games" in told and "moody is withdrawn" not in told


def test_blunders_are_counted_alike_with_and_without_a_results_file(minesweep):
    command = ("run", "random_pick", "--layouts", "beginner", "--games", 9, "--max-blunders", 999)
    [stored], [unstored] = (minesweep.json(*command, *out)["controllers"] for out in (["--out", "r.db"], []))
    assert stored["blunders"] == unstored["blunders"] > 0


def test_a_controller_with_stored_games_is_not_ranked_last_for_failing_to_load(minesweep):
    minesweep.bot("bot", "import os\nassert not os.environ.get('SLOW')\n" + WINNER)
    command = ("tournament", "bot", "--layouts", easy_suite(minesweep, 3), *QUICKLY, "--out", "r.db", "--update")
    minesweep(*command, "--games", 2)
    assert "does not load" in minesweep(*command, "--games", 3, status=2, **SLOW).stderr


def test_against_an_unfinished_rival_a_results_file_gets_every_game(minesweep):
    minesweep("run", "exact", "--games", 6, "--out", "base.db")
    sql(minesweep.folder / "base.db", "DELETE FROM games WHERE position > 3")
    result = minesweep.json("compare", "base.db", "champion", "--out", "new.db", "--allow-incomplete")
    assert result["layouts"] == 4 and minesweep.json("report", "new.db")["controllers"][0]["games"] == 6


def test_a_stored_rival_may_be_the_candidate(minesweep):
    minesweep("run", minesweep.bot("bad", LOSER).name, "--layouts", easy_suite(minesweep, 9), "--out", "r.db")
    result = minesweep.json("compare", minesweep.bot("good", WINNER).name, "r.db", status=1)
    assert (result["baseline"]["name"], result["candidate"]["name"], result["verdict"]) == ("good", "bad", "worse")


def test_a_copy_of_a_project_does_not_pass_for_the_controller_that_is_still_in_its_place(minesweep):
    minesweep.bot("first/bot", WINNER)
    minesweep("run", "first/bot", "--layouts", easy_suite(minesweep, 2), "--out", "first/r.db")
    shutil.copytree(minesweep.folder / "first", minesweep.folder / "second")
    report = minesweep.json("tournament", "second/bot", "--out", "second/r.db", "--update")
    assert by_name(report).keys() == {"bot", "second/bot"}
