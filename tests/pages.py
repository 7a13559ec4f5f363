"""Helps the tests of the HTML page: writes results files, reads pages, and operates them in a browser."""

import json
import re
from contextlib import closing, contextmanager

from minesweep_cli.game.packing import pack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.options import STORED, Options
from minesweep_cli.results.lock import locked
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.results.writer import Writer

WINNER = "def reveal(mines):\n    return False, 0, 0"
LOSER = "def reveal(mines):\n    return False, 0, 3"
HOSTILE = "</script><!--<img src=x onerror=alert(1)>\"'&amp;</title></svg>\x1b\u202e"
SPELLED = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")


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

    def boards_with(self, colour):
        """Tell, for each picture of a board, whether any of its pixels has the page's colour of this name."""
        return self.browser.execute_script(
            """const wanted = getComputedStyle(document.body).getPropertyValue(`--${arguments[0]}`);
            const rgb = [1, 3, 5].map(at => parseInt(wanted.slice(at, at + 2), 16));
            return [...document.querySelectorAll('canvas')].map(canvas => {
                const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
                copy.drawImage(canvas, 0, 0);
                const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
                return data.some((_, at) => at % 4 === 0 && rgb.every((part, offset) => data[at + offset] === part));
            })""",
            colour,
        )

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


def game(index, outcome="won", **fields):
    """Return the record of a game on the board `...*`, with the given fields changed."""
    played = {"won": [0], "mine": [6]}.get(outcome, [])
    record = GameRecord(
        index, 1, "suite", f"g{index}", outcome, len(played), 0, 0.002, "", "", 0.002,
        1, 4, None, "any", pack([3]), pack(played),
    )  # fmt: skip
    return record._replace(**fields)


def stored(shell, games, layouts, suites=("suite",), repeat=1, load_errors=None):
    """Write a results file with the given games of each controller, and return the file's name.

    `games` and `load_errors` are keyed by label, so "bot~1" is an earlier version of "bot".
    """
    controllers = []
    for label in games:
        name, _, age = label.partition("~")
        error = (load_errors or {}).get(label, "")
        fields = {"age": int(age or 0), "load_error": error, "load_reason": error.partition("\n")[0]}
        controllers.append(StoredController(name=name, source=name, **fields))
    setup = Setup(
        version="0",
        controllers=tuple(controllers),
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


def games_won(wins, total, **fields):
    """Return a game on each of `total` layouts, of which the first `wins` were won."""
    return [game(n, "won" if n < wins else "mine", **fields) for n in range(total)]


def html_of(minesweep, *args):
    return minesweep("report", *args, "--format", "html").stdout


def conclusion(html):
    return re.search('id="conclusion".*?>(.*?)<', html)[1]


def replayed(html):
    """Return the anchors of a page's replays, in order."""
    return list(json.loads(re.search('id="replay-data">(.*?)</script>', html)[1])["replays"])
