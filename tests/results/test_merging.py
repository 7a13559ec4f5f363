import sqlite3
from contextlib import closing

import pytest
from helpers import timeless

RUN = ("tournament", "single_point", "random_pick", "--layouts", "beginner", "--games", 10, "--repeat", 2)


@pytest.fixture
def shards(minesweep):
    for shard in (1, 2, 3):
        minesweep(*RUN, "--shard", f"{shard}/3", "--out", f"{shard}.db")
    return minesweep


def games_in(minesweep, file):
    return minesweep.json("report", file, "--per-game")


def test_merged_shards_are_the_whole_run_in_any_order(shards):
    assert "Warning" not in shards("merge", "3.db", "1.db", "2.db", "1.db", "--out", "all.db").stderr
    assert "missing shards: 2/3." in shards("merge", "1.db", "3.db", "--out", "two.db").stderr
    assert "Warning" not in shards("merge", "2.db", "two.db", "--out", "again.db").stderr
    merged, whole = games_in(shards, "all.db"), shards.json(*RUN, "--per-game")
    assert merged["complete"] and merged["games"] == games_in(shards, "again.db")["games"]
    assert timeless(merged) == timeless(whole)
    assert not games_in(shards, "two.db")["complete"]
    assert timeless(shards.json(*RUN, "--out", "two.db", "--resume", "--per-game")) == timeless(whole)


def test_other_runs_and_existing_files_are_refused(shards):
    shards(*RUN, "--shard", "2/3", "--bot-seed", 1, "--out", "seed.db")
    shards(*RUN, "--shard", "2/4", "--out", "four.db")
    for files, cause in ((("seed.db",), "--bot-seed differs"), (("four.db",), "shards differs (3 and 4)")):
        assert cause in shards("merge", "1.db", *files, "--out", "all.db", status=2).stderr
    assert not (shards.folder / "all.db").exists()
    assert "--overwrite" in shards("merge", "1.db", "--out", "2.db", status=2).stderr
    assert "one of the files" in shards("merge", "1.db", "2.db", "--out", "2.db", "--overwrite", status=2).stderr
    assert "--shard differs" in shards(*RUN, "--shard", "1/3", "--out", "2.db", "--resume", status=2).stderr


def test_unfinished_shards_and_mixed_hosts_are_pointed_out(shards):
    with closing(sqlite3.connect(shards.folder / "2.db")) as db, db:
        db.execute("DELETE FROM games WHERE position = 4")
        db.execute("""UPDATE run SET setup = json_set(setup, '$.hosts', json('{"elsewhere": []}'))""")
    assert "unfinished shards: 2/3." in shards("merge", "1.db", "2.db", "3.db", "--out", "all.db").stderr
    assert "Timings come from 2 different hosts" in shards("report", "all.db").stdout
    assert games_in(shards, "all.db")["protections"] == []


def test_a_shard_may_be_empty_but_not_malformed(minesweep):
    assert "0 layouts" in minesweep(*RUN, "--shard", "11/12").stdout
    for shard in ("0/3", "4/3", "3"):
        assert "I from 1 to N" in minesweep(*RUN, "--shard", shard, status=2).stderr
