"""Tests which part of a large board a replay shows, in Chromium."""

import pytest
from helpers import wait_for
from pages import game, stored

from minesweep_cli.game.packing import pack


@pytest.mark.parametrize("side", [200, 1000])
def test_a_huge_board_is_shown_whole_and_the_view_follows_the_move(page, minesweep, side):
    from selenium.webdriver import ActionChains

    y, x = side * 7 // 10, side - 50
    mine = y * side + x
    huge = {"rows": side, "cols": side, "moves": 3, "mines": pack([1, mine, mine + 2, mine + 3])}
    page.open(
        "report", stored(minesweep, {"bot": [game(0, "mine", played=pack([0, (mine + 1) << 1, mine << 1]), **huge)]}, 1)
    )
    assert page.view() == (range(side), range(side)) and page.file.stat().st_size < 60_000
    page.find(".deciding").click()
    ys, xs = page.view()
    assert y in ys and x in xs and len(ys) < 30
    page.press("SHIFT", "LEFT")
    assert page.view()[1].start == xs.start - 2 and page.state()[0].startswith("Move 2 of 3")
    ActionChains(page.browser).click_and_hold(page.find("canvas")).move_by_offset(0, -90).release().perform()
    assert page.view()[0].start == ys.start + 3
    page.press("LEFT", "LEFT")
    assert page.view()[0].start == page.view()[1].start == 0
    page.press("-")
    assert len(page.view()[0]) > len(ys)
    page.press("0")
    assert page.view() == (range(side), range(side))


def test_zooming_keeps_each_move_in_view(page, minesweep):
    places = [(y, x) for y in (0, 3, 40, 100, 170, 199) for x in (0, 20, 100, 196, 199)]
    cells = [200 * y + x for y, x in places]
    flags = {"moves": len(cells), "mines": pack(cells), "played": pack(cell << 1 | 1 for cell in cells)}
    page.open("report", stored(minesweep, {"bot": [game(0, rows=200, cols=200, **flags)]}, 1))
    views = page.browser.execute_script(
        """const click = name => document.querySelector(`.${name}`).click();
        click('first');
        return arguments[0].map(() => {
            click('whole');
            click('next');
            return [...Array(6).fill('closer'), 'farther', 'closer'].map(name => {
                click(name);
                return document.querySelector('canvas').dataset.view.split(' ').map(Number);
            });
        })""",
        places,
    )
    lost = []
    for (y, x), of_move in zip(places, views, strict=True):
        if not all(top <= y < bottom and left <= x < right for top, bottom, left, right in of_move):
            lost.append((y, x))
    assert lost == []


def test_zooming_stays_where_the_reader_has_panned_to(page, minesweep):
    lost = game(0, "mine", rows=200, cols=200, mines=pack([3]))
    page.open("report", stored(minesweep, {"bot": [lost]}, 1))
    page.find(".deciding").click()
    page.press("SHIFT", *["DOWN"] * 20)
    page.press("+")
    assert page.view()[0].start > 30


def blunder_far_from_a_safe_cell(minesweep, cols):
    """Write a board on which (0, 3) is provably safe, and a bot that opens the mine at the far end of its row."""
    minesweep.write("s.yaml", f"opened: [[0, 0], [0, 2]]\ngrid: ['.*{'.' * (cols - 3)}*']")
    minesweep.bot("bot", "def reveal(mines):\n    return False, 0, mines.cols - 1")
    return "run", "bot", "--layouts", "s.yaml"


def test_on_a_phone_the_deciding_move_shows_the_better_cell_too(page, minesweep):
    with page.emulating(width=390):
        page.open(*blunder_far_from_a_safe_cell(minesweep, 30))
        page.find(".deciding").click()
        _, xs = page.view()
        assert "(0, 3) is safe" in page.state()[0] and 3 in xs and 29 in xs


def test_a_better_cell_that_is_too_far_for_one_view_gets_an_inset(page, minesweep):
    with page.emulating(width=390):
        page.open(*blunder_far_from_a_safe_cell(minesweep, 200))
        assert "(0, 3)" in page.drawn(".deciding")
        _, xs = page.view()
        assert 199 in xs and len(xs) < 30
        assert "(0, 3)" not in page.drawn(".whole")


def test_on_a_phone_a_zoomed_board_fits_on_the_screen_below_its_buttons(page, minesweep):
    lost = game(0, "mine", rows=200, cols=200, mines=pack([3]))
    with page.emulating(width=390):
        page.open("report", stored(minesweep, {"bot": [lost]}, 1))
        page.find("#replays tbody a").click()
        page.find(".deciding").click()
        assert page.browser.execute_script(
            "return document.querySelector('canvas').getBoundingClientRect().bottom <= innerHeight"
        )


def test_a_pinch_zooms_in_on_the_move(page, minesweep):
    lost = game(0, "mine", rows=200, cols=200, mines=pack([3]))
    with page.emulating(width=390):
        page.open("report", stored(minesweep, {"bot": [lost]}, 1))
        top = page.browser.execute_script(
            "document.querySelector('canvas').scrollIntoView();"
            "return document.querySelector('canvas').getBoundingClientRect().top"
        )
        for kind, reach in [("touchStart", 10), ("touchMove", 40), ("touchMove", 100), ("touchEnd", 100)]:
            fingers = [{"x": 200 + side * reach, "y": top + 100} for side in (-1, 1)]
            page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        wait_for(lambda: len(page.view()[1]) < 100)
        ys, xs = page.view()
        assert 0 in ys and 3 in xs
