"""Tests `minesweep collect`: who is found in a download, what is refused, and what a later download changes."""

import io
import os
import zipfile

import pytest
from helpers import BEST_ISOLATION, LOSER, WINNER, by_name, linux_only, written_suite

BOT = "minesweeper_controller.py"
ONE_ROW = ["...*", "....*"]
SKELETON = """
class MyAI(AI):
    def getAction(self, number: int) -> 'Action':
        # UNCOVER here
        return Action(AI.Action.LEAVE)
"""
AGENT = """
from AI import AI
from Action import Action
class MyAI(AI):
    x = 0
    def getAction(self, number):
        self.x += 1
        return Action(AI.Action.UNCOVER, self.x, 0)
"""


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def collect(shell, files, *options, status=0):
    (shell.folder / "all.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
    report = shell.json("collect", "all.zip", "--into", "class", *options, status=status)
    return {row["name"]: row for row in report["submissions"]}


def wins(shell, *options):
    report = shell.json("tournament", "class", "--layouts", written_suite(shell, ONE_ROW), *BEST_ISOLATION, *options)
    return {name: None if row["error"] else row["wins"] for name, row in by_name(report).items()}


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_a_canvas_download_plays_under_everyones_name(minesweep):
    project = {"p/src/MyAI.py": AGENT, "__MACOSX/p/._x": "", "p/env/pyvenv.cfg": "", "p/env/lib/MyAI.py": ""}
    download = {
        f"doeann_11_901_{BOT}": "from helper import reveal",
        "doeann_11_902_helper.py": LOSER,
        "doeann_11_903_helper-1.py": WINNER,
        "doeann_11_904_requirements.txt": "# needs\r\nPyYAML>=6\r\nno_such_package==1.0\r\n-e .\r\n",
        "leebo_LATE_12_905_project-2.zip": zipped(project),
        f"leebo_13_906_{BOT}": LOSER,
        "김민수_14_907_report.pdf": "",
        "anon_x7K_908_my_bot.zip": b"not a zip",
    }
    rows = collect(minesweep, download, status=1)
    assert [(row["interface"], row["file"], row["late"]) for row in rows.values()] == [
        (None, None, False),
        ("native", BOT, False),
        ("native", BOT, False),
        ("uci", "project/p/src/MyAI.py", True),
        (None, None, False),
    ]
    assert rows["doeann"]["missing_packages"] == ["no_such_package"] and "report.pdf" in rows["김민수"]["problem"]
    assert wins(minesweep) == {"doeann": 2, "leebo-12": 2, "leebo-13": 0, "김민수": None, "anon_x7K": None}
    assert files_in(minesweep.folder / "class/leebo-12") == [
        ".collected.json",
        "minesweeper_controller.yaml",
        "project/p/src/MyAI.py",
    ]
    table = minesweep("collect", "all.zip", "--into", "class", status=1).stdout
    assert "no_such_package" in table and max(map(len, table.splitlines())) <= 80
    assert "minesweep collect all.zip" in minesweep("tournament", "all.zip", status=2).stderr


def test_moodle_folders_plain_zips_and_clones(minesweep):
    moodle = {
        f"Ann Doe_1_assignsubmission_file_/{BOT}": WINNER,
        "Bo Lee_2_assignsubmission_file/x.zip": zipped(
            {"deep/er/minesweeper_controller.yaml": "name: Ann Doe\nfile: MyAI.py", "deep/er/MyAI.py": AGENT}
        ),
        f"Cy O'Neil_3_assignsubmission_file_{BOT}": LOSER,
        "Di Wu_4_assignsubmission_file/": "",
    }
    collect(minesweep, moodle, status=1)
    collect(minesweep, {"hw1/ed.zip": zipped({BOT: WINNER}), f"hw1/flo/{BOT}": WINNER, "hw1/grades.csv": ""})
    minesweep.write("clones/gil/minesweeper_controller.yaml", f"name: ed\nfile: bot/{BOT}")
    minesweep.bot("clones/gil/bot", WINNER)
    minesweep.write("clones/gil/.git/HEAD", "")
    minesweep("collect", "clones", "--into", "class")
    assert wins(minesweep) == {"Ann Doe": 2, "Bo Lee": 2, "Cy O'Neil": 0, "Di Wu": None, "ed": 2, "flo": 2, "gil": 2}


@pytest.mark.parametrize(
    ("name", "encoding", "options"),
    [
        ("김민수", "cp949", ()),
        ("Иванов", "cp866", ()),
        ("Müller", "cp850", ()),
        ("王小明", "gbk", ()),
        ("Zoë", "utf-8", ()),
        ("陳大文", "big5", ("--encoding", "big5")),
    ],
)
def test_names_in_a_zip_need_not_be_utf_8(minesweep, name, encoding, options):
    stored = name.encode(encoding)
    data = zipped({f"{'X' * len(stored)}/{BOT}": WINNER}).replace(b"X" * len(stored), stored)
    assert list(collect(minesweep, data, *options)) == [name]


REPOSITORY = {
    "MyAI.py": AGENT.replace("self.x, 0", "3, 0") + "# an older, longer copy" * 9,
    "backup/MyAI.py": AGENT,
    "Minesweeper_Python/src/MyAI.py": AGENT,
    "Minesweeper_Cpp/src/MyAI.cpp": "Agent::Action MyAI::getAction( int number )\n{// yours\n return {LEAVE,0,0};}",
    "Minesweeper_Java/src/MyAI.java": "Action getAction(int n) { /* yours */ return new Action(ACTION.LEAVE); }",
}


def test_skeletons_and_backups_are_passed_over_and_named(minesweep):
    rows = collect(
        minesweep, {f"ann/{name}": text for name, text in REPOSITORY.items()} | {"bob/MyAI.py": SKELETON}, status=1
    )
    assert rows["ann"]["file"] == "Minesweeper_Python/src/MyAI.py" and len(rows["ann"]["passed_over"]) == 4
    assert "skeleton" in rows["bob"]["problem"]
    for name, text in REPOSITORY.items():
        minesweep.write(f"repositories/ann/{name}", text)
    for command in (("run", "repositories/ann"), ("tournament", "repositories/ann"), ("tournament", "repositories")):
        done = minesweep(*command, "--layouts", written_suite(minesweep, ONE_ROW))
        assert (
            "chose Minesweeper_Python/src/MyAI.py" in done.stderr
            and done.stdout.count("/2 ") == done.stdout.count(" 2/2 ") == 1
        )


def test_a_later_download_changes_only_what_differs_and_deletes_nothing_of_others(minesweep):
    first = {f"ann_1_10_{BOT}": WINNER, f"bob_2_11_{BOT}": LOSER, "bob_2_12_old.py": "", "bob_2_13_edited.py": ""}
    minesweep.write("class/cy/notes.txt", "not ours")
    collect(minesweep, first)
    wins(minesweep, "--out", "r.db")
    for name in ("grade.md", "edited.py"):
        minesweep.write(f"class/bob/{name}", "the instructor's")
    stamp = (minesweep.folder / "class/ann" / BOT).stat().st_mtime_ns
    later = {
        f"ann_1_10_{BOT}": WINNER,
        "bob_2_20_new.zip": zipped({BOT: WINNER}),
        f"ann_3_21_{BOT}": LOSER,
        f"cy_4_22_{BOT}": LOSER,
    }
    rows = collect(minesweep, later)
    assert {name: row["changed"] for name, row in rows.items()} == {
        "ann": False,
        "ann-3": True,
        "bob": True,
        "cy-4": True,
    }
    assert stamp == (minesweep.folder / "class/ann" / BOT).stat().st_mtime_ns
    kept = [".collected.json", "edited.py.orig", "grade.md", "minesweeper_controller.yaml", f"new/{BOT}"]
    assert files_in(minesweep.folder / "class/bob") == kept and files_in(minesweep.folder / "class/cy") == ["notes.txt"]
    told = minesweep("tournament", "class", "--out", "r.db", "--update", *BEST_ISOLATION).stderr
    assert "6 to play" in told and "kept as bob~1" in told


def test_a_bad_submission_is_refused_alone_and_writes_nothing_elsewhere(minesweep):
    link = zipfile.ZipInfo("link/data")
    link.external_attr = 0o120777 << 16
    nested = zipped({BOT: WINNER})
    for _ in range(3):
        nested = zipped({"in.zip": nested})
    download = {
        f"good/{BOT}": WINNER,
        "up.zip": zipped({"../../escaped.py": "", BOT: WINNER}),
        "absolute.zip": zipped({zipfile.ZipInfo(str(minesweep.folder / "escaped.py")): ""}),
        "large.zip": zipped({"zeros": bytes(101 * 2**20)}),
        "many.zip": zipped({str(n): "" for n in range(5001)}),
        "nested.zip": nested,
        link: str(minesweep.folder),
        "link/data/escaped.py": "",
        f"link/{BOT}": WINNER,
        "rival/minesweeper_controller.yaml": f"file: ../../good/{BOT}",
    }
    problems = {name: row["problem"] for name, row in collect(minesweep, download, status=1).items()}
    assert [name for name, problem in problems.items() if not problem] == ["good", "link"]
    for name, words in {
        "up": "leads out",
        "large": "100 MiB",
        "many": "5,000 files",
        "nested": "3 deep",
        "rival": "outside",
    }.items():
        assert words in problems[name]
    assert [name for name in files_in(minesweep.folder) if "escaped" in name] == ["class/link/data/escaped.py"]
    assert len(wins(minesweep)) == 8


@linux_only
def test_links_in_a_clone_are_followed_only_within_it(minesweep):
    secret, bot = minesweep.write("secret.yaml", "mines"), minesweep.bot("clones/ann", WINNER)
    os.symlink(secret, bot / "outside")
    os.symlink(BOT, bot / "inside")
    assert "left out 1 link" in minesweep("collect", "clones", "--into", "class").stdout
    assert files_in(minesweep.folder / "class/ann") == [".collected.json", "inside", BOT, "minesweeper_controller.yaml"]


def test_a_wrong_download_is_named(minesweep):
    minesweep.write("notes.zip", "text")
    minesweep.bot("all/ann", WINNER)
    for words, advice in (
        (("notes.zip",), "is no zip"),
        (("nowhere",), "cannot be read"),
        *((("all", "--encoding", name), "no such encoding") for name in ("x", "rot13", "hex", "zip", "idna")),
    ):
        assert advice in minesweep("collect", *words, "--into", "class", status=2).stderr
    assert "lies in the download" in minesweep("collect", "all", "--into", "all/class", status=2).stderr


def test_a_second_collect_says_what_plays_and_what_it_displaced(minesweep):
    first = {"dee/p/a/MyAI.py": AGENT + "\nmore = 1", "dee/p/b/MyAI.py": AGENT, "dee/draft/MyAI.py": AGENT * 2}
    first["eve/MyAI.py"] = AGENT
    assert collect(minesweep, first)["dee"]["file"] == "p/a/MyAI.py"
    manifest = minesweep.folder / "class/dee/minesweeper_controller.yaml"
    manifest.write_text(manifest.read_text().replace("p/a/", "p/b/"))
    minesweep.write("class/dee/p/b/MyAI.py", AGENT + "\nmended = 1")
    row = collect(minesweep, first | {"dee/p/b/MyAI.py": AGENT + "\n"})["dee"]
    assert (row["file"], row["replaces"], row["moved_aside"]) == ("p/b/MyAI.py", True, ["p/b/MyAI.py.orig"])


def test_a_download_that_would_fill_the_disk_is_refused_before_anything_is_written(minesweep):
    swollen = zipped({BOT: WINNER, "zeros": bytes(99 * 2**20)})
    (minesweep.folder / "all.zip").write_bytes(zipped({f"{name}.zip": swollen for name in "abcd"}))
    told = minesweep("collect", "all.zip", "--into", "class", status=2).stderr
    assert "256 MiB and 100 times its own size" in told and "a (99 MiB)" in told
    assert not (minesweep.folder / "class").exists()


def test_the_total_is_held_against_a_download_that_is_as_large_as_it_looks(minesweep, monkeypatch):
    from minesweep_cli.errors import InputError
    from minesweep_cli.submissions import collecting, total

    for name in "abc":
        minesweep.write(f"clones/{name}/table.txt", "x" * 100_000)
    folders = ([minesweep.folder / "clones"], minesweep.folder / "class", None, print)
    monkeypatch.setattr(total, "ALWAYS_ALLOWED", 0)
    assert len(collecting.collect(*folders)) == 3
    monkeypatch.setattr(total, "MAX_TOTAL", 250_000)
    with pytest.raises(InputError, match="over the limit"):
        collecting.collect(*folders)


def test_an_edit_stays_until_the_download_changes_that_file(minesweep):
    download = {f"ann/{BOT}": WINNER, "ann/data.txt": "first", "ann/lost.txt": "restored"}
    collect(minesweep, download)
    folder = minesweep.folder / "class/ann"
    (folder / "data.txt").write_text("mended")
    (folder / "lost.txt").unlink()
    row = collect(minesweep, download | {f"ann/{BOT}": LOSER})["ann"]
    assert (row["moved_aside"], (folder / "data.txt").read_text()) == ([], "mended")
    assert (folder / "lost.txt").read_text() == "restored"
    row = collect(minesweep, download | {"ann/data.txt": "second"})["ann"]
    assert row["moved_aside"] == ["data.txt.orig"]
    assert [(folder / name).read_text() for name in ("data.txt", "data.txt.orig")] == ["second", "mended"]


def test_files_and_folders_may_trade_places_and_the_users_own_are_kept(minesweep):
    collect(minesweep, {f"ann/{BOT}": WINNER, "ann/a": "", "ann/b/x": "", "ann/c/x": ""})
    for name in ("c/notes", "d", "e"):
        minesweep.write(f"class/ann/{name}", "the instructor's")
    later = {f"ann/{name}": "" for name in ("a/x", "b", "c", "d/x", "e")}
    assert collect(minesweep, later | {f"ann/{BOT}": WINNER})["ann"]["moved_aside"] == ["c.orig", "d.orig", "e.orig"]
    kept = [".collected.json", "a/x", "b", "c", "c.orig/notes", "d.orig", "d/x", "e", "e.orig"]
    assert files_in(minesweep.folder / "class/ann") == [*kept, BOT, "minesweeper_controller.yaml"]


@linux_only
@pytest.mark.parametrize("later", [{}, {"ann/lib/x.txt": "second"}], ids=["dropped", "changed"])
def test_a_folder_that_the_user_replaced_with_a_link_is_not_written_through(minesweep, later):
    collect(minesweep, {f"ann/{BOT}": WINNER, "ann/lib/x.txt": "first"})
    link = minesweep.folder / "class/ann/lib"
    elsewhere = link.rename(minesweep.folder / "elsewhere")
    link.symlink_to(elsewhere)
    assert collect(minesweep, {f"ann/{BOT}": WINNER} | later)["ann"]["moved_aside"] == ["lib.orig"]
    assert (elsewhere / "x.txt").read_text() == "first"
