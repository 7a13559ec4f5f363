"""Tests the HTML page of a comparison, in Chromium."""

from helpers import easy_suite, wait_for
from pages import LOSER, game, stored


def test_a_comparison_shows_both_games_of_each_difference_its_gates_and_its_faults(page, minesweep):
    old = [game(n, "mine" if n == 0 else "won") for n in range(50)]
    new = [game(n, "mine" if n >= 10 else "won") for n in range(49)] + [
        game(49, "crash", detail="KeyError: 'mines'", exception="KeyError")
    ]
    file = stored(minesweep, {"old": old, "new": new}, 50)
    command = ("compare", file, file, "--controller", "old", "--controller", "new", "--min-win-rate", 0.5)
    page.open(*command, status=1)
    assert page.texts("#conclusion")[0].startswith("new is worse than old: -78.0 points")
    assert page.texts(".failures li")[1].endswith("below --min-win-rate 0.5. That is 30 points short.")
    assert page.texts("#win-rates .figure") == ["98.0%", "20.0%", "-78.0"]
    assert page.texts("#faults tbody tr > *") == ["new", "crash", "1", "g49", "KeyError: 'mines'"]
    assert page.texts("#differences tbody a") == ["g0", *(f"g{n}" for n in range(10, 50))]
    assert page.texts(".title") == ["old on layout g10", "new on layout g10"] and page.texts(".text") == [
        "001*",
        "???X",
    ]
    page.find("#differences tbody a").click()
    wait_for(lambda: page.texts(".text") == ["???X", "001*"])
    left, right = (each.rect for each in page.browser.find_elements("css selector", "canvas"))
    assert left["y"] == right["y"] and left["x"] < right["x"]
    page.find(".pane:last-child .first").click()
    page.browser.refresh()
    assert page.texts(".text") == ["???X", "????"]
    assert page.texts("#partings a")[0] == "g10: old opens (0, 0) at move 1; new opens (0, 3), a mine, at move 1"
    page.find("#partings a").click()
    wait_for(lambda: page.texts(".title")[0] == "old on layout g10" and page.texts(".text") == ["????", "????"])
    page.open(*command, "--hide-boards", status=1)
    assert not page.texts("#replay-data, #differences a") and page.texts("#faults td")[-1] == "KeyError"


def test_equal_controllers_have_nothing_to_replay(page, minesweep):
    page.open("compare", minesweep.bot("a", LOSER), minesweep.bot("b", LOSER), "--layouts", easy_suite(minesweep, 2))
    assert page.texts(".passed") and "nothing to replay" in page.find("#differences").text
    assert "No game was won" in page.find("#times").text
