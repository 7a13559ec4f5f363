"""What preparing and playing a run do with the games that a results file holds already."""

import os

from helpers import WINNER, easy_suite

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
