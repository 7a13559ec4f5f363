"""The marks in signatures.py recognise the real output of every format, and no ordinary data."""

import json
import os

import pytest
from conftest import Shell
from helpers import LOSER, WINNER

from minesweep_cli import signatures
from minesweep_cli.reports.formats import FORMATS

ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be")
# A leaderboard and a comparison are kinds of their own in the formats that are plain text.
KIND_OF_FORMAT = {"json": "JSON", "csv": "CSV", "junit": "JUnit", "html": "page", "gradescope": "Gradescope"}
COMPARE = "compare r.db r.db --controller exact --controller random_pick --format"
FLAGGER = "def reveal(mines):\n    return True, 0, mines.cols - 1\n"
BOARDS = """
layouts:
  - {name: plain, grid: ['.*..*']}
  - {name: started, start: [0, 0], grid: ['.*...*']}
  - {name: half_open, opened: [[0, 0]], grid: ['.*....*']}
"""


def commands():
    """Yield each command that prints a report, with the kind of that report."""
    for name in FORMATS:
        yield f"report r.db --controller random_pick --format {name}", KIND_OF_FORMAT.get(name, "leaderboard")
        if FORMATS[name].compares:
            yield f"{COMPARE} {name}", (KIND_OF_FORMAT | {"json": "JSON with moves"}).get(name, "comparison")
    yield f"{COMPARE} table --adjust-luck", "comparison"
    yield "report r.db --adjust-luck", "leaderboard"
    yield "report r.db --per-suite --format csv", "CSV"
    yield "report r.db --per-game --format csv", "CSV"
    yield "explain r.db", "explain"
    yield "explain r.db --format layouts", "blunders"
    yield "explain r.db --format json", "JSON with moves"
    yield "explain boards.db --controller loser --against exact", "explain"
    yield "explain r.db --controller exact --against exact", "explain"
    yield "explain boards.db --controller loser --against exact --format html", "page"
    yield "replay r.db --controller random_pick --format json", "JSON with moves"
    yield "replay boards.db --controller loser --layout plain", "replay"
    yield "replay boards.db --controller loser --layout plain --move 1", "replay"
    yield "replay boards.db --controller loser --layout plain --repeat 2", "replay"
    yield "replay boards.db --controller loser --layout started", "replay"
    yield "replay boards.db --controller loser --layout half_open", "replay"
    yield "replay boards.db --controller flagger --layout plain", "replay"
    yield "analyze position.txt --mines 1 --format json", "JSON"
    yield "layouts check boards.yaml --format json", "JSON"
    yield "collect handed_in --into class --format json", "JSON"
    yield "grade r.db --config course.yaml", "marks"
    yield "grade r.db --config course.yaml --format csv", "CSV"
    yield "grade r.db --config course.yaml --format json", "JSON"
    yield "report r.db --config course.yaml --controller exact --format gradescope", "Gradescope"
    yield "check exact", "check"
    yield "check outside", "check"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Return a shell in a folder that holds all that the commands read."""
    shell = Shell(tmp_path_factory.mktemp("reports"))
    shell("tournament", "exact", "random_pick", "--layouts", "beginner", "--games", 4, "--out", "r.db")
    shell.bot("loser", LOSER)
    shell.bot("flagger", FLAGGER)
    shell.bot("outside", "def reveal(mines):\n    return False, -1, -1\n")
    shell.bot("handed_in/ann", WINNER)
    shell.write("position.txt", "1?\n11\n")
    shell.write("boards.yaml", BOARDS)
    shell.write("course.yaml", "rubric: {beginner: 12.5}")
    shell("tournament", "loser", "flagger", "--layouts", "boards.yaml", "--repeat", 2, "--out", "boards.db")
    return shell


def output_of(shell, command, **options):
    """Return what a command prints, whether or not it passes its gate."""
    with shell.start(*command.split(), **options) as process:
        printed, told = process.communicate(timeout=120)
    assert process.returncode in (0, 1), told
    return printed


def kinds_of(text, folder, encoding="utf-8"):
    """Save a text as Windows would, and return the kinds of report for which the file is taken."""
    file = folder / "saved"
    file.write_text(text, encoding=encoding, errors="replace", newline="\r\n")
    return [kind for kind in signatures.REPORT_KINDS if signatures.is_report(file, [kind])]


@pytest.mark.parametrize(("command", "kind"), list(commands()))
def test_every_report_is_recognised_in_every_encoding(played, tmp_path, command, kind):
    printed = output_of(played, command)
    for encoding in ENCODINGS:
        assert kinds_of(printed, tmp_path, encoding) == [kind], encoding
    if kind in ("JSON", "JSON with moves", "Gradescope"):
        assert kinds_of(json.dumps(json.loads(printed), separators=(",", ":")), tmp_path) == [kind]


def test_the_commands_above_cover_every_kind():
    assert {kind for _, kind in commands()} | {"drawn game"} == signatures.REPORT_KINDS


def test_whatever_draws_the_mines_is_known_to_hold_them(played, tmp_path):
    played.bot("crasher", "def reveal(mines):\n    raise ValueError")
    table = output_of(played, "run crasher --layouts boards.yaml --games 1 --out crash.db")
    for printed, kinds in ((table, {"leaderboard", "drawn game"}), (output_of(played, "replay crash.db"), {"replay"})):
        assert "* mine" in printed and set(kinds_of(printed, tmp_path)) == kinds
        assert signatures.is_report(tmp_path / "saved", signatures.REPORTS_WITH_MINES)


def test_a_table_in_colour_is_recognised(played, tmp_path):
    printed = output_of(played, "report r.db", env=os.environ | {"FORCE_COLOR": "1", "NO_COLOR": "", "TERM": "xterm"})
    assert "\x1b[" in printed
    assert kinds_of(printed, tmp_path) == ["leaderboard"]


def test_a_page_is_recognised_after_a_formatter_has_changed_its_doctype(played, tmp_path):
    page = output_of(played, "report r.db --format html")
    assert kinds_of(page.replace("<!DOCTYPE", "<!doctype"), tmp_path) == ["page"]


def test_gradescope_is_recognised_with_an_output_longer_than_what_is_read(played, tmp_path):
    document = json.loads(output_of(played, "report r.db --controller exact --format gradescope"))
    document["output"] += "A long traceback.\n" * 1000
    assert kinds_of(json.dumps(document, indent=2), tmp_path) == ["Gradescope"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "name,rank,games,elo\n",
        "name, rank, games, wins, losses\n",
        "<!DOCTYPE html><title>Rules</title>",
        '{"score": 1, "output": "x"}',
        '{"format": 1, "weights": []}',
        '<?xml version="1.0"?><testsuites tests="1"><testsuite name="mine">',
        "Tuned on: 200 layouts\n\n## The controller\n",
        'puts("It lost on layout "); start(1);',
        "Notes. " * 300 + "beginner: 3 layouts\n# controller games",
    ],
    ids=lambda text: text[:20],
)
def test_ordinary_data_is_no_report(tmp_path, text):
    for encoding in ENCODINGS:
        assert kinds_of(text, tmp_path, encoding) == []


def test_a_plain_run_does_not_import_chardet_to_look_at_data_files(minesweep):
    bot = minesweep.bot("bot", WINNER)
    (bot / "weights.bin").write_bytes(bytes(range(256)) * 40)
    (bot / "notes.txt").write_text("café", encoding="utf-16")
    told = minesweep("run", "bot", "--games", 1, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "minesweep_cli.signatures" in told and "chardet" not in told


@pytest.mark.parametrize(
    "command",
    [
        "explain r.db",
        "explain r.db --format json",
        "replay r.db --controller random_pick --format json",
        *(f"{COMPARE} {name}" for name in ("table", "json", "markdown", "junit")),
    ],
)
def test_whatever_names_a_click_on_a_mine_is_known_to_hold_mines(played, tmp_path, command):
    assert set(kinds_of(output_of(played, command), tmp_path)) & set(signatures.REPORTS_WITH_MINES)
