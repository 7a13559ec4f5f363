"""Many strangers' entries at once, and `check` for each of them."""

import os
import re

import pytest
from helpers import easy_suite, linux_only

UCI_LEAVER = """
from AI import AI
from Action import Action
class MyAI(AI):
    def getAction(self, number): return Action(AI.Action.LEAVE)
"""
FIRST_HIDDEN = "return False, *divmod(next(c.idx for row in mines for c in row if not c.is_revealed), mines.cols)"


@pytest.mark.slow
def test_broken_and_hanging_entries_among_200_disturb_nobody(minesweep):
    for n in range(195):
        minesweep.bot(f"all/s{n}/src", "from helper import X\ndef reveal(mines):\n    return False, 0, X")
        minesweep.write(f"all/s{n}/src/helper.py", f"X = {3 * (n % 2)}")
    minesweep.bot("all/syntax", "def (")
    minesweep.bot("all/hangs_loading", "while True: pass")
    minesweep.bot("all/hangs", "def reveal(mines):\n    while True: pass")
    minesweep.write("all/yaml/minesweeper_controller.yaml", "[")
    minesweep.write("all/uci/MyAI.py", "")
    limits = ("--move-timeout", 1, "--load-timeout", 3)
    report = minesweep.json("tournament", "all", "--layouts", easy_suite(minesweep, 2), *limits)
    rows = {row["name"]: row["outcomes"] for row in report["controllers"]}
    assert rows == {f"s{n}/src": {"mine" if n % 2 else "won": 2} for n in range(195)} | {
        "hangs": {"timeout": 2},
        **{name: {} for name in ("syntax", "hangs_loading", "yaml", "uci")},
    }


@linux_only
def test_odd_files_among_submissions_stop_nothing_and_are_named(minesweep):
    minesweep.bot("all/good", "def reveal(mines):\n    return False, 0, 0")
    minesweep.write("all/good/" + "d/" * 40 + "deep.txt", "")
    rival = minesweep.write("all/misnamed/MyAI (1).py", "")
    for name in ("loop", "pipe", "link"):
        (minesweep.folder / "all" / name).mkdir()
    os.symlink("minesweeper_controller.py", minesweep.folder / "all/loop/minesweeper_controller.py")
    os.mkfifo(minesweep.folder / "all/pipe/minesweeper_controller.yaml")
    os.symlink(rival, minesweep.folder / "all/link/MinesweeperController.cs")
    done = minesweep("tournament", "all", "--layouts", easy_suite(minesweep, 1), "--out", "r.db")
    assert "no controller found in misnamed." in done.stderr
    failures = re.findall(r"(?m)^(.*) did not load: (?:.|\n  )*replace it with the file", done.stdout)
    assert sorted(", ".join(failures).split(", ")) == ["link", "loop", "pipe"] and " 1/1 " in done.stdout


def test_a_bot_that_gives_up_gets_a_hint(minesweep):
    minesweep.write("bot/MyAI.py", UCI_LEAVER)
    assert "assume one size" in minesweep("check", "bot").stdout


def test_a_sound_controller_passes_every_point(minesweep):
    done = minesweep("check", "single_point")
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["pass"] * 4
    assert not done.stderr


@pytest.mark.parametrize(
    ("body", "hint", "status"),
    [
        (f"mines[mines.cols - 1]; {FIRST_HIDDEN}", "Are rows and columns swapped?", 1),
        (f"time.sleep(9 * (mines.cols == 30)); {FIRST_HIDDEN}", "--move-timeout", 1),
        (f"time.sleep(0.6 * (mines.cols == 30 and len(mines.changed) > 8)); {FIRST_HIDDEN}", "a slower machine", 0),
        ("return False, os.urandom(1)[0] % mines.rows, os.urandom(1)[0] % mines.cols", "differently each time", 0),
        ("return False, *divmod(next(COUNT) * 7 % (mines.rows * mines.cols), mines.cols)", "earlier games", 0),
    ],
)
def test_hints(minesweep, body, hint, status):
    head = "import itertools, os, time\nCOUNT = itertools.count()\nclass Bot:\n    def reveal(self, mines):\n        "
    minesweep.bot("bot", head + body)
    assert hint in minesweep("check", "bot", "--move-timeout", 1, status=status).stdout


@pytest.mark.parametrize(
    ("error", "topic"), [("ValueError('bad option --memory')", "makes legal moves"), ("MemoryError", "stays in")]
)
def test_only_a_real_lack_of_memory_is_a_limit(minesweep, error, topic):
    minesweep.bot("bot", f"def reveal(mines):\n    raise {error}")
    assert f"hint  {topic}" in minesweep("check", "bot", status=1).stdout


@linux_only
def test_a_name_needs_no_particular_locale(minesweep):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    minesweep.bot("bot", "def reveal(mines): ...")
    minesweep.write("bot/minesweeper_controller.yaml", "name: Zoë")
    report = minesweep.json("run", "bot", "--games", 1, "--out", "r.db", env=ascii_only)
    assert report["controllers"][0]["name"] == "Zoë"
    assert "PYTHONUTF8=1" in minesweep("report", "r.db", "--each", "reports", env=ascii_only, status=2).stderr
