"""Tests what the HTML page says about the versions of a controller."""

import json
import re
import shutil

from helpers import ROOT, easy_suite
from pages import LOSER, WINNER, conclusion, html_of


def test_adjusted_rates_and_a_controllers_history(page, minesweep):
    minesweep.bot("bot", LOSER)
    played = ("run", "bot", "--layouts", "beginner", "--games", 30, "--out", "r.db", "--update", "--max-ignored", 1)
    minesweep(*played)
    shutil.copy(ROOT / "controllers/exact/minesweeper_controller.py", minesweep.folder / "bot")
    minesweep(*played)
    for more in ((), ("--controller", "bot")):
        page.open("report", "r.db", "--history", "--adjust-luck", *more)
        assert "adjusted for luck" in page.texts("#conclusion")[0] and "adjusted rate" in page.texts("#leaderboard th")
        assert page.texts("#history tbody :is(th, td:last-child)") == ["bot", "better", "bot~1", "the first version"]


def test_earlier_versions_do_not_compete_and_are_judged_when_named(minesweep):
    minesweep.bot("rival", "def reveal(mines):\n    return False, 0, 2")
    for source in (WINNER, LOSER):
        minesweep.bot("bot", source)
        minesweep("tournament", "bot", "rival", "--layouts", easy_suite(minesweep, 9), "--out", "r.db", "--update")
    html = html_of(minesweep, "r.db", "--history")
    assert "~" not in conclusion(html) and "is the version before" in html
    games = json.loads(re.search('id="replay-data">(.*?)</script>', html)[1])["replays"]
    assert games["game-1-1-1"][0]["command"] == "" and "--only g1" in games["game-3-1-1"][0]["command"]
    assert conclusion(html_of(minesweep, "r.db", "--history", "-c", "rival")).startswith("rival ranks 1 of 2")
    minesweep.bot("bot", WINNER + "\n")
    minesweep("run", "bot", "--out", "r.db", "--update")
    minesweep("report", "r.db", "-c", "bot~1", "--min-win-rate", 1, status=1)
    minesweep("report", "r.db", "-c", "bot", "--history", "--min-win-rate", 1)
