"""Tests the sentences, tables and plots of the HTML page."""

import re

import pytest
from helpers import easy_suite, wait_for
from pages import HOSTILE, LOSER, SPELLED, WINNER, conclusion, game, games_won, html_of, stored


def test_a_tournament_shows_every_part_and_no_output(page, minesweep):
    minesweep.bot("bots/good", WINNER)
    minesweep.bot("bots/bad", LOSER)
    minesweep.bot("bots/crasher", "def reveal(mines):\n    print('PRI' + 'VATE')\n    raise ValueError('no')  # SOURCE")
    minesweep.bot("bots/broken", "def reveal(")
    suites = [
        "--layouts",
        easy_suite(minesweep, 6, "a.yaml"),
        "--layouts",
        easy_suite(minesweep, 6, "b.yaml", "...**"),
    ]
    page.open("tournament", "bots", *suites, "--per-game")
    assert page.texts("#conclusion") == ["good won, and the lead is real: 100.0% against 0.0% for bad."]
    assert page.texts("#leaderboard tbody th") == ["good", "bad", "crasher", "broken"]
    assert page.texts("#leaderboard td:first-child") == ["1", "2≈", "2", "4"]
    assert "SyntaxError" not in page.find("#leaderboard").text
    assert page.texts("#suites summary") == ["a", "b"]
    assert page.texts("#win-rates .figure") == ["100.0%", "0.0%", "0.0%"]
    assert page.texts(".axis span") == ["Games won (%)", "Time of a won game (logarithmic)"]
    assert page.find("#win-rates .interval").get_dom_attribute("x1") == "75.75%"
    assert page.texts("#times .figure")[1:] == ["no wins"] * 2
    assert page.texts(".matrix tbody tr:nth-child(2) td") == ["▼-100.0 0–12", "·", "0 0–0"]
    *broken, reason = page.texts("#faults tbody tr:first-child > *")
    assert broken == ["broken", "did not load", "-", "-"] and reason.startswith("SyntaxError")
    assert page.texts("#faults tbody tr + tr > *") == ["crasher", "crash", "12", "a/g1", "ValueError: no"]
    assert page.texts("#replays tbody th") == ["good"] + ["bad", "crasher"] * 12 + ["good"] * 11
    assert len(page.texts("#all-games tbody tr")) == 36
    assert not re.search("PRIVATE|SOURCE", page.file.read_text(encoding="utf-8"))
    assert all(
        page.find(link.get_dom_attribute("href")) for link in page.browser.find_elements("css selector", "nav a")
    )
    page.find("#leaderboard tr:nth-child(2) td:last-child a").click()
    wait_for(lambda: page.texts(".title") == ["bad on layout a/g1"])
    page.press("PAGE_DOWN")
    assert page.texts(".title, .reason") == ["crasher on layout a/g1", "ValueError: no"]
    assert page.state() == ("Move 0 of 0: the start.", "???*")


@pytest.mark.parametrize(
    ("wins", "seconds", "said"),
    [
        ((30, 10), (1, 1), "a won, and the lead is real: 100.0% against 33.3% for b."),
        ((30, 29), (1, 1), "a ranks first, but its lead may be chance: 100.0% against 96.7% for b."),
        (
            (30, 29, 28),
            (1, 1, 1),
            "a ranks first, but its lead may be chance: 100.0% against 96.7% for b. "
            "Its lead over 1 other may be chance too.",
        ),
        (
            (30, 30),
            (1, 1.1),
            "a ranks first, but its lead may be chance: a median of 1000 ms against 1101 ms for b, "
            "both winning 100.0%.",
        ),
        (
            (30, 30),
            (1, 9),
            "a won, and the lead is real: a median of 1000 ms against 9007 ms for b, both winning 100.0%.",
        ),
        ((30, 30, 29), (1, 9, 1), "a ranks first, but its lead may be chance: 100.0% against 96.7% for c."),
        ((0, 0), (1, 1), "No controller won a game."),
        ((15,), (1,), "a won 15 of 30 games: 50.0% (95% interval 33.2% to 66.8%)."),
    ],
)
def test_the_first_sentence_says_who_won_and_whether_that_is_real(minesweep, wins, seconds, said):
    games = {
        name: [game(n, "won" if n < won else "mine", seconds=time) for n in range(30)]
        for name, won, time in zip("abc", wins, seconds, strict=False)
    }
    assert conclusion(html_of(minesweep, stored(minesweep, games, 30))) == said


def test_each_suite_has_its_own_ranks_and_marks(page, minesweep):
    def games(wins_in_x, wins_in_y):
        in_x = [game(n, "won" if n < wins_in_x else "mine", suite="x") for n in range(20)]
        in_y = [game(20 + n, "won" if n < wins_in_y else "mine", suite="y") for n in range(20)]
        return in_x + in_y

    file = stored(minesweep, {"a": games(20, 10), "b": games(2, 11)}, 40, suites="xy")
    page.open("report", file)
    assert page.texts("#suites tbody :is(td:first-child, th)") == ["1", "a", "2", "b", "1≈", "b", "2", "a"]
    assert re.search(r"^1≈ +b ", minesweep("report", file).stdout, re.MULTILINE)
    page.open("report", file, "--controller", "b", "--hide-boards")
    assert page.texts("#conclusion")[0].startswith("b ranks 2 of 2, and won 13 of 40 games")
    assert page.texts("#suites tbody td:first-child") == ["2", "1≈"] and not page.texts("#replay-data")


def test_few_layouts_get_a_table_of_times(page, minesweep):
    games = {
        "a": [game(0, seconds=0.002), game(0, seconds=0.004, repeat=2), game(1), game(1, "mine", repeat=2)],
        "b": [game(n, seconds=0.01, repeat=repeat) for n in (0, 1) for repeat in (1, 2)],
    }
    file = stored(minesweep, games, 2, repeat=2)
    page.open("report", file)
    assert page.texts("#times-by-layout tbody tr > *") == ["b", "10.0", "★ 10.0", "a", "★ 3.00", "won 1/2"]
    page.open("compare", file, file, "--controller", "a", "--controller", "b")
    assert page.texts("#times-by-layout tbody td") == ["★ 3.00", "won 1/2", "10.0", "★ 10.0"]


def test_a_run_with_no_games_yet(page, minesweep):
    page.open("report", stored(minesweep, {"a": [], "b": []}, 3), "--per-game")
    assert "Unfinished: 6 games not played." in page.texts("#leaderboard .note")
    assert page.texts("#conclusion, #replays .note") == ["No game has been played.", "There is no game to replay."]


def test_times_lie_on_a_log_axis(page, minesweep):
    games = [game(n, seconds=seconds) for n, seconds in enumerate([0.002, 0.011, 0.011, 0.5])]
    page.open("report", stored(minesweep, {"bot": games}, 4))
    assert page.texts("#times text") == ["1 ms", "10 ms", "100 ms", "1 s"]
    bars = re.findall(r"M(\d+) 100h.9v-(\d+)", page.find("#times path").get_dom_attribute("d"))
    assert bars == [("8", "42"), ("27", "85"), ("71", "42")]


def test_the_page_of_a_reference_shows_what_the_screen_shows_and_keeps_names_as_text(page, minesweep):
    file = stored(minesweep, {HOSTILE: [game(0, "mine", layout_name=HOSTILE), game(1)]}, 2)
    screen = " ".join(minesweep("explain", file, "--against", "exact").stdout.split())
    page.open("explain", file, "--against", "exact")
    [lead] = page.texts("#conclusion")
    assert lead.startswith(SPELLED) and screen.startswith(lead)
    assert page.texts(".position td:is(.own, .reference, .closed)") == ["B", "?", "?", "A"]
    for text in page.texts("h3, section > p"):
        assert text in screen
    assert page.texts(".list tbody th") == ["first_click", "all", f"A {SPELLED}", "B exact"]


def test_an_unfinished_run_speaks_of_shared_layouts_and_of_no_margin(minesweep):
    games = {"a": [game(n) for n in range(30)], "b": [game(n, "mine") for n in range(20)]}
    html = minesweep("report", stored(minesweep, games, 50), "--format", "html", "--min-win-rate", 0.5, status=1).stdout
    assert conclusion(html).endswith("+100.0 points of win rate against b, on the 20 layouts that both played.")
    assert "unfinished" in html and "points short" not in html


def test_a_load_error_is_listed_without_its_output_and_with_hidden_boards_without_its_path(page, minesweep):
    errors = {"a": "OSError: /home/secret/weights.bin\nPRINTED", "b": "SyntaxError"}
    file = stored(minesweep, {"a": [], "b": []}, 1, load_errors=errors)
    page.open("report", file)
    assert page.texts("#faults td:last-child") == ["OSError: /home/secret/weights.bin", "SyntaxError"]
    assert page.texts("#conclusion") == ["No controller loaded."]
    page.open("report", file, "--hide-boards")
    assert page.texts("#faults td:last-child") == ["OSError: weights.bin", "SyntaxError"]


@pytest.mark.parametrize("more", [(), ("--history",), ("-c", "bot"), ("-c", "bot~1")])
def test_a_page_of_one_bot_shows_no_rank_and_nothing_about_rivals(page, minesweep, more):
    def games(wins, total):
        return [each._replace(suite="xy"[each.layout_index % 2]) for each in games_won(wins, total)]

    versions = {"bot~2": games(12, 12), "bot~1": games(3, 12), "bot": games(4, 16)}
    page.open("report", stored(minesweep, versions, 16, suites="xy"), *more)
    text = page.find("body").text
    assert not re.findall(r"(?i)rank|lead|≈|rival|head to head|others|ahead|behind|1 controller|3 controllers", text)
