"""A report's memory grows in line with the number of controllers, and that number has a limit."""

import json
import sqlite3
import tracemalloc
from contextlib import closing

import pytest
from helpers import LOSER, WINNER, easy_suite, sql

from minesweep_cli.options import Options
from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.report import make_report

LIMIT = 5000


def fill_with_copies(path, total):
    """Add copies of a results file's first controller, with its games, until the file has `total` controllers."""
    with closing(sqlite3.connect(path)) as db, db:
        setup = json.loads(db.execute("SELECT setup FROM run").fetchone()[0])
        rows = setup["controllers"]
        columns = ", ".join(row[1] for row in db.execute("PRAGMA table_info(games)").fetchall()[1:])
        for number in range(len(rows), total):
            rows.append(rows[0] | {"name": f"copy{number}", "locations": [f"/{number}"]})
            db.execute(f"INSERT INTO games SELECT ?, {columns} FROM games WHERE controller = 0", (number,))
        db.execute("UPDATE run SET setup = ?", (json.dumps(setup),))


def crowded(minesweep, total, *options, name="r.db"):
    """Write a results file in which `bot` has played, and all the other controllers are still to play."""
    minesweep.bot("bot", WINNER)
    minesweep("tournament", "bot", "--layouts", easy_suite(minesweep, 2), "--out", name, *options)
    fill_with_copies(minesweep.folder / name, total)
    sql(minesweep.folder / name, "DELETE FROM games WHERE controller > 0")
    return minesweep.folder / name


def peak_bytes_of_a_report(path, options):
    with closing(Store.open(path)) as store:
        tracemalloc.start()
        try:
            make_report(store, options)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("adjust_luck", [False, True])
def test_four_times_the_controllers_take_about_four_times_the_memory(minesweep, adjust_luck):
    minesweep("tournament", "exact", "random_pick", "--layouts", "beginner", "--games", 21, "--out", "r.db")
    path, options = minesweep.folder / "r.db", Options(adjust_luck=adjust_luck)
    peak_bytes_of_a_report(path, options)  # The first report also imports modules.
    peaks = []
    for total in (40, 160):
        fill_with_copies(path, total)
        peaks.append(peak_bytes_of_a_report(path, options))
    assert peaks[1] <= 4.5 * peaks[0]


def test_a_tournament_past_the_limit_is_refused(minesweep):
    minesweep.bot("bot", WINNER)
    variants = [f"bot:n={number}" for number in range(LIMIT + 1)]
    told = minesweep("tournament", *variants, "--out", "r.db", status=2).stderr
    assert "5,001 controllers and the limit is 5,000; play them in groups" in told
    assert not (minesweep.folder / "r.db").exists()


def test_an_update_may_fill_a_file_and_not_pass_the_limit(minesweep):
    path = crowded(minesweep, LIMIT - 1)
    minesweep("run", "exact", "--out", "r.db", "--update")
    before = path.read_bytes()
    told = minesweep("run", "single_point", "--out", "r.db", "--update", status=2).stderr
    assert "the limit is 5,000; play the new ones into another file, with --layouts r.db" in told
    assert path.read_bytes() == before
    minesweep("run", "single_point", "--layouts", "r.db", "--out", "more.db")


def test_a_file_that_is_past_the_limit_opens_whole_and_takes_new_versions(minesweep):
    crowded(minesweep, LIMIT + 1)
    minesweep.bot("bot", LOSER)
    minesweep("run", "bot", "--out", "r.db", "--update")
    assert len(minesweep.json("report", "r.db", "--history")["controllers"]) == LIMIT + 2
    assert "the limit is 5,000" in minesweep("run", "exact", "--out", "r.db", "--update", status=2).stderr


def test_shards_at_the_limit_are_merged(minesweep):
    shards = [crowded(minesweep, LIMIT, "--shard", f"{shard}/2", name=f"{shard}.db") for shard in (1, 2)]
    minesweep("merge", *shards, "--out", "all.db")
    assert sql(minesweep.folder / "all.db", "SELECT count(*) FROM games") == [(2,)]


def test_shards_past_the_limit_are_not_merged(minesweep):
    shards = [crowded(minesweep, LIMIT + 1, "--shard", f"{shard}/2", name=f"{shard}.db") for shard in (1, 2)]
    told = minesweep("merge", *shards, "--out", "all.db", status=2).stderr
    assert "holds 5,001 controllers, and the limit is 5,000; `report` it alone" in told
    assert not (minesweep.folder / "all.db").exists()
