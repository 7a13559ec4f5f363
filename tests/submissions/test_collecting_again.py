"""Tests what a later `minesweep collect` into the same folder changes, and what it keeps."""

import json

import pytest
from helpers import BEST_ISOLATION, LOSER, WINNER, linux_only
from submissions.making import AGENT, BOT, collect, files_in, site_id_and_lateness, wins, zipped

from minesweep_cli.results.stored_controller import Person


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


def test_a_second_collect_says_what_plays_and_what_it_displaced(minesweep):
    first = {"dee/p/a/MyAI.py": AGENT + "\nmore = 1", "dee/p/b/MyAI.py": AGENT, "dee/draft/MyAI.py": AGENT * 2}
    first["eve/MyAI.py"] = AGENT
    assert collect(minesweep, first)["dee"]["file"] == "p/a/MyAI.py"
    manifest = minesweep.folder / "class/dee/minesweeper_controller.yaml"
    manifest.write_text(manifest.read_text().replace("p/a/", "p/b/"))
    minesweep.write("class/dee/p/b/MyAI.py", AGENT + "\nmended = 1")
    row = collect(minesweep, first | {"dee/p/b/MyAI.py": AGENT + "\n"})["dee"]
    assert (row["file"], row["replaces"], row["moved_aside"]) == ("p/b/MyAI.py", True, ["p/b/MyAI.py.orig"])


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


@pytest.mark.parametrize("edited", ["minesweeper_controller.yaml", "submission/minesweeper_controller.yaml"])
def test_a_problem_that_the_user_stated_holds_only_until_new_work_comes(course, edited):
    download = {"ann/minesweeper_controller.yaml": "command: python bot.py", "ann/bot.py": "# first"}
    course.collect(download)
    manifest = course.into / "ann" / edited
    manifest.write_text(manifest.read_text() + "\nproblem: not accepted")
    assert course.collect(download)["ann"].problem == "not accepted"
    (course.into / "ann/submission/bot.py").unlink()  # Restoring a lost file is no new work.
    assert course.collect(download)["ann"].problem == "not accepted"
    row = course.collect(download | {"ann/bot.py": "# second"})["ann"]
    assert (row.problem, row.moved_aside) == (None, [f"{edited}.orig"])
    assert "problem" not in manifest.read_text()


def test_the_users_choice_of_a_bot_outlasts_new_work(course):
    download = {f"ann/{BOT}": WINNER, f"ann/old/{BOT}": LOSER}
    course.collect(download)
    (course.into / "ann/minesweeper_controller.yaml").write_text(f"file: old/{BOT}")
    assert course.collect(download | {"ann/data.txt": ""})["ann"].file == f"old/{BOT}"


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


def exported(number, name, source):
    metadata = f"submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: '501'\n"
    return {f"submission_{number}/{BOT}": source, "submission_metadata.yml": metadata}


# Each site has an older and a newer download, between which the person's name changes where it can.
DOWNLOADS = {
    "canvas": ({f"ann_501_999_{BOT}": LOSER}, {"annlee_LATE_501_1000_bot.zip": zipped({BOT: WINNER})}),
    "moodle": (
        zipped({f"Ann_501_assignsubmission_file/{BOT}": LOSER}, date=(2026, 3, 1, 0, 0, 0)),
        zipped({f"Ann Lee_501_assignsubmission_file/{BOT}": WINNER}, date=(2026, 3, 2, 0, 0, 0)),
    ),
    "gradescope": (exported(99, "Ann", LOSER), exported(100, "Ann Lee", WINNER)),
    "blackboard": (
        {f"HW_501_attempt_2026-03-01-10-00-00_{BOT}": LOSER},
        {f"HW_501_attempt_2026-03-02-09-00-00_{BOT}": WINNER},
    ),
    "brightspace": (
        {f"501-7 - Ann - Sep 30, 2025 1122 PM/{BOT}": LOSER},
        {f"501-7 - Ann Lee - Oct 1, 2025 1201 AM/{BOT}": WINNER},
    ),
}


@pytest.mark.parametrize("site", DOWNLOADS)
@pytest.mark.parametrize("commands", ["old new", "new old", "old, new", "new, old"])
def test_the_newer_download_plays_in_any_order(course, site, commands):
    downloads = dict(zip(("old", "new"), DOWNLOADS[site], strict=True))
    for command in commands.split(","):
        [row] = course.collect(*(downloads[word] for word in command.split())).values()
    assert course.playing(row) == WINNER and course.folders() == [row.name]
    assert (row.kept_newer, row.late, row.id) == (commands == "new, old", site == "canvas", "501")
    assert site_id_and_lateness(course.into / row.name) == Person(site, "501", site == "canvas")


def test_the_table_says_that_newer_work_was_kept(minesweep):
    old, new = DOWNLOADS["canvas"]
    collect(minesweep, new)
    collect(minesweep, old)
    assert "annlee: the folder holds later work" in minesweep("collect", "all.zip", "--into", "class").stdout


def test_equal_ids_of_different_sites_are_different_people(course):
    downloads = [{f"ann_501_9001_{BOT}": WINNER}, {f"ann_501_assignsubmission_file/{BOT}": LOSER}]
    assert len(course.collect(*downloads)) == 2
    course.collect({f"anon_501_9002_{BOT}": LOSER})
    assert sorted(site_id_and_lateness(course.into / name).site for name in course.folders()) == [
        "canvas",
        "canvas_anonymous",
        "moodle",
    ]


def test_the_record_changes_with_lateness_or_the_id_and_the_manifest_does_not(course):
    course.collect({f"red_501_9001_{BOT}": WINNER})
    manifest = (course.into / "red/minesweeper_controller.yaml").read_text()
    for head, person in {"red_LATE_501": Person("canvas", "501", True), "red_502": Person("canvas", "502")}.items():
        assert not course.collect({f"{head}_9001_{BOT}": WINNER})["red"].changed
        assert site_id_and_lateness(course.into / "red") == person
    assert (course.into / "red/minesweeper_controller.yaml").read_text() == manifest


def test_namesakes_of_plain_downloads_are_not_swapped(course):
    first, second = course.zip("a.zip", {f"kim/{BOT}": WINNER}), course.zip("b.zip", {f"kim/{BOT}": LOSER})
    course.collect(first, second)
    assert not any(row.changed for row in course.collect(second, first).values())
    assert list(course.collect(course.zip("b.zip", {f"kim/{BOT}": LOSER + "#"}))) == ["kim-2"]
    assert list(course.collect(course.zip("copy.zip", {f"kim/{BOT}": LOSER + "#"}))) == ["kim-2"]
    assert list(course.collect(course.zip("c.zip", {f"kim/{BOT}": LOSER + "##"}))) == ["kim-3"]


def test_a_new_namesake_in_a_plain_download_does_not_take_the_folder(course):
    course.collect({"kim.zip": zipped({BOT: LOSER}), "lee.zip": zipped({BOT: LOSER})})
    rows = course.collect({f"kim/{BOT}": AGENT, "kim.zip": zipped({BOT: WINNER}), f"lee/{BOT}": WINNER})
    assert course.playing(rows["kim"]) == WINNER and course.folders() == ["kim", "kim-2", "lee"]


@pytest.mark.parametrize(
    ("old_key", "name", "person"),
    [
        ("ann/501", f"ann_LATE_501_9001_{BOT}", Person("canvas", "501", True)),
        ("ann/501", f"annlee_501_9001_{BOT}", Person("canvas", "501")),
        ("Ann Doe/501", f"Ann Lee_501_assignsubmission_file/{BOT}", Person("moodle", "501")),
        ("team/1", f"team_1_501_9001_{BOT}", Person("canvas", "501")),
        ("anon_x7K/x7K", f"anon_x7K_9001_{BOT}", Person("canvas_anonymous", "x7K")),
        ("kim/2026", "kim_2026_03_01.py", Person()),
        ("kim/-1", f"kim/{BOT}", Person()),
    ],
)
def test_a_folder_that_an_earlier_release_wrote_stays_its_persons(minesweep, course, old_key, name, person):
    minesweep.write("class/theirs/.collected.json", json.dumps({"person": old_key, "files": {}}))
    minesweep.write("class/other/.collected.json", json.dumps({"person": "other/-1", "files": {}}))
    assert site_id_and_lateness(course.into / "theirs") == Person(late=None)
    assert list(course.collect({name: WINNER})) == ["theirs"]
    assert site_id_and_lateness(course.into / "theirs") == person and course.folders() == ["other", "theirs"]


def test_an_earlier_releases_id_of_another_site_is_another_person(minesweep, course):
    minesweep.write("class/Ann Doe/.collected.json", json.dumps({"person": "Ann Doe/501", "files": {}}))
    assert list(course.collect({f"bob_501_9001_{BOT}": WINNER})) == ["bob"]


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("HW_ann_attempt_2026-03-0{}-10-00-00", "HW_ann_attempt_2026-03-03-10-00-00_MyAI.py"),
        ("501-7 - Ann - Oct {}, 2025 922 AM", f"501-7 - Ann - Oct 3, 2025 922 AM/{BOT}"),
    ],
)
def test_the_spare_folders_that_an_earlier_release_made_of_attempts_are_named(minesweep, course, form, name):
    first, second = form.format(1), form.format(2)
    for folder in (first, second):
        minesweep.write(f"class/{folder}/.collected.json", json.dumps({"person": f"{folder}/-1", "files": {}}))
    assert list(course.collect({name: WINNER})) == [first]
    assert second in course.notices[0] and first not in course.notices[0]


def test_changes_that_could_alter_a_mark_get_a_note(minesweep):
    def notes(files, status=0):
        return " ".join(collect(minesweep, files, status=status)["ann"]["notes"])

    assert not notes({f"ann_LATE_501_9001_{BOT}": WINNER})
    assert "no longer marked as late" in notes({f"ann_501_9001_{BOT}": WINNER})
    assert "to the name annlee" in notes({f"annlee_501_9001_{BOT}": WINNER})
    assert "earlier submission had a bot" in notes({"annlee_501_9002_report.pdf": ""}, status=1)
