"""Python bots from the courses CS171 and CS50 play by their own courses' rules."""

import pytest
from helpers import outcomes

# This board is neither square nor symmetric, so swapped or mirrored coordinates hit a mine.
BOARD = "start: [3, 0]\ngrid: ['*.*.*.', '......', '....*.', '......']"
SAFE = "[(y, x) for y in range(4) for x in range(6) if (y, x) not in ((0, 0), (0, 2), (0, 4), (2, 4))]"
UCI = """
from AI import AI
from Action import Action
LEAVE, UNCOVER, FLAG, UNFLAG = AI.Action
class MyAI(AI):
    def __init__(self, rowDimension, colDimension, totalMines, startX, startY):
        self.given, self.turns = (rowDimension, colDimension, totalMines, startX, startY), self.play()
    def getAction(self, number):
        self.number = number
        return next(self.turns)
    def play(self):
"""


def play(minesweep, file, source, *options, board=BOARD):
    minesweep.write("one.yaml", board)
    minesweep.write(f"bot/{file}", source)
    [game] = minesweep.json("run", "-c", "bot", "--layouts", "one.yaml", "--per-game", *options)["games"]
    return game


def uci(minesweep, body, *options, **more):
    return play(minesweep, "MyAI.py", UCI + "".join(f"        {line}\n" for line in body), *options, **more)


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_uci_counts_from_the_bottom_left_and_hears_of_flooded_cells(minesweep, isolation):
    body = [
        "assert (self.given, self.number) == ((4, 6, 4, 0, 0), 0)",
        "yield Action(UNCOVER, 1, 2); assert self.number == 2",
        "yield Action(UNCOVER, 1, 2); assert self.number == 2",
        "yield Action(FLAG, 1, 3); assert self.number == -1",
        "yield Action(UNFLAG, 0, 3); assert self.number == -1",
        "yield Action(UNCOVER, 6, 0); assert self.number == -1",
        f"for y, x in {SAFE}: yield Action(UNCOVER, x, 3 - y)",
    ]
    game = uci(minesweep, body, "--isolation", isolation)
    assert (game["outcome"], game["moves"], game["ignored"]) == ("won", 8, 1)


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("yield Action(LEAVE)", "resigned"),
        (
            "yield from (Action(FLAG, x, y) for x, y in ((0, 3), (2, 3), (4, 3), (4, 1))); yield Action(LEAVE)",
            "resigned",
        ),
        ("yield Action(FLAG, 0, 3); yield Action(UNCOVER, 0, 3)", "mine"),
        ("yield from [Action(FLAG)] * 48; yield Action(UNCOVER, 0, 3)", "mine"),
        ("yield from [Action(FLAG)] * 49; yield Action(UNCOVER, 0, 3)", "stalled"),
        ("while True: yield Action(UNCOVER, -1, 0)", "stalled"),
        ("yield None", "bad_move"),
        ("yield {}['x']", "crash"),
    ],
)
def test_how_a_uci_game_ends(minesweep, body, outcome):
    assert uci(minesweep, [body])["outcome"] == outcome


def test_uci_retries_an_index_error_and_shows_it(minesweep):
    minesweep.write("bot/MyAI.py", "class MyAI:\n    def __init__(*a): ...\n    def getAction(s, n): return [][n]")
    done = minesweep("run", "-c", "bot", "--layouts", "beginner", "--games", 3, "--first-click", "safe")
    assert "stalled 3" in done.stdout and "IndexError: list index" in done.stderr
    assert done.stderr.count("assume an opening") == 1


def test_uci_uses_the_courses_own_modules_where_they_are(minesweep):
    minesweep.write("bot/AI.py", "import enum\nclass AI:\n    OWN = 1\n    Action = enum.Enum('A', 'L U F N', start=0)")
    assert uci(minesweep, ["yield Action(UNCOVER, 0, 3 * AI.OWN)"])["outcome"] == "mine"


CS50 = """
class MinesweeperAI:
    def __init__(self, height=8, width=8):
        assert (height, width) == (4, 6)
        self.todo, self.mines, self.heard, self.chosen = {todo}, {mines}, [], [(3, 0)]
    def add_knowledge(self, cell, count):
        print("x" * 100_000)
        self.heard.append(cell)
        assert count == {{(3, 0): 0, (1, 1): 2, (1, 3): 3}}.get(cell, count)
    def make_safe_move(self):
        assert self.heard == self.chosen
    def make_random_move(self):
        if self.todo:
            self.chosen.append(self.todo.pop())
            return self.chosen[-1]
"""


@pytest.mark.parametrize(
    ("todo", "mines", "outcome"),
    [
        (SAFE, "set()", "won"),
        ("[]", "{(0, 0), (0, 2), (0, 4), (2, 4)}", "won"),
        ("[]", "{(0, 0), (0, 2), (0, 4), (0, 5)}", "wrong_flags"),
        ("[(1, 1)]", "{(0, 0)}", "resigned"),
        ("[]", "{(0, 0), (0, 2), (0, 4), (2, 4), (3, 5)}", "wrong_flags"),
        ("[(2, 4)]", "set()", "mine"),
        ("[(1, 1)] * 2000", "set()", "stalled"),
        ("['a1']", "set()", "bad_move"),
    ],
)
def test_how_a_cs50_game_ends(minesweep, todo, mines, outcome):
    assert play(minesweep, "minesweeper.py", CS50.format(todo=todo, mines=mines))["outcome"] == outcome


def test_a_helper_named_minesweeper_is_no_controller(minesweep):
    minesweep.write("all/tools/minesweeper.py", "class Board: ...")
    minesweep.write("all/student/minesweeper.py", CS50.format(todo=SAFE, mines="set()"))
    minesweep.write("one.yaml", BOARD)
    assert outcomes(minesweep.json("tournament", "all", "--layouts", "one.yaml", "--per-game")) == ["won"]


FLOODED = "start: [0, 0]\ngrid: ['...', '...', '..*']"
ALL_SAFE = "[(y, x) for y in range(3) for x in range(3) if (y, x) not in ((0, 0), (2, 2))]"


@pytest.mark.parametrize(
    ("cells", "outcome"),
    [
        ("[]", "resigned"),
        (ALL_SAFE, "won"),
        (f"{ALL_SAFE}[1:]", "resigned"),
        ("[(2, 2)]", "mine"),
        (f"{ALL_SAFE} + [(2, 2)]", "won"),
    ],
)
def test_our_flood_wins_nothing_for_a_course_bot(minesweep, cells, outcome):
    minesweep.write("one.yaml", FLOODED)
    minesweep.write(
        "all/uci/MyAI.py",
        f"{UCI}        for y, x in {cells}: yield Action(UNCOVER, x, 2 - y)\n        yield Action(LEAVE)",
    )
    minesweep.write(
        "all/cs50/minesweeper.py",
        f"""
        class MinesweeperAI:
            def __init__(self, height, width): self.todo = iter({cells})
            def add_knowledge(self, cell, count): ...
            def make_safe_move(self): ...
            def make_random_move(self): return next(self.todo, None)
        """,
    )
    assert (
        outcomes(minesweep.json("tournament", "all", "--layouts", "one.yaml", "--per-game", "--out", "r.db"))
        == [outcome] * 2
    )
    told = minesweep("explain", "r.db").stdout
    assert "flags (" not in told and ("), a proven mine.\n" in told) == (outcome == "mine")
    assert f"{outcome} after" in minesweep("replay", "r.db", "-c", "uci", "--probabilities").stdout
