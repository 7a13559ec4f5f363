import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import easy_suite, linux_only

from minesweep_cli.game.packing import pack
from minesweep_cli.game.record import WITHDRAWN, GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.referee.settings import Settings
from minesweep_cli.reports.html import replays
from minesweep_cli.results.setup import Setup, StoredController
from minesweep_cli.results.store import Store
from minesweep_cli.results.writer import WriteLock, Writer

WINNER = "def reveal(mines):\n    return False, 0, 0"
LOSER = "def reveal(mines):\n    return False, 0, 3"
HOSTILE = "</script><!--<img src=x onerror=alert(1)>\"'&amp;</title></svg>\x1b\u202e"
SPELLED = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"
)
FACES = """return [...document.querySelectorAll('#board span')].map(
    cell => cell.textContent || (cell.classList.contains('open') ? '0' : '?')).join('')"""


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
    """Shows what the real command prints."""

    def __init__(self, browser, shell):
        self.browser, self.shell = browser, shell
        self.file = shell.folder / "page.html"

    def open(self, *args, **options):
        self.file.write_text(self.shell(*args, "--format", "html", **options).stdout, encoding="utf-8")
        self.browser.get(self.file.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
        return self.browser.execute_script(script, selector)

    def press(self, key):
        from selenium.webdriver import Keys

        self.browser.switch_to.active_element.send_keys(getattr(Keys, key))

    def state(self):
        return self.find("#status").text, self.browser.execute_script(FACES)

    def requests(self):
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return {each["request"]["url"] for each in sent if each["documentURL"] == self.file.as_uri()}


@pytest.fixture
def page(chromium, minesweep):
    """Whatever a test does, the page must log nothing and fetch nothing."""
    chromium.get_log("browser")
    yield (page := Page(chromium, minesweep))
    assert chromium.get_log("browser") == []
    assert page.requests() - {"data:,"} == {page.file.as_uri()}


def game(position, outcome="won", **fields):
    played = {"won": [0], "mine": [6]}.get(outcome, [])
    record = GameRecord(
        position, 1, "suite", f"g{position}", outcome, len(played), 0, 0.002, "", "", 0.002,
        1, 4, None, "any", pack([3]), pack(played),
    )  # fmt: skip
    return record._replace(**fields)


def stored(shell, games, layouts, suites=("suite",), repeat=1):
    """A results file with the given games of each named controller."""
    controllers = [StoredController(name, name) for name in games]
    settings = Settings()._asdict() | {"repeat": repeat, "only": None, "margin": None, "shard": None}
    order = [(0, layouts, False)]
    setup = Setup(
        controllers, list(suites), layouts, repeat, layouts * repeat, "", "", settings, [], "0", {}, order=order
    )
    with WriteLock(shell.folder / "made.db") as lock, closing(Writer.create(lock, setup, "")) as writer:
        writer.add(dict(enumerate(games.values())))
    return "made.db"


def test_a_loss_is_stepped_through_by_buttons_keys_and_slider(page, minesweep):
    minesweep.write("one.yaml", "{name: row, grid: ['..*.*.']}")
    minesweep.bot("bot", "def reveal(mines):\n    return [(False, 0, 0), (True, 0, 3), (False, 0, 4)]")
    page.open("run", "--controller", "bot", "--layouts", "one.yaml")
    states = [
        ("Move 0 of 3: nothing is open", "??????"),
        ("Move 1 of 3: open [0, 0]", "01????"),
        ("Move 2 of 3: flag [0, 3]", "01?⚑??"),
        ("Move 3 of 3: open [0, 4]", "01●⚑✕?"),
    ]
    assert page.state() == states[3] and page.texts("#board .wrong") == ["⚑"]
    assert page.texts("#caption .outcome") == ["mine after 3 moves"]
    assert page.texts("#caption code")[0].endswith("--only row")
    for button, step in [("first", 0), ("back", 0), ("next", 1), ("last", 3), ("next", 3), ("back", 2)]:
        page.find(f"#{button}").click()
        assert page.state() == states[step]
    for key, step in [("LEFT", 1), ("HOME", 0), ("RIGHT", 1), ("END", 3)]:
        page.press(key)
        assert page.state() == states[step]
    page.find("#slider").click()
    assert page.state() in states[1:3]
    page.press("HOME")
    page.press("RIGHT")
    assert page.state() == states[1]


def test_every_step_of_a_real_game_is_what_the_rules_give(page, minesweep):
    page.open("run", "--controller", "single_point", "--layouts", "expert", "--games", 1, "--out", "run.db")
    with closing(Store.open(minesweep.folder / "run.db")) as store:
        record = store.first(0)
    boards = page.browser.execute_script(
        f"""document.getElementById('first').click();
        return Array.from({{length: {record.moves}}}, () => {{
            const faces = (() => {{ {FACES} }})();
            document.getElementById('next').click();
            return faces;
        }})"""
    )
    assert len(boards) > 1
    assert boards == ["".join(game_after(record, n).view()).replace("F", "⚑") for n in range(record.moves)]


def test_a_tournament_shows_every_part_and_no_output(page, minesweep):
    minesweep.bot("bots/good", WINNER)
    minesweep.bot("bots/bad", LOSER)
    minesweep.bot("bots/crasher", "def reveal(mines):\n    print('PRI' + 'VATE')\n    raise ValueError('no')  # SOURCE")
    minesweep.bot("bots/broken", "def reveal(")
    suites = ["--layouts", easy_suite(minesweep, 6, "a.yaml"), "--layouts", easy_suite(minesweep, 6, "b.yaml")]
    page.open("tournament", "bots", *suites, "--per-game")
    assert page.texts("#leaderboard td:nth-child(2)") == ["good", "bad", "crasher", "broken"]
    assert page.texts("#leaderboard td:first-child") == ["1", "2≈", "3", "4"]
    assert "broken did not load: SyntaxError" in page.find("#leaderboard").text
    assert page.texts("#suites summary") == ["a", "b"]
    assert page.texts("#win-rates .figure") == ["100.0%", "0.0%", "0.0%"]
    assert page.find("#win-rates .interval").get_dom_attribute("x1") == "75.75%"
    assert page.texts("#times .figure")[1:] == ["no wins"] * 2
    assert page.texts(".matrix tbody tr:nth-child(2) td") == ["▼-100.00–12", "·", "00–0"]
    assert page.texts("#faults td") == ["crasher", "crash", "12", "a/g1", "ValueError: no"]
    assert page.texts("#games b") == ["bad", "crasher"] * 12 + ["good"] * 12
    assert len(page.texts("#all-games tbody tr")) == 36
    assert not re.search("PRIVATE|SOURCE", page.file.read_text(encoding="utf-8"))
    page.find("#games li:nth-child(3) button").click()
    page.press("UP")
    assert page.texts("#caption b, #caption .reason") == ["crasher", "ValueError: no"]
    assert page.state() == ("Move 0 of 0: nothing is open", "???●")


def test_strangers_text_stays_text(page, minesweep):
    fault = game(0, "crash", suite=HOSTILE, layout=HOSTILE, detail=HOSTILE)
    games = {HOSTILE: [fault, game(1)], "plain": [game(0, suite=HOSTILE, layout=HOSTILE), game(1)]}
    file = stored(minesweep, games, 2, suites=(HOSTILE, "suite"))
    page.open("report", file, "--per-game")
    for selector in ("#leaderboard td", "#win-rates .name", "#suites summary", "#faults td", "#all-games td"):
        assert SPELLED in page.texts(selector)
    assert page.find(".matrix th:last-child").get_dom_attribute("title") == SPELLED
    assert page.texts("#caption b, #caption .reason") == [SPELLED] * 2
    assert SPELLED in page.browser.title and not page.texts("img")
    page.open("compare", file, file, "--controller", "plain", "--controller", HOSTILE)
    assert page.browser.title == f"{SPELLED} against plain" and not page.texts("img")
    assert page.texts("#differences p") == page.texts("#caption .reason") == [SPELLED]


@linux_only
def test_a_hostile_folder_name_stays_text(page, minesweep):
    minesweep.bot("<img src=x>\n<!--", LOSER)
    page.open("run", "--controller", "<img src=x>\n<!--", "--layouts", easy_suite(minesweep, 1))
    assert page.texts("#caption b") == ["<img src=x>\\n<!--"] and not page.texts("img")


def test_the_policy_stops_a_script_that_is_not_ours(page, minesweep):
    page.open("report", stored(minesweep, {"bot": [game(0)]}, 1))
    page.browser.execute_script(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'document.title = 1'}))"
    )
    assert page.browser.title == "suite: 1 layout"
    assert ["Content Security Policy" in entry["message"] for entry in page.browser.get_log("browser")] == [True]


def test_a_comparison_replays_both_sides_of_each_difference(page, minesweep):
    old = [game(n, "mine" if n == 0 else "won") for n in range(50)]
    new = [game(n, "mine" if n >= 10 else "won") for n in range(50)]
    file = stored(minesweep, {"old": old, "new": new}, 50)
    page.open("compare", file, file, "--controller", "old", "--controller", "new", status=1)
    assert page.texts(".verdict.failed")[0].startswith("new is worse than old: -78.0 points")
    assert page.texts("#win-rates .figure") == ["98.0%", "20.0%", "-78.0"]
    assert page.texts("#games b") == ["new", "old", "old", "new"] + ["new", "old"] * 28
    assert page.texts("#games .layout")[:4] == ["layout g10"] * 2 + ["layout g0"] * 2
    assert page.state()[1] == "???✕"
    page.find("#games li:nth-child(2) button").click()
    assert page.state()[1] == "001●"


def test_equal_controllers_have_nothing_to_replay(page, minesweep):
    page.open("compare", minesweep.bot("a", LOSER), minesweep.bot("b", LOSER), "--layouts", easy_suite(minesweep, 2))
    assert page.texts(".verdict.inconclusive") and "nothing to replay" in page.find("#differences").text
    assert "No game was won" in page.find("#times").text


def test_a_run_with_no_games_yet(page, minesweep):
    page.open("report", stored(minesweep, {"a": [], "b": []}, 3), "--per-game")
    assert "Unfinished: 6 games not played." in page.texts("#leaderboard .note")
    assert page.texts("#replays .note") == ["There is no game to replay."]


def test_a_game_won_by_its_start(page, minesweep):
    minesweep.write("one.yaml", "{grid: ['...*'], start: [0, 0]}")
    page.open("run", "--controller", minesweep.bot("bot", LOSER), "--layouts", "one.yaml")
    assert page.state() == ("Move 0 of 0: the start opens [0, 0]", "001●")
    assert page.find("#times .median").get_dom_attribute("x1") == "0.00%"


def test_times_lie_on_a_log_axis(page, minesweep):
    games = [game(n, seconds=seconds) for n, seconds in enumerate([0.002, 0.011, 0.011, 0.5])]
    page.open("report", stored(minesweep, {"bot": games}, 4))
    assert page.texts("#times text") == ["1 ms", "10 ms", "100 ms", "1 s"]
    bars = re.findall(r"M(\d+) 100h.9v-(\d+)", page.find("#times path").get_dom_attribute("d"))
    assert bars == [("8", "42"), ("27", "85"), ("71", "42")]


def test_a_huge_board_is_cut_to_where_the_game_ended(page, minesweep):
    mine = 700 * 1000 + 990
    huge = {"rows": 1000, "cols": 1000, "moves": 3, "mines": pack([1, mine])}
    games = [game(n, "mine", played=pack([0, (mine - 1) << 1, mine << 1]), **huge) for n in range(5)]
    page.open("report", stored(minesweep, {"bot": games}, 5))
    assert page.find("#cut").text.startswith("Rows 675–724 and columns 950–999 of a 1000×1000 board.")
    assert page.find("#board .hit").get_dom_attribute("title") == "[700, 990]"
    assert len(page.texts("#games li")) == 2 and "smaller than usual" in page.find("#replays").text
    page.find("#first").click()
    page.find("#next").click()
    assert page.find("#status").text == "Move 2 of 3: open [700, 989]" and page.texts("#board .current") == ["1"]
    assert page.file.stat().st_size < 50_000


def test_it_fits_a_phone_and_reads_without_scripts(page, minesweep):
    games = {"long" * 40: [game(0, "crash", detail="x" * 999, layout="y" * 999)], "short": [game(0)]}
    emulate = page.browser.execute_cdp_cmd
    emulate("Emulation.setDeviceMetricsOverride", {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True})
    try:
        for disabled in (False, True):
            emulate("Emulation.setScriptExecutionDisabled", {"value": disabled})
            page.open("report", stored(minesweep, games, 1))
            assert page.browser.execute_script("return document.documentElement.scrollWidth") == 360
            assert page.find("#player").is_displayed() != disabled
        assert page.find("#games .reason").text == "x" * 299 + "…"
    finally:
        emulate("Emulation.setScriptExecutionDisabled", {"value": False})
        emulate("Emulation.clearDeviceMetricsOverride", {})


def test_200_controllers_give_a_bounded_matrix_and_sample(minesweep):
    games = {f"bot{n}": [game(0), game(1, "mine"), game(2, "mine")] for n in range(200)}
    html = minesweep("report", stored(minesweep, games, 3), "--format", "html").stdout
    assert "Only the top 16 of 200 controllers" in html and html.count('scope="row"') == 16
    assert re.findall('class="outcome (.*?)"', html) == ["lost"] * 50 + ["won"] * 10
    assert len(set(re.findall("<b>(.*?)</b>", html))) == 50


def test_the_sample_finds_a_rare_fault_and_skips_repeats_and_unplayed_games(minesweep):
    games = [game(n, "mine", repeat=repeat) for n in range(600) for repeat in (1, 2)]
    games += [game(600, "timeout", detail=WITHDRAWN), game(601, "crash", detail="rare")]
    html = minesweep("report", stored(minesweep, {"bot": games}, 602, repeat=2), "--format", "html").stdout
    assert re.findall(r"layout g(\d+), repeat 1<", html) == ["0", "601", *map(str, range(1, 59))]


def test_long_games_stop_at_the_bound_in_bytes(minesweep):
    flags = {
        "rows": 50,
        "cols": 50,
        "moves": 2400,
        "mines": pack(range(2400)),
        "played": pack(n << 1 | 1 for n in range(2400)),
    }
    file = stored(minesweep, {"bot": [game(n, **flags) for n in range(40)]}, 40)
    html = minesweep("report", file, "--format", "html").stdout
    assert 0.9 < len(html.encode()) / replays.MAX_BYTES < 1.05 and "smaller than usual" in html


def test_a_damaged_game_gives_a_message_and_no_half_page(minesweep):
    file = stored(minesweep, {"bot": [game(0)]}, 1)
    with closing(sqlite3.connect(minesweep.folder / file)) as db, db:
        db.execute("UPDATE games SET mines = x'ffffff'")
    done = minesweep("report", file, "--format", "html", status=2)
    assert "made.db: is damaged" in done.stderr and not done.stdout
