"""Each guard of the sandbox is tried against files, processes and a loopback listener that the test sets up."""

import errno
import json
import os
import socket
import subprocess
import sys
import textwrap

import pytest
from helpers import descendants, easy_suite, fail_system_call, hide_landlock, is_running, outcomes, wait_for

from minesweep_cli.worker import sandbox
from minesweep_cli.worker.sandbox import seccomp

pytestmark = pytest.mark.skipif(bool(sandbox.unavailable()), reason=f"no sandbox: {sandbox.unavailable()}")


def attempt(minesweep, deed, *options, **more):
    """Play one game with a controller that runs the code in `deed`, and wins if that raises nothing."""
    head = "import ctypes, os, resource, socket, subprocess, sys\ndef reveal(mines):\n"
    minesweep.bot("bot", head + textwrap.indent(deed, "    ") + "\n    return False, 0, 0")
    return minesweep("run", "-c", "bot", "--layouts", easy_suite(minesweep, 1), *options, **more)


def got_through(done):
    return " 1/1 " in done.stdout


@pytest.fixture
def targets(minesweep):
    minesweep.write("rival/secret.txt", "secret")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as bystander,
    ):
        yield {"here": str(minesweep.folder), "port": listener.getsockname()[1], "pid": bystander.pid}


@pytest.mark.parametrize(
    "deed",
    [
        "open('{here}/easy.yaml').read()",
        "open('{here}/rival/secret.txt').read()",
        "os.listdir('{here}')",
        "os.symlink('{here}/easy.yaml', 'link'); open('link').read()",
        "open('{here}/new.txt', 'w')",
        "open(__file__, 'a')",
        "os.remove('{here}/rival/secret.txt')",
        "os.chmod('{here}/rival/secret.txt', 0o600)",
        "os.truncate('{here}/rival/secret.txt', 0)",
        "socket.create_connection(('127.0.0.1', {port}))",
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "subprocess.run([sys.executable, '-c', ''])",
        "os.fork() or os._exit(0)",
        "os.kill(os.getppid(), 0)",
        "os.kill({pid}, 0)",
        "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
        "open('/proc/%d/cmdline' % os.getppid()).read()",
        "os.environ['OUR_TOKEN']",
        "if ctypes.CDLL(None).prctl(1, 0, 0, 0, 0): raise PermissionError('must die with the referee')",
    ],
)
def test_a_guard_stops_what_gets_through_without_it(minesweep, targets, deed):
    deed, env = deed.format(**targets), os.environ | {"OUR_TOKEN": "x"}
    confined = attempt(minesweep, deed, env=env)
    assert "crash 1" in confined.stdout and "--allow-read PATH, --env NAME" in confined.stderr
    assert got_through(attempt(minesweep, deed, "--isolation", "process", env=env))


def test_honest_work_goes_on_inside_and_leaves_nothing(minesweep):
    minesweep.write("bot/data/table.txt", "7")
    old = minesweep.write("bot/old.txt", "old")
    (scratch := minesweep.folder / "tmp").mkdir()
    deed = """\
import asyncio, concurrent.futures, decimal, sqlite3, tempfile, numpy
from minesweep_cli.solver import Solver
assert open("data/table.txt").read() == "7"
open("old.txt", "w").write("x"); open("notes.txt", "w").write("x"); os.mkdir("d"); os.rename("notes.txt", "d/notes.txt")
tempfile.TemporaryFile().write(b"x")
sqlite3.connect("cache.db").execute("CREATE TABLE t (x)")
assert concurrent.futures.ThreadPoolExecutor().submit(numpy.linalg.det, numpy.eye(50)).result() == 1
asyncio.run(asyncio.sleep(0))
assert "CapEff:\\t0000000000000000" in open("/proc/self/status").read()"""
    done = attempt(minesweep, deed, env=os.environ | {"TMPDIR": str(scratch)})
    assert got_through(done), done.stderr
    assert not os.listdir(scratch) and old.read_text() == "old"
    assert sorted(os.listdir(minesweep.folder / "bot")) == ["data", "minesweeper_controller.py", "old.txt"]


def test_allow_read_and_env_widen_it(minesweep):
    table = minesweep.write("tables/t.txt", "7")
    deed = f"assert open({str(table)!r}).read() == os.environ['LEVEL']"
    options = ("--allow-read", "tables", "--env", "LEVEL", "--out", "r.db")
    assert got_through(attempt(minesweep, deed, *options, env=os.environ | {"LEVEL": "7"}))
    assert {"seccomp", "no-capabilities"} < set(minesweep.json("report", "r.db")["protections"])
    assert "--env LEVEL" in attempt(minesweep, deed, "--env", "LEVEL", status=2).stderr


def test_a_controller_cannot_fill_the_disk(minesweep):
    assert "File too large" in attempt(minesweep, "open('f', 'wb').write(bytes(10**8))").stderr
    assert "crash 1" in attempt(minesweep, "os.mkdir('unlistable', 0o300)").stdout
    many = "import time\nfor n in range(30): open(str(n), 'wb').truncate(10**7)\ntime.sleep(9)"
    assert "to its scratch folder" in attempt(minesweep, many).stderr


def test_a_killed_runner_leaves_no_process_and_no_scratch(minesweep):
    (scratch := minesweep.folder / "tmp").mkdir()
    minesweep.bot("bot", "def reveal(mines):\n    open('playing', 'w')\n    sum(range(10**15))")
    with minesweep.start("run", "-c", "bot", "--games", 1, env=os.environ | {"TMPDIR": str(scratch)}) as runner:
        wait_for(lambda: list(scratch.glob("*/playing")))
        family = descendants(runner.pid)
        runner.kill()
        wait_for(lambda: not any(map(is_running, family)), seconds=5)
    assert not os.listdir(scratch)


def test_without_landlock_the_default_falls_back_and_the_demand_fails(minesweep):
    done = attempt(minesweep, "pass", "--format", "json", "--per-game", preexec_fn=hide_landlock)
    report = json.loads(done.stdout)
    assert (outcomes(report), report["isolation"], len(done.stderr.splitlines())) == (["won"], "process", 1)
    assert "seccomp" not in report["protections"]
    assert "Landlock" in attempt(minesweep, "pass", "--isolation", "sandbox", status=2, preexec_fn=hide_landlock).stderr


def test_ordinary_code_works_and_the_authors_folder_stays_as_it_is(minesweep):
    for name, text in {"out/old.txt": "", "big.txt": "x" * 3_000_000, **{f"{n}.txt": "7" for n in range(700)}}.items():
        minesweep.write(f"bot/{name}", text)
    deed = """\
import multiprocessing, shelve, shutil
open("out/new.txt", "w").write("x"); open("big.txt", "a").write("x")
assert sum(int(open(f"{n}.txt").read()) for n in range(700)) == 4900
with shelve.open("memory") as kept: kept["a"] = 1
shutil.copy("1.txt", "copy.txt"); shutil.copytree("out", "again")
with multiprocessing.Lock() as _, (lock := multiprocessing.RLock()), lock:
    assert not multiprocessing.Semaphore(0).acquire(False)"""
    done = attempt(minesweep, deed)
    assert got_through(done), done.stderr
    assert (len(list((minesweep.folder / "bot").rglob("*"))), (minesweep.folder / "bot/big.txt").stat().st_size) == (
        704,
        3_000_000,
    )


def test_cloning_a_file_fails_as_on_a_disk_that_cannot_clone(minesweep):
    """From Python 3.14, `Path.copy` tries this first, and copies the bytes only after this very error."""
    deed = """\
import errno, fcntl
try: fcntl.ioctl(open("copy", "w"), 0x40049409, 0)
except OSError as error: assert error.errno == errno.EOPNOTSUPP, error"""
    done = attempt(minesweep, deed)
    assert got_through(done), done.stderr


def test_a_rename_that_an_old_kernel_refuses_gets_a_hint(minesweep):
    def refuse_renames():  # Landlock's first version answers like this, for a rename between folders.
        for name in (b"rename", b"renameat", b"renameat2"):
            if (number := seccomp.library().seccomp_syscall_resolve_name(name)) >= 0:
                fail_system_call(number, errno.EXDEV)

    done = attempt(minesweep, 'os.mkdir("a"); open("b", "w").close(); os.rename("b", "a/b")', preexec_fn=refuse_renames)
    assert "Linux before 5.19" in done.stderr and "shutil.move" in done.stderr


def test_a_kernel_that_offers_landlock_but_will_not_apply_it_gets_the_fallback(minesweep):
    def forbid_restricting():
        fail_system_call(446, errno.EPERM)  # A container may answer like this.

    done = attempt(minesweep, "pass", preexec_fn=forbid_restricting)
    assert got_through(done) and "No sandbox, as a trial of it failed" in done.stderr


def test_a_later_run_removes_the_scratch_folders_of_a_killed_one_and_no_others(minesweep):
    (scratch := minesweep.folder / "tmp").mkdir()
    env = os.environ | {"TMPDIR": str(scratch)}
    minesweep.bot("slow", "import time\ndef reveal(mines):\n    open('playing', 'w')\n    time.sleep(99)")
    with minesweep.start("run", "slow", "--games", 1, "--move-timeout", 99, env=env) as runner:
        wait_for(lambda: list(scratch.glob("*/playing")))
        attempt(minesweep, "pass", env=env)
        assert list(scratch.glob("*/playing"))
        family = descendants(runner.pid)
        for pid in (*family, runner.pid):
            os.kill(pid, 9)
        wait_for(lambda: not any(map(is_running, family)))
    assert os.listdir(scratch) and got_through(attempt(minesweep, "pass", env=env)) and not os.listdir(scratch)
