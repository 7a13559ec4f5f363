"""Tests which bot `minesweep collect` chooses among all that one person handed in."""

import zipfile

import pytest
from helpers import LOSER, WINNER, written_suite
from submissions.making import AGENT, BOT, ONE_ROW, SKELETON, collect, files_in, tarred, wins, zipped

from minesweep_cli.submissions.bots import defines_reveal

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


# The older work is the longer, so that it would be chosen by size.
OLD = AGENT + "older = 1\n" * 9
NEW = AGENT + "newer = 1\n"
UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"
OLD_ZIP, NEW_ZIP = zipped({"MyAI.py": OLD}), zipped({"deep/er/MyAI.py": NEW})
UPLOADS = {
    "a version": (("bot.zip", OLD_ZIP), ("bot_v2.zip", NEW_ZIP)),
    "a backup's name": (("final.zip", OLD_ZIP), ("old.zip", NEW_ZIP)),
    "a browser's mark": (("MyAI.py", OLD), ("MyAI (1).py", NEW)),
    "a version of a main file": (("MyAI.py", OLD), ("MyAI_v2.py", NEW)),
    "a zip after a file": (("MyAI.py", OLD), ("bot.zip", NEW_ZIP)),
    "a file after a zip": (("bot.zip", OLD_ZIP), ("MyAI.py", NEW)),
    "another interface": ((BOT, LOSER), ("MyAI.py", NEW)),
    "a free name": ((BOT, LOSER), ("my_bot.py", WINNER + "newer = 1\n")),
    "a tar after a zip": (("bot.zip", OLD_ZIP), ("bot.tgz", tarred({"src/MyAI.py": NEW}))),
    "after a damaged zip": (("first.zip", b"damaged"), ("MyAI.py", NEW)),
}
SITES = {
    "canvas": ("ann_501_999_{}", "ann_501_1000_{}"),
    "blackboard": ("HW_ann_attempt_2025-12-31-23-00-00_{}", "HW_ann_attempt_2026-01-01-01-00-00_{}"),
    "brightspace": ("501-7 - ann - Sep 30, 2025 1222 PM/{}", "501-7 - ann - Sep 30, 2025 122 PM - {}"),
}


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize("uploads", UPLOADS)
def test_the_latest_upload_plays_whatever_its_name_or_size(course, site, uploads):
    download = {form.format(name): content for form, (name, content) in zip(SITES[site], UPLOADS[uploads], strict=True)}
    assert "newer" in course.playing(course.collect(download)["ann"])


@pytest.mark.parametrize("name", ["MyAI-1.py", f"MyAI-{UUID}.py", "MyAI (2)-1.py", "bot-1.tar.gz"])
def test_a_name_that_canvas_changed_replaces_the_original(course, name):
    original, old, new = "MyAI.py", OLD, NEW
    if name.endswith(".gz"):
        original, old, new = "bot.tar.gz", tarred({"MyAI.py": OLD}), tarred({"MyAI.py": NEW})
    row = course.collect({f"ann_501_9001_{original}": old, f"ann_501_9002_{name}": new})["ann"]
    assert course.playing(row) == NEW and row.file in ("MyAI.py", "bot/MyAI.py") and not row.passed_over


def test_on_moodle_the_dates_or_else_the_names_tell_the_latest(course):
    folder = "Ann_1_assignsubmission_file"
    for name in ("bot_v2.zip", "bot (1).zip"):
        assert course.playing(course.collect({f"{folder}/bot.zip": OLD_ZIP, f"{folder}/{name}": NEW_ZIP})["Ann"]) == NEW
    dated = {
        zipfile.ZipInfo(f"{folder}/MyAI.py", (2099, 3, 1, 0, 0, 0)): OLD,
        zipfile.ZipInfo(f"{folder}/bot.zip", (2099, 3, 2, 0, 0, 0)): NEW_ZIP,
    }
    row = course.collect(dated)["Ann"]
    assert course.playing(row) == NEW and row.passed_over == [("MyAI.py", "an earlier upload")]


@pytest.mark.parametrize(
    "later",
    [
        {"report.pdf": "", "weights.npy.gz": ""},
        {"helper.py": "from engine import *", "engine.py": WINNER},
        {"board.py": "class Board:\n    def reveal(self, y, x): pass"},
        {"harness.py": "import minesweeper_controller\n" + LOSER},
        {"shell.zip": zipped({"src/MyAI.py": SKELETON})},
    ],
    ids=lambda later: next(iter(later)),
)
def test_files_that_were_handed_in_with_a_bot_stay_and_do_not_displace_it(course, later):
    files = {"table.txt": "", BOT: "from helper import reveal"} | later
    row = course.collect({f"ann_501_{9001 + n}_{name}": files[name] for n, name in enumerate(files)})["ann"]
    assert (row.file, row.problem) == (BOT, None)
    assert {name for name in files if not name.endswith(".zip")} <= set(files_in(course.into / "ann"))


def test_the_script_that_a_manifest_runs_does_not_displace_it(course):
    download = {"ann_501_9001_minesweeper_controller.yaml": "command: python bot.py", "ann_501_9002_bot.py": WINNER}
    assert course.collect(download)["ann"].interface == "command"


@pytest.mark.parametrize(("name", "words"), [("new.zip", "damaged"), ("new.rar", "RAR")])
def test_older_work_does_not_play_for_a_latest_upload_that_cannot_be_read(course, name, words):
    download = {"ann_501_9001_MyAI.py": OLD, f"ann_501_9002_{name}": b"x"}
    assert words in course.collect(download)["ann"].problem
    (course.into / "ann/minesweeper_controller.yaml").write_text("file: MyAI.py")
    assert course.playing(course.collect(download)["ann"]) == OLD


def test_a_python_file_that_defines_reveal_plays_under_its_own_name(minesweep):
    download = {
        "ann/my_bot.py": "import helper\nclass Bot:\n  def reveal(self, grid: dict[int, int]): return helper.reveal(0)",
        "ann/helper.py": WINNER + "longer = 1\n" * 20,
        "ann/my_bot_old.py": LOSER + "longer = 1\n" * 20,
        "ann/test_bot.py": LOSER + "longer = 1\n" * 20,
        "bob.py": WINNER,
        "cy/src/MyAI.py": SKELETON,
        "cy/code/bot.py": WINNER,
    }
    assert {name: (row["interface"], row["file"]) for name, row in collect(minesweep, download).items()} == {
        "ann": ("native", "my_bot.py"),
        "bob": ("native", "bob.py"),
        "cy": ("native", "code/bot.py"),
    }
    assert wins(minesweep) == {"ann": 2, "bob": 2, "cy": 2}


def test_a_file_that_is_missed_only_by_its_letter_case_is_named(course):
    rows = course.collect({"ann/Minesweeper_Controller.py": WINNER, "bob/Minesweeper_Controller.py": ""})
    words = '"Minesweeper_Controller.py" differs from minesweeper_controller.py in its letter case'
    assert course.playing(rows["ann"]) == WINNER and rows["ann"].notes == [words]
    assert words in rows["bob"].problem


@pytest.mark.parametrize("worlds_in", ["Problems", "src/worlds"])
def test_a_repository_plays_its_src_beside_an_older_zip_and_thousands_of_worlds(course, worlds_in):
    worlds = {f"{worlds_in}/Easy_world_{number}.txt": "" for number in range(6000)}
    older = zipped({"Minesweeper_Python/src/MyAI.py": OLD} | worlds)
    repository = {"src/MyAI.py": NEW, "team.zip": older, "broken.zip": b"damaged"} | worlds
    row = course.collect({"ann_501_9001_repo.zip": zipped(repository)})["ann"]
    assert (row.file, row.problem) == ("repo/src/MyAI.py", None)
    assert [other.kind for other in row.passed_over] == ["a copy in an archive"]
    assert "left out 6,000 world files" in row.notes[0] and any("broken.zip" in note for note in row.notes)
    assert len(files_in(course.into / "ann")) == 4


def test_numbered_data_files_in_a_bots_folder_stay(course):
    course.collect({f"ann/{BOT}": WINNER} | {f"ann/patterns/{number}.txt": "" for number in range(150)})
    assert len(files_in(course.into / "ann/patterns")) == 150


def test_in_one_folder_a_later_version_of_an_archive_plays_but_a_standard_name_beats_a_version(course):
    moodle = {"Ann_1_assignsubmission_file/MyAI.py": NEW, "Ann_1_assignsubmission_file/MyAI_v2.py": OLD}
    plain = {"bob/bot.zip": OLD_ZIP, "bob/bot_v2.zip": NEW_ZIP, "cy/MyAI.py": NEW, "cy/MyAI_v2.py": OLD}
    assert [course.playing(row) for row in course.collect(moodle, plain).values()] == [NEW] * 3


def test_an_upload_that_a_later_one_replaced_is_not_called_empty(course):
    download = {"ann_501_9001_minesweeper_controller.yaml": "command: node bot.js", "ann_501_9002_bot.js": "old"}
    assert course.collect(download | {"ann_501_9003_bot-1.js": "new"})["ann"].notes == []
    download |= {"ann_501_9003_data.zip": zipped({"old.txt": ""}), "ann_501_9004_data.tgz": tarred({"new.txt": ""})}
    [note] = course.collect(download)["ann"].notes
    assert '"data/new.txt"' in note


def test_a_later_file_that_lands_outside_the_folder_of_the_bot_that_needs_it_is_named(course):
    download = {"ann_501_9001_bot.zip": zipped({"minesweeper_controller.yaml": "command: node bot.js"})}
    [note] = course.collect(download | {"ann_501_9002_bot.js": "", "ann_501_9003_report.pdf": ""})["ann"].notes
    assert '"bot.js"' in note


def test_a_later_upload_that_seems_to_hold_no_bot_is_not_passed_over_in_silence(minesweep):
    later = {"ann": ("bot2.py", "def reveal(mines:"), "bob": ("bot.py.txt", WINNER), "cy": ("bot.zip", zipped({}))}
    later["di"] = ("helper.py", "")
    download = {}
    for number, (name, (file, content)) in enumerate(later.items()):
        download[f"{name}_50{number}_900{number}_bot.py"] = "import helper\n" + WINNER
        download[f"{name}_50{number}_910{number}_{file}"] = content
    rows = collect(minesweep, download)
    assert [(row["file"], len(row["notes"])) for row in rows.values()] == [
        ("bot2.py", 0),
        ("bot.py", 1),
        ("bot.py", 1),
        ("bot.py", 0),
    ]


@pytest.mark.parametrize(
    ("source", "is_a_bot"),
    [
        ("class B:\n    def reveal(this, board): ...", True),
        ("class Cell:\n    def reveal(self, y, x): ...", False),
        ("def reveal(y, x): ...", False),
    ],
)
def test_a_method_may_call_its_instance_anything(source, is_a_bot):
    assert defines_reveal(source) == is_a_bot
