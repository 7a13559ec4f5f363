"""Tests what a comparison says of time, and how it words a tie in wins."""

import csv
import io
from contextlib import closing

import pytest
from helpers import LOSER, WINNER, easy_suite, set_times

from minesweep_cli.game.record import batch_number
from minesweep_cli.options import Options
from minesweep_cli.results.store import Store
from minesweep_cli.signatures import is_report
from minesweep_cli.verdicts.report import make_report


@pytest.fixture
def tied(minesweep):
    """Return a shell whose r.db holds two controllers that win all 15 games. `hare` takes half the time of `snail`."""
    for name in ("snail", "hare"):
        minesweep.bot(name, WINNER)
    minesweep("compare", "snail", "hare", "--layouts", easy_suite(minesweep, 15), "--out", "r.db")
    set_times(minesweep.folder / "r.db", "0.02 / (controller + 1)")
    return minesweep


def sides(baseline="snail", candidate="hare"):
    return "compare", "r.db", "r.db", "--controller", baseline, "--controller", candidate


def test_every_format_leads_with_time_when_wins_tie(tied):
    result = tied.json(*sides())
    assert (result["verdict"], result["time_verdict"]) == ("inconclusive", "faster")
    for format_name in ("table", "markdown", "junit", "html"):
        text = " ".join(tied(*sides(), "--format", format_name).stdout.split())
        assert "hare is faster than snail, typically 2.0× as fast, and won as often: +0.00 points" in text
        assert "Inconclusive" not in text and "Neither is ahead" not in text
    assert is_report(tied.write("saved.txt", tied(*sides()).stdout), ["comparison"])
    header, row = csv.reader(io.StringIO(tied(*sides("hare", "snail"), "--format", "csv").stdout))
    assert (header[-1], row[-1]) == ("time_verdict", "slower")
    assert tied(*sides("hare", "snail")).stdout.startswith("snail is slower than hare, typically 2.0× as slow")


@pytest.mark.parametrize(
    ("batch", "verdict"),
    [
        ("position", "faster"),
        ("0", "inconclusive"),
        (f"{batch_number(0, 1, 0)} + position", "inconclusive"),
        (f"{batch_number(1, 0, 0)} + position", "inconclusive"),
    ],
    ids=["many batches", "one batch", "another command", "another machine"],
)
def test_the_verdict_on_time_is_that_of_the_leaderboard(tied, batch, verdict):
    set_times(tied.folder / "r.db", 0.01, batch, where="controller = 1")
    assert tied.json(*sides())["time_verdict"] == verdict
    assert (tied.json("report", "r.db")["controllers"][0]["lead_over_next"] == "time") == (verdict == "faster")
    if verdict == "inconclusive":
        assert "The difference in time may be noise" in tied(*sides()).stdout


def test_a_difference_in_wins_comes_before_time(tied):
    tied.bot("hare", "def reveal(mines):\n    return False, 0, 0 if mines.rows > 2 else 3")
    tied("compare", "snail", "hare", "--layouts", "easy.yaml", "--out", "r.db", "--overwrite")
    set_times(tied.folder / "r.db", "0.02 / (controller + 1)")
    text = " ".join(tied(*sides()).stdout.split())
    assert (
        text.startswith("Inconclusive: hare is not clearly better or worse than snail")
        and "hare is faster than snail" in text
    )


def test_times_are_paired_by_board_across_files_with_other_layouts_and_repeats(minesweep):
    minesweep.bot("bot", WINNER)
    minesweep.write("more.yaml", "{grid: ['....*']}")
    suite = ("--layouts", easy_suite(minesweep, 15))
    minesweep("run", "bot", *suite, "--out", "a.db")
    minesweep("run", "bot", "--layouts", "more.yaml", *suite, "--repeat", 3, "--out", "b.db")
    set_times(minesweep.folder / "a.db", "0.001 * (1 << position)")
    set_times(minesweep.folder / "b.db", "0.001 * (1 << position)")
    assert (
        "slower than bot in a.db, typically 2.0×" in minesweep("compare", "a.db", "b.db", "--allow-incomplete").stdout
    )


def test_a_sequential_test_times_all_the_few_layouts_that_it_took(minesweep):
    minesweep.write("s.yaml", "{rows: 9, cols: 9, generate: {count: 100000, mines: 1}}")
    command = ("--layouts", "s.yaml", "--sequential", "--margin", 0.2, "--out", "r.db")
    minesweep("compare", "exact", "champion", *command)
    set_times(minesweep.folder / "r.db", "0.02 / (controller + 1)")
    text = " ".join(minesweep(*sides("exact", "champion")).stdout.split())
    assert text.startswith("champion is faster than exact, typically 2.0× as fast, and equivalent in wins, within 20")


def test_a_result_within_the_margin_reads_as_equivalent(minesweep):
    bots = minesweep.bot("a", LOSER).name, minesweep.bot("b", LOSER).name
    command = ("compare", *bots, "--layouts", easy_suite(minesweep, 40), "--sequential", "--margin", 0.2)
    assert minesweep(*command).stdout.startswith("b is equivalent to a, within 20 points: ")
    result = minesweep.json(*command)
    assert (result["verdict"], result["within_margin"], result["time_verdict"]) == (
        "inconclusive",
        True,
        "inconclusive",
    )


def test_a_shard_is_timed_although_it_has_only_every_third_layout(minesweep):
    """A run of 2,100 layouts is timed on a third of them."""
    minesweep(
        "tournament", "exact", "champion", "--layouts", "beginner", "--games", 2100, "--shard", "2/3", "--out", "r.db"
    )
    set_times(minesweep.folder / "r.db", "0.02 / (3 * controller + 1)")
    assert minesweep.json(*sides("exact", "champion"), "--allow-incomplete")["time_verdict"] == "faster"
    with closing(Store.open(minesweep.folder / "r.db")) as store:
        first, second = (row.tally for row in make_report(store, Options()).standings)
    assert len(first.times_against(second)) > 100
