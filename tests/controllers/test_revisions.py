"""A controller named PATH@REVISION plays as git has it. These tests use real git."""

import os
import shutil

import pytest
from helpers import LOSER, ROOT, WINNER, commit, easy_suite, git

USES_A_PACKAGE = "from brain import COLUMN\ndef reveal(mines):\n    return False, 0, COLUMN"


@pytest.fixture
def suite(minesweep):
    return "--layouts", easy_suite(minesweep, 8)


def test_the_last_commit_is_compared_with_the_working_tree_which_stays_as_it_is(minesweep, suite):
    minesweep.bot("bots/mine", "from helper import reveal")
    minesweep.write("bots/mine/helper.py", WINNER)
    minesweep.write(".gitattributes", "helper.py export-ignore")
    commit(minesweep.folder)
    minesweep.write("bots/mine/helper.py", LOSER)
    before = git(minesweep.folder, "status", "--porcelain", "--ignored"), (minesweep.folder / ".git/index").read_bytes()
    report = minesweep.json("compare", "bots/mine@HEAD", "bots/mine", *suite, status=1)
    assert (report["baseline"]["name"], report["candidate"]["name"], report["verdict"]) == (
        "mine@HEAD",
        "mine",
        "worse",
    )
    assert before[1] == (minesweep.folder / ".git/index").read_bytes()
    assert before[0] == git(minesweep.folder, "status", "--porcelain", "--ignored")
    shutil.rmtree(minesweep.folder / "bots")
    for command in (("tournament", "bots@HEAD@{0}"), ("run", "bots/mine/minesweeper_controller.py@HEAD")):
        assert minesweep.json(*command, *suite)["controllers"][0]["wins"] == 8


def test_a_path_that_exists_as_typed_is_a_path_and_mistakes_are_named(minesweep, suite):
    minesweep.bot("bot", LOSER)
    assert "not a git repository" in minesweep("run", "bot@HEAD", status=2).stderr
    commit(minesweep.folder)
    assert 'no revision "nowhere"' in minesweep("compare", "bot@nowhere", "bot", "--allow-new", status=2).stderr
    minesweep.bot("new", WINNER)
    assert "has no controller there" in minesweep("compare", "new@HEAD", "new", status=2).stderr
    assert "plays alone" in minesweep("compare", "new@HEAD", "new", *suite, "--allow-new").stderr
    minesweep.bot("bot@HEAD", WINNER)
    assert minesweep.json("run", "bot@HEAD", *suite)["controllers"][0]["wins"] == 8


@pytest.mark.parametrize("installed", ["src", "elsewhere"])
def test_each_version_plays_its_own_copy_of_a_package_that_is_also_installed(minesweep, suite, installed):
    minesweep.bot("bots/mine", USES_A_PACKAGE)
    for folder in ("src", "elsewhere/site-packages"):
        minesweep.write(f"{folder}/brain/__init__.py", "from tables import COLUMN")
        minesweep.write(f"{folder}/tables.py", "COLUMN = 0")
    commit(minesweep.folder)
    shutil.copytree(minesweep.folder, minesweep.folder / ".base", ignore=shutil.ignore_patterns(".*"))
    minesweep.write("src/tables.py", "COLUMN = 3")
    env = os.environ | {
        "PYTHONPATH": str(minesweep.folder / ("src" if installed == "src" else "elsewhere/site-packages"))
    }
    for baseline in ("bots/mine@HEAD", ".base/bots/mine"):
        done = minesweep("compare", baseline, "bots/mine", *suite, "--isolation", "process", env=env, status=1)
        assert "8/8" in done.stdout and "plays with its repository's" in done.stderr


@pytest.mark.parametrize(("bot", "package"), [(".", "src/brain"), ("bot", "brain/brain"), ("bot", "libs/core/brain")])
def test_a_package_is_found_wherever_the_repository_keeps_it(minesweep, suite, bot, package):
    minesweep.bot(bot, USES_A_PACKAGE)
    source = minesweep.write(f"{package}/__init__.py", "COLUMN = 0")
    commit(minesweep.folder)
    source.write_text("COLUMN = 3")
    env = os.environ | {"PYTHONPATH": str(source.parent.parent)}
    done = minesweep("compare", f"{bot}@HEAD", bot, *suite, "--isolation", "process", env=env, status=1)
    assert "8/8" in done.stdout and f"plays with its repository's {package}," in done.stderr


def test_what_a_virtual_environment_in_its_folder_imports_is_not_the_controllers_import(minesweep, suite):
    minesweep.bot("bot", WINNER)
    minesweep.write("bot/env/pyvenv.cfg", "")
    minesweep.write("bot/env/lib/tool.py", "import brain")
    minesweep.write("src/brain.py", "COLUMN = 0")
    env = os.environ | {"PYTHONPATH": str(minesweep.write("elsewhere/brain.py", "COLUMN = 3").parent)}
    assert "plays with its repository's" not in minesweep("compare", "bot", "exact", *suite, env=env).stderr


def test_a_revision_with_another_solver_of_ours_is_refused(minesweep, suite):
    shutil.copytree(ROOT / "controllers/exact", minesweep.folder / "project/bot")
    shutil.copytree(ROOT / "minesweep_cli/solver", minesweep.folder / "project/minesweep_cli/solver")
    minesweep.write("project/minesweep_cli/__init__.py", "")
    commit(minesweep.folder / "project")
    minesweep("run", "project/bot@HEAD", *suite)
    minesweep.write("project/minesweep_cli/solver/guessing.py", "")
    commit(minesweep.folder / "project")
    assert "imports minesweep_cli" in minesweep("run", "project/bot@HEAD", *suite, status=2).stderr


def test_an_earlier_version_never_takes_the_name_of_a_revision(minesweep, suite):
    for edit in range(3):
        minesweep.bot("bot", f"{WINNER}# {edit}")
        commit(minesweep.folder)
        if edit:
            minesweep("compare", "bot@HEAD~1", "bot@HEAD", *suite, "--out", "r.db", "--update")
    names = {row["name"] for row in minesweep.json("report", "r.db", "--history")["controllers"]}
    assert names == {"bot@HEAD", "(bot@HEAD)~1", "bot@HEAD~1", "bot@HEAD~1~1"}
