"""These tests play controllers of our own Python interface through the real command."""

import os

import pytest
from helpers import WINNER, easy_suite, outcomes, timeless

from minesweep_cli import bundled

BOTH = pytest.mark.parametrize("isolation", ["process", "none"])


def play(minesweep, source, *options, games=3):
    minesweep.bot("bot", source)
    return minesweep.json(
        "run", "--controller", "bot", "--layouts", easy_suite(minesweep, games), "--per-game", *options
    )


@BOTH
def test_the_grid_is_the_same_objects_updated_in_place(minesweep, isolation):
    minesweep.write("one.yaml", "start: [0, 0]\ngrid: ['..*..', '.....', '*...*']")
    minesweep.bot(
        "bot",
        """
        class AnyName:
            first = None
            def reveal(self, mines):
                if self.first is None:
                    assert isinstance(mines, list) and type(mines[0]) is list
                    assert (mines.rows, mines.cols, mines.mine_count) == (3, 5, 3)
                    assert sorted(mines.changed) == [(0, 0), (0, 1), (1, 0), (1, 1)]
                    assert (mines[1][1].idx, mines[1][1].mine_count_hint) == (6, 2)
                    self.first, self.cell = mines, mines[2][1]
                    assert (self.cell.is_revealed, self.cell.mine_count_hint) == (False, None)
                    return [(False, 2, 1), (True, 0, 2), (False, -1, 0)]
                assert mines is self.first and mines.changed == [(2, 1), (0, 2)]
                assert (self.cell.is_revealed, self.cell.mine_count_hint, mines[0][2].use_flag) == (True, 1, True)
                return [[True, 2, 0], [1, 2, 4], (False, 0, 4)]
        """,
    )
    [game] = minesweep.json("run", "-c", "bot", "--layouts", "one.yaml", "--per-game", "--isolation", isolation)[
        "games"
    ]
    assert (game["outcome"], game["moves"], game["ignored"]) == ("won", 4, 1)


@BOTH
def test_function_form_has_fresh_globals(minesweep, isolation):
    source = "calls = []\ndef reveal(mines):\n    calls.append(1)\n    return False, 0, 0 if len(calls) == 1 else 3"
    assert outcomes(play(minesweep, source, "--jobs", 1, "--isolation", isolation)) == ["won"] * 3


LEAKY = """
class Controller:
    games = 0
    def __init__(self):
        Controller.games += 1
    def reveal(self, mines):
        return False, 0, 0 if self.games == 1 else 3
"""


def test_a_class_attribute_does_not_outlive_its_game(minesweep):
    for options in ((), ("--fresh-process",)):
        assert outcomes(play(minesweep, LEAKY, "--jobs", 1, *options)) == ["won"] * 3


def test_helper_and_base_classes_are_not_taken_for_the_controller(minesweep):
    source = """
        from dataclasses import dataclass
        @dataclass
        class Tile:
            x: "int"
            def reveal(self): ...
        class Base:
            def reveal(self, mines): return False, 0, self.column
        class Mine(Base):
            column = 0
        """
    assert outcomes(play(minesweep, source)) == ["won"] * 3


def test_numpy_answers_are_moves(minesweep):
    source = """
        import numpy as np
        def reveal(mines):
            if mines[0][2].is_revealed:
                return np.array([[0, 0, 2], [0, 0, 0]])
            return np.bool_(False), np.int8(0), np.uint64(2)
        """
    assert [(g["outcome"], g["moves"], g["ignored"]) for g in play(minesweep, source, games=1)["games"]] == [
        ("won", 2, 1)
    ]


DICE = """
import random
SALT = random.randrange(81)
class Dice:
    def reveal(self, mines):
        import numpy as np
        word = next(iter({"a", "bb", "ccc", "dddd", "eeeee", "ffffff"}))
        return False, (random.randrange(9) + len(word)) % 9, (np.random.randint(9) + SALT) % 9
"""


def test_the_same_games_at_any_jobs_and_isolation(minesweep):
    minesweep.bot("dice", DICE)

    def games(*options):
        return timeless(minesweep.json("run", "-c", "dice", "--games", 12, "--repeat", 2, "--per-game", *options))

    usual = games("--jobs", 1)
    assert usual == games("--jobs", 3) == games("--isolation", "none") == games("--isolation", "process")
    assert usual[:4] == games("--fresh-process", "--games", 2)
    assert usual[8:10] == games("--only", usual[8]["layout"]) == games("--only", "#5")
    assert usual != games("--bot-seed", 1)
    assert [game["moves"] for game in usual[::2]] != [game["moves"] for game in usual[1::2]]


@BOTH
def test_a_generator_that_is_first_imported_in_mid_game_is_seeded_as_if_it_had_always_been(minesweep, isolation):
    late = "def reveal(mines):\n    import random\n    return f'drew {random.random()}'\n"
    minesweep.bot("early", "import random\n" + late)
    minesweep.bot("late", late)
    minesweep.write("late/random.py", "raise ImportError('this is not the library')")

    def drawn(bot):
        report = minesweep.json("run", bot, "--games", 3, "--per-game", "--isolation", isolation)
        return [game["reason"] for game in report["games"]]

    assert len(set(drawn("early"))) == 3
    assert drawn("late") == drawn("early")


@BOTH
@pytest.mark.parametrize("helper", ["math", "bisect"])
def test_a_helper_with_the_name_of_a_module_that_random_needs_does_no_harm(minesweep, isolation, helper):
    minesweep.bot("bot", "import random, minesweep_cli.solver\n" + WINNER)
    minesweep.write(f"bot/{helper}.py", "")
    played = ("run", "bot", "--layouts", easy_suite(minesweep, 1), "--per-game", "--isolation", isolation)
    assert outcomes(minesweep.json(*played)) == ["won"]


def test_a_controller_that_uses_our_solver_is_spared_the_seeding(minesweep):
    minesweep.bot("bot", "import sys, minesweep_cli.solver\nassert 'random' not in sys.modules\n" + WINNER)
    assert outcomes(minesweep.json("run", "bot", "--layouts", easy_suite(minesweep, 1), "--per-game")) == ["won"]


def test_a_controllers_seed_tells_nothing_of_the_mines(minesweep):
    minesweep.bot("bot", "import random\ndef reveal(mines):\n    raise ValueError(random.random())")
    first, second = (
        minesweep.json("run", "-c", "bot", "--layouts", "beginner", "--games", 1, "--seed", seed, "--per-game")
        for seed in (1, 2)
    )
    assert first["games"][0]["reason"] == second["games"][0]["reason"]


def test_the_mines_and_their_seed_never_enter_the_worker(minesweep):
    minesweep.bot(
        "bot",
        """
        import gc, os, sys
        def reveal(mines):
            assert not [o for o in gc.get_objects() if type(o).__name__ in ("Game", "Layout", "Generator", "Plan")]
            assert "987654" not in repr((sys.orig_argv, os.environ))
            return "checked"
        """,
    )
    report = minesweep.json("run", "-c", "bot", "--layouts", "beginner", "--games", 1, "--seed", 987654, "--per-game")
    assert outcomes(report) == ["bad_move"]


@BOTH
def test_namesakes_keep_their_own_helpers_and_files(minesweep, isolation):
    for owner, column in (("ann", 0), ("bob", 3)):
        minesweep.bot(
            f"all/{owner}/bot",
            "def reveal(mines):\n    import helper\n    return False, int(open('row.txt').read()), helper.COLUMN",
        )
        minesweep.write(f"all/{owner}/bot/helper.py", f"COLUMN = {column}")
        minesweep.write(f"all/{owner}/bot/row.txt", "0")
    report = minesweep.json("tournament", "all", "--layouts", easy_suite(minesweep, 12), "--isolation", isolation)
    assert [(row["name"], row["wins"]) for row in report["controllers"]] == [("ann/bot", 12), ("bob/bot", 0)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_loads_however_it_was_saved(minesweep, encoding):
    file = minesweep.bot("bot", "") / "minesweeper_controller.py"
    file.write_bytes("# café\r\ndef reveal(mines):\r\n    return False, 0, 0\r\n".encode(encoding))
    assert minesweep.json("run", "-c", file, "--layouts", easy_suite(minesweep, 1))["controllers"][0]["wins"] == 1


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("def play(mines): ...", "def reveal(self, mines)"),
        ("x = 1\ndef reveal(mines)\n    pass", "line 2); correct that line"),
        ("import not_a_module", "install it"),
        ("print('so far so good')\n1 / 0", "so far so good"),
        ("class A:\n    def reveal(s, m): ...\nclass B:\n    def reveal(s, m): ...", "name the one to play"),
        ("while True: pass", "--load-timeout"),
        ("import os\nos._exit(7)", "status 7"),
    ],
)
def test_a_controller_that_does_not_load(minesweep, source, advice):
    minesweep.bot("bot", source)
    done = minesweep("run", "-c", "bot", "--load-timeout", 2, status=2)
    assert advice in done.stderr
    assert f"bot{os.sep}minesweeper_controller.py" in done.stderr
    assert not done.stdout


def test_wrong_paths_say_how_to_mend_them(minesweep):
    minesweep.write("bots/mine.py", "def reveal(mines): ...")
    assert "must be named minesweeper_controller.py; rename" in minesweep("run", "-c", "bots/mine.py", status=2).stderr
    assert "rename your controller's file (mine.py?)" in minesweep("run", "-c", "bots", status=2).stderr
    assert "single_point" in minesweep("run", "-c", "nowhere", status=2).stderr


def test_a_breakpoint_stops_in_the_controller_and_stops_the_clock(minesweep):
    minesweep.bot("bot", "def reveal(mines):\n    column = 0\n    breakpoint()\n    return False, 0, column")
    done = minesweep(
        *("run", "-c", "bot", "--layouts", easy_suite(minesweep, 1), "--isolation", "none", "--move-timeout", 0.1),
        input="p mines.cols * 1111\n!import time; time.sleep(0.3)\nc\n",
    )
    assert "4444" in done.stderr
    assert "1/1" in done.stdout and "Pdb" not in done.stdout


def test_the_starter_plays_at_once_and_overwrites_nothing(minesweep):
    minesweep("new", "mine")
    [row] = minesweep.json("run", "-c", "mine", "--layouts", "beginner", "--games", 40)["controllers"]
    assert row["wins"] > 15 and set(row["outcomes"]) == {"won", "mine"}
    assert "exists already" in minesweep("new", "mine", status=2).stderr


@pytest.mark.parametrize("name", bundled.controllers())
def test_every_bundled_controller_keeps_the_contract(minesweep, name):
    minesweep.write(
        "odd.yaml",
        """
        layouts:
          - {rows: 1, cols: 7, generate: {count: 5, mines: 2}}
          - {rows: 12, cols: 4, generate: {count: 5, mines: 9}, start: [11, 3]}
          - {rows: 3, cols: 3, generate: {count: 5, mines: 8}}
          - {rows: 5, cols: 14, generate: {count: 5, mines: 30}, first_click: any}
          - grid: ['..']
        """,
    )
    first, second = (minesweep.json("run", "-c", name, "--layouts", "odd.yaml", "--per-game", "-j", j) for j in (1, 2))
    assert set(outcomes(first)) == {"won", "mine"}
    assert timeless(first) == timeless(second)


@BOTH
def test_a_controller_ends_as_a_script_would(minesweep, isolation):
    source = """
        import argparse, sys
        argparse.ArgumentParser().parse_args()
        log = open("log.txt", "a")
        class Controller:
            def reveal(self, mines):
                log.write("move\\n")
                sys.stdout.close()
                return False, 0, 0
        class Debug(Controller):
            def reveal(self, mines): ...
        """
    assert outcomes(play(minesweep, source, "--isolation", isolation)) == ["won"] * 3
    assert (minesweep.folder / "bot/log.txt").read_text() == "move\n" * 3


def test_an_inline_controllers_log_is_flushed_before_the_collector_can_drop_it(minesweep):
    source = """
        import gc
        gc.disable()
        gc.collect()  # This frees the module of the game before, and may close its file without flushing it.
        log = open("log.txt", "a")
        class Controller:
            def reveal(self, mines):
                log.write("move\\n")
                return False, 0, 0
        """
    play(minesweep, source, "--isolation", "none", "--repeat", 3, games=1)
    assert (minesweep.folder / "bot/log.txt").read_text() == "move\n" * 3


def test_a_helper_may_take_the_name_of_a_module_that_tracebacks_need(minesweep):
    minesweep.write("bot/token.py", "ROW = 0")
    report = play(minesweep, "import token\ndef reveal(mines):\n    return 1 / token.ROW", games=1)
    assert report["games"][0]["reason"] == "ZeroDivisionError: division by zero"


@pytest.mark.parametrize("solver", ["", "python"])
def test_long_and_odd_answers_pass_the_pipe_alike_with_and_without_the_kernel(minesweep, solver):
    minesweep.write("s.yaml", "rows: 2\ncols: 600\nmines: " + str([[1, x] for x in range(600)]))
    source = """
        answers = iter([
            [(False, 0, x) for x in range(126)], [(False, 0, x) for x in range(126, 253)], (False, 10**30, -1),
            (True, 1, 0), [0, 0, 253], [(False, 0, 254), [False, 0, 255]], [(False, 0, x) for x in range(256, 600)],
        ])
        changes = iter([0, 126, 127, 0, 1, 1, 2])
        def reveal(mines):
            assert len(mines.changed) == next(changes)
            assert all(mines[y][x].use_flag == (y == 1) != mines[y][x].is_revealed for y, x in mines.changed)
            return next(answers)
        """
    minesweep.bot("bot", source)
    report = minesweep.json(
        "run", "bot", "--layouts", "s.yaml", "--per-game", env=os.environ | {"MINESWEEP_SOLVER": solver}
    )
    assert [(game["outcome"], game["moves"], game["ignored"]) for game in report["games"]] == [("won", 601, 1)]
