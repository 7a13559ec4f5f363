"""Tests which part of a large board a replay shows, in Chromium."""

import pytest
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
