"""These tests start a real Dask scheduler and real Dask workers, which listen only on the loopback address."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from helpers import BEST_ISOLATION, descendants, is_running, linux_only, timeless, wait_for, wait_for_play

from minesweep_cli.worker import sandbox

pytestmark = linux_only
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
BOT = """
import random, time
from helper import PAUSE
def reveal(mines):
    print("playing")
    time.sleep(PAUSE)
    return False, random.randrange(mines.rows), random.randrange(mines.cols)
"""


class Cluster(ExitStack):
    def start_scheduler(self, folder):
        self.folder = folder
        self.workers = []
        file = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", file)
        self.address = json.loads(
            wait_for(lambda: file.exists() and file.read_text().endswith("}") and file.read_text())
        )["address"]
        return self

    def add_workers(self, count, **env):
        for _ in range(count):
            self.workers.append(self._start("dask_worker", self.address, "--nthreads", "1", "--no-nanny", **env))
        wait_for(lambda: (self.folder / "log").read_text().count("Registered to") == len(self.workers))
        return self

    def _start(self, program, *options, **env):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *options]
        with open(self.folder / "log", "a") as log:
            env = os.environ | {"TMPDIR": str(self.folder)} | env
            process = self.enter_context(subprocess.Popen(command, cwd=self.folder, stderr=log, env=env))
        self.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster() as cluster:
        yield cluster.start_scheduler(tmp_path_factory.mktemp("cluster"))


def slow_bot(minesweep, pause):
    """Write a bot that sleeps this long before each move, and return the command that runs it."""
    minesweep.bot("bot", BOT)
    minesweep.write("bot/helper.py", f"PAUSE = {pause}")
    return (
        "run",
        "-c",
        "bot",
        "--layouts",
        "beginner",
        "--games",
        300,
        "--per-game",
        "--format",
        "json",
        *BEST_ISOLATION,
    )


@pytest.mark.slow
def test_killing_a_worker_loses_no_game_and_doubles_none(minesweep, cluster):
    cluster.add_workers(2)
    local = json.loads(minesweep(*slow_bot(minesweep, 0)).stdout)
    with minesweep.start(*slow_bot(minesweep, 0.002), "--cluster", cluster.address, "--out", "r.db") as runner:
        wait_for(lambda: all(len(descendants(worker.pid)) >= 2 for worker in cluster.workers))  # Both are playing.
        orphans = descendants(cluster.workers[0].pid)
        assert runner.poll() is None
        cluster.workers[0].kill()
        out, err = runner.communicate(timeout=100)
    assert (runner.returncode, err) == (0, "")
    assert timeless(json.loads(out)) == timeless(minesweep.json("report", "r.db", "--per-game")) == timeless(local)
    assert json.loads(out)["controllers"][0]["games"] == 300
    assert not any(map(is_running, orphans)) and not descendants(cluster.workers[1].pid)


@pytest.mark.slow
def test_limits_sandbox_resume_and_sequential_hold_there(minesweep, cluster):
    cluster.add_workers(2)
    there = ("--cluster", cluster.address)
    minesweep.bot("bots/spy", f"def reveal(mines):\n    open({str(cluster.folder / 'log')!r})\n    return None")
    minesweep.bot("bots/hangs", "def reveal(mines):\n    while True: pass")
    minesweep.bot("bots/broken", "def (")
    done = minesweep(
        "tournament", "bots", *there, *BEST_ISOLATION, "--games", 8, "--move-timeout", 0.3, "--format", "json"
    )
    assert {row["name"]: row["outcomes"] for row in json.loads(done.stdout)["controllers"]} == {
        "spy": {"bad_move" if sandbox.unavailable() else "crash": 8},
        "hangs": {"timeout": 8},
        "broken": {},
    }
    assert "hangs is withdrawn" in done.stderr and "minesweep-controllers" not in done.stderr

    run = ("run", "-c", "single_point", "--games", 30, "--per-game", *BEST_ISOLATION)
    minesweep(*run, "--shard", "1/2", "--out", "half.db")
    minesweep("merge", "half.db", "--out", "r.db")
    assert timeless(minesweep.json(*run, *there, "--out", "r.db", "--resume")) == timeless(minesweep.json(*run))

    compare = ("compare", "single_point", "exact", "--layouts", "beginner", "--sequential", *BEST_ISOLATION)
    assert minesweep.json(*compare, *there)["differing"] == minesweep.json(*compare)["differing"]


@pytest.mark.slow
def test_a_cluster_that_cannot_play_says_why(minesweep, cluster):
    def complaint(address, **options):
        told = minesweep("run", "-c", "exact", "--cluster", address, *BEST_ISOLATION, status=2, **options).stderr
        assert len(told.splitlines()) == 1
        return told

    assert "is no address" in complaint("foo:")
    assert "has no workers" in complaint(cluster.address)
    older = minesweep.write("older/minesweep_cli/__init__.py", "__version__ = '0.0.1'")
    cluster.add_workers(1, PYTHONPATH=str(older.parents[1]))
    assert "has minesweep 0.0.1" in complaint(cluster.address)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "no scheduler answers" in complaint(f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    hidden = minesweep.write("bare/distributed.py", "raise ImportError")
    assert '".[cluster]"' in complaint("local", env=os.environ | {"PYTHONPATH": str(hidden.parent)})


@pytest.mark.slow
def test_a_lost_scheduler_stops_the_run(minesweep, cluster):
    cluster.add_workers(1)
    with minesweep.start(*slow_bot(minesweep, 0.05), "--cluster", cluster.address, "--verbose") as runner:
        wait_for_play(runner)
        cluster.scheduler.kill()
        _, err = runner.communicate(timeout=100)
    assert (runner.returncode, cluster.address in err, "Traceback" in err) == (3, True, False), err[-3000:]


def test_a_local_cluster(minesweep):
    command = slow_bot(minesweep, "float(open('linked/pause.md').read())")
    minesweep.write("bot/.hidden/pause.md", "0")
    (minesweep.folder / "bot/linked").symlink_to(".hidden")
    done = minesweep(*command, "--cluster", "local")
    assert timeless(json.loads(done.stdout)) == timeless(json.loads(minesweep(*command).stdout))
    assert not done.stderr


def test_a_local_cluster_opens_no_port(minesweep):
    import psutil  # Dask depends on it.

    minesweep.bot("bot", BOT)
    minesweep.write("bot/helper.py", "PAUSE = 0.02")
    with minesweep.start("run", "bot", "--games", 40, "--cluster", "local", "--verbose", *BEST_ISOLATION) as runner:
        wait_for_play(runner)
        sockets = psutil.Process(runner.pid).net_connections("all")
        runner.communicate()
    assert runner.returncode == 0
    assert [each for each in sockets if each.laddr] == []
