"""Tests which games the HTML page replays, and how the reader steps through them in Chromium."""

import random
from contextlib import closing

import pytest
from helpers import wait_for
from pages import LOSER, game, games_won, html_of, replayed, stored

from minesweep_cli.game.packing import pack
from minesweep_cli.game.record import WITHDRAWN
from minesweep_cli.game.rules import game_after
from minesweep_cli.results.store import Store


def test_a_loss_is_stepped_through_by_buttons_keys_and_slider(page, minesweep):
    minesweep.write("one.yaml", "{name: row, grid: ['..*.*.']}")
    minesweep.bot("bot", "def reveal(mines):\n    return [(False, 0, 0), (True, 0, 3), (False, 0, 4)]")
    page.open("run", "--controller", "bot", "--layouts", "one.yaml")
    states = [
        ("Move 0 of 3: the start.", "??????"),
        ("Move 1 of 3: open (0, 0).", "01????"),
        ("Move 2 of 3: flag (0, 3).", "01?F??"),
        ("Move 3 of 3: open (0, 4).", "01*WX?"),
    ]

    def step():
        status, board = page.state()
        return states.index((status.partition(".")[0] + ".", board))

    assert step() == 3 and page.texts(".ending") == ["Lost: mine after 3 moves."]
    assert page.texts(".command")[0].endswith("--only row")
    for button, expected in [("first", 0), ("back", 0), ("next", 1), ("last", 3), ("next", 3), ("back", 2)]:
        page.find(f".{button}").click()
        assert step() == expected
    for key, expected in [("LEFT", 1), ("HOME", 0), ("RIGHT", 1), ("END", 3), ("d", 2)]:
        page.press(key)
        assert step() == expected
    page.find(".slider").click()
    assert step() in (1, 2)
    page.press("HOME")
    page.press("RIGHT")
    assert step() == 1


def test_a_blunder_shows_its_cause_risks_and_proof_and_has_a_link(page, minesweep):
    minesweep.write("s.yaml", "name: s\nopened: [[0, 0], [0, 2]]\ngrid: ['.*....*.']")
    minesweep.bot("bot", "def reveal(mines):\n    return False, 0, 6")
    page.open("run", "bot", "--layouts", "s.yaml")
    why = "Blunder: move 1 opens (0, 6), at 25.0% risk; (0, 3) is safe by the clues at (0, 0), (0, 2)."
    assert page.texts(".reason") == page.texts("#replays td:last-child") == [why]
    assert [text for text in page.drawn(".deciding") if "%" in text][:6] == ["100%", "0%", *["25%"] * 4]
    assert page.browser.current_url.endswith("#game-1-1-1/0") and page.find("#link").get_attribute("href").endswith(
        "/0"
    )
    page.browser.refresh()
    assert page.state() == (f"Move 0 of 1: the start. {why}", "1?1?????")
    assert page.browser.switch_to.active_element.tag_name == "canvas"


@pytest.mark.parametrize("layouts", ["expert", "standard"])
def test_every_step_of_a_real_game_is_what_the_rules_give(page, minesweep, layouts):
    page.open("run", "--controller", "single_point", "--layouts", layouts, "--games", 1, "--out", "run.db")
    with closing(Store.open(minesweep.folder / "run.db")) as store:
        record = store.first(0)
    boards = page.browser.execute_script(
        f"""document.querySelector('.first').click();
        return Array.from({{length: {record.moves}}}, () => {{
            const text = document.querySelector('.text').textContent;
            document.querySelector('.next').click();
            return text;
        }})"""
    )
    assert len(boards) > 1
    assert boards == ["\n".join(game_after(record, n).view()) for n in range(record.moves)]


def test_a_game_won_by_its_start(page, minesweep):
    minesweep.write("one.yaml", "{grid: ['...*'], start: [0, 0]}")
    page.open("run", "--controller", minesweep.bot("bot", LOSER), "--layouts", "one.yaml")
    assert page.state() == ("Move 0 of 0: the start.", "001*")
    assert page.find("#times .median").get_dom_attribute("x1") == "0.00%"


def test_a_wrong_flag_is_named_and_a_link_to_a_missing_game_says_so(page, minesweep):
    cells = random.Random(1).sample(range(1, 40_000), 4000)
    flags = pack(cell << 1 | 1 for cell in [*cells[:3000], 0, *cells[3001:]])
    lost = game(0, "wrong_flags", rows=200, cols=200, moves=4000, mines=pack(cells), played=flags)
    page.open("report", stored(minesweep, {"bot": [lost]}, 1))
    assert page.texts(".reason") == ["Wrong flag: move 3001 flags (0, 0), which had a 10.0% chance of a mine."]
    page.browser.execute_script("location.hash = 'game-7-7-1/3'")
    wait_for(page.find("#missing").is_displayed)


def test_of_200_controllers_each_has_a_game_and_the_matrix_is_bounded(minesweep):
    games = {f"bot{n}": [game(0), game(1, "mine"), game(2, "mine")] for n in range(200)}
    html = html_of(minesweep, stored(minesweep, games, 3))
    assert "Only the top 16 of 200 controllers" in html and html.count(">vs ") == 16
    assert html.count('aria-label="watch bot') == 200
    assert [anchor.split("-")[2] for anchor in replayed(html)] == ["2"] * 200 + ["3"] * 50 + ["1"] * 10


def test_the_sample_finds_a_rare_fault_and_skips_repeats_and_unplayed_games(minesweep):
    games = [game(n, "mine", repeat=repeat) for n in range(600) for repeat in (1, 2)]
    games += [game(600, "timeout", detail=WITHDRAWN, withdrawn=True), game(601, "crash", detail="rare")]
    html = html_of(minesweep, stored(minesweep, {"bot": games}, 602, repeat=2))
    assert replayed(html) == [f"game-1-{number}-1" for number in (1, 602, *range(2, 61))]


def test_next_game_follows_the_list_as_it_is_sorted_and_filtered(page, minesweep):
    page.open("report", stored(minesweep, {"ann": games_won(0, 5), "bob": games_won(0, 5)}, 5))

    def turn(button):
        page.find(button).click()
        return page.texts(".title")[0]

    for _ in range(2):
        page.find("#replays th:nth-child(2) button").click()
    page.find("#replays input[type=search]").send_keys("bob")
    assert [turn("#following") for _ in range(3)] == ["bob on layout g0", "bob on layout g4", "bob on layout g3"]
    assert turn("#previous") == "bob on layout g4"
    assert page.texts("#place, #replays [aria-current]") == ["1 of 5", "g4"]
    page.find("#replays input[type=search]").send_keys("by")
    assert turn("#following") == "bob on layout g4" and page.texts("#place") == ["The filter hides every game."]


@pytest.mark.parametrize(
    ("wins", "said"),
    [
        (20, "This page replays 51 of the 80 losses, and 10 of the 20 wins. 29 losses have no replay here."),
        (98, "This page replays both losses, and 59 of the 98 wins."),
        (100, "This page replays 61 of the 100 wins."),
    ],
)
def test_the_page_says_how_many_losses_have_no_replay(minesweep, wins, said):
    assert said in html_of(minesweep, stored(minesweep, {"bot": games_won(wins, 100)}, 100))
