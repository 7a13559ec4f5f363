"""Whom the gates judge, and where exactly they close."""

from statistics import mean

import pytest
from helpers import written_suite

GRIDS = {"left": "...*", "right": "*...", "both": "....", "neither": "*..*"}


def rivals(minesweep, **won_by):
    """Each controller opens its own end of the board, which wins or loses at once."""
    minesweep.bot("left", "def reveal(mines):\n    return False, 0, 0")
    minesweep.bot("right", "def reveal(mines):\n    return False, 0, mines.cols - 1")
    written_suite(minesweep, [GRIDS[winner] for winner, count in won_by.items() for _ in range(count)])
    return "left", "right", "--layouts", "s.yaml"


@pytest.mark.parametrize(("left", "right", "verdict", "status"), [(13, 4, "worse", 1), (7, 1, "inconclusive", 0)])
def test_the_verdict_turns_at_a_p_value_of_five_percent(minesweep, left, right, verdict, status):
    """p is 0.049 and 0.070."""
    report = minesweep.json("compare", *rivals(minesweep, left=left, right=right), status=status)
    assert (report["verdict"], report["passed"]) == (verdict, not status)


def test_min_win_rate_judges_the_candidate_of_a_comparison_and_everyone_in_a_tournament(minesweep):
    command = rivals(minesweep, left=3, right=1)
    minesweep("tournament", *command, "--out", "r.db", "--min-win-rate", 0.25)
    told = minesweep("report", "r.db", "--min-win-rate", 0.26, status=1).stderr
    assert "right" in told and "left" not in told
    for baseline, candidate, status in (("left", "right", 1), ("right", "left", 0)):
        stored = "r.db", "r.db", "--controller", baseline, "--controller", candidate
        assert minesweep.json("compare", *stored, "--min-win-rate", 0.75, status=status)["passed"] == (not status)


def test_max_slowdown_compares_the_time_of_one_game_on_the_layouts_that_both_won(minesweep):
    *names, _, suite = rivals(minesweep, both=2, left=1, right=1, neither=1)
    seconds = {}
    for name, repeat in zip(names, (1, 3), strict=True):
        report = minesweep.json(
            "run", name, "--layouts", suite, "--repeat", repeat, "--out", f"{name}.db", "--per-game"
        )
        seconds[name] = mean(game["seconds"] for game in report["games"][: 2 * repeat])
    command = "compare", "left.db", "right.db", "--max-slowdown"
    slowdown = minesweep.json(*command, 1e9)["slowdown"]
    assert slowdown == pytest.approx(seconds["right"] / seconds["left"])
    assert minesweep.json(*command, slowdown)["passed"]
    assert not minesweep.json(*command, slowdown * 0.999, status=1)["passed"]


def test_a_wider_margin_is_reached_sooner(minesweep):
    """Draws alone end the test after log(0.05 / 0.975) / log(1 - margin) layouts, rounded up to a ten."""
    report = minesweep.json("compare", *rivals(minesweep, both=40), "--sequential", "--margin", 0.2)
    assert (report["verdict"], report["within_margin"], report["layouts"]) == ("inconclusive", True, 20)


def test_one_controller_name_serves_for_both_files(minesweep):
    minesweep("tournament", *rivals(minesweep, left=1, right=2), "--out", "r.db")
    report = minesweep.json("compare", "r.db", "r.db", "--controller", "right")
    assert report["baseline"]["wins"] == report["candidate"]["wins"] == 2
