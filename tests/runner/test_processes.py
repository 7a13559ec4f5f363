"""These tests check that each game goes as it would in a new process, and that no process sees a layout twice."""

import os
from collections import Counter

import pytest
from helpers import by_name, easy_suite, outcomes, sql, written_suite

# This bot opens provably safe cells, and so can win all of `standard`. Its slip is that `tried` belongs to the class.
SLIP = """
import random
from minesweep_cli.solver import Solver
class Bot:
    tried = set()
    def reveal(self, mines):
        solver = Solver.from_rows(["".join("?" if c.mine_count_hint is None else str(c.mine_count_hint) for c in row)
                                   for row in mines], mines.mine_count)
        cell = {choose}([cell for cell in solver.safe_cells() if cell not in self.tried] or [(4, 4)])
        self.tried.add(cell)
        return False, *cell
"""
# This bot prints an id of its process and the size of its board. The size tells the boards of a test apart.
TELLS = """
import os, random, time
PROCESS = os.urandom(8).hex()
class Bot:
    def reveal(self, mines):
        print(PROCESS, mines.rows, mines.cols)
        {more}
        return False, 0, {column}
"""
LINES = """
import sys
games = 0
for line in sys.stdin:
    games += line.startswith("game")
    if line.startswith(("minesweep", "game", "go")):
        print(f"open 0 {0 if games == 1 else 3}" if line == "go\\n" else "ready", flush=True)
"""
SLOW_WITH_STATE = """
import time
games = []
class Bot:
    def reveal(self, mines):
        games.append(time.sleep(0.2 * (len(games) < 2)))
        cells = [(False, y, x) for y in range(mines.rows) for x in range(mines.cols)]
        return cells if len(games) == 1 else cells[::-1]
"""
SECOND_GAME = "import time\ngames = []\nclass Bot:\n    def reveal(self, mines):\n        games.append(1)\n        {}"


def sightings(shell, *options, more="", column=0):
    """Return how often each process saw each size of board."""
    shell.bot("bot", TELLS.format(more=more, column=column))
    shell("run", "bot", *options, "--out", "r.db", "--overwrite")
    return Counter(tuple(output.split()[:3]) for (output,) in sql(shell.folder / "r.db", "SELECT output FROM games"))


def processes(seen):
    return len({process for process, _, _ in seen})


@pytest.mark.parametrize("options", [("--jobs", 1), ("--jobs", 4), ("--isolation", "none")])
def test_a_slip_in_a_class_attribute_costs_no_game(minesweep, options):
    minesweep.bot("bot", SLIP.format(choose="min"))
    done = minesweep("run", "bot", "--games", 12, "--max-ignored", 50, *options)
    assert " 12/12 " in done.stdout and "bot carries state from game to game" in done.stdout
    assert "each game gets a new one" in done.stderr


def test_a_slip_is_found_in_a_controller_that_is_unseeded_too(minesweep):
    minesweep.bot("bot", SLIP.format(choose="random.SystemRandom().choice"))
    [row] = minesweep.json("run", "bot", "--games", 16, "--max-ignored", 2)["controllers"]
    assert (row["wins"], row["carries_over"]) == (16, True)


def test_a_program_in_any_language_gets_new_processes(minesweep):
    minesweep.write("bot/minesweeper_controller.yaml", "command: python bot.py")
    minesweep.write("bot/bot.py", LINES)
    [row] = minesweep.json("run", "bot", "--layouts", easy_suite(minesweep, 8))["controllers"]
    assert (row["wins"], row["carries_over"]) == (8, True)


@pytest.mark.parametrize("games", [3, 8])
def test_a_controller_that_hangs_in_its_second_game_wins_them_all(minesweep, games):
    minesweep.bot("bot", SECOND_GAME.format("time.sleep(99 * (len(games) > 1)); return False, 0, 0"))
    command = ("run", "bot", "--layouts", easy_suite(minesweep, games), "--move-timeout", 0.5)
    [row] = minesweep.json(*command)["controllers"]
    assert (row["wins"], row["carries_over"]) == (games, games == 8)


@pytest.mark.parametrize("column", ["0", "random.SystemRandom().choice([0, 0, 1, 1])"])
def test_a_controller_that_carries_nothing_over_keeps_its_process(minesweep, column):
    suite = written_suite(minesweep, ["....*"] * 40)
    assert processes(sightings(minesweep, "--layouts", suite, "--jobs", 1, column=column)) == 1


@pytest.mark.parametrize(("answer", "outcome"), [("None", "bad_move"), ("False, 9, 9", "stalled")])
def test_a_shared_process_plays_on_after_a_fault(minesweep, answer, outcome):
    options = ("--layouts", written_suite(minesweep, ["..*", "...*"] * 4), "--jobs", 1, "--max-ignored", 3)
    assert processes(sightings(minesweep, *options, more=f"if mines.cols == 3: return {answer}")) == 1
    assert outcomes(minesweep.json("report", "r.db", "--per-game")) == [outcome, "won"] * 4


def test_one_board_on_which_it_hangs_does_not_cost_a_start_for_every_game(minesweep):
    suite = written_suite(minesweep, ["...*"] * 3 + ["..*"] + ["...*"] * 10)
    options = ("--layouts", suite, "--jobs", 1, "--move-timeout", 0.3)
    assert processes(sightings(minesweep, *options, more="time.sleep(9 * (mines.cols == 3))")) == 2


def test_check_finds_the_state_of_a_slow_controller_too(minesweep):
    minesweep.bot("bot", SLOW_WITH_STATE)
    assert "depend on earlier games" in minesweep("check", "bot").stdout


def test_a_slip_that_crashes_every_second_game_is_found_in_an_odd_number_of_games(minesweep):
    minesweep.bot("bot", SECOND_GAME.format("assert len(games) == 1; return None"))
    [row] = minesweep.json("run", "bot", "--layouts", easy_suite(minesweep, 7))["controllers"]
    assert (row["outcomes"], row["carries_over"]) == ({"bad_move": 7}, True)


def test_setting_up_in_the_first_move_is_not_taken_for_slow_games(minesweep):
    more = "time.sleep(0 if hasattr(Bot, 'ready') else 1); Bot.ready = True"
    assert processes(sightings(minesweep, "--layouts", easy_suite(minesweep, 20), "--jobs", 1, more=more)) == 1


def test_long_games_get_new_processes_without_a_whole_rehearsal(minesweep):
    more = "time.sleep(0.7); open('games.log', 'a', buffering=1).write('x\\n')"
    options = ("--layouts", easy_suite(minesweep, 6), "--isolation", "process", "--jobs", 3)
    assert processes(sightings(minesweep, *options, more=more)) == 6
    assert (minesweep.folder / "bot/games.log").read_text().count("x") == 6 + 2


def test_a_run_of_one_game_starts_one_process(minesweep):
    minesweep.bot("bot", "with open('loads.log', 'a') as log: log.write('x')\nclass Bot:\n  def reveal(self, m): ...")
    minesweep("run", "bot", "--games", 1, "--isolation", "process")
    assert (minesweep.folder / "bot/loads.log").read_text() == "x"


@pytest.mark.parametrize("options", [("--repeat", 3), ("--layouts", "again.yaml")])
def test_no_process_sees_a_layout_twice_and_few_processes_are_needed(minesweep, options):
    for name in ("s.yaml", "again.yaml"):
        written_suite(minesweep, ["." * width + "*" for width in range(2, 32)], name)
    seen = sightings(minesweep, "--layouts", "s.yaml", "--jobs", 1, *options)
    assert set(seen.values()) == {1} and processes(seen) <= 6


def test_stored_games_that_shared_a_process_are_played_anew(minesweep):
    """The slip shows only on wide boards, which an update adds."""
    minesweep.bot("bot", SECOND_GAME.format("return False, 0, 4 * (mines.cols == 5 and len(games) > 1)"))
    command = ("run", "bot", "--out", "r.db", "--update", "--layouts")
    minesweep(*command, easy_suite(minesweep, 6))
    done = minesweep(*command, written_suite(minesweep, ["....*"] * 6), "--history")
    assert "kept as bot~1" in done.stderr and " bot~1 " in done.stdout
    rows = by_name(minesweep.json("report", "r.db", "--history"))
    assert {name: (row["wins"], row["carries_over"]) for name, row in rows.items()} == {
        "bot": (12, True),
        "bot~1": (6, False),
    }


def test_a_merge_leaves_out_a_shard_whose_games_shared_a_process(minesweep):
    minesweep.bot(
        "bot", "import os\n" + SECOND_GAME.format("return False, 0, 3 * ('SLIP' in os.environ and len(games) > 1)")
    )
    command = ("run", "bot", "--layouts", easy_suite(minesweep, 12), "--isolation", "process")
    minesweep(*command, "--shard", "1/2", "--out", "1.db")
    minesweep(*command, "--shard", "2/2", "--out", "2.db", env=os.environ | {"SLIP": "1"})
    told = minesweep("merge", "1.db", "2.db", "--out", "r.db").stderr
    assert "missing shards: 1/2" in told and "shared a process are left out" in told
    assert (
        minesweep.json(*command, "--out", "r.db", "--resume", env=os.environ | {"SLIP": "1"})["controllers"][0]["wins"]
        == 12
    )
