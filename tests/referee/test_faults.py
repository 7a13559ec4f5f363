"""Whatever a controller does wrong costs it one game, and costs other controllers nothing."""

import json
import os
import signal
import textwrap

import pytest
from helpers import descendants, easy_suite, is_running, linux_only, outcomes, wait_for, wait_for_play


def misbehave(minesweep, deed, *options):
    """Play three games with a controller that runs the code in `deed` during the second."""
    minesweep.write("three.yaml", "layouts: [{grid: ['...*']}, {grid: ['....*']}, {grid: ['...*']}]")
    minesweep.bot(
        "bot",
        "import os, sys, time\ndef reveal(mines):\n    if mines.cols == 5:\n"
        + textwrap.indent(deed, " " * 8)
        + "\n    return False, 0, 0\n",
    )
    return minesweep("run", "-c", "bot", "--layouts", "three.yaml", "-j", 1, "--per-game", "--format", "json", *options)


@pytest.mark.parametrize(
    ("deed", "outcome", "message"),
    [
        ("1 / 0", "crash", 'minesweeper_controller.py", line 4, in reveal'),
        ("raise KeyboardInterrupt", "crash", "KeyboardInterrupt"),
        ("sys.exit(0)", "crash", "called exit(0)"),
        ("os._exit(5)", "crash", "status 5"),
        ("os.abort()", "crash", "line 4 in reveal"),
        ("import ctypes; ctypes.string_at(0)", "crash", "SIGSEGV"),
        ("input()", "crash", "EOFError"),
        ("reveal(mines)", "crash", "RecursionError"),
        ("hoard = []\nwhile True: hoard.append(bytearray(10**6))", "crash", "--memory"),
        (
            "import mmap\nm = mmap.mmap(-1, 2**29)\nwhile True: m.write(b'x' * 2**20); time.sleep(.001)",
            "crash",
            "--memory",
        ),
        ("for fd in range(3, 5): os.close(fd)", "crash", "bot: crash"),
        ("os.write(4, b'rubbish' * 9)", "crash", "referee's pipe"),
        ("while True: pass", "timeout", "line 4 in reveal"),
        ("sum(range(10**15))", "timeout", "--move-timeout"),
        ("import signal; signal.signal(15, signal.SIG_IGN)\nwhile True: print('x' * 999)", "timeout", "--move-timeout"),
        ("time.sleep(0.1); return False, -1, 0", "timeout", "--game-timeout"),
        ("return False, 0, 10**30", "stalled", "off the board"),
        ("return False, 0, 3", "stalled", "(False, 0, 3), on an open"),
        ("return None", "bad_move", "got None"),
        ("return object()", "bad_move", "got <object object>;"),
        ("while True: sys.argv.append([0] * 10)", "crash", "--memory"),
        ("return False, 0.0, 1", "bad_move", "got (False, 0.0, 1)"),
        ("return 'abc'", "bad_move", "got 'abc'"),
        ("return 0, 0, False", "bad_move", "a move is (use_flag, y, x)"),
        ("return 0, 0", "bad_move", "got (0, 0)"),
        ("return []", "bad_move", "got []"),
        ("return [(False, 0, 0), None]", "bad_move", "None in a list"),
        ("sys.stdout.write('x' * 10**7); os.write(2, b'\\xff' * 10**6)", "won", ""),
        ("sys.stdout.close()", "won", ""),
        ("mines[0][0].is_revealed = True; mines[0].clear(); mines.cols = 0", "won", ""),
    ],
)
@linux_only
def test_a_fault_costs_one_game(minesweep, deed, outcome, message):
    limits = ("--move-timeout", 1, "--game-timeout", 1.5) if outcome == "timeout" else ("--memory", "200MiB")
    done = misbehave(minesweep, deed, *limits)
    assert outcomes(json.loads(done.stdout)) == ["won", outcome, "won"]
    assert message in done.stderr
    assert len(done.stderr) < 5000


@pytest.mark.parametrize(
    ("deed", "outcome"),
    [
        ("print('noise'); os.write(1, b'noise'); 1 / 0", "crash"),
        ("sys.exit(0)", "crash"),
        ("while True:\n    try: time.sleep(9)\n    except Exception: pass", "timeout"),
        ("return None", "bad_move"),
    ],
)
@linux_only
def test_faults_without_isolation(minesweep, deed, outcome):
    done = misbehave(minesweep, deed, "--isolation", "none", "--move-timeout", 0.5)
    assert outcomes(json.loads(done.stdout)) == ["won", outcome, "won"]


def test_a_repeated_fault_is_shown_once_with_a_count(minesweep):
    minesweep.bot("bot", "import random\ndef reveal(mines):\n    raise KeyError(str(random.random()))")
    done = minesweep("run", "-c", "bot", "--layouts", easy_suite(minesweep, 7))
    assert done.stderr.count("Traceback") == 1
    assert 'crash in 7 games, first on "g1"' in done.stderr


def test_output_is_shown_on_request_capped_and_with_its_own_game(minesweep):
    deed = "print('first\\x1b[2J'); print('x' * 10**6); print('last', end='')"
    assert not misbehave(minesweep, deed).stderr
    done = misbehave(minesweep, deed, "--verbose")
    assert done.stderr.startswith('--- bot on "2" (won)\nfirst\\x1b[2J\n')
    assert done.stderr.endswith("x\nlast\n") and len(done.stderr) < 70_000
    assert "first" not in done.stdout


def test_start_up_is_not_charged_to_a_move_even_with_many_jobs(minesweep):
    minesweep.bot(
        "bot",
        """
        import time
        time.sleep(1.2)
        class Slow:
            def __init__(self): time.sleep(1.2)
            def reveal(self, mines): return False, 0, 0
        """,
    )
    report = minesweep.json("run", "-c", "bot", "--layouts", easy_suite(minesweep, 5), "-j", 8, "--move-timeout", 1)
    assert report["controllers"][0]["outcomes"] == {"won": 5}


def test_a_controller_that_always_hangs_is_withdrawn(minesweep):
    minesweep.bot("hang", "def reveal(mines):\n    while True: pass")
    done = minesweep(
        "tournament", "hang", "single_point", "--layouts", "beginner", "--move-timeout", 0.5, "--format", "json"
    )
    good, hang = json.loads(done.stdout)["controllers"]
    assert (hang["outcomes"], hang["withdrawn"]) == ({"timeout": 1000}, True)
    assert (good["games"], good["withdrawn"]) == (1000, False)
    assert done.stderr.count("hang is withdrawn") == 1


def test_one_finished_early_game_keeps_a_controller_in(minesweep):
    minesweep.write("s.yaml", "layouts:\n" + "".join(f"  - grid: ['{row}']\n" for row in ["..*"] * 4 + ["...*"] * 3))
    minesweep.bot("bot", "def reveal(mines):\n    while mines.cols == 3: pass\n    return False, 0, 0")
    report = minesweep.json("run", "-c", "bot", "--layouts", "s.yaml", "--move-timeout", 0.5)
    assert report["controllers"][0]["outcomes"] == {"won": 3, "timeout": 4}


@linux_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_prints_the_standings_so_far(minesweep, stop):
    minesweep.bot("bot", "def reveal(mines):\n    print('playing')\n    return False, 0, 0")
    command = ("run", "-c", "bot", "--layouts", "beginner", "--games", 10**6, "--format", "json", "--verbose")
    with minesweep.start(*command, start_new_session=True) as runner:
        wait_for_play(runner)
        family = descendants(runner.pid)
        os.killpg(runner.pid, stop)  # A terminal also signals the whole group.
        out, err = runner.communicate(timeout=30)
    report = json.loads(out)
    assert (runner.returncode, report["complete"]) == (130, False)
    assert 0 < report["controllers"][0]["games"] < 10**6
    assert "crash" not in report["controllers"][0]["outcomes"] and "Traceback" not in err
    assert family and not any(map(is_running, family))


ESCAPER = """
import os, time
def reveal(mines):
    if not os.fork():
        os.setsid()
        open("escaped", "w").close()
        time.sleep(100)
    sum(range(10**15))
"""


@linux_only
def test_no_process_outlives_a_killed_runner(minesweep):
    bot = minesweep.bot("bot", ESCAPER)
    with minesweep.start("run", "-c", "bot", "--games", 1, "--isolation", "process") as runner:
        wait_for((bot / "escaped").exists)
        family = descendants(runner.pid)
        runner.kill()
        assert len(family) == 3
        wait_for(lambda: not any(map(is_running, family)), seconds=5)


@linux_only
def test_a_child_that_holds_the_pipes_cannot_hold_the_run(minesweep):
    minesweep.bot("bot", ESCAPER)
    report = minesweep.json("run", "-c", "bot", "--games", 2, "--isolation", "process", "--move-timeout", 0.3)
    assert report["controllers"][0]["outcomes"] == {"timeout": 2}


@linux_only
def test_a_dead_referee_stops_the_run_and_is_nobodys_loss(minesweep):
    minesweep.bot("bot", "import time\ndef reveal(mines):\n    time.sleep(100)")
    with minesweep.start("run", "-c", "bot", "--games", 1) as runner:
        referee, worker = wait_for(lambda: len(family := descendants(runner.pid)) == 2 and family)
        os.kill(referee, signal.SIGKILL)
        out, err = runner.communicate(timeout=30)
    assert (runner.returncode, out) == (3, "")
    assert "a referee was killed by SIGKILL" in err
    wait_for(lambda: not is_running(worker), seconds=5)
