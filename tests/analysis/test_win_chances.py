"""Tests `minesweep analyze --win-chance`."""

import os

import pytest

from minesweep_cli.analysis.jobs import Jobs
from minesweep_cli.analysis.reference import CHAMPION
from minesweep_cli.analysis.win_chances import Outlook
from minesweep_cli.solver.budget import DEFAULT_BUDGET
from minesweep_cli.stats.luck import Mean

A_ONE_IN_THE_CORNER = "1????????\n" + "?????????\n" * 8


def win_chances(minesweep, position, mines, *options):
    return minesweep.json("analyze", "-", "--mines", mines, "--win-chance", *options, input=position)["win_chances"]


def test_an_endgame_gets_exact_chances_best_first(minesweep):
    """One mine lies among three cells. An end cell shows where it is, and the middle cell leaves a coin toss."""
    assert win_chances(minesweep, "???", 1) == [
        {"cell": [0, 0], "risk": 1 / 3, "win_chance": 2 / 3, "win_chance_ci": None},
        {"cell": [0, 2], "risk": 1 / 3, "win_chance": 2 / 3, "win_chance_ci": None},
        {"cell": [0, 1], "risk": 1 / 3, "win_chance": 1 / 3, "win_chance_ci": None},
    ]
    shown = minesweep("analyze", "-", "--mines", 1, "--win-chance", input="???").stdout
    assert "[0, 1] 33.3% 33.3% exact" in " ".join(shown.split())


def test_a_safe_cell_comes_first_and_a_won_position_has_no_cell(minesweep):
    first = win_chances(minesweep, "01???\n12???\n?????", 4)[0]
    assert (first["cell"], first["risk"]) == ([2, 2], 0)
    assert win_chances(minesweep, "1?\n11", 1) == []
    assert "win_chances" not in minesweep.json("analyze", "-", "--mines", 1, input="???")


def test_a_larger_position_is_played_out_and_gets_intervals(minesweep):
    found = win_chances(minesweep, A_ONE_IN_THE_CORNER, 10, "--samples", 300)
    assert found[0]["cell"] == [0, 8] and found[0]["win_chance"] == pytest.approx(0.82, abs=0.025)
    assert [each["win_chance"] for each in found] == sorted((each["win_chance"] for each in found), reverse=True)
    for each in found:
        low, high = each["win_chance_ci"]
        assert each["win_chance"] - 0.03 < low < each["win_chance"] < high <= 1 - each["risk"]
    words = ("analyze", "-", "--mines", 10, "--win-chance", "--samples", 5)
    shown = minesweep(*words, input=A_ONE_IN_THE_CORNER, env=os.environ | {"COLUMNS": "80"}).stdout
    assert "may be chance" in shown and max(map(len, shown.splitlines())) <= 80
    assert shown == minesweep(*words, input=A_ONE_IN_THE_CORNER, env=os.environ | {"COLUMNS": "80"}).stdout


def test_sampled_chances_agree_with_exact_ones():
    outlook = Outlook(["1???", "????", "???2"], 4, DEFAULT_BUDGET)
    exact = outlook.perfect_chances()
    cells = [max(exact, key=exact.get), min(exact, key=exact.get)]
    jobs = Jobs(2)
    try:
        all_scores = outlook.scores(CHAMPION, cells, range(1500), jobs, lambda _: None)
    finally:
        jobs.close()
    for cell, scores in zip(cells, all_scores, strict=True):
        low, high = Mean.of(scores).interval(0.0)
        assert exact[cell] - 0.05 < low < exact[cell] < high < exact[cell] + 0.05


def test_progress_is_the_chance_that_a_safe_click_proves_another_cell():
    """Of the two mines' three places without the first cell, only the one that shows 0 there settles anything."""
    assert Outlook(["????"], 2, DEFAULT_BUDGET).progress(0) == 1 / 3
    assert Outlook(["???"] * 3, 2, DEFAULT_BUDGET, first_click="opening").progress(0) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--samples", 5], "is for --win-chance"), (["--win-chance", "--budget", 4], "--budget 40")],
)
def test_what_cannot_be_done_is_refused(minesweep, options, message):
    assert message in minesweep("analyze", "-", "--mines", 10, *options, input=A_ONE_IN_THE_CORNER, status=2).stderr
