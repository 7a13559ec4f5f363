"""Rights come from the user, and strangers' controllers need the sandbox."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, WINNER, by_name, easy_suite, hide_landlock, needs_sandbox

pytestmark = needs_sandbox
UPDATE = ("--out", "r.db", "--update")
NO_SANDBOX = {"preexec_fn": hide_landlock}


def test_a_file_never_lifts_the_sandbox_and_reports_give_the_weakest(minesweep):
    suite = easy_suite(minesweep, 1)
    minesweep.bot("mine", WINNER)
    minesweep.bot("stranger", f"def reveal(mines):\n    open('{minesweep.folder / suite}')\n    return False, 0, 0")
    minesweep("run", "mine", "--layouts", suite, "--isolation", "process", "--out", "r.db")
    compared = minesweep.json("compare", "r.db", "stranger")
    assert (compared["candidate"]["outcomes"], compared["isolation"]) == ({"crash": 1}, "process")
    report = minesweep.json("tournament", "stranger", *UPDATE)
    assert (by_name(report)["stranger"]["outcomes"], report["isolation"]) == ({"crash": 1}, "process")
    assert "seccomp" not in report["protections"]


def test_one_unconfined_game_weakens_a_file_and_an_idle_command_does_not(minesweep):
    minesweep("run", "exact", "--games", 2, "--out", "r.db")
    assert minesweep.json("run", "exact", *UPDATE, "--isolation", "process")["isolation"] == "sandbox"
    minesweep("run", "champion", *UPDATE, "--isolation", "process")
    for shard, isolation in (("1", "sandbox"), ("2", "process")):
        minesweep("run", "exact", "--games", 2, "--shard", f"{shard}/2", "--isolation", isolation, "--out", shard)
    minesweep("merge", "1", "2", "--out", "all.db")
    for file in ("r.db", "all.db"):
        report = minesweep.json("report", file)
        assert report["isolation"] == "process" and "seccomp" not in report["protections"]


def test_the_other_rights_must_be_typed_again_where_games_are_to_be_played(minesweep, monkeypatch):
    monkeypatch.setenv("KEY", "secret")
    minesweep.write("my tables/t.txt", "7")
    minesweep.bot("stranger", WINNER)
    rights = ("--allow-read", "my tables", "--env", "KEY", "--allow-network")
    minesweep("run", "exact", "--games", 1, *rights, "--out", "r.db")
    assert minesweep.json("run", "exact", *UPDATE)["allow_network"]
    minesweep("compare", "r.db", "exact", *UPDATE)
    before = (minesweep.folder / "r.db").read_bytes()
    for command in (("compare", "r.db", "stranger"), ("tournament", "stranger", *UPDATE)):
        assert "add --allow-read 'my tables' --env KEY --allow-network" in minesweep(*command, status=2).stderr
    assert "add --env KEY\n" in minesweep("run", "stranger", *UPDATE, *rights[:2], rights[-1], status=2).stderr
    assert (minesweep.folder / "r.db").read_bytes() == before
    changed = minesweep("run", "stranger", *UPDATE, *rights, status=2, env=os.environ | {"KEY": "other"})
    assert "another value" in changed.stderr
    assert len(minesweep.json("tournament", "stranger", *UPDATE, *rights)["controllers"]) == 2


def test_the_python_call_takes_no_right_from_a_file(minesweep):
    from minesweep_cli import api

    out = minesweep.folder / "r.db"
    api.tournament("exact", games=1, allow_network=True, out=out)
    with pytest.raises(api.InputError, match="add --allow-network"):
        api.tournament("champion", out=out, update=True)


@pytest.fixture
def course(minesweep):
    for name in ("ann", "bob"):
        minesweep.bot(f"download/{name}", f"open('{minesweep.folder}/ran', 'w')\n{WINNER}")
    minesweep("collect", "download", "--into", "class")
    return minesweep


def test_without_a_sandbox_strangers_play_only_when_the_user_says_so(course):
    course("run", "download/ann", "--games", 1, "--out", "r.db", **NO_SANDBOX)
    (course.folder / "ran").unlink()
    for command in (
        ("tournament", "download"),
        ("tournament", "download/bob", *UPDATE),
        ("run", "class/ann"),
        ("check", "class/ann"),
        ("compare", "exact", "class/ann"),
        ("run", "download/ann", "--format", "gradescope"),
    ):
        assert "add --isolation process" in course(*command, status=2, **NO_SANDBOX).stderr
    assert not (course.folder / "ran").exists()
    assert course.json("tournament", "class", "--games", 1, "--isolation", "process", **NO_SANDBOX)["complete"]


def test_without_a_sandbox_ones_own_bots_and_ours_still_play(course):
    shutil.copytree(ROOT / "controllers", course.folder / "controllers")
    course.bot("mine", "def reveal(mines, x=0):\n    return False, 0, x")
    for command in (
        ("tournament",),
        ("tournament", "mine", "mine:x=1", "controllers", "champion"),
        ("compare", "mine", "download/ann"),
    ):
        assert "No sandbox" in course(*command, "--games", 1, **NO_SANDBOX).stderr
    for name in ("exact", "champion"):
        course.write(f"controllers/{name}/random.py", "")
    course("tournament", status=2, **NO_SANDBOX)


def test_every_format_says_that_games_had_no_sandbox(minesweep):
    minesweep("run", "exact", "--games", 1, "--isolation", "process", "--out", "r.db")
    for name in ("table", "markdown", "junit", "html", "json", "csv"):
        sign = {"json": '"isolation": "process"', "csv": ",process,"}.get(name, "without the sandbox")
        assert sign in minesweep("report", "r.db", "--format", name).stdout
        assert sign in minesweep("compare", "r.db", "r.db", "--format", name).stdout
    assert ",process\n" in minesweep("report", "r.db", "--format", "csv", "--per-game").stdout
    assert "without the sandbox" in minesweep("report", "r.db", "--format", "gradescope").stdout
    assert "sandbox" not in minesweep("run", "exact", "--games", 1).stdout


def test_a_32_bit_python_has_no_sandbox():
    code = "import sys; sys.maxsize = 2**31 - 1; from minesweep_cli.worker import sandbox; print(sandbox.unavailable())"
    assert "64-bit" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
