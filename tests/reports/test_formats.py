"""Tests the CSV, JUnit and Markdown reports, and that hostile names stay plain text in them."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from helpers import easy_suite, linux_only
from markdown_it import MarkdownIt

from minesweep_cli.text import one_line

WINNER = "def reveal(mines):\n    return False, 0, 0\n"
LOSER = "def reveal(mines):\n    print('PRIVATE')\n    return False, 0, 3\n"
BROKEN = "print('PRIVATE')\nraise ValueError('=no <b>\\nPRIVATE')\n"
REASON = "]]> | <img src=x> @team \x1b[2J"
CRASHER = f"def reveal(mines):\n    print('PRIVATE')\n    raise ValueError({REASON + chr(10) + 'PRIVATE'!r})\n"
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r=1", "\uff1d1"]
HOSTILE = [
    *FORMULAS,
    *("a|b", "a\\|b", "end\\", 'a,"b"', "<script>x</script>", "<!-- x", "&amp;", "]]>", "a\x01\x1b\ufffeb", "a\nb"),
    *("[a](http://b.example)", "![a](b)", "https://b.example", "www.b.example", "a@b.example", "@octocat", "#12"),
    *("GH-12", "deadbeef1", ":smile:", "`a`", "``` b", "$x$", "**a**", "_a_", "~~a~~", "# a", "a #", "> a", "- a"),
    *("1. a", "2) a", "---", "    a"),
]


def suite(shell, names, file="odd.yaml", **top):
    shell.write(file, json.dumps({**top, "layouts": [{"name": name, "grid": ["...*"]} for name in names]}))
    return file


@pytest.fixture
def field(minesweep):
    """Return a results file with a controller that always wins, one that never does, and one that does not load."""
    for name, source in {"winner": WINNER, "loser": LOSER, "broken": BROKEN}.items():
        minesweep.bot(name, source)
    minesweep("tournament", "winner", "loser", "broken", "--layouts", easy_suite(minesweep, 8), "--out", "all.db")
    return "all.db"


@pytest.fixture
def regression(minesweep):
    return "compare", minesweep.bot("old", WINNER), minesweep.bot("new", LOSER), "--layouts", easy_suite(minesweep, 8)


def rows_of(done):
    assert "PRIVATE" not in done.stdout
    return list(csv.DictReader(io.StringIO(done.stdout), strict=True))


def tree_of(done):
    """Parse a command's JUnit output, check every total against the test cases, and return the root element."""
    assert "PRIVATE" not in done.stdout
    root = ElementTree.fromstring(done.stdout.encode())
    for node in (root, *root):
        for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
            assert int(node.get(total)) == len(node.findall(f".//{tag}"))
    assert all(int(node.get("skipped")) == len(node.findall(".//skipped")) for node in root)
    return root


def marks(node):
    """Map each test case's name to "failure", "error" or "skipped", or to "" if the case passed."""
    return {case.get("name"): "".join(c.tag for c in case if c.tag != "system-out") for case in node.iter("testcase")}


class Page:
    """Parses a command's Markdown into the texts that a reader sees, and checks that no name became markup."""

    def __init__(self, done):
        assert "PRIVATE" not in done.stdout
        self.rows, self.headings, self.paragraphs, self.code = [], [], [], []
        tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(done.stdout)
        for before, token in zip([None, *tokens], tokens, strict=False):
            assert token.tag not in ("ul", "ol", "blockquote", "hr") and token.type not in ("html_block", "fence")
            if token.type == "tr_open":
                self.rows.append([])
            elif token.type == "code_block":
                self.code.append(token.content.strip())
            elif token.type == "inline":
                assert {part.type for part in token.children} <= {"text", "code_inline", "strong_open", "strong_close"}
                for part in token.children:  # Plain text must hold nothing that GitHub would link or typeset.
                    assert part.type != "text" or not re.search(r"[@$]|#\d|://|www\.|GH-|:smile|beef", part.content)
                kinds = {"heading_open": self.headings, "paragraph_open": self.paragraphs}
                place = kinds[before.type] if before.type in kinds else self.rows[-1]
                place.append("".join(part.content for part in token.children))


def test_csv_has_a_row_for_each_controller(minesweep, field):
    winner, loser, broken = rows_of(minesweep("report", field, "--format", "csv"))
    expected = minesweep.json("report", field)["controllers"][0]
    assert (winner["name"], winner["complete"]) == ("winner", "true")
    for name in ("rank", "games", "wins", "win_rate", "mean_moves", "mean_seconds", "median_seconds"):
        assert float(winner[name]) == expected[name]
    assert [float(winner[f"win_rate_ci_{end}"]) for end in ("low", "high")] == expected["win_rate_ci"]
    assert (loser["outcomes_won"], loser["outcomes_mine"], loser["median_seconds"]) == ("0", "8", "")
    assert broken["error"].endswith("=no <b>")


def test_csv_games_are_the_json_games(minesweep, field):
    games = minesweep.json("report", field, "--per-game")["games"]
    expected = [{key: "" if value is None else str(value) for key, value in game.items()} for game in games]
    assert rows_of(minesweep("report", field, "--per-game", "--format", "csv")) == expected


def test_csv_comparison_is_one_row_whose_numbers_stay_numbers(minesweep, regression):
    [row] = rows_of(minesweep(*regression, "--format", "csv", status=1))
    assert (row["verdict"], row["passed"], row["only_baseline"], row["candidate_name"]) == (
        "worse",
        "false",
        "8",
        "new",
    )
    assert float(row["difference"]) == -1
    assert float(row["difference_ci_low"]) < 0


def test_junit_fails_exactly_when_the_gate_does(minesweep, field):
    for gate, status, loser in (((), 0, ""), (("--min-win-rate", 0), 0, ""), (("--min-win-rate", 1), 1, "failure")):
        root = tree_of(minesweep("report", field, "--format", "junit", *gate, status=status))
        assert marks(root) == {"winner": "", "loser": loser, "broken": "error"}


def test_junit_has_a_case_for_each_game(minesweep):
    minesweep.bot("loser", LOSER)
    options = "--layouts", easy_suite(minesweep, 1), "--repeat", 2, "--per-game", "--min-win-rate", 0.5
    controllers, games = tree_of(minesweep("run", "--controller", "loser", *options, "--format", "junit", status=1))
    assert marks(controllers) == {"loser": "failure"}
    assert marks(games) == {"g1 (repeat 1)": "failure", "g1 (repeat 2)": "failure"}
    assert games.find("testcase/failure").attrib == {"type": "mine", "message": "mine after 1 move"}


@pytest.mark.parametrize(
    ("sides", "gates", "expected"),
    [
        (("winner", "loser"), (), ["failure", "skipped", "skipped"]),
        (("loser", "winner"), ("--min-win-rate", 1, "--max-slowdown", 1e9), ["", "", ""]),
        (("loser", "winner"), ("--max-slowdown", 1e-9), ["", "failure", "skipped"]),
        (("loser", "loser"), ("--min-win-rate", 0.5), ["", "skipped", "failure"]),
    ],
)
def test_a_comparisons_reports_agree_with_its_status(minesweep, field, sides, gates, expected):
    command = "compare", field, field, "--controller", sides[0], "--controller", sides[1], *gates, "--format"
    status = int("failure" in expected)
    root = tree_of(minesweep(*command, "junit", status=status))
    assert marks(root) == dict(zip(("win rate", "time", "minimum win rate"), expected, strict=True))
    assert all("--max-slowdown" in node.text for node in root.findall(".//failure[@type='too_slow']"))
    page = Page(minesweep(*command, "markdown", status=status))
    assert page.headings[0] == ("Comparison failed" if status else "Comparison passed")


def test_markdown_leaderboard(minesweep, field):
    page = Page(minesweep("report", field, "--format", "markdown", "--min-win-rate", 0.5, status=1))
    ranks, by_layout = page.rows[1:4], page.rows[4:]
    assert [row[:3] for row in ranks] == [["1", "winner", "8/8"], ["2", "loser", "0/8"], ["3", "broken", "0/0"]]
    assert [row[0] for row in by_layout] == ["controller", "winner", "loser"] and by_layout[2][1:] == ["lost"] * 8
    assert "loser won 0 of 8 games, below --min-win-rate 0.5." in page.paragraphs
    assert any(line.startswith("broken did not load") and line.endswith("=no <b>") for line in page.paragraphs)


def test_markdown_shows_suites_and_first_losses(minesweep):
    minesweep.bot("loser", LOSER)
    suites = "--layouts", suite(minesweep, ["a"], "a.yaml"), "--layouts", suite(minesweep, ["b"], name="<b> #")
    page = Page(minesweep("run", "--controller", "loser", *suites, "--format", "markdown"))
    assert page.headings[1:3] == ["a", "<b> #"]
    assert [row[1] for row in page.rows[1::2]] == ["0/2", "0/1", "0/1"]
    assert "b: mine after 1 move" in page.paragraphs
    assert [line.partition(" --only ")[2] for line in page.code] == ["a", "b"]


def test_markdown_comparison(minesweep, regression):
    page = Page(minesweep(*regression, "--format", "markdown", status=1))
    assert page.paragraphs[0].startswith("new is worse than old")
    assert ["wins/games", "8/8", "0/8", ""] in page.rows
    assert page.headings[-1] == "Won only by old"
    partings = [f"Layout g{n}: old opens (0, 0) at move 1; new opens (0, 3), a mine, at move 1" for n in (1, 2, 3)]
    assert page.paragraphs[-5:-1] == [*partings, "and 5 more, which --format json lists"]


@linux_only
def test_strangers_text_stays_text(minesweep):
    name = "=a|<b> @c `d` \x1b"
    layouts = suite(minesweep, HOSTILE, name="@suite]]>")
    minesweep("run", "--controller", minesweep.bot(name, CRASHER), "--layouts", layouts, "--out", "odd.db")
    command = "report", "odd.db", "--per-game", "--format"
    shown, reason = list(map(one_line, HOSTILE)), one_line(f"ValueError: {REASON}")

    rows = rows_of(minesweep(*command, "csv"))
    assert [row["layout"].removeprefix("'") for row in rows] == shown
    assert all(row["layout"].startswith("'") for row in rows[: len(FORMULAS)])
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert (rows[0]["controller"], rows[0]["suite"], rows[0]["reason"]) == ("'" + one_line(name), "'@suite]]>", reason)

    controllers, games = tree_of(minesweep(*command, "junit"))
    assert (list(marks(controllers)), list(marks(games))) == ([one_line(name)], shown)
    assert games.find("testcase/failure").text.endswith(reason)

    table = Page(minesweep(*command, "markdown")).rows[-len(HOSTILE) :]
    assert [(row[0], row[1], row[-1]) for row in table] == [(one_line(name), text.strip(), reason) for text in shown]


@pytest.mark.parametrize("first", range(0, len(HOSTILE), 5))
def test_a_name_that_starts_a_line_starts_no_markdown_block(minesweep, first):
    names = HOSTILE[first : first + 5]
    options = "--layouts", suite(minesweep, names), "--format", "markdown"
    page = Page(minesweep("run", "--controller", minesweep.bot("loser", LOSER), *options))
    assert page.paragraphs[-len(names) :] == [f"{one_line(name).lstrip()}: mine after 1 move" for name in names]
    assert len(page.code) == len(names)
