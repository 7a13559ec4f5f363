"""Tests that the HTML page keeps users' text as text, and survives huge or damaged results."""

import random
import sqlite3
from contextlib import closing

import pytest
from helpers import easy_suite, linux_only
from pages import HOSTILE, LOSER, SPELLED, game, html_of, stored

from minesweep_cli.game.packing import pack
from minesweep_cli.reports.formats.html import MAX_BYTES


def test_strangers_text_stays_text(page, minesweep):
    fault = game(0, "crash", suite=HOSTILE, layout_name=HOSTILE, detail=HOSTILE)
    games = {HOSTILE: [fault, game(1)], "plain": [game(0, suite=HOSTILE, layout_name=HOSTILE), game(1)]}
    file = stored(minesweep, games, 2, suites=(HOSTILE, "suite"))
    page.open("report", file, "--per-game")
    for selector in ("#leaderboard th", "#win-rates .name", "#suites summary", "#faults td", "#all-games td"):
        assert SPELLED in page.texts(selector)
    assert page.find("#leaderboard tr:nth-child(2) td a").get_dom_attribute("aria-label") == f"watch {SPELLED}"
    page.find("#following").click()
    assert page.texts(".title, .reason") == [f"{SPELLED} on layout {SPELLED}", SPELLED]
    assert SPELLED in page.browser.title and SPELLED in page.texts("#conclusion")[0] and not page.texts("img")
    page.open("compare", file, file, "--controller", "plain", "--controller", HOSTILE)
    assert page.browser.title == f"{SPELLED} against plain" and not page.texts("img")
    assert page.texts("#differences tbody th") == page.texts(".reason")[1:] == [SPELLED]
    page.open("report", file, "--controller", HOSTILE)
    assert SPELLED in page.texts(".traceback")[0] and not page.texts("img")


@linux_only
def test_a_hostile_folder_name_stays_text(page, minesweep):
    minesweep.bot("<img src=x>\n<!--", LOSER)
    page.open("run", "--controller", "<img src=x>\n<!--", "--layouts", easy_suite(minesweep, 1))
    assert page.texts(".title") == ["<img src=x>\\n<!-- on layout g1"] and not page.texts("img")


def test_the_policy_stops_a_script_that_is_not_ours(page, minesweep):
    page.open("report", stored(minesweep, {"bot": [game(0)]}, 1))
    page.browser.execute_script(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'document.title = 1'}))"
    )
    assert page.browser.title == "suite: 1 layout"
    assert ["Content Security Policy" in entry["message"] for entry in page.browser.get_log("browser")] == [True]


@pytest.mark.slow
def test_the_page_keeps_to_its_cap(minesweep):
    cells = random.Random(1).sample(range(90_000), 80_000)
    flags = {"rows": 300, "cols": 300, "moves": 80_000, "mines": pack(cells), "played": pack(n << 1 | 1 for n in cells)}
    wordy = {"layout_name": "<" * 300, "suite": "<" * 300, "detail": "<" * 300}
    games = [game(n, **flags) for n in range(14)] + [game(n, "resigned", **wordy) for n in range(14, 3000)]
    html = html_of(minesweep, stored(minesweep, {"<" * 300: games}, 3000), "--per-game")
    assert MAX_BYTES / 4 < len(html.encode()) <= MAX_BYTES
    assert "fewer games than usual" in html and "of 3,000 games are listed" in html


def test_a_damaged_game_gives_a_message_and_no_half_page(minesweep):
    file = stored(minesweep, {"bot": [game(0)]}, 1)
    with closing(sqlite3.connect(minesweep.folder / file)) as db, db:
        db.execute("UPDATE games SET mines = x'ffffff'")
    done = minesweep("report", file, "--format", "html", status=2)
    assert "made.db: is damaged" in done.stderr and not done.stdout
