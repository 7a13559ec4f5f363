"""`opened:` puts a controller in the middle of a game."""

import pytest
from helpers import outcomes

# (0, 3) is provably safe only to a controller that has heard of both cells.
SUITE = "name: middle\nopened: [[0, 0], [0, 2]]\ngrid: ['.*...']\n"
BOTS = {
    "minesweeper_controller.py": """
        def reveal(mines):
            assert sorted(mines.changed) == [(0, 0), (0, 2)]
            return False, 0, 3
        """,
    "minesweeper.py": """
        class MinesweeperAI:
            def __init__(self, height, width):
                self.heard = []
            def add_knowledge(self, cell, count):
                self.heard.append((cell, count))
            def make_safe_move(self):
                assert self.heard[:2] == [((0, 0), 1), ((0, 2), 1)]
                return 0, 1 + len(self.heard)
        """,
    "MyAI.py": """
        from AI import AI
        from Action import Action
        class MyAI(AI):
            def __init__(self, rows, cols, mines, x, y):
                assert (x, y) == (0, 0)
                self.next = iter([2, 3, 4])
            def getAction(self, number):
                return Action(AI.Action.UNCOVER, next(self.next), 0)
        """,
    "bot.py": """
        import sys
        heard = []
        for line in sys.stdin:
            word, *rest = line.split()
            if word == "cell":
                heard.append(rest)
            elif word == "go":
                print("open 0 3" if len(heard) == 2 else "resign", flush=True)
            else:
                print("ready", flush=True)
        """,
}


@pytest.mark.parametrize("file", BOTS)
def test_every_interface_begins_there(minesweep, file):
    minesweep.write(f"bot/{file}", BOTS[file])
    if file == "bot.py":
        minesweep.write("bot/minesweeper_controller.yaml", "command: python bot.py")
    report = minesweep.json("run", "bot", "--layouts", minesweep.write("s.yaml", SUITE), "--per-game")
    moves = 2 if file == "MyAI.py" else 1  # That bot is told only of the first cell, and opens (0, 2) itself.
    assert (outcomes(report), report["games"][0]["moves"]) == (["won"], moves)


def test_show_check_and_import_know_it(minesweep):
    minesweep.write("s.yaml", SUITE)
    assert "O * O . ." in minesweep("layouts", "show", "s.yaml").stdout
    assert minesweep.json("layouts", "check", "s.yaml")["layouts"][0]["no_guess"]
    assert "opened: [[0, 0], [0, 2]]" in minesweep("layouts", "import", "s.yaml").stdout


def test_it_is_part_of_a_stored_board(minesweep):
    minesweep.write("s.yaml", SUITE)
    minesweep("run", "exact", "--layouts", "s.yaml", "--out", "a.db")
    minesweep.write("s.yaml", SUITE.replace("[0, 2]", "[0, 4]"))
    assert (
        "layouts differ"
        in minesweep("run", "exact", "--layouts", "s.yaml", "--out", "a.db", "--resume", status=2).stderr
    )
    minesweep("run", "exact", "--layouts", "s.yaml", "--out", "b.db")
    assert "different layouts" in minesweep("compare", "a.db", "b.db", status=2).stderr
    minesweep("run", "champion", "--out", "a.db", "--update")
    assert minesweep.json("replay", "a.db", "-c", "champion")["position"] == ["1?1??"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: ['.*.']\nopened:\n- [0, 0]\n- [0, 1]", ':4: layout "s": the opened cell [0, 1] is a mine'),
        ("grid: ['.*.']\nopened: [[1, 0]]", "is off the 1×3 board"),
        ("grid: ['.*.']\nopened: [[0, 0], [0, 0]]", "is listed twice"),
        ("generate: {}\nopened: [[0, 0]]", "opened needs mines that are written out"),
        ("opened: [[0, 0]]\nlayouts: [{grid: ['.*']}]", "opened belongs to one layout"),
    ],
)
def test_mistakes_are_named(minesweep, text, message):
    minesweep.write("s.yaml", text)
    assert message in minesweep("layouts", "show", "s.yaml", status=2).stderr
