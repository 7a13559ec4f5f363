"""These tests run real controllers that hang, and check from which suites they are withdrawn."""

import json

import pytest
from helpers import WINNER, by_name, timeless, written_suite

HANGS_ON_NARROW = "import time\ndef reveal(mines):\n    time.sleep(99 * (mines.cols == 3))\n    return False, 0, 0"
QUICK = ("--move-timeout", 0.1)


@pytest.fixture
def bot(minesweep):
    written_suite(minesweep, ["..*"] * 12, "hard.yaml")
    written_suite(minesweep, ["...*"] * 12, "easy.yaml")
    return minesweep.bot("bot", HANGS_ON_NARROW).name


def test_repeats_of_one_layout_and_a_bad_beginning_withdraw_nobody(minesweep, bot):
    for rows, options, wins in ((["..*"] + ["...*"] * 19, ("--repeat", 5), 95), (["..*"] * 6 + ["...*"] * 14, (), 14)):
        [row] = minesweep.json("run", bot, "--layouts", written_suite(minesweep, rows), *QUICK, *options)["controllers"]
        assert (row["wins"], row["withdrawn"]) == (wins, False)


def test_withdrawal_is_from_one_suite_and_the_same_however_the_run_is_cut(minesweep, bot):
    command = ("run", bot, "--layouts", "hard.yaml", "--layouts", "easy.yaml", *QUICK, "--per-game")
    report = minesweep.json(*command, "-j", 1)
    [row] = report["controllers"]
    assert (row["wins"], row["withdrawn_from"], [suite["withdrawn"] for suite in row["suites"]]) == (
        12,
        ["hard"],
        [True, False],
    )
    played = [game["layout"] for game in report["games"][:12] if "withdrawn" not in game["reason"]]
    assert played == ["hard/1", "hard/4", "hard/7", "hard/9", "hard/12"]
    for shard in (1, 2):
        minesweep(*command, "--shard", f"{shard}/2", "--out", f"{shard}.db")
    minesweep("merge", "1.db", "2.db", "--out", "all.db")
    assert (
        timeless(minesweep.json(*command, "-j", 3))
        == timeless(report)
        == timeless(minesweep.json("report", "all.db", "--per-game"))
    )


def test_every_report_says_so_and_an_option_turns_it_off(minesweep, bot):
    command = ("tournament", bot, minesweep.bot("good", WINNER), "--layouts", "hard.yaml", *QUICK)
    minesweep(*command, "--out", "r.db")
    for report in (("report", "r.db"), ("compare", "r.db", "r.db", "--controller", "bot", "--controller", "good")):
        for format_name in ("table", "markdown", "junit", "html"):
            assert "bot was withdrawn from hard" in minesweep(*report, "--format", format_name).stdout
        assert ",hard," in minesweep(*report, "--format", "csv").stdout
    assert not by_name(minesweep.json(*command, "--no-withdrawal"))["bot"]["withdrawn"]


def test_the_trials_include_the_smallest_board(minesweep):
    minesweep.bot(
        "bot", "import time\ndef reveal(mines):\n    time.sleep(99 * (mines.cols > 4))\n    return False, 0, 0"
    )
    layouts = [{"grid": ["." * (5 + at) + "*"] if at % 5 == 0 else ["..*"] * at} for at in range(21)]
    minesweep.write("s.yaml", json.dumps({"layouts": layouts}))
    [row] = minesweep.json("run", "bot", "--layouts", "s.yaml", *QUICK)["controllers"]
    assert (row["wins"], row["withdrawn"]) == (16, False)


def test_a_suite_that_grows_is_tried_anew(minesweep, bot):
    suite = written_suite(minesweep, ["..*", "...*"] * 4 + ["..*"] + ["....*"] * 3)
    command = ("run", bot, "--layouts", suite, *QUICK, "--out", "r.db", "--update", "--games")
    assert [minesweep.json(*command, games)["controllers"][0]["wins"] for games in (9, 12)] == [0, 7]
