"""These tests check, with real controllers and clocks, what the scheduler's choice of batches is meant to achieve."""

import pytest
from helpers import WINNER, by_name, easy_suite

SLOW_TO_START = """
import time
with open("loads.log", "a") as log:
    log.write("x")
class Bot:
    is_set_up = False
    def reveal(self, mines):
        time.sleep(0.003 if Bot.is_set_up else 0.4)
        Bot.is_set_up = True
        return False, 0, 0
"""


@pytest.mark.slow
def test_more_controllers_than_a_job_keeps_do_not_load_for_every_batch(minesweep):
    bots = [minesweep.bot(f"all/bot{n}", SLOW_TO_START) for n in range(8)]
    report = minesweep.json(
        "tournament", "all", "--layouts", easy_suite(minesweep, 150), "--isolation", "process", "-j", 1
    )
    assert {row["wins"] for row in report["controllers"]} == {150}
    assert max(len((bot / "loads.log").read_text()) for bot in bots) <= 3


def test_among_equal_wins_a_real_lead_in_time_is_told_from_noise(minesweep):
    for name in ("slow", "twin"):
        minesweep.bot(f"all/{name}", "import time\ndef reveal(mines):\n    time.sleep(0.03)\n    return False, 0, 0")
    minesweep.bot("all/quick", WINNER)
    minesweep.bot("all/loser", "def reveal(mines):\n    return False, 0, 3")
    live = minesweep.json("tournament", "all", "--layouts", easy_suite(minesweep, 24), "--out", "r.db")
    for report in (live, minesweep.json("report", "r.db")):
        assert [row["lead_over_next"] for row in report["controllers"]] == ["time", None, "wins", None]
        assert [row["too_close_to_next"] for row in report["controllers"]] == [True, True, False, False]
        assert by_name(report)["quick"]["rank"] == 1
    table = minesweep("report", "r.db").stdout
    assert "1≈" not in table and "2≈" in table
