"""Tests that the HTML page can be used by keyboard, on a phone, on paper and with a screen reader."""

import os
from pathlib import Path

import pytest
from helpers import wait_for
from pages import game, games_won, stored

AXE = os.environ.get("AXE_CORE")  # This is the path of axe.min.js, from npm's axe-core.


def test_rows_are_sorted_filtered_and_pointed_at(page, minesweep):
    times = {"bot10": 1.5, "bot9": 0.02, "other": 0.3}
    games = {name: [game(0, seconds=seconds)] for name, seconds in times.items()} | {"loser": [game(0, "mine")]}
    page.open("report", stored(minesweep, games, 1))

    def shown():
        return page.texts("#leaderboard tbody tr:not([hidden]) th")

    page.find("#leaderboard th:nth-child(2) button").click()
    assert shown() == ["bot9", "bot10", "loser", "other"]
    page.find("#leaderboard th:nth-child(8) button").click()
    page.press("ENTER")
    assert shown() == ["bot10", "other", "bot9", "loser"] and page.texts("[aria-sort=descending]") == ["median ms"]
    page.find("#leaderboard input").send_keys("BOT")
    assert shown() == ["bot10", "bot9"]
    page.browser.execute_script("location.hash = 'controller-3'")
    wait_for(lambda: "other" in shown())
    page.browser.refresh()
    assert page.texts("tr:target th") == ["other"]


def crowded(minesweep):
    """Store a run with long names and messages, and return the command for each kind of page."""
    long = "long" * 40
    games = {long: [game(0, "crash", detail="x" * 999, layout_name="y" * 999), game(1, "mine", suite=long)]}
    games |= {f"bot{n}": [game(0), game(1, suite=long)] for n in range(9)}
    games["bot0~1"] = [game(0, "mine"), game(1, "mine", suite=long)]
    file = stored(minesweep, games, 2, suites=("suite", long))
    comparison = ("compare", file, file, "--controller", long, "--controller", "bot1")
    return [("report", file, "--per-game", "--history"), comparison, ("explain", file, "--against", "exact")]


@pytest.mark.parametrize("screen", [{"width": 390}, {"width": 390, "scripts": False}, {"width": 700, "media": "print"}])
def test_nothing_is_cut_off_on_a_phone_or_on_paper(page, minesweep, screen):
    too_wide = """return [document.documentElement, ...document.querySelectorAll('.scroll:not(.matrix)')]
        .filter(each => each.scrollWidth > Math.min(each.clientWidth, arguments[0])).map(each => each.ariaLabel)"""
    with page.emulating(**screen):
        for command in crowded(minesweep):
            page.open(*command)
            assert page.browser.execute_script(too_wide, screen["width"]) == []
            if command[0] == "explain":  # Its page has no replays, and no table of faults.
                continue
            assert page.find("#player").is_displayed() == screen.get("scripts", True)
            assert page.find("#faults td:last-child").text == "x" * 299 + "…"


@pytest.mark.skipif(not AXE, reason="needs AXE_CORE, the path of axe.min.js")
@pytest.mark.parametrize("screen", [{"scheme": "light"}, {"scheme": "dark"}, {"width": 390}])
@pytest.mark.slow
def test_axe_finds_no_obstacle(page, minesweep, screen):
    found = "axe.run().then(done => arguments[0](done.violations.map(each => [each.id, each.nodes[0].html])))"
    with page.emulating(**screen):
        for command in crowded(minesweep):
            page.open(*command)
            page.browser.execute_script(Path(AXE).read_text(encoding="utf-8"))
            assert page.browser.execute_async_script(found) == []


def test_the_keyboards_focus_stays_clear_of_the_sticky_header(page, minesweep):
    page.open("report", stored(minesweep, {"bot": games_won(0, 40)}, 40))
    page.browser.execute_script("document.querySelector('#replays tbody tr:last-child a').focus()")
    overlap = """return document.querySelector('#replays thead th').getBoundingClientRect().bottom
        - document.activeElement.getBoundingClientRect().top"""
    for _ in range(39):
        page.press("SHIFT", "TAB")
        assert page.browser.execute_script(overlap) <= 0
