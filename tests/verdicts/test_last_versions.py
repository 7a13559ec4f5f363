"""Tests `compare FILE.db`, with one results file alone."""

import shutil

import pytest
from helpers import DATA, LOSER, WINNER, easy_suite


def play_versions(shell, name, *sources):
    for source in sources:
        shell.bot(name, source)
        shell("run", name, "--layouts", easy_suite(shell, 8), "--out", "r.db", "--update")


def names(result):
    return result["baseline"]["name"], result["candidate"]["name"]


def test_a_file_alone_compares_the_last_two_versions(minesweep):
    play_versions(minesweep, "bot", WINNER, LOSER, WINNER + "# mended\n")
    play_versions(minesweep, "other", LOSER)
    result = minesweep.json("compare", "r.db")
    assert (*names(result), result["verdict"]) == ("bot~1", "bot", "better")
    assert names(minesweep.json("compare", "r.db", "-c", "bot~1", status=1)) == ("bot~2", "bot~1")
    assert names(minesweep.json("compare", "r.db", "-c", "other", "-c", "bot~2")) == ("other", "bot~2")
    assert "other has only one version" in minesweep("compare", "r.db", "-c", "other", status=2).stderr
    assert "bot~2 is the first version" in minesweep("compare", "r.db", "-c", "bot~2", status=2).stderr

    play_versions(minesweep, "other", WINNER)
    assert "bot, other each have several versions" in minesweep("compare", "r.db", status=2).stderr
    assert names(minesweep.json("compare", "r.db", "-c", "other")) == ("other~1", "other")


def test_a_file_without_versions_says_what_to_do(minesweep):
    play_versions(minesweep, "bot", WINNER)
    told = minesweep("compare", "r.db", status=2).stderr
    assert "bot has only one version" in told and "--update" in told
    play_versions(minesweep, "other", LOSER)
    told = minesweep("compare", "r.db", status=2).stderr
    assert "-c BASELINE -c CANDIDATE" in told and "bot, other" in told
    for more, words in (
        (("-c", "bot", "-c", "nobody"), 'there is no "nobody"'),
        (("-c", "bot") * 3, "more than twice"),
        (("--games", 3), "applies only when games are played"),
    ):
        assert words in minesweep("compare", "r.db", *more, status=2).stderr


@pytest.mark.parametrize(
    ("words", "told"),
    [(["exact"], "give a second"), (["none", "--allow-new"], "give a second"), (["none.db"], "cannot be read")],
)
def test_one_argument_must_be_a_results_file(minesweep, words, told):
    assert told in minesweep("compare", *words, status=2).stderr


def test_a_file_of_an_earlier_release_compares_its_versions(minesweep):
    shutil.copy(DATA / "version-2/history.db", minesweep.folder)
    assert names(minesweep.json("compare", "history.db", "--allow-incomplete")) == ("edited~1", "edited")


def test_an_earlier_version_is_not_asked_to_play_the_layouts_that_came_after_it(minesweep):
    for source, games in ((WINNER, 3), (LOSER, 5)):
        minesweep.bot("bot", source)
        minesweep("run", "bot", "--layouts", "beginner", "--games", games, "--out", "r.db", "--update")
    told = minesweep("compare", "r.db", status=1).stderr
    assert "An earlier version cannot play them" in told and "--allow-incomplete" in told and "--resume" not in told
