"""Tests the HTML page, mostly by opening it in Chromium."""

import json
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from helpers import ROOT, easy_suite, linux_only, wait_for

from minesweep_cli.game.packing import pack
from minesweep_cli.game.record import WITHDRAWN, GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.options import STORED, Options
from minesweep_cli.reports.formats.html import MAX_BYTES
from minesweep_cli.results.lock import locked
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.results.writer import Writer

WINNER = "def reveal(mines):\n    return False, 0, 0"
LOSER = "def reveal(mines):\n    return False, 0, 3"
HOSTILE = "</script><!--<img src=x onerror=alert(1)>\"'&amp;</title></svg>\x1b\u202e"
SPELLED = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"
)
AXE = os.environ.get("AXE_CORE")  # This is the path of axe.min.js, from npm's axe-core.


@pytest.fixture(scope="module")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")
    binary, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in FLAGS.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    """Opens in the browser the page that the real command prints, and reads or operates that page."""

    def __init__(self, browser, shell):
        self.browser, self.shell = browser, shell
        self.file = shell.folder / "page.html"

    def open(self, *args, **options):
        self.file.write_text(self.shell(*args, "--format", "html", **options).stdout, encoding="utf-8")
        self.browser.get("about:blank")
        self.browser.get(self.file.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent.trim())"
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        from selenium.webdriver import Keys

        self.browser.switch_to.active_element.send_keys(*(getattr(Keys, key, key) for key in keys))

    def state(self):
        return self.texts(".status")[0], self.texts(".text")[0]

    def view(self):
        """Return the ranges of rows and of columns that the picture of the board shows."""
        top, bottom, left, right = map(int, self.find("canvas").get_dom_attribute("data-view").split())
        return range(top, bottom), range(left, right)

    def drawn(self, button):
        """Click a button, and return the texts that the click draws on the board."""
        return self.browser.execute_script(
            """const texts = [], pen = CanvasRenderingContext2D.prototype, write = pen.fillText;
            pen.fillText = function (text, ...place) { texts.push(String(text)); write.call(this, text, ...place) };
            document.querySelector(arguments[0]).click();
            pen.fillText = write;
            return texts""",
            button,
        )

    @contextmanager
    def emulating(self, width=1200, scheme="light", media="screen", scripts=True):
        emulate = self.browser.execute_cdp_cmd
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
        emulate("Emulation.setDeviceMetricsOverride", screen)
        emulate(
            "Emulation.setEmulatedMedia",
            {"media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]},
        )
        emulate("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        try:
            yield
        finally:
            emulate("Emulation.setScriptExecutionDisabled", {"value": False})
            emulate("Emulation.setEmulatedMedia", {})
            emulate("Emulation.clearDeviceMetricsOverride", {})

    def requests(self):
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return {each["request"]["url"] for each in sent if each["documentURL"] == self.file.as_uri()}


@pytest.fixture
def page(chromium, minesweep):
    """Yield a Page, and check after the test that it logged nothing and fetched nothing."""
    chromium.get_log("browser")
    page = Page(chromium, minesweep)
    yield page
    assert chromium.get_log("browser") == []
    assert page.requests() - {"data:,"} == {page.file.as_uri()}


def game(index, outcome="won", **fields):
    """Return the record of a game on the board `...*`, with the given fields changed."""
    played = {"won": [0], "mine": [6]}.get(outcome, [])
    record = GameRecord(
        index, 1, "suite", f"g{index}", outcome, len(played), 0, 0.002, "", "", 0.002,
        1, 4, None, "any", pack([3]), pack(played),
    )  # fmt: skip
    return record._replace(**fields)


def stored(shell, games, layouts, suites=("suite",), repeat=1):
    """Write a results file with the given games of each named controller, and return the file's name."""
    setup = Setup(
        version="0",
        controllers=tuple(StoredController(name=name, source=name) for name in games),
        settings=Options(isolation="process", repeat=repeat).values(*STORED),
        suites=list(suites),
        layout_count=layouts,
        repeat=repeat,
        games=layouts * repeat,
        boards_digest="",
        names_digest="",
        order=[(0, layouts, False)],
    )
    with locked(shell.folder / "made.db") as file, closing(Writer.create(file, setup, "")) as writer:
        writer.add(dict(enumerate(games.values())))
    return "made.db"


def html_of(minesweep, *args):
    return minesweep("report", *args, "--format", "html").stdout


def conclusion(html):
    return re.search('id="conclusion".*?>(.*?)<', html)[1]


def replayed(html):
    """Return the anchors of a page's replays, in order."""
    return list(json.loads(re.search('id="replay-data">(.*?)</script>', html)[1])["replays"])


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

    assert step() == 3 and page.texts(".ending") == ["mine after 3 moves."]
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
    why = "Blunder: move 1 opens (0, 6), 25.0% risk; (0, 3) is safe by the clues at (0, 0), (0, 2)."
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
    assert page.texts("#leaderboard td:first-child") == ["1", "2≈", "3", "4"]
    assert "broken did not load: SyntaxError" in page.find("#leaderboard").text
    assert page.texts("#suites summary") == ["a", "b"]
    assert page.texts("#win-rates .figure") == ["100.0%", "0.0%", "0.0%"]
    assert page.texts(".axis span") == ["Games won (%)", "Time of a won game (logarithmic)"]
    assert page.find("#win-rates .interval").get_dom_attribute("x1") == "75.75%"
    assert page.texts("#times .figure")[1:] == ["no wins"] * 2
    assert page.texts(".matrix tbody tr:nth-child(2) td") == ["▼-100.0 0–12", "·", "0 0–0"]
    assert page.texts("#faults tbody tr > *") == ["crasher", "crash", "12", "a/g1", "ValueError: no"]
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


def test_adjusted_rates_and_a_controllers_history(page, minesweep):
    minesweep.bot("bot", LOSER)
    played = ("run", "bot", "--layouts", "beginner", "--games", 30, "--out", "r.db", "--update", "--max-ignored", 1)
    minesweep(*played)
    shutil.copy(ROOT / "controllers/exact/minesweeper_controller.py", minesweep.folder / "bot")
    minesweep(*played)
    for more in ((), ("--controller", "bot")):
        page.open("report", "r.db", "--history", "--adjust-luck", *more)
        assert "adjusted for luck" in page.texts("#conclusion")[0] and "adjusted rate" in page.texts("#leaderboard th")
        assert page.texts("#history tbody :is(th, td:last-child)") == ["bot", "better", "bot~1", "the first version"]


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


def test_a_run_with_no_games_yet(page, minesweep):
    page.open("report", stored(minesweep, {"a": [], "b": []}, 3), "--per-game")
    assert "Unfinished: 6 games not played." in page.texts("#leaderboard .note")
    assert page.texts("#conclusion, #replays .note") == ["No game has been played.", "There is no game to replay."]


def test_a_game_won_by_its_start(page, minesweep):
    minesweep.write("one.yaml", "{grid: ['...*'], start: [0, 0]}")
    page.open("run", "--controller", minesweep.bot("bot", LOSER), "--layouts", "one.yaml")
    assert page.state() == ("Move 0 of 0: the start.", "001*")
    assert page.find("#times .median").get_dom_attribute("x1") == "0.00%"


def test_times_lie_on_a_log_axis(page, minesweep):
    games = [game(n, seconds=seconds) for n, seconds in enumerate([0.002, 0.011, 0.011, 0.5])]
    page.open("report", stored(minesweep, {"bot": games}, 4))
    assert page.texts("#times text") == ["1 ms", "10 ms", "100 ms", "1 s"]
    bars = re.findall(r"M(\d+) 100h.9v-(\d+)", page.find("#times path").get_dom_attribute("d"))
    assert bars == [("8", "42"), ("27", "85"), ("71", "42")]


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


def crowded(minesweep):
    """Store a run with long names and messages, and return the command for each kind of page."""
    long = "long" * 40
    games = {long: [game(0, "crash", detail="x" * 999, layout_name="y" * 999), game(1, "mine", suite=long)]}
    games |= {f"bot{n}": [game(0), game(1, suite=long)] for n in range(9)}
    file = stored(minesweep, games, 2, suites=("suite", long))
    comparison = ("compare", file, file, "--controller", long, "--controller", "bot1")
    return [("report", file, "--per-game"), comparison, ("explain", file, "--against", "exact")]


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


def test_an_unfinished_run_speaks_of_shared_layouts_and_of_no_margin(minesweep):
    games = {"a": [game(n) for n in range(30)], "b": [game(n, "mine") for n in range(20)]}
    html = minesweep("report", stored(minesweep, games, 50), "--format", "html", "--min-win-rate", 0.5, status=1).stdout
    assert conclusion(html).endswith("+100.0 points of win rate against b, on the 20 layouts that both played.")
    assert "unfinished" in html and "points short" not in html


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


def test_a_wrong_flag_is_named_and_a_link_to_a_missing_game_says_so(page, minesweep):
    cells = random.Random(1).sample(range(1, 40_000), 4000)
    flags = pack(cell << 1 | 1 for cell in [*cells[:3000], 0, *cells[3001:]])
    lost = game(0, "wrong_flags", rows=200, cols=200, moves=4000, mines=pack(cells), played=flags)
    page.open("report", stored(minesweep, {"bot": [lost]}, 1))
    assert page.texts(".reason") == ["Wrong flag: move 3001 flags (0, 0), which had a 10.0% chance of a mine."]
    page.browser.execute_script("location.hash = 'game-7-7-1/3'")
    wait_for(page.find("#missing").is_displayed)
