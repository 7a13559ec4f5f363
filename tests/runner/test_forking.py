"""The command starts its jobs as copies of itself, and such a job behaves like one that was started anew."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from helpers import descendants, easy_suite, is_running, linux_only, wait_for, wait_for_play

pytestmark = linux_only

SLOW = "import time\ndef reveal(mines):\n    print('moving')\n    time.sleep(0.1)\n    return False, 0, 0\n"
# A controller without the sandbox can read the command line of its job.
SPY = "import os\nraise ValueError(open(f'/proc/{os.getppid()}/cmdline').read())\n"


def start_a_run(minesweep):
    """Start a run with two jobs. Return it and their ids, once they play."""
    minesweep.bot("bot", SLOW)
    runner = minesweep.start("run", "bot", "--layouts", easy_suite(minesweep, 300), "-j", 2, "-v", "--out", "r.db")
    wait_for_play(runner)
    jobs = Path(f"/proc/{runner.pid}/task/{runner.pid}/children").read_text().split()
    assert len(jobs) == 2
    return runner, list(map(int, jobs))


def test_a_job_is_a_copy_that_holds_none_of_the_runners_files(minesweep):
    runner, jobs = start_a_run(minesweep)
    with runner:
        try:
            for job in jobs:
                os.kill(job, signal.SIGSTOP)  # Its files must not change while they are listed.
                wait_for(lambda job=job: "T (stopped)" in Path(f"/proc/{job}/status").read_text())
                files = [os.readlink(fd) for fd in Path(f"/proc/{job}/fd").iterdir()]
                os.kill(job, signal.SIGCONT)
                assert Path(f"/proc/{job}/cmdline").read_text() == Path(f"/proc/{runner.pid}/cmdline").read_text()
                assert os.getsid(job) == job
                assert not [file for file in files if "r.db" in file]
                assert os.readlink(f"/proc/{runner.pid}/fd/1") not in files
        finally:
            runner.kill()


def test_a_job_that_is_told_to_end_ends_the_run_and_its_workers(minesweep):
    runner, jobs = start_a_run(minesweep)
    started = descendants(runner.pid)
    os.kill(jobs[0], signal.SIGTERM)
    _, told = runner.communicate(timeout=60)
    assert runner.returncode == 3
    assert "a referee was killed by SIGTERM" in told
    wait_for(lambda: not any(map(is_running, started)))


def test_a_run_needs_no_standard_input(minesweep):
    minesweep("run", "exact", "--games", 3, "-j", 2, preexec_fn=lambda: os.close(0))


def test_a_run_ends_although_its_children_leave_no_status(minesweep):
    minesweep("run", "exact", "--games", 3, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))


def test_a_users_own_program_is_never_copied(minesweep):
    minesweep.bot("bot", SPY)
    script = "from minesweep_cli import api; print(api.tournament(['bot'], games=1, isolation='process'))"
    done = subprocess.run([sys.executable, "-c", script], cwd=minesweep.folder, capture_output=True, text=True)
    assert "from minesweep_cli.runner.job import main" in done.stdout


def test_a_process_with_a_second_thread_is_not_copied(minesweep):
    minesweep.bot("bot", SPY)
    thread = "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()"
    script = f"{thread}; from minesweep_cli.cli.main import main; main()"
    command = [sys.executable, "-c", script, "run", "bot", "--isolation", "process"]
    done = subprocess.run(command, cwd=minesweep.folder, capture_output=True, text=True)
    assert "from minesweep_cli.runner.job import main" in done.stdout + done.stderr
