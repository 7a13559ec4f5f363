"""Large turns arrive whole, and nothing of a board reaches a bot while its clock is stopped."""

import json
import os
import re
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest
from helpers import linux_only, outcomes, wait_for
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.controllers.interfaces import interface_of
from minesweep_cli.controllers.spec import ControllerSpec, FileList
from minesweep_cli.game import view
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import pack_large_turn, pack_move, unpack_change, unpack_large_turn
from minesweep_cli.game.record import GameId
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import PlannedGame
from minesweep_cli.referee import piped
from minesweep_cli.referee.referee import Referee
from minesweep_cli.referee.settings import Settings
from minesweep_cli.worker.loading import large_turn_for

# A wall of mines in column 120 parts the board. Each half is more than a pipe holds at once.
ROWS, COLS = 150, 240
MINES = tuple(y * COLS + x for y in range(ROWS) for x in range(COLS) if x == 120 or (y % 13 == 6 and x % 11 == 5))
POCKET = (148 * COLS, 148 * COLS + 1, 149 * COLS + 1)  # These mines hide a corner, so that no flood wins the game.
HALVES = Layout(ROWS, COLS, MINES + POCKET, start=0)
# Each bot flags a cell of the right half, floods that half, and opens a mine. It prints a checksum in each turn.
MOVES = [(True, 0, 230), (False, 0, 239), (False, 0, 120)]
NATIVE = f"""
    moves = iter({MOVES})
    def reveal(mines):
        total = 0
        for row in mines:
            for cell in row:
                shown = cell.mine_count_hint if cell.is_revealed else 9
                total = (total * 31 + shown + 10 * cell.use_flag) % 1000003
        print("checksum", total)
        return next(moves)
    """
LINES = f"""
    import sys
    moves = iter({MOVES})
    for line in sys.stdin:
        word, *numbers = line.split()
        if word in ("minesweep", "game"):
            board = [9] * {ROWS * COLS}
            print("ready", flush=True)
        elif word == "go":
            total = 0
            for shown in board:
                total = (total * 31 + shown) % 1000003
            print("checksum", total, file=sys.stderr, flush=True)
            use_flag, y, x = next(moves)
            print("flag" if use_flag else "open", y, x, flush=True)
        elif word in ("cell", "flagged"):
            board[int(numbers[0]) * {COLS} + int(numbers[1])] = int(numbers[2]) if word == "cell" else 19
    """
CSHARP = """
    using System.Collections.Generic; using Minesweeper;
    public class Entry : IControl {
        int turn;
        public void Reveal(out bool useFlag, out int y, out int x, List<List<MinesCellInfo>> mines) {
            int total = 0;
            foreach (var row in mines)
                foreach (var cell in row) {
                    int shown = cell.IsRevealed ? cell.MineCountHint.Value : 9;
                    total = (total * 31 + shown + (cell.UseFlag ? 10 : 0)) % 1000003;
                }
            System.Console.WriteLine("checksum " + total);
            useFlag = turn == 0; y = 0; x = new[] { 230, 239, 120 }[turn++];
        }
    }
    """
NEEDS_THE_SDK = "class Newer { List<int> numbers = [1]; }"  # Mono cannot compile this line.
# Each course bot opens row 7 from the left, which floods the right half. It prints a checksum of what it heard.
UCI = """
    from AI import AI
    from Action import Action
    class MyAI(AI):
        def __init__(self, rows, cols, mines, x, y):
            self.x, self.total = -1, 0
        def getAction(self, number):
            self.total = (self.total * 31 + number) % 1000003
            self.x += 1
            if self.x == 240:
                print("checksum", self.total)
                return Action(AI.Action.LEAVE)
            return Action(AI.Action.UNCOVER, 239 if self.x == 120 else self.x, 142)
    """
CS50 = """
    class MinesweeperAI:
        def __init__(self, height, width):
            self.x, self.total = -1, 0
        def add_knowledge(self, cell, count):
            self.total = (self.total * 31 + count) % 1000003
        def make_safe_move(self):
            self.x += 1
            if self.x < 240:
                return 7, 239 if self.x == 120 else self.x
        def make_random_move(self):
            print("checksum", self.total)
    """
JAVA = """
    public class MyAI extends AI {
        int x = -1, total;
        public MyAI(int rows, int cols, int mines, int startX, int startY) {}
        public Action getAction(int number) {
            total = (total * 31 + number) % 1000003;
            if (++x < 240) return new Action(Action.ACTION.UNCOVER, x == 120 ? 240 : x + 1, 143);
            System.out.println("checksum " + total);
            return new Action(Action.ACTION.LEAVE);
        }
    }
    """
CPP_HEADER = """
    #include "Agent.hpp"
    #include <cstdio>
    struct MyAI : Agent {
        int x = -1, total = 0;
        MyAI(int, int, int, int, int) {}
        Action getAction(int number) {
            total = (total * 31 + number) % 1000003;
            if (++x < 240) return {UNCOVER, x == 120 ? 239 : x, 142};
            std::printf("checksum %d\\n", total);
            return {LEAVE, 0, 0};
        }
    };
    """
BOTS = {
    "native": {"minesweeper_controller.py": NATIVE},
    "command": {"minesweeper_controller.yaml": "command: python bot.py", "bot.py": LINES},
    "dotnet": {"MinesweeperController.cs": CSHARP},
    "sdk": {"MinesweeperController.cs": CSHARP + NEEDS_THE_SDK},
    "uci": {"MyAI.py": UCI},
    "cs50": {"minesweeper.py": CS50},
    "uci_java": {"MyAI.java": JAVA},
    "uci_cpp": {"MyAI.cpp": '#include "MyAI.hpp"', "MyAI.hpp": CPP_HEADER},
}
COMPILERS = {"dotnet": "mcs", "sdk": "dotnet", "uci_java": "javac", "uci_cpp": "g++"}
PYTHON_SETUPS = [("process", ""), ("process", "python"), ("none", ""), ("none", "python")]


def write_bot(minesweep, name):
    if name in COMPILERS and not shutil.which(COMPILERS[name]):
        pytest.skip(f"needs {COMPILERS[name]}")
    return [minesweep.write(f"bot/{file}", source) for file, source in BOTS[name].items()]


def play_halves(minesweep, isolation="process", solver="", *options, opened=()):
    """Play the folder `bot` on HALVES. Return the outcomes, and the checksums that the bot printed."""
    layout = {"start": [0, 0], "grid": HALVES.grid()}
    if opened:
        layout["opened"] = opened
    minesweep.write("halves.yaml", json.dumps(layout))
    command = ["run", "bot", "--layouts", "halves.yaml", "--isolation", isolation, "--load-timeout", 90, "-j", 1]
    env = os.environ | {"MINESWEEP_SOLVER": solver}
    done = minesweep(*command, *options, "--verbose", "--per-game", "--format", "json", env=env)
    return outcomes(json.loads(done.stdout)), [int(total) for total in re.findall(r"checksum (\d+)", done.stderr)]


def checksum(numbers):
    total = 0
    for number in numbers:
        total = (total * 31 + number) % 1000003
    return total


def checksums_of_the_board():
    game = Game(HALVES)
    totals = []
    for move in MOVES:
        totals.append(checksum(int({"?": 9, "F": 19}.get(cell, cell)) for cell in "".join(game.view())))
        game.play([pack_move(*move, ROWS, COLS)])
    return totals


def checksum_of_row_7():
    game = Game(HALVES)
    game.play([pack_move(False, 0, 239, ROWS, COLS)])
    row = game.view()[7]
    return checksum(int(count) for count in "0" + row[:120] + row[239] + row[121:])


@pytest.mark.parametrize(("isolation", "solver"), PYTHON_SETUPS)
def test_large_turns_reach_a_python_bot_whole(minesweep, isolation, solver):
    write_bot(minesweep, "native")
    assert play_halves(minesweep, isolation, solver) == (["mine"], checksums_of_the_board())


@pytest.mark.parametrize("name", ["command", "dotnet", pytest.param("sdk", marks=pytest.mark.slow)])
def test_large_turns_reach_a_program_whole(minesweep, name):
    write_bot(minesweep, name)
    assert play_halves(minesweep) == (["mine"], checksums_of_the_board())


@pytest.mark.parametrize("name", ["uci", "cs50", "uci_java", "uci_cpp"])
def test_a_course_bot_hears_the_counts_of_large_turns(minesweep, name):
    write_bot(minesweep, name)
    assert play_halves(minesweep) == (["resigned"], [checksum_of_row_7()])


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_a_cs50_bot_hears_only_the_given_cells_of_a_large_opening(minesweep, isolation):
    source = """
        class MinesweeperAI:
            def __init__(self, height, width):
                pass
            def add_knowledge(self, cell, count):
                print("checksum", cell[0] * 1000 + cell[1])
            def make_safe_move(self):
                return 0, 120
        """
    minesweep.write("bot/minesweeper.py", source)
    assert play_halves(minesweep, isolation, opened=[[1, 1], [2, 239]]) == (["mine"], [0, 2239])


@pytest.mark.parametrize("has_kernel", [True, False])
@given(st.data())
def test_both_ways_of_updating_give_the_same_grid(has_kernel, data):
    rows, cols = data.draw(st.integers(1, 20)), data.draw(st.integers(1, 20))
    cells = st.integers(0, rows * cols - 1)
    mines = tuple(data.draw(st.sets(cells, max_size=12)))
    game = Game(Layout(rows, cols, mines))
    plain, arranged = view.View(rows, cols, len(mines)), view.View(rows, cols, len(mines))
    with pytest.MonkeyPatch.context() as patch:
        if not has_kernel:
            patch.setattr(view, "kernel", None)
        for moves in data.draw(st.lists(st.lists(st.tuples(st.booleans(), cells), max_size=4), max_size=4)):
            game.play(pack_move(use_flag, *divmod(cell, cols), rows, cols) for use_flag, cell in moves)
            packed = pack_large_turn(large_turn_for("native", game.changes, rows, cols))
            plain.update(game.changes)
            arranged.update_large(unpack_large_turn(memoryview(packed)))
            assert repr(arranged.grid) == repr(plain.grid)
            assert arranged.grid.changed == [divmod(unpack_change(change)[0], cols) for change in game.changes]


@pytest.mark.parametrize("solver", ["", "python"])
def test_a_bot_may_treat_a_large_grid_as_its_own(minesweep, solver):
    source = """
        import copy, pickle
        class Bot:
            opening = None
            def reveal(self, mines):
                far = mines[1][230]
                assert type(mines.changed) is list
                if self.opening is None:
                    assert copy.deepcopy(mines).changed == pickle.loads(pickle.dumps(mines)).changed == mines.changed
                    self.opening = mines.changed
                    self.opening[:] = ["mine"]
                    far.note, far.use_flag = "kept", True
                    return False, 0, 239
                assert vars(far) == dict(idx=470, use_flag=False, is_revealed=True, mine_count_hint=0, note="kept")
                assert (self.opening, mines.changed[0]) == (["mine"], (0, 239))
                return False, 0, 120
        """
    minesweep.bot("bot", source)
    assert play_halves(minesweep, "process", solver, "--repeat", 2)[0] == ["mine", "mine"]


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_the_last_large_grid_is_freed_before_the_next_clock_starts(minesweep, isolation):
    source = """
        import gc, weakref
        gc.disable()
        cells = []
        class Bot:
            def reveal(self, mines):
                assert all(cell() is None for cell in cells)
                cells.append(weakref.ref(mines[0][0]))
                mines[0][0].grid = mines  # Only the collector can free this cycle.
                return False, 0, 120
        """
    minesweep.bot("bot", source)
    assert play_halves(minesweep, isolation, "", "--repeat", 3)[0] == ["mine"] * 3


def test_a_log_is_flushed_after_a_large_game(minesweep):
    source = """
        log = open("log.txt", "w")
        class Bot:
            def reveal(self, mines):
                log.write("played")
                return False, 0, 120
        """
    folder = minesweep.bot("bot", source)
    play_halves(minesweep)
    assert (folder / "log.txt").read_text() == "played"


def loaded_referee(minesweep, interface):
    """Return a referee with a long load timeout, so that a near deadline shows that a move's clock is running."""
    files = write_bot(minesweep, interface)
    command = ("python", "bot.py") if interface == "command" else ()
    names = FileList(tuple(file.name for file in files))
    controller = ControllerSpec("bot", files[0], "bot", interface_of(files[0]), command, files=names)
    referee = Referee(controller, Settings(move_timeout=30, load_timeout=1000))
    assert referee.load() is None
    return referee


@pytest.mark.parametrize("interface", ["native", "command", "dotnet", "uci", "cs50", "uci_java", "uci_cpp"])
def test_what_a_bot_is_sent_off_the_clock_is_the_same_for_any_board(minesweep, monkeypatch, interface):
    # The constructor of a CS171 agent takes the start, so only the other bots get a different one.
    other = Layout(ROWS, COLS, (*MINES[:-1], *POCKET, ROWS * COLS - 1), start=0 if "uci" in interface else 1)
    write = os.write
    sent_off_the_clock = []

    def note(fd, request):
        if fd == worker.requests and worker.clock.deadline > time.perf_counter() + 100:
            sent_off_the_clock[-1].append(bytes(request) if isinstance(request, memoryview) else request)

    def noting_write(fd, data):
        note(fd, data)
        return write(fd, data)

    for layout in (HALVES, other):
        with closing(loaded_referee(minesweep, interface)) as referee, monkeypatch.context() as patch:
            worker = referee._connection._worker
            patch.setattr(os, "write", noting_write)
            patch.setattr(piped, "_take_turns", None)  # The kernel's own writes have a test in `test_turns.py`.
            sent_off_the_clock.append([])
            assert referee.play(PlannedGame(GameId(0, 1, "", ""), layout, 0), 0).outcome in ("mine", "resigned")
    assert len(sent_off_the_clock[0]) == 1  # That one request begins the game.
    assert sent_off_the_clock[0] == sent_off_the_clock[1]


@linux_only
@pytest.mark.parametrize(("interface", "step"), [("native", "large_turn_for"), ("command", "unpack_change")])
def test_a_bot_is_stopped_while_the_referee_prepares_a_large_turn(minesweep, monkeypatch, interface, step):
    real_step = getattr(piped, step)
    with closing(loaded_referee(minesweep, interface)) as referee:
        status = Path(f"/proc/{referee._connection._worker._process.pid}/status")
        waited = []

        def step_once_stopped(*arguments):
            if not waited:
                waited.append(wait_for(lambda: "T (stopped)" in status.read_text(), seconds=10))
            return real_step(*arguments)

        monkeypatch.setattr(piped, step, step_once_stopped)
        assert referee.play(PlannedGame(GameId(0, 1, "", ""), HALVES, 0), 0).outcome == "mine"
        assert waited
