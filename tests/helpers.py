import ctypes
import errno
import itertools
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from minesweep_cli.worker import sandbox

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests/data"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
needs_sandbox = pytest.mark.skipif(bool(sandbox.unavailable()), reason="needs the sandbox")
# So that a machine with no sandbox gives no notice of it, and a cluster there plays at all.
BEST_ISOLATION = ("--isolation", "process" if sandbox.unavailable() else "sandbox")

WINNER = "def reveal(mines):\n    return False, 0, 0\n"
LOSER = "def reveal(mines):\n    return False, 0, mines.cols - 1\n"
# Each position has 13 mines, and a closed pocket that is no coin toss.
POCKETS = [
    ["????1001?", "???31001?", "??3201121", "???213?4?", "???2?????"],
    ["???102???", "??2102?4?", "??10012??", "??21012??", "???101?2?"],
    ["???2012??", "?4?201???", "1322023??", "?3?312???", "1????2???"],
]


def fail_system_call(number, error):
    """In a `preexec_fn`, this makes one system call of the command fail with that error."""
    lib = ctypes.CDLL("libseccomp.so.2")
    lib.seccomp_init.restype = ctypes.c_void_p
    allow_all = ctypes.c_void_p(lib.seccomp_init(0x7FFF0000))
    lib.seccomp_rule_add_array(allow_all, 0x50000 | error, number, 0, None)
    lib.seccomp_load(allow_all)


def hide_landlock():
    fail_system_call(444, errno.ENOSYS)  # A kernel without Landlock answers like this.


def grids_like(row):
    """Yield ever new boards on which a click in the top row ends as it does on that row alone."""
    yield [row]
    for height in itertools.count(2):
        for alike in range(height, 1, -1):
            yield [row] * alike + ["*" * len(row)] * (height - alike)


def easy_suite(shell, count, name="easy.yaml", row="...*"):
    """Write boards that all differ. Opening (0, 0) wins each at once, and (0, 3) is a mine."""
    grids = enumerate(itertools.islice(grids_like(row), count), 1)
    shell.write(name, "layouts:\n" + "".join(f"  - {{name: g{n}, grid: {grid}}}\n" for n, grid in grids))
    return name


def written_suite(shell, rows, name="s.yaml"):
    """Write boards that all differ, each with one of the rows as its top row."""
    grids = {row: grids_like(row) for row in rows}
    shell.write(name, "layouts:\n" + "".join(f"  - grid: {next(grids[row])}\n" for row in rows))
    return name


def by_name(report):
    return {row["name"]: row for row in report["controllers"]}


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def set_times(path, seconds, batch="position", where="1"):
    """Give stored games times that a test can rely on. Each argument but the file's path is an SQL expression."""
    sql(path, f"UPDATE games SET seconds = {seconds}, batch = {batch} WHERE {where}")
    sql(path, "UPDATE run SET edited = 0")


def git(folder, *words):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder):
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Change"]):
        git(folder, *words)


def outcomes(report):
    return [game["outcome"] for game in report["games"]]


def timeless(report):
    return [{key: value for key, value in game.items() if key != "seconds"} for game in report["games"]]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, listing.read_text().split()):
            found += [child, *descendants(child)]
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_for_play(runner):
    """For a run with --verbose, whose controller prints."""
    assert any(line.startswith("---") for line in runner.stderr)


def on_a_terminal(shell, *args):
    """Run a command on a terminal of 80 columns, and return all that it shows there."""
    import pty

    ours, theirs = pty.openpty()
    env = os.environ | {"COLUMNS": "80", "NO_COLOR": "1"}
    shown = b""
    with shell.start(*args, stdout=theirs, stderr=theirs, env=env), suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):  # Linux raises OSError once the command has closed the terminal.
            shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")
