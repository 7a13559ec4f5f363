"""A confined controller can read exactly the files that its identity covers."""

import os
import subprocess
import sys

import pytest
from helpers import WINNER, by_name, commit, easy_suite, needs_sandbox

from minesweep_cli.controllers import files
from minesweep_cli.controllers.finding import Finder

pytestmark = needs_sandbox
UPDATE = ("--out", "r.db", "--update")
# This bot fails with the names of all the files that it can read, from its working folder or from its own.
LISTS = """
import os
def reveal(mines):
    found = set()
    for top in (".", os.path.dirname(__file__), *{also!r}):
        for folder, _, names in os.walk(top):
            for name in names:
                try:
                    open(os.path.join(folder, name), "rb").read()
                    found.add(name)
                except OSError:
                    pass
    raise ValueError(" ".join(sorted(found - {{"minesweeper_controller.py"}})))
"""


def lister(shell, name, *also):
    """Write a bot that lists the files that it can read. It also tries the folders in `also`."""
    return shell.bot(name, LISTS.format(also=[str(each) for each in also]))


def read_by(shell, name):
    """Return the names of the files that such a bot could read, from its crash in r.db."""
    games = shell.json("report", "r.db", "--per-game")["games"]
    [reason] = {game["reason"] for game in games if game["controller"] == name}
    return reason.split()[1:]


@pytest.mark.parametrize("where", [(), ("--cluster", "local")])
def test_it_reads_its_data_and_no_secret_in_its_folder(minesweep, where):
    bot = lister(minesweep, "bot")
    data = [".hidden", "notes.html", "prompt.md", "table.js"]
    needless = ["README.md", "run.log", ".git/config", ".mypy_cache/x", "env/pyvenv.cfg", "rival/source.txt"]
    for name in (*data[:-1], "node_modules/a/table.js", *needless):
        minesweep.write(f"bot/{name}", "text")
    minesweep.bot("bot/rival", WINNER)
    minesweep.write("bot/worlds/world1.txt", "1 4\n1 1\n0 1 0 0\n")
    minesweep.write("bot/worlds/weights.bin", "data beside the layouts")
    suite = easy_suite(minesweep, 1, "bot/finals.yaml")
    minesweep.write("bot/page.html", minesweep("run", "exact", "--out", "bot/base.db", "--format", "html").stdout)
    os.symlink("finals.yaml", bot / "soft")
    os.link(bot / "finals.yaml", bot / "hard")
    os.symlink("rival/source.txt", bot / "into")
    os.symlink(minesweep.write("elsewhere.txt", "text"), bot / "out")
    minesweep("tournament", "bot", "--layouts", suite, "--layouts", "bot/worlds", "--out", "r.db", *where)
    assert read_by(minesweep, "bot") == [*data, "weights.bin"]


def test_a_results_file_remembers_its_layouts_and_rivals_after_the_folder_has_moved(minesweep):
    minesweep.bot("old/rival", WINNER)
    minesweep.write("old/rival/source.txt", "text")
    minesweep("run", "old/rival", "--layouts", easy_suite(minesweep, 1, "old/finals.yaml"), "--out", "old/base.db")
    (minesweep.folder / "old").rename(minesweep.folder / "new")
    (minesweep.folder / "new/finals.yaml").rename(minesweep.folder / "new/renamed.txt")
    lister(minesweep, "new")
    minesweep("compare", "new/base.db", "new", "--out", "r.db")
    assert read_by(minesweep, "new") == []


def test_what_is_hidden_or_allowed_is_so_in_a_revision_too(minesweep):
    lister(minesweep, "bot")
    suite = easy_suite(minesweep, 1, "bot/finals.yaml")
    minesweep.write("bot/README.md", "text")
    commit(minesweep.folder)
    minesweep("run", "bot@HEAD", "--allow-read", "bot/README.md", "--layouts", suite, "--out", "r.db")
    assert read_by(minesweep, "bot@HEAD") == ["README.md"]


def test_secrets_stay_hidden_inside_a_folder_that_is_allowed(minesweep):
    lister(minesweep, "bot", minesweep.folder)
    minesweep.bot("more/rival", WINNER)
    minesweep.write("more/rival/source.txt", "text")
    minesweep.write("more/table.txt", "text")
    minesweep.write("deep/er/page.html", minesweep("run", "exact", "--out", "more/base.db", "--format", "html").stdout)
    os.symlink(easy_suite(minesweep, 1), minesweep.folder / "link")
    os.link(minesweep.folder / "easy.yaml", minesweep.folder / "hard")
    minesweep.write("replay.txt", minesweep("replay", "more/base.db").stdout)
    minesweep.write("bot/README.md", "text")
    (temporary := minesweep.folder / "tmp").mkdir()  # The rival's scratch folder will hold a copy of its file.
    options = ("--layouts", "easy.yaml", "--allow-read", ".", "--jobs", 1, "--out", "r.db")
    minesweep("tournament", "more/rival", "bot", *options, env=os.environ | {"TMPDIR": str(temporary)})
    assert read_by(minesweep, "bot") == ["table.txt"]


def test_an_edit_of_any_file_that_it_reads_is_named_and_fails_the_gate(minesweep):
    names = ["prompt.md", ".setting", ".store/linked.txt", "page.html"]
    reads = [name.replace(".store", "data") for name in names]
    bot = minesweep.bot("bot", f"def reveal(mines):\n    return False, 0, sum(int(open(n).read()) for n in {reads})")
    for name in names:
        minesweep.write(f"bot/{name}", "0")
    os.symlink(".store", bot / "data")
    gate = ("run", "bot", "--layouts", easy_suite(minesweep, 1), "--min-win-rate", 1, *UPDATE)
    minesweep(*gate)
    minesweep.write("bot/README.md", "This is no part of it.")
    assert "0 to play" in minesweep(*gate).stderr
    for name in names:
        minesweep.write(f"bot/{name}", "3")
        assert f"it has changed ({name} was edited)" in minesweep(*gate, status=1).stderr
    (bot / "page.html").rename(bot / "new.html")
    assert "(new.html is new, page.html is no longer part of it)" in minesweep(*gate[:-1], "--resume", status=2).stderr


@pytest.mark.parametrize("how", [("--isolation", "process"), ("--allow-read", "tables")])
def test_a_linked_folder_elsewhere_is_covered_where_it_can_be_read(minesweep, how):
    bot = minesweep.bot("bot", "def reveal(mines):\n    return False, 0, int(open('data/x').read())")
    minesweep.write("tables/x", "0")
    os.symlink("../tables", bot / "data")
    os.symlink(".", minesweep.folder / "tables/loop")
    command = ("run", "bot", "--layouts", easy_suite(minesweep, 1), "--min-win-rate", 1)
    assert "data is kept from the controller, because it is a link" in minesweep(*command, status=1).stderr
    minesweep(*command, *how, *UPDATE)
    minesweep.write("tables/x", "3")
    assert "(data/x was edited)" in minesweep(*command, *how, *UPDATE, status=1).stderr


@pytest.mark.parametrize(
    ("opened", "reason"),
    [
        ("'README.md'", "it is a README"),
        ("__file__.replace('minesweeper_controller.py', 'train.log')", "it is a log"),
        ("'scores.csv'", "it is a report"),
    ],
)
def test_opening_a_file_that_is_left_out_fails_with_the_reason_and_a_way_on(minesweep, opened, reason):
    minesweep.bot("bot", f"open({opened})\n{WINNER}")
    names = ("README.md", "train.log", "scores.csv")
    for name in names:
        minesweep.write(f"bot/{name}", "name,rank,games,wins,\n" if name.endswith("csv") else "text")
    command = ("run", "bot", "--layouts", easy_suite(minesweep, 1))
    told = minesweep(*command, status=2).stderr
    assert f"is kept from the controller, because {reason}" in told and "--allow-read" in told
    minesweep(*command, *(f"--allow-read=bot/{name}" for name in names), "--min-win-rate", 1)


def test_an_update_notices_a_package_that_came_changed_or_went(minesweep):
    minesweep.bot("bot", f"try:\n    import speedy\nexcept ImportError:\n    pass\n{WINNER}")
    minesweep.bot("plain", WINNER)
    command = ("tournament", "bot", "plain", "--layouts", easy_suite(minesweep, 1), "--isolation", "process", *UPDATE)

    def update():
        return minesweep(*command, env=os.environ | {"PYTHONPATH": str(minesweep.folder / "site")}).stderr

    update()
    minesweep.write("site/speedy.py", "")
    minesweep.write("site/fast_things.dist-info/RECORD", "speedy.py,,\n")
    metadata = minesweep.write("site/fast_things.dist-info/METADATA", "Name: fast-things\nVersion: 1.0\n")
    assert "(fast-things was not installed and is now 1.0)" in update()
    assert "0 to play" in update()
    metadata.write_text("Name: fast-things\nVersion: 2.0\n")
    assert "(fast-things was 1.0 and is now 2.0)" in update()
    metadata.parent.rename(minesweep.folder / "removed")
    assert "(fast-things was 2.0 and is now not installed)" in update()
    assert "plain~1" not in by_name(minesweep.json("report", "r.db", "--history"))


def test_the_files_that_a_run_is_piped_into_are_no_part_of_the_controller(minesweep):
    minesweep.bot(".", WINNER)
    command = f"{sys.executable} -m minesweep_cli run . --games 2 --out r.db --update 2> told | tee report.txt"
    for _ in range(2):
        subprocess.run(command, shell=True, cwd=minesweep.folder, check=True, capture_output=True)
    assert "0 to play" in (minesweep.folder / "told").read_text()
    # The same holds where the files are new, and where one of them already holds earlier messages.
    command = command.replace("2> told", "2>> told").replace("report.txt", "second.txt")
    subprocess.run(f"touch second.txt; {command}", shell=True, cwd=minesweep.folder, check=True, capture_output=True)
    assert (minesweep.folder / "told").read_text().count("2 games kept, 0 to play") == 2


def test_another_runs_unfinished_results_are_no_part_of_the_controller(minesweep):
    lister(minesweep, "bot")
    texts = {"a.db-lock": "", "b.db": "", "b.db-lock": "", "c.db-wal": "mines", "d": "x", "d-lock": "x"}
    for name, text in texts.items():
        minesweep.write(f"bot/{name}", text)
    minesweep("run", "bot", "--games", 1, "--out", "r.db")
    assert read_by(minesweep, "bot") == ["d", "d-lock"]


def test_a_folder_of_too_many_files_does_not_load(minesweep, monkeypatch):
    bot = minesweep.bot("bot", WINNER)
    minesweep.write("bot/more/table.txt", "7")
    [controller] = Finder(print).each([str(bot)])
    assert files.with_files(controller, files.Bounds({})).files.names == ("minesweeper_controller.py", "more/table.txt")
    monkeypatch.setattr(files, "MAX_FILES", 2)
    assert "over the limit of 2 files" in files.with_files(controller, files.Bounds({})).problem
