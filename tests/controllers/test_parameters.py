"""A controller named PATH:NAME=VALUE gets those parameters, and plays under that name."""

import pytest
from helpers import by_name, commit, easy_suite

CLASS = """
class Bot:
    def __init__(self, column=0, other=1):
        self.x = column
    def reveal(self, mines):
        return False, 0, self.x
"""
FUNCTION = "def reveal(mines, column=0, *, other=1):\n    return False, 0, column"
LINES = """
import sys
column = 0
for word, *rest in map(str.split, sys.stdin):
    if word == "param":
        column = rest[1]
    elif word in ("minesweep", "game", "go"):
        print(f"open 0 {column}" if word == "go" else "ready", flush=True)
"""


@pytest.mark.parametrize(
    "files",
    [
        {"minesweeper_controller.py": CLASS},
        {"minesweeper_controller.py": FUNCTION},
        {"minesweeper_controller.yaml": "{command: python bot.py, parameters: [column, other]}", "bot.py": LINES},
    ],
)
def test_a_sweep_plays_each_variant_under_its_name(minesweep, files):
    for name, text in files.items():
        minesweep.write(f"bot/{name}", text)
    suite = ("--layouts", easy_suite(minesweep, 2))
    rows = by_name(minesweep.json("tournament", "bot", "bot:column=0", "bot:column=3", *suite))
    assert {name: row["wins"] for name, row in rows.items()} == {"bot": 2, "bot:column=0": 2, "bot:column=3": 0}
    told = minesweep("tournament", "bot", "bot:depth=2", *suite, status=2).stderr
    assert 'no parameter "depth"; its parameters are column, other' in told


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_numbers_and_truth_are_converted_and_all_else_is_text(minesweep, isolation):
    minesweep.bot("bot", "def reveal(mines, **given):\n    raise ValueError(list(given.values()))")
    commit(minesweep.folder)
    command = (
        "run",
        "bot@HEAD:a=-2,b=.5,c=1e3,d=true,e=True,f=nan,g=,h=x:y@z=1,i=False,j=None",
        "--games",
        1,
        "--isolation",
        isolation,
    )
    [game] = minesweep.json(*command, "--per-game")["games"]
    assert game["reason"] == "ValueError: [-2, 0.5, 1000.0, True, True, 'nan', '', 'x:y@z=1', False, None]"


def test_mistakes_are_named_and_an_existing_path_is_a_path(minesweep):
    for typed in ("exact:a=1,a=2", "exact:a=1,b"):
        assert "write each parameter once" in minesweep("run", typed, status=2).stderr
    assert "it takes none" in minesweep("run", "exact:a=1", status=2).stderr
    minesweep.bot("bot:column=3", FUNCTION)
    assert minesweep.json("run", "bot:column=3", "--layouts", easy_suite(minesweep, 1))["controllers"][0]["wins"] == 1
