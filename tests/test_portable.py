"""What differs between platforms. These run on Windows and macOS too."""

import os
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import LOSER, WINNER, easy_suite, outcomes

from minesweep_cli.controllers.finding import Finder
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.referee.settings import Settings
from minesweep_cli.runner.job import Batch
from minesweep_cli.runner.pools.cluster_node import portable

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def test_a_closed_pipe_is_no_fault_of_the_runner(minesweep):
    with minesweep.start("layouts", "generate", "--count", 9999) as runner:
        runner.stdout.close()
        assert (runner.stderr.read(), runner.wait()) == ("", 141)


@pytest.mark.parametrize("deed", ["time.sleep(99)", "while True: pass"])
@pytest.mark.parametrize("isolation", ["none", "process"])
def test_a_hang_times_out(minesweep, isolation, deed):
    minesweep.bot("bot", f"import time\ndef reveal(mines):\n    {deed}")
    report = minesweep.json("run", "bot", "--games", 2, "--move-timeout", 0.3, "--isolation", isolation, "--per-game")
    assert outcomes(report) == ["timeout"] * 2


def test_a_printed_command_runs_in_this_platforms_shell(minesweep):
    minesweep.bot("my bot", LOSER)
    command = minesweep("run", "my bot", "--layouts", easy_suite(minesweep, 1, "a b.yaml")).stdout.splitlines()[-1]
    command = command.replace("minesweep", f"{sys.executable} -m minesweep_cli", 1)
    assert "mine 1" in subprocess.check_output(
        command, shell=True, cwd=minesweep.folder, encoding="utf-8", stderr=subprocess.PIPE, input=""
    )


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no limit on memory")
def test_memory_is_limited(minesweep):
    minesweep.bot(
        "bot",
        "import time\ndef reveal(mines):\n    hoard = b'x' * 400_000_000\n    time.sleep(2)\n    return False, 0, 0",
    )
    assert "--memory" in minesweep("run", "bot", "--games", 1, "--memory", "200MiB").stderr


def test_a_controllers_children_end_with_it(minesweep):
    beat = "import time\nwhile True: open('beats', 'a').write('x'); time.sleep(0.05)"
    start = f"subprocess.Popen([sys.executable, '-c', {beat!r}], stdin=subprocess.DEVNULL)"
    bot = minesweep.bot(
        "bot", f"import os, subprocess, sys\n{start}\nwhile not os.path.exists('beats'): pass\n{WINNER}"
    )
    minesweep("run", "bot", "--layouts", easy_suite(minesweep, 1), "--isolation", "process")
    time.sleep(0.3)
    beats = (bot / "beats").read_text()
    time.sleep(0.5)
    assert (bot / "beats").read_text() == beats


def test_results_grow_and_resume(minesweep):
    for more in (("--games", 2), ("--games", 4, "--update"), ("--games", 4, "--resume")):
        report = minesweep.json("run", "exact", "--out", "r é#.db", *more)
    assert report["controllers"][0]["wins"] == 4 and os.listdir(minesweep.folder) == ["r é#.db"]


def test_a_batch_for_a_cluster_holds_no_path_of_this_platform():
    [controller] = Finder(print).each(["exact"])
    assert b"pathlib" not in pickle.dumps(portable(Batch(controller, Settings(), Plan([], range(0), 1), [])))


@windows_only
def test_a_command_is_found_without_its_ending(minesweep):
    minesweep.write("bot/minesweeper_controller.yaml", "command: ./bot /c exit 7")
    shutil.copy(Path(os.environ["SYSTEMROOT"], "system32/cmd.exe"), minesweep.folder / "bot/bot.exe")
    assert "status 7" in minesweep("run", "bot", status=2).stderr


@windows_only
def test_a_results_file_on_a_server_is_read(minesweep):
    minesweep("run", "exact", "--games", 1, "--out", "r.db")
    file = minesweep.folder / "r.db"
    if not (shared := Path(f"//localhost/{file.drive[0]}$", *file.parts[1:])).exists():
        pytest.skip("this machine does not share its drive")
    assert minesweep.json("report", shared)["controllers"][0]["wins"] == 1
