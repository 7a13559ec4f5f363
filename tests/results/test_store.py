import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers import DATA, easy_suite, linux_only, sql, timeless, wait_for, written_suite

from minesweep_cli.results.store import reading

RUN = ("tournament", "single_point", "random_pick", "--layouts", "beginner", "--games", 30, "--repeat", 2)
# It stops for good at the first wide board, for as long as HOLD is set.
STALLER = """
import os, time
def reveal(mines):
    while mines.cols == 5 and os.environ.get("HOLD"):
        time.sleep(0.05)
    return False, 0, 0
"""


def test_a_report_repeats_the_run_from_one_file(minesweep):
    live = minesweep.json(*RUN, "--out", "r.db", "--per-game")
    assert os.listdir(minesweep.folder) == ["r.db"]
    stored = minesweep.json("report", "r.db", "--per-game")
    assert os.listdir(minesweep.folder) == ["r.db"]
    for row in live["controllers"]:
        row["mean_seconds"] = pytest.approx(row["mean_seconds"])
    assert stored == live
    minesweep("report", "r.db", "--min-win-rate", 0.1, status=1)


def test_resume_plays_only_what_is_missing(minesweep):
    whole = minesweep.json(*RUN, "--out", "r.db", "--per-game")
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE (position * 2 + repeat + controller) % 7 < 3")
    kept = minesweep.json("report", "r.db", "--per-game")
    resumed = minesweep.json(*RUN, "--out", "r.db", "--resume", "--per-game", "--jobs", 1)
    assert not kept["complete"] and resumed["complete"]
    assert timeless(resumed) == timeless(whole)
    assert all(game in resumed["games"] for game in kept["games"])
    assert [row["games"] for row in resumed["controllers"]] == [60, 60]


def test_a_killed_run_keeps_its_games_excludes_a_second_writer_and_resumes(minesweep):
    minesweep.bot("bot", STALLER)
    written_suite(minesweep, ["...*"] * 40 + ["....*"] * 2)
    command = ("run", "-c", "bot", "--layouts", "s.yaml", "--out", "bot/r.db", "--isolation", "process", "-j", 1)

    def stored():
        with minesweep.start("report", "bot/r.db", "--format", "json") as report:
            out, _ = report.communicate()
        return out and json.loads(out)["controllers"][0]["games"]

    with minesweep.start(*command, env=os.environ | {"HOLD": "1"}) as runner:
        wait_for(lambda: stored() == 40, seconds=20)
        for option in ("--resume", "--overwrite"):
            assert "another run is writing" in minesweep(*command, option, status=2).stderr
        runner.kill()
    assert stored() == 40
    assert minesweep.json(*command, "--resume")["controllers"][0]["wins"] == 42


@linux_only
def test_a_full_disk_stops_the_run_and_the_file_still_opens(minesweep):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    command = ("run", "-c", "random_pick", "--layouts", "beginner", "--games", 8000, "--out", "r.db")
    assert "--resume" in minesweep(*command, status=3, preexec_fn=small_disk).stderr
    assert 0 < minesweep.json("report", "r.db")["controllers"][0]["games"] < 8000
    assert minesweep.json(*command, "--resume")["controllers"][0]["games"] == 8000


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("bot/helper.py", (), "the files of controller bot differ"),
        ("easy.yaml", (), "the layouts differ"),
        (None, ("--bot-seed", 5), "--bot-seed differs (0 and 5)"),
        (None, ("--repeat", 2), "--repeat differs"),
        (None, ("single_point",), "the controllers differ (single_point)"),
    ],
)
def test_resume_refuses_another_run(minesweep, file, options, cause):
    minesweep.bot("bot", STALLER)
    command = ("tournament", "bot", "--layouts", easy_suite(minesweep, 1), "--out", "r.db", "--resume")
    minesweep(*command)
    before = minesweep.json("report", "r.db", "--per-game")
    if file:
        minesweep.write(file, "layouts: [{name: g1, grid: ['..*.']}]")
    assert cause in minesweep(*command, *options, status=2).stderr
    assert minesweep.json("report", "r.db", "--per-game") == before


def test_nothing_is_overwritten_unasked_or_for_a_run_that_cannot_start(minesweep):
    command = ("--games", 1, "--out", "r.db")
    minesweep("run", "exact", *command)
    before = (minesweep.folder / "r.db").read_bytes()
    assert "--overwrite" in minesweep("run", "champion", *command, status=2).stderr
    for name in ("broken/a", "broken/b"):
        minesweep.bot(name, "def (")
    minesweep("run", "broken/a", *command, "--overwrite", status=2)
    assert "no controller loads" in minesweep("tournament", "broken", *command, "--overwrite", status=2).stderr
    assert (minesweep.folder / "r.db").read_bytes() == before
    minesweep("tournament", "broken", "champion", *command, "--overwrite")
    assert minesweep.json("report", "r.db")["controllers"][0]["name"] == "champion"


def test_only_a_results_file_is_ever_replaced(minesweep):
    source = minesweep.bot("bot", "def reveal(mines):\n    return False, 0, 0") / "minesweeper_controller.py"
    sql(grades := minesweep.folder / "grades.db", "CREATE TABLE grades (name)")
    minesweep("run", "exact", "--games", 1, "--out", "r.db")
    for file in (source, grades):
        before = file.read_bytes()
        for command in (("run", "bot", "--overwrite"), ("run", "bot", "--resume"), ("merge", "r.db", "--overwrite")):
            assert "not a minesweep results file" in minesweep(*command, "--out", file, status=2).stderr
        assert file.read_bytes() == before


@pytest.mark.parametrize("out", ["no/such/folder.db", "."])
def test_a_path_that_cannot_be_written_fails_before_any_controller_runs(minesweep, out):
    bot = minesweep.bot("bot", "open('ran', 'w')")
    assert "another --out" in minesweep("run", "-c", "bot", "--out", out, "--isolation", "process", status=2).stderr
    assert not (bot / "ran").exists()


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (Path.unlink, "cannot be read"),
        (lambda file: file.write_bytes(b""), "not a minesweep results file"),
        (lambda file: sql(file, "PRAGMA application_id = 0"), "not a minesweep results file"),
        (lambda file: sql(file, "PRAGMA user_version = 4"), "upgrade minesweep"),
        (lambda file: file.write_bytes(file.read_bytes()[:5000]), "is damaged"),
        (lambda file: sql(file, "UPDATE run SET setup = '{'"), "is damaged"),
        (lambda file: sql(file, "UPDATE games SET seconds = 'x', rows = 1e9"), "is damaged"),
        (lambda file: sql(file, "UPDATE run SET setup = json_set(setup, '$.repeat', 'two')"), "is damaged"),
        (lambda file: sql(file, "UPDATE run SET setup = json_set(setup, '$.repeat', 0)"), "is damaged"),
        (lambda file: sql(file, "UPDATE run SET setup = json_remove(setup, '$.contenders[0].name')"), "is damaged"),
        (lambda file: sql(file, "DELETE FROM run"), "is damaged"),
        *(
            (lambda file, change=change: sql(file, f"UPDATE games SET {change}"), "is damaged")
            for change in ("outcome = 'drawn'", "seconds = -1", "layout = x'00'", "played = 'text'", "start = 'a'")
        ),
    ],
)
def test_a_file_that_cannot_be_trusted_gets_a_clear_message(minesweep, harm, message):
    harm(Path(shutil.copy(DATA / "results-v1.db", minesweep.folder / "r.db")))
    for command in (("report",), ("explain",), ("replay", "-c", "exact")):
        assert message in minesweep(*command, "r.db", status=2).stderr


def test_a_version_1_file_opens_whole(minesweep):
    """Never make these two files anew: they stand for what users have stored."""
    report = minesweep.json("report", DATA / "results-v1.db", "--per-game")
    expected = json.loads((DATA / "results-v1.json").read_text())
    assert [{key: game[key] for key in expected[0]} for game in report["games"]] == expected
    assert minesweep.json("explain", DATA / "results-v1.db")["losses"]
    assert "won after" in minesweep("replay", DATA / "results-v1.db", "-c", "exact", "--layout", "#1").stdout


@pytest.mark.parametrize("change", ["mines = x'ffffff7f'", "played = x'feffff7f', moves = 1", "start = 1000000"])
def test_a_game_that_cannot_be_played_again_is_damage(minesweep, change):
    sql(shutil.copy(DATA / "results-v1.db", minesweep.folder / "r.db"), f"UPDATE games SET {change}")
    for command in (("report", "--format", "html"), ("explain",), ("replay", "-c", "exact")):
        assert "is damaged" in minesweep(*command, "r.db", status=2).stderr


def test_a_bug_of_ours_is_not_blamed_on_the_file():
    with pytest.raises(TypeError), reading(DATA / "results-v1.db"):
        raise TypeError


def test_the_one_file_holds_every_game_though_a_reader_never_lets_go(minesweep):
    command = ("run", "single_point", "--layouts", "beginner", "--out", "r.db", "--update", "--games")
    minesweep(*command, 5)
    with closing(sqlite3.connect(minesweep.folder / "r.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM games").fetchone() == (5,)
        minesweep(*command, 300)
        assert os.listdir(minesweep.folder) == ["r.db"]
        shutil.copy(minesweep.folder / "r.db", minesweep.folder / "copy.db")
        assert reader.execute("SELECT count(*) FROM games").fetchone() == (5,)
    assert minesweep.json("report", "copy.db")["controllers"][0]["games"] == 300
    assert sql(minesweep.folder / "r.db", "PRAGMA journal_mode") == [("delete",)]


@linux_only
def test_a_second_path_to_the_file_gives_no_second_writer(minesweep):
    minesweep.bot("bot", STALLER)
    minesweep.write("s.yaml", "grid: ['....*']")
    command, file = ("run", "bot", "--layouts", "s.yaml", "--isolation", "process", "--out"), minesweep.folder / "r.db"
    with minesweep.start(*command, "r.db", env=os.environ | {"HOLD": "1"}) as runner:
        wait_for(lambda: file.exists() and file.stat().st_size)
        os.symlink(file, minesweep.folder / "soft.db")
        for path in ("soft.db", "bot/../r.db"):
            assert "another run is writing" in minesweep(*command, path, "--update", status=2).stderr
        runner.kill()


def test_a_kill_in_mid_commit_leaves_the_old_file(minesweep):
    before = minesweep.json(*RUN, "--out", "r.db", "--per-game")["games"]
    spill = "db.executescript('PRAGMA cache_size = 1; BEGIN; UPDATE games SET output = zeroblob(9999)')"
    code = f"import os, sqlite3; db = sqlite3.connect('r.db', isolation_level=None); {spill}; os._exit(0)"
    subprocess.run([sys.executable, "-c", code], cwd=minesweep.folder, check=True)
    assert (minesweep.folder / "r.db-journal").exists()
    assert minesweep.json("report", "r.db", "--per-game")["games"] == before


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE games SET outcome = 'won'",
        "UPDATE suites SET selection = replace(selection, '10', '11')",
        "DROP TABLE suites",
        "UPDATE run SET setup = json_set(setup, '$.order', json('[[0, 99, 0]]'))",
        "UPDATE run SET setup = json_set(setup, '$.settings.memory', 'lots')",
    ],
)
def test_a_file_edited_by_hand_is_refused(minesweep, edit):
    minesweep(*RUN, "--out", "r.db")
    sql(minesweep.folder / "r.db", edit)
    assert "is damaged" in minesweep("run", "exact", "--out", "r.db", "--update", status=2).stderr
