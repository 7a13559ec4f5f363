"""A game goes the same way, and is timed the same way, whether the kernel or Python takes its turns."""

import os
from contextlib import closing
from math import inf

import pytest

from minesweep_cli.controllers.spec import ControllerSpec, FileList
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opening, pack, unpack
from minesweep_cli.game.record import GameId
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import PlannedGame
from minesweep_cli.referee import piped
from minesweep_cli.referee.referee import Referee
from minesweep_cli.referee.settings import Clock, Settings
from minesweep_cli.referee.stopwatch import Stopwatch
from minesweep_cli.worker import wire

# Every other cell of the top row is a mine, so the rest of that row opens singly. The bottom corner floods 600 cells.
LAYOUT = Layout(31, 20, tuple(range(1, 20, 2)))
FLOOD = (False, 30, 0)
MINE = (False, 0, 1)
BOT = """
    import os, time
    class Bot:
        def __init__(self):
            self.answers = iter({answers!r})
        def reveal(self, mines):
            print(len(mines.changed), end=" ")
            answer = next(self.answers)
            if isinstance(answer, str):
                exec(answer)
                answer = next(self.answers)
            return answer
    """


def single(number):
    return False, 0, 2 * number


@pytest.fixture(params=["kernel", "python"])
def play(request, minesweep, monkeypatch):
    """Return a function that plays a bot's answers. A string among them is code that runs before the next answer."""
    if request.param == "python":
        monkeypatch.setattr(piped, "_take_turns", None)
    elif not piped._take_turns:
        pytest.skip("needs the kernel")

    def play(answers, **settings):
        file = minesweep.write("bot/minesweeper_controller.py", BOT.format(answers=answers))
        controller = ControllerSpec("bot", file, "bot", files=FileList((file.name,)))
        with closing(Referee(controller, Settings(**settings))) as referee:
            return referee.play(PlannedGame(GameId(0, 1, "", ""), LAYOUT, 0), batch=0)

    return play


def test_small_and_large_turns_and_long_answers_may_alternate(play):
    long_answer = [single(2)] * 200 + [single(3)]
    record = play([single(0), long_answer, single(0), FLOOD, [single(4), single(5)], MINE])
    assert (record.outcome, record.moves, record.ignored) == ("mine", 7, 1)
    assert record.output == "0 1 2 0 600 2 "


def test_every_kind_of_turn_adds_to_the_time(play):
    nap, long_answer = "time.sleep(0.02)", [single(2)] * 200
    record = play([nap, single(0), nap, long_answer, "time.sleep(0.05)", FLOOD, nap, single(4), nap, MINE])
    assert record.slowest_answer >= 0.05
    assert record.seconds >= record.slowest_answer + 4 * 0.02


def test_a_late_move_is_not_applied(play):
    record = play([single(0), "time.sleep(60)", single(1)], move_timeout=0.3)
    assert (record.outcome, record.moves) == ("timeout", 1)
    assert record.reason == "no move within 0.3 s (--move-timeout)"
    assert record.seconds >= 0.3


def test_the_games_limit_covers_the_sum_of_its_answers(play):
    answers = [step for number in range(10) for step in ("time.sleep(0.2)", single(number))]
    record = play(answers, game_timeout=0.5)
    assert (record.outcome, record.reason) == ("timeout", "the game took over 0.5 s (--game-timeout)")


def test_a_stall_names_the_last_move(play):
    record = play([single(0), single(0), [single(0), single(0)]], max_ignored=3)
    assert (record.outcome, record.ignored) == ("stalled", 3)
    assert record.reason.endswith("the last was (False, 0, 0), on an open or flagged cell")


@pytest.mark.parametrize(("code", "reason"), [("1 / 0", "ZeroDivisionError"), ("os._exit(7)", "status 7")])
def test_a_crash_keeps_the_moves_and_the_time_before_it(play, code, reason):
    record = play(["time.sleep(0.02)", single(0), code])
    assert (record.outcome, record.moves) == ("crash", 1)
    assert reason in record.reason
    assert record.seconds >= 0.02


def take_turns_by_hand(stopwatch):
    """Have the kernel play a game in which a safe move takes 3 seconds by its clock, and then a mine takes 7.

    This function plays the worker. Return the game, the kernel's result, and the turn that lay in the pipe each time
    that the kernel read the clock.
    """
    if not piped._take_turns:
        pytest.skip("needs the kernel")
    (turns, requests), (replies, answers) = os.pipe(), os.pipe()
    os.set_blocking(turns, False)
    moves = iter([opening(2), opening(1)])
    seen = []

    def perf_counter():
        try:
            seen.append(list(unpack(os.read(turns, 512)[8:])))
        except BlockingIOError:
            seen.append(None)
            wire.send(answers, wire.MOVES, pack([next(moves)]))
        return len(seen) ** 2

    game = Game(LAYOUT._replace(start=0))
    try:
        return game, piped._take_turns(requests, replies, game, stopwatch, perf_counter), seen
    finally:
        for fd in (turns, requests, replies, answers):
            os.close(fd)


def test_the_kernel_sends_a_turn_only_while_the_clock_runs():
    stopwatch = Stopwatch(Clock(), move_limit=7, game_limit=10)
    game, unfinished, seen = take_turns_by_hand(stopwatch)
    assert seen == [None, [0 << 4 | 1], None, [2 << 4 | 2]]
    assert (game.outcome, unfinished, stopwatch.is_running) == ("mine", None, False)
    assert (stopwatch.seconds, stopwatch.slowest, stopwatch.clock.deadline) == (10, 7, inf)


def test_the_kernel_sets_each_deadline_without_the_time_that_the_machine_took():
    deadlines = []

    class WatchedClock(Clock):
        stolen = 100.0
        deadline = property(fset=lambda _, deadline: deadlines.append(deadline))

    take_turns_by_hand(Stopwatch(WatchedClock(), move_limit=7, game_limit=60))
    assert deadlines == [1 - 100 + 7, inf, 9 - 100 + 7, inf]


@pytest.mark.parametrize(("move_limit", "game_limit", "stolen"), [(6, 60, 0), (8, 9, 0), (8, 8, 1)])
def test_the_kernel_leaves_a_late_answer_to_python(move_limit, game_limit, stolen):
    stopwatch = Stopwatch(Clock(), move_limit, game_limit)
    stopwatch.clock.stolen = stolen
    game, unfinished, _ = take_turns_by_hand(stopwatch)
    assert (game.played, unfinished) == ([opening(2)], wire.message(wire.MOVES, pack([opening(1)])))
    assert (stopwatch.is_running, stopwatch.began, stopwatch.stolen_before_move) == (True, 9, stolen)
    assert (stopwatch.seconds, stopwatch.limit) == (3, 6)
    stopwatch.start()
    assert stopwatch.limit == 6


@pytest.mark.parametrize(
    "change", ["vars(cell)", "cell.__class__ = type('Own', (type(cell),), {})", "del cell.use_flag"]
)
def test_a_turn_reaches_a_cell_that_the_bot_has_changed(play, change):
    look = "cell = mines[0][0]; print(cell.use_flag, vars(cell)['is_revealed'], cell.mine_count_hint)"
    record = play([f"cell = mines[0][0]; {change}", single(0), look, MINE])
    assert record.output == "0 1 False True 1\n"
