"""Files that the first release wrote."""

import shutil

import pytest
from helpers import DATA, WINNER, by_name, linux_only, sql

AS_THEN = ("--layouts", "suite.yaml", "--isolation", "process")
BOTH_SUITES = ("--layouts", "suite.yaml", "--layouts", "beginner")


@pytest.fixture
def old(minesweep):
    shutil.copytree(DATA / "version-1", minesweep.folder, dirs_exist_ok=True)
    return minesweep


def version(shell, file):
    return sql(shell.folder / file, "PRAGMA user_version")[0][0]


def games(shell, file):
    return shell.json("report", file, "--per-game", "--history")["games"]


def test_a_killed_run_is_read_and_resumed_and_so_migrated(old):
    before = games(old, "killed.db")
    old.write("bot/games.csv", old("report", "killed.db", "--per-game", "--format", "csv").stdout)
    assert old.json("run", "bot", *AS_THEN, "--out", "killed.db", "--resume")["controllers"][0]["wins"] == 40
    assert len(before) == 12 and games(old, "killed.db")[:12] == before
    assert version(old, "killed.db") == 3 and not list(old.folder.glob("killed.db-*"))


def test_a_sequential_run_resumes_and_counts_its_copies_once(old):
    before = games(old, "sequential.db")
    command = ("compare", "bot", "bot", *AS_THEN, "--sequential", "--margin", 0.1, "--out", "sequential.db", "--resume")
    assert old.json(*command)["layouts"] == 2
    report = old.json("report", "sequential.db", "--per-game", "--min-win-rate", 1)
    assert report["complete"] and all(game in report["games"] for game in before)
    assert "The 40 layouts hold 2 different boards" in old("report", "sequential.db").stdout


def test_shards_merge_with_each_other_and_with_new_ones(old):
    old("run", "bot", *AS_THEN, "--shard", "2/2", "--out", "new-2.db")
    for second in ("shard-2.db", "new-2.db"):
        old("merge", second, "shard-1.db", "--out", "all.db", "--overwrite")
        assert (version(old, "all.db"), len(games(old, "all.db"))) == (3, 40)


def test_merged_shards_count_their_copies_once_and_can_be_updated(old):
    old("merge", "shard-1.db", "shard-2.db", "--out", "all.db")
    assert "The 40 layouts hold 2 different boards" in old("report", "all.db").stdout
    assert "holds no suites" in old("run", "bot", "--out", "all.db", "--update", status=2).stderr
    assert "40 games kept, 0 to play" in old("run", "bot", *AS_THEN, "--out", "all.db", "--update").stderr


def test_a_resumed_shard_still_merges_with_one_that_was_not(old):
    old("run", "bot", *AS_THEN, "--shard", "2/2", "--out", "shard-2.db", "--resume")
    old("merge", "shard-1.db", "shard-2.db", "--out", "all.db")
    assert (version(old, "shard-1.db"), version(old, "shard-2.db"), len(games(old, "all.db"))) == (1, 3, 40)


@pytest.mark.parametrize("name", ["finished", "generated", "sequential", "shard-1"])
def test_a_file_that_is_only_read_stays_untouched(old, name):
    file = old.folder / f"{name}.db"
    before = file.read_bytes()
    assert games(old, file.name)
    old("explain", file.name)
    assert file.read_bytes() == before


def test_an_update_needs_the_suites_again_and_migrates(old):
    before, update = games(old, "finished.db"), ("--out", "finished.db", "--update")
    assert "holds no suites" in old("run", "bot", *update, status=2).stderr
    assert "layouts differ" in old("run", "bot", "--layouts", "expert", *update, status=2).stderr
    assert version(old, "finished.db") == 1
    assert "40 games kept, 0 to play" in old("run", "bot", *BOTH_SUITES, *update).stderr
    assert (version(old, "finished.db"), games(old, "finished.db")) == (3, before)
    old.bot("late", WINNER)
    assert {row["games"] for row in old.json("tournament", "bot", "late", "--games", 25, *update)["controllers"]} == {
        50
    }
    assert games(old, "finished.db")[:40] == before


def test_an_edit_since_then_is_a_new_version(old):
    old.bot("bot", WINNER)
    old("run", "bot", *AS_THEN, "--out", "killed.db", "--update")
    rows = by_name(old.json("report", "killed.db", "--history"))
    assert {name: row["games"] for name, row in rows.items()} == {"bot": 40, "bot~1": 12}


def test_a_controller_is_compared_with_such_a_file(old):
    assert "holds no suites" in old("compare", "finished.db", "bot", status=2).stderr
    result = old.json("compare", "finished.db", "bot", *BOTH_SUITES, "--games", 20, "--seed", 5)
    assert (result["candidate"]["games"], result["layouts"]) == (40, 22)  # suite.yaml holds two different boards.


@linux_only
@pytest.mark.parametrize("room", [0, 4096, 8192])
@pytest.mark.slow
def test_a_full_disk_in_the_migration_leaves_a_whole_file(old, room):
    import resource

    before, most = games(old, "finished.db"), (old.folder / "finished.db").stat().st_size - 4096 + room
    command = ("run", "bot", *BOTH_SUITES, "--games", 400, "--out", "finished.db", "--update")
    old(*command, status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)))
    assert games(old, "finished.db")[:40] == before
    assert old.json(*command)["controllers"][0]["games"] == 440


COURSE = ("course", "--layouts", "suite.yaml", "--games", 6)


def test_a_course_bot_resumes_and_is_played_anew_by_an_update(old):
    sql(old.folder / "course.db", "DELETE FROM games WHERE position > 3")
    assert old.json("run", *COURSE, "--out", "course.db", "--resume")["controllers"][0]["games"] == 6
    told = old("run", *COURSE, "--out", "course.db", "--update").stderr
    assert "course: 6 games to play; it was played by an earlier release" in told
    rows = by_name(old.json("report", "course.db", "--history"))
    assert (rows["course"]["wins"], rows["course"]["error"], rows["course~1"]["wins"]) == (0, None, 4)


def test_a_course_bot_is_not_compared_with_wins_that_the_flood_gave_it(old):
    assert "our flood" in old("compare", "course.db", *COURSE, status=2).stderr
    old("run", *COURSE, "--out", "course.db", "--update")
    assert old.json("compare", "course.db", "course")["difference"] == 0


def test_a_controller_is_found_beside_the_file_although_the_working_folder_has_a_namesake(old):
    old.bot("elsewhere/bot", WINNER)
    elsewhere = type(old)(old.folder / "elsewhere")
    elsewhere("merge", "../shard-1.db", "../shard-2.db", "--out", "../all.db")
    assert "40 games kept, 0 to play" in old("run", "bot", *AS_THEN, "--out", "all.db", "--update").stderr


def test_an_old_shard_of_a_merge_decides_what_the_merged_file_knows(old):
    old("run", "bot", *AS_THEN, "--shard", "2/2", "--out", "a-new-one.db")
    old("merge", "a-new-one.db", "shard-1.db", "--out", "all.db")
    assert "holds no suites" in old("run", "bot", "--out", "all.db", "--update", status=2).stderr
