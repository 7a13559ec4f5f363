"""A busy machine costs a controller no game, and a controller's own delays are never blamed on the machine."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from helpers import descendants, easy_suite, linux_only, wait_for

pytestmark = linux_only
HEAD = """
import os, signal, threading, time
def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
"""


def on_one_core():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


@contextmanager
def busy_core():
    """Keep one core busy with seven loops. Each has a session of its own, as Linux may share a core by session."""
    with ExitStack() as stack:
        for _ in range(7):
            loop = subprocess.Popen(
                [sys.executable, "-c", "while True: pass"], preexec_fn=on_one_core, start_new_session=True
            )
            stack.enter_context(loop)
            stack.callback(loop.kill)
        yield


@pytest.mark.parametrize("isolation", ["process", "none"])
@pytest.mark.parametrize(("columns", "outcome"), [("0, 0", "won"), ("3, 0", "mine")])
def test_a_game_that_stood_still_is_played_again_and_its_first_outcome_stands(minesweep, isolation, columns, outcome):
    bot = minesweep.bot(
        "bot",
        HEAD + f"def reveal(mines):\n    again = os.path.exists('seen')\n    open('seen', 'w')\n    time.sleep(0.4)\n"
        f"    return False, 0, ({columns})[again]",
    )
    options = ("--layouts", easy_suite(minesweep, 1), "--move-timeout", 1, "--isolation", isolation, "--out", "r.db")
    with minesweep.start("run", "bot", *options) as runner:
        wait_for((bot / "seen").exists)
        family = [runner.pid, *descendants(runner.pid)]
        for pid in family:
            os.kill(pid, signal.SIGSTOP)
        time.sleep(1.5)
        for pid in family:
            os.kill(pid, signal.SIGCONT)
        out, _ = runner.communicate(timeout=60)
    [row] = minesweep.json("report", "r.db")["controllers"]
    assert (row["outcomes"], row["replayed"]) == ({outcome: 1}, 1)
    assert "Played again, after a fault of the machine: 1 game." in out


def test_a_machine_that_stays_loaded_stops_the_run_ready_to_resume(minesweep):
    minesweep.bot("bot", HEAD + "def reveal(mines):\n    spin(0.1)\n    return False, 0, 0")
    command = ("run", "bot", "--layouts", easy_suite(minesweep, 2), "--move-timeout", 0.3, "--out", "r.db", "-j", 1)
    results_file = minesweep.folder / "r.db"
    with ExitStack() as load, minesweep.start(*command, preexec_fn=on_one_core) as runner:
        wait_for(results_file.exists)
        load.enter_context(busy_core())
        _, err = runner.communicate(timeout=100)
    assert runner.returncode == 3 and "too loaded" in err
    assert minesweep.json(*command, "--resume")["controllers"][0]["outcomes"] == {"won": 2}


@pytest.mark.parametrize(
    ("deed", "outcome"),
    [
        ("spin(0.6)", "timeout"),
        ("time.sleep(0.8)", "timeout"),
        ("os.kill(os.getpid(), signal.SIGSTOP)", "timeout"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "crash"),
        (
            "import hashlib; data = bytes(10**7); work = lambda: [hashlib.sha256(data) for _ in range(999)]\n"
            "    for _ in range(12): threading.Thread(target=work, daemon=True).start()\n"
            "    spin(0.15)",
            "timeout",
        ),
    ],
)
def test_a_controller_earns_no_second_try(minesweep, deed, outcome):
    _no_second_try(minesweep, deed, outcome)


def test_a_controller_whose_many_threads_wait_for_each_other_earns_no_second_try(minesweep):
    deed = (
        "import hashlib; data, go = bytes(10**8), threading.Event()\n"
        "    work = lambda: go.wait() and [hashlib.sha256(data) for _ in range(999)]\n"
        "    for _ in range(80): threading.Thread(target=work, daemon=True).start()\n"
        "    go.set(); time.sleep(3)"
    )
    _no_second_try(minesweep, deed, "timeout")


def _no_second_try(minesweep, deed, outcome):
    minesweep.bot("bot", HEAD + f"def reveal(mines):\n    {deed}\n    return False, 0, 0")
    command = ("run", "bot", "--layouts", easy_suite(minesweep, 1), "--move-timeout", 0.3)
    [row] = minesweep.json(*command, preexec_fn=on_one_core)["controllers"]
    assert (row["outcomes"], row["replayed"]) == ({outcome: 1}, 0)


@pytest.mark.parametrize("sign", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_that_is_killed_as_it_waits_loses_nothing(minesweep, sign):
    for name in ("first", "second"):
        minesweep.bot(name, "import time\ndef reveal(mines):\n    time.sleep(0.3)\n    return False, 0, 0")

    def stopped():
        return [pid for pid in descendants(runner.pid) if Path(f"/proc/{pid}/stat").read_text().split()[2] == "T"]

    command = ("tournament", "first", "second", "--layouts", easy_suite(minesweep, 4), "-j", 1, "--format", "json")
    with minesweep.start(*command) as runner:
        os.kill(wait_for(stopped)[0], sign)
        rows = json.loads(runner.communicate(timeout=60)[0])["controllers"]
    assert [row["wins"] for row in rows] == [4, 4] and sum(row["replayed"] for row in rows) == 1
