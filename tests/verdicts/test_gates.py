"""No gate passes on what it has not seen."""

from xml.etree import ElementTree

import pytest
from helpers import LOSER, WINNER, easy_suite, sql, written_suite

NARROW_ONLY = "def reveal(mines):\n    assert mines.cols == 4\n    return False, 0, 0"


@pytest.fixture
def pair(minesweep):
    return minesweep.bot("good", WINNER).name, minesweep.bot("narrow", NARROW_ONLY).name


def test_sequential_takes_suites_in_proportion_from_the_start(minesweep):
    for name, cols, count in (("easy", 4, 3000), ("wide", 5, 1000)):
        minesweep.write(f"{name}.yaml", f"{{rows: 1, cols: {cols}, generate: {{count: {count}, mines: 0}}}}")
    bots = minesweep.bot("good", WINNER), minesweep.bot("narrow", NARROW_ONLY)
    suites = ("--layouts", "easy.yaml", "--layouts", "wide.yaml")
    assert minesweep.json("compare", *bots, *suites, "--sequential", "--out", "r.db", status=1)["verdict"] == "worse"
    easy, wide = (suite["games"] for suite in minesweep.json("report", "r.db")["controllers"][0]["suites"])
    assert abs(easy - 3 * wide) <= 3


def test_sequential_shuffles_a_sorted_suite_the_same_way_live_and_stored(minesweep, pair):
    suite = ("--layouts", written_suite(minesweep, ["...*"] * 200 + ["....*"] * 50))
    live = minesweep.json("compare", *pair, *suite, "--sequential", "--out", "stopped.db", status=1)
    minesweep("tournament", *pair, *suite, "--out", "all.db")
    names = ("--controller", "good", "--controller", "narrow")
    for stored in (("all.db", "all.db", "--sequential"), ("stopped.db", "stopped.db")):
        report = minesweep.json("compare", *stored, *names, status=1)
        assert (report["complete"], report["layouts"], report["differing"]) == (
            True,
            live["layouts"],
            live["differing"],
        )
    assert live["verdict"] == "worse" and live["layouts"] < 150
    assert minesweep.json("report", "stopped.db", "--min-win-rate", 0.1)["complete"]


def test_unfinished_results_fail_every_gate_unless_allowed(minesweep, pair):
    minesweep(
        "tournament", *pair, "--layouts", written_suite(minesweep, ["...*"] * 400 + ["....*"] * 40), "--out", "r.db"
    )
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position >= 400")
    compare = ("compare", "r.db", "r.db", "--controller", "good", "--controller", "narrow")
    for command in (("report", "r.db", "--min-win-rate", 0.9), compare, (*compare, "--sequential")):
        done = minesweep(*command, "--format", "junit", status=1)
        assert "unfinished" in done.stderr and "--allow-incomplete" in done.stderr
        assert ElementTree.fromstring(done.stdout.encode()).find(".//failure") is not None
        assert minesweep.json(*command, "--allow-incomplete").get("passed", True)
    assert not minesweep.json(*compare, status=1)["passed"]
    minesweep("report", "r.db")


def test_a_clear_loss_fails_though_the_layouts_run_out_before_the_sequential_test_ends(minesweep):
    bots = minesweep.bot("good", WINNER), minesweep.bot("bad", LOSER)
    report = minesweep.json("compare", *bots, "--layouts", easy_suite(minesweep, 10), "--sequential", status=1)
    assert report["verdict"] == "worse"


def test_sequential_plays_on_until_the_least_win_rate_is_settled_too(minesweep):
    bots = minesweep.bot("bad", LOSER), minesweep.bot("narrow", NARROW_ONLY)
    command = ("compare", *bots, "--layouts", written_suite(minesweep, ["...*"] * 199 + ["....*"]), "--sequential")
    assert minesweep.json(*command)["layouts"] == minesweep.json(*command, "--min-win-rate", 0.2)["layouts"] == 11
    report = minesweep.json(*command, "--min-win-rate", 1, status=1)
    assert (report["verdict"], report["candidate"]["outcomes"]["crash"]) == ("better", 1)


def test_an_unfinished_run_is_ranked_on_the_layouts_that_all_have_played(minesweep, pair):
    rows = ["...*"] * 4 + ["....*"] * 2 + ["*..."] * 20
    minesweep("tournament", *pair, "--layouts", written_suite(minesweep, rows), "--out", "r.db")
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position >= 25 - 19 * controller")
    report = minesweep.json("report", "r.db")
    assert [(row["name"], row["games"]) for row in report["controllers"]] == [("good", 25), ("narrow", 6)]


def test_sequential_sees_a_suite_that_an_update_added(minesweep, pair):
    command = ("compare", *pair, "--out", "r.db", "--update", "--layouts")
    assert minesweep.json(*command, easy_suite(minesweep, 99), "--sequential", "--margin", 0.1)["within_margin"]
    assert minesweep.json(*command, written_suite(minesweep, ["....*"] * 99), status=1)["verdict"] == "worse"
