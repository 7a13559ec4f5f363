"""Tests what the HTML page says about the versions of a controller."""

import json
import re
import shutil

import pytest
from helpers import ROOT, easy_suite
from pages import HOSTILE, LOSER, SPELLED, WINNER, conclusion, game, games_won, html_of, stored


def test_adjusted_rates_and_a_controllers_history(page, minesweep):
    minesweep.bot("bot", LOSER)
    played = ("run", "bot", "--layouts", "beginner", "--games", 30, "--out", "r.db", "--update", "--max-ignored", 1)
    minesweep(*played)
    shutil.copy(ROOT / "controllers/exact/minesweeper_controller.py", minesweep.folder / "bot")
    minesweep(*played)
    for more in ((), ("--controller", "bot")):
        page.open("report", "r.db", "--history", "--adjust-luck", *more)
        assert "adjusted for luck" in page.texts("#conclusion")[0] and "adjusted rate" in page.texts("#results th")
        assert page.texts("#history tbody :is(th, td:nth-child(3))") == ["bot", "better", "bot~1", "the first version"]
        assert "adjusted win rate" in page.texts("#last-edit")[0]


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


def test_the_page_leads_with_the_last_edit_and_lists_versions_in_their_order(page, minesweep):
    versions = {"bot~2": games_won(30, 30), "bot~1": games_won(12, 30), "bot": games_won(24, 60)}
    page.open("report", stored(minesweep, versions, 60), "--history")
    assert page.texts("header p")[0] == (
        "The last edit made bot better: +40.0 points of win rate on 30 layouts that it shares with bot~1 "
        "(95% interval +18.6 to +56.4)."
    )
    assert page.texts("h2")[0] == "History"
    for selector in ("#history tbody th", "#results tbody th", "#win-rates .name"):
        assert page.texts(selector) == ["bot", "bot~1", "bot~2"]
    assert page.texts("#history tbody td:nth-child(3)") == ["better", "worse", "the first version"]
    page.open("report", "made.db", "-c", "bot~1")
    assert page.texts("#last-edit")[0].startswith("Its edit made bot~1 worse: -60.0 points")
    page.open("report", "made.db")
    assert not page.texts("#last-edit, #history")


@pytest.mark.parametrize("more", [(), ("--hide-boards",)])
def test_a_tournament_counts_the_edits_and_an_entrants_page_names_no_rival(page, minesweep, more):
    games = {"ann~1": games_won(0, 30), "ann": games_won(30, 30), "bob~1": games_won(30, 30), "bob": games_won(9, 30)}
    file = stored(minesweep, games | {"cyril": games_won(5, 30)}, 30)
    page.open("report", file, "--history", *more)
    assert page.texts("#last-edit") == ["2 controllers were edited. The last edit made 1 better and 1 worse."]
    assert page.texts("#conclusion")[0].startswith("ann won")
    assert "~" not in page.find(".matrix").text
    minesweep("report", file, "--history", "--each", "back", "--format", "html", *more)
    own = (minesweep.folder / "back/ann.html").read_text(encoding="utf-8")
    assert "The last edit made ann better" in own and not re.search("bob|cyril", own)
    assert 'id="history"' not in (minesweep.folder / "back/cyril.html").read_text(encoding="utf-8")


def test_a_versions_name_stays_text(page, minesweep):
    page.open("report", stored(minesweep, {f"{HOSTILE}~1": [game(0)], HOSTILE: [game(0)]}, 1), "--history")
    assert SPELLED in page.texts("#last-edit")[0] and not page.texts("img")
