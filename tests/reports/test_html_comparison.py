"""Tests the HTML page of a comparison, in Chromium."""

from helpers import easy_suite, wait_for
from pages import LOSER, game, games_won, stored

from minesweep_cli.game.packing import pack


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
    assert page.texts(".title") == ["old on layout g0", "new on layout g0"] and page.texts(".text") == ["????", "????"]
    page.find("#differences tbody tr:nth-child(2) a").click()
    wait_for(lambda: page.texts(".title") == ["old on layout g10", "new on layout g10"])
    for pane in ("first", "last"):
        page.find(f".pane:{pane}-child .last").click()
    assert page.texts(".text") == ["001*", "???X"]
    left, right = (each.rect for each in page.browser.find_elements("css selector", "canvas"))
    assert left["y"] == right["y"] and left["x"] < right["x"]
    page.find(".pane:last-child .first").click()
    page.browser.refresh()
    assert page.texts(".text") == ["001*", "????"]
    assert page.texts("#partings a")[0] == "Layout g10: old opens (0, 0) at move 1; new opens (0, 3), a mine, at move 1"
    page.find("#partings a").click()
    wait_for(lambda: page.texts(".title")[0] == "old on layout g10" and page.texts(".text") == ["????", "????"])
    page.open(*command, "--hide-boards", status=1)
    assert not page.texts("#replay-data, #differences a") and page.texts("#faults td")[-1] == "KeyError"


def test_equal_controllers_have_nothing_to_replay(page, minesweep):
    page.open("compare", minesweep.bot("a", LOSER), minesweep.bot("b", LOSER), "--layouts", easy_suite(minesweep, 2))
    assert page.texts(".passed") and "nothing to replay" in page.find("#differences").text
    assert "No game was won" in page.find("#times").text


def late_partings(minesweep):
    """Store games on `..*.*.` that part at their second guess, and return the command that compares them."""
    board = {"cols": 6, "mines": pack([2, 4])}
    won = {"moves": 4, "played": pack([0, 2 << 1 | 1, 3 << 1, 5 << 1]), **board}
    lost = {"moves": 2, "played": pack([0, 4 << 1]), **board}
    games = {"old": games_won(0, 9, **lost), "new": games_won(9, 9, **won)}
    return "compare", stored(minesweep, games, 9), "-c", "old", "-c", "new"


def test_both_games_open_where_they_part_however_they_are_opened(page, minesweep):
    def are_at_the_parting(layout):
        wait_for(lambda: page.texts(".title")[0] == f"old on layout {layout}")
        assert page.texts(".text") == ["01????", "01F???"]
        assert page.boards_with("other") == [True, True]
        old, new = page.texts(".status")
        assert "The games part here: old opens (0, 4), and new opens (0, 3) ◇." in old
        assert "The games part here: new opens (0, 3), and old opens (0, 4) ◇." in new

    page.open(*late_partings(minesweep))
    are_at_the_parting("g0")
    page.find("#following").click()
    are_at_the_parting("g1")
    page.find("#differences tbody tr:nth-child(8) a").click()
    are_at_the_parting("g7")
    page.press("END")
    assert page.boards_with("other") == [False, True]
    page.press("p")
    are_at_the_parting("g7")
    page.find(".pane:last-child .first").click()
    page.find("#to-parting").click()
    are_at_the_parting("g7")


def test_a_game_that_ends_where_the_other_plays_on_shows_the_others_choice(page, minesweep):
    file = stored(minesweep, {"old": [game(0)], "new": [game(0, "crash", detail="KeyError")]}, 1)
    page.open("compare", file, "-c", "old", "-c", "new")
    assert "The games part here: new loses (crash), and old opens (0, 0) ◇." in page.texts(".status")[1]
    assert page.boards_with("other") == [False, True]
