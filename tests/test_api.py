"""Tests `compare`, `report` and `explain` of the Python API. `test_options.py` tests the types of the keywords."""

import subprocess
import sys

import pytest
from helpers import LOSER, WINNER, easy_suite

from minesweep_cli import api


@pytest.fixture
def shell(minesweep, monkeypatch):
    """Return a shell whose r.db holds two versions of `bot`, and `other`. Its folder is the working folder."""
    monkeypatch.chdir(minesweep.folder)
    suites = [easy_suite(minesweep, 4, "a.yaml"), easy_suite(minesweep, 4, "b.yaml", row="....*")]
    crasher = "def reveal(mines):\n    raise ValueError('PRIVATE')"
    for name, source in (("bot", LOSER), ("bot", WINNER), ("other", crasher)):
        minesweep.bot(name, source)
        api.tournament(name, suites, out="r.db", update=True)
    return minesweep


def test_report_returns_the_commands_json(shell):
    assert api.report("r.db") == shell.json("report", "r.db")
    own = api.report(shell.folder / "r.db", controller="bot~1", per_game=True, rank_by="mean")
    assert own == shell.json("report", "r.db", "-c", "bot~1", "--per-game", "--rank-by", "mean")
    hidden = api.report("r.db", controller="other", hide_boards=True, max_faults=0)
    assert hidden == shell.json("report", "r.db", "-c", "other", "--hide-boards", "--max-faults", 0, status=1)
    assert "PRIVATE" not in str(hidden) and not hidden["passed"]


def test_compare_returns_the_commands_json_and_prints_nothing(shell, capfd):
    assert api.compare("r.db") == shell.json("compare", "r.db")
    worse = api.compare("r.db", controller=["bot", "other"], max_faults=0)
    assert worse == shell.json("compare", "r.db", "-c", "bot", "-c", "other", "--max-faults", 0, status=1)
    assert worse["partings"] and not api.compare("r.db", controller=["bot", "other"], hide_boards=True)["partings"]
    assert api.compare("r.db", shell.folder / "r.db", controller="bot")["difference"] == 0
    assert api.compare("r.db", "bot", controller="other")["verdict"] == "better"
    assert capfd.readouterr() == ("", "")


def test_explain_returns_the_commands_json(shell, capfd):
    assert api.explain("r.db") == shell.json("explain", "r.db")
    one = api.explain(shell.folder / "r.db", controller="bot~1", layout="#2", against="exact", jobs=1)
    assert one == shell.json("explain", "r.db", "-c", "bot~1", "--layout", "#2", "--against", "exact")
    assert one["controllers"][0]["against"]["gap"] == 1 and capfd.readouterr() == ("", "")


def test_a_script_without_a_main_guard_runs_once(shell):
    shell.write("script.py", "from minesweep_cli import api\nprint('ran')\napi.explain('r.db', against='champion')")
    assert subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True).stdout == "ran\n"


def test_compare_plays_beginner_and_takes_the_sequential_tests_default_margin(minesweep):
    result = api.compare("exact", "champion", games=20, adjust_luck=True)
    command = minesweep.json("compare", "exact", "champion", "--games", 20, "--adjust-luck")
    assert (result["suites"], result["difference"]) == (["beginner"], command["difference"])
    assert api.compare("exact", "exact", games=1000, sequential=True)["within_margin"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.compare("exact"), "give a second"),
        (lambda: api.compare("exact", 5), r"compare\(\): candidate cannot be 5"),
        (lambda: api.compare(None, "exact"), "baseline cannot be None"),
        (lambda: api.compare("exact", "champion", games="many"), r"compare\(\): games"),
        (lambda: api.compare("exact", "champion", per_game=True), r"compare\(\) has no option per_game"),
        (lambda: api.compare("exact", "champion", config="c.yaml"), "has no option config"),
        (lambda: api.compare("exact", "champion", margin=0.1), "add --sequential"),
        (lambda: api.compare("old.db", "new.db", games=3), "applies only when games are played"),
        (lambda: api.compare("none.db"), "cannot be read"),
        (lambda: api.report("none.db"), "cannot be read"),
        (lambda: api.report("none.db", controller=["a"]), r"report\(\): controller"),
        (lambda: api.report("none.db", each="folder"), r"report\(\) has no option each"),
        (lambda: api.explain("none.db"), "cannot be read"),
        (lambda: api.explain("none.db", layout=3), r"explain\(\): layout cannot be 3"),
        (lambda: api.explain("none.db", jobs=0), "--jobs"),
        (lambda: api.explain("none.db", games=3), r"explain\(\) has no option games"),
    ],
)
def test_bad_input_raises_input_error(call, words):
    with pytest.raises(api.InputError, match=words):
        call()


def test_the_api_loads_no_click():
    source = "import sys, minesweep_cli.api\nassert 'click' not in sys.modules"
    subprocess.run([sys.executable, "-c", source], check=True)
