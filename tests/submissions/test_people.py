"""Tests who `minesweep collect` finds in a download, and which id each person gets."""

import time

import pytest
from helpers import LOSER, WINNER
from submissions.making import AGENT, BOT, collect, files_in, site_id_and_lateness, wins, zipped

from minesweep_cli.errors import InputError
from minesweep_cli.results.stored_controller import Person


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


@pytest.mark.parametrize(
    "stems",
    [
        ("kim_2026_03_01", "lee_2026_03_01"),
        ("kim_2026_03_01", "lee_2026_03_02"),
        ("kim_2025_11_12", "lee_2026_12_13"),
        ("kim_2026_11_12_1030", "lee_2026_12_13_1145"),
        ("kim_11_12_2026", "lee_12_13_2026"),
        ("kim_20261112_1030_bot", "lee_20261113_1145_bot"),
        ("kim_171_300_bot", "lee_171_301_bot"),
        ("kim_12345678_1_bot", "lee_23456789_2_bot"),
        ("kim_171_300_bot", "lee", "ng"),
        ("kim_2026_11_12",),
    ],
)
def test_ordinary_names_that_look_like_canvas_are_people_without_ids(course, stems):
    download = {f"{stem}.zip": zipped({BOT: WINNER}) for stem in stems}
    assert course.ids(download | {"README.md": ""}) == dict.fromkeys(stems)
    assert {site_id_and_lateness(course.into / stem) for stem in stems} == {Person("", "", False)}


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ("team_1_501_9001_bot.py squad_1_502_9002_bot.py", {"team_1": "501", "squad_1": "502"}),
        ("team_1_501_9001_bot.py team_2_502_9002_bot.py", {"team_1": "501", "team_2": "502"}),
        ("team_1_501_9001_bot.py", {"team_1": "501"}),
        ("team_1_LATE_501_9001_2026_bot.py", {"team_1": "501"}),
        ("ann_501_9001_2026_bot.py", {"ann": "501"}),
        ("ann_501_9001_2026_03_01_bot.py", {"ann": "501"}),
        ("ann_501_9001_hw_1_2_bot.py", {"ann": "501"}),
        ("ann_501_9001_2026_bot.py team_1_502_9002_bot.py", {"ann": "501", "team_1": "502"}),
        ("ann_501_9001_12345678_bot.py bob_502_9002_bot.py", {"ann": "501", "bob": "502"}),
        ("ann_501_9001_12345678_bot.py ann_501_9002_12345678_helper.py", {"ann": "501"}),
        ("cs_171_501_9001_bot.py bob_502_9002_bot.py", {"cs_171": "501", "bob": "502"}),
        ("cs_171_501_9001_bot.py cs_171_501_9002_helper.py", {"cs_171": "501"}),
        ("cs_171_501_9001_bot.py ai_171_502_9002_bot.py", {"cs_171": "501", "ai_171": "502"}),
        (
            "g_101_501_9001_a.py g_102_502_9002_a.py g_103_503_9003_a.py",
            {"g_101": "501", "g_102": "502", "g_103": "503"},
        ),
        ("team_1_501_text.html bob_LATE_502_link.html", {"team_1": "501", "bob": "502"}),
        ("team_1_501_text.html bob_502_9002_text.html cy_503_9003_a.py", {"team_1": "501", "bob": "502", "cy": "503"}),
    ],
)
def test_the_whole_download_tells_which_number_is_the_canvas_id(course, names, ids):
    assert course.ids(dict.fromkeys(names.split(), WINNER)) == ids


def test_a_name_whose_id_cannot_be_told_is_refused_with_the_names_that_settle_it(course):
    with pytest.raises(InputError, match="may be 171 or 501") as refusal:
        course.collect({"cs_171_501_9001_bot.py": WINNER})
    assert not course.into.exists()
    for name, ids in {
        "cs_171_501_file-9001_bot.py": {"cs": "171"},
        "cs-171_501_9001_bot.py": {"cs-171": "501"},
    }.items():
        assert name in str(refusal.value) and course.ids({name: WINNER}) == ids


def test_names_that_do_not_fit_the_site_are_people_without_ids(course):
    names = [
        "ann_1_10_a.py",
        "bob_2_11_a.py",
        "cy_3_12_a.py",
        "di_4_13_a.py",
        "ed_5_14_a.py",
        "flo_5_15_a.py",
        "gil.py",
    ]
    ids = course.ids(dict.fromkeys(names, WINNER))
    assert ids == {"ann": "1", "bob": "2", "cy": "3", "di": "4", "ed_5_14_a": None, "flo_5_15_a": None, "gil": None}
    assert "do not fit Canvas's" in course.notices[0]


@pytest.mark.parametrize("wrapper", ["", "submissions/", "hw1/submissions/"])
@pytest.mark.parametrize("is_zip", [True, False])
def test_strays_and_wrappers_do_not_hide_a_canvas_download(course, wrapper, is_zip):
    files = {f"{wrapper}{name}": WINNER for name in ("ann_501_9001_bot.py", "bob_502_9002_bot.py", "index.html")}
    files["README.md"] = ""
    assert course.ids(files if is_zip else course.unpacked("download", files)) == {"ann": "501", "bob": "502"}


@pytest.mark.parametrize("is_zip", [True, False])
@pytest.mark.parametrize(
    ("names", "people"),
    [
        (["README.md", f"hw1/ann/{BOT}", f"hw1/bob/{BOT}"], ["ann", "bob"]),
        (["README.md", f"hw1/ann/{BOT}"], ["ann"]),
        ([f"fall/hw1/ann/{BOT}", f"fall/hw1/bob/{BOT}"], ["ann", "bob"]),
        (["README.md", "hw1/ann.py", "hw1/bob.py"], ["ann", "bob"]),
        (["hw1/ann_MineSweeperController.cs", "hw1/bob_MineSweeperController.cs"], ["ann", "bob"]),
        (["README.md", "ann/my_bot.py", "ann/docs/notes.md"], ["ann"]),
        (["README.md", "ann/src/MyAI.py", "ann/old/MyAI.py"], ["ann"]),
    ],
)
def test_a_wrapper_folder_is_no_person_but_a_project_is(course, names, people, is_zip):
    files = dict.fromkeys(names, WINNER)
    assert list(course.collect(files if is_zip else course.unpacked("download", files))) == people


def test_an_anonymous_id_is_no_canvas_user_id(course):
    course.collect({"LATE_anon_x7K9a_901_bot.py": WINNER, "anon_12345_902_7_bot.py": WINNER, "anon_Qq1_text.html": ""})
    assert {name: site_id_and_lateness(course.into / name) for name in course.folders()} == {
        "anon_12345": Person("canvas_anonymous", "12345", False),
        "anon_Qq1": Person("canvas_anonymous", "Qq1", False),
        "anon_x7K9a": Person("canvas_anonymous", "x7K9a", True),
    }
    assert (course.into / "anon_12345/7_bot.py").exists()


def test_every_form_of_moodle(course):
    download = {
        f"Participant_11_assignsubmission_file/{BOT}": WINNER,
        f"Participant_12_assignsubmission_file_{BOT}": WINNER,
        "Participant_12_assignsubmission_onlinetext_onlinetext.html": "",
        f"Group_1_13_assignsubmission_file/{BOT}": WINNER,
        f"Default team_assignsubmission_file/{BOT}": WINNER,
        "Default team_assignsubmission_onlinetext/onlinetext.html": "",
        f"Red-Ann Doe_14_assignsubmission_file_/{BOT}": WINNER,
        f"Red-Bo Lee_15_assignsubmission_file_/{BOT}": WINNER,
        "Cy_16_assignsubmission_file_hw_100_200_bot.py": WINNER,
    }
    rows = course.collect(download)
    assert {name: row.id for name, row in rows.items() if not row.problem} == {
        "Cy": "16",
        "Default team": None,
        "Group_1": "13",
        "Participant-11": "11",
        "Participant-12": "12",
        "Red-Ann Doe": "14",
        "Red-Bo Lee": "15",
    }
    assert {site_id_and_lateness(course.into / name).site for name in rows} == {"moodle"}
    course.collect(download, download)
    assert course.folders() == sorted(rows)


def test_two_names_with_one_id_are_kept_apart(course):
    download = {f"{name}_7_assignsubmission_file/{BOT}": WINNER for name in ("Ann Doe", "Red")}
    assert course.ids(download) == {"Ann Doe": None, "Red": None}


METADATA = """---
submission_30:
  :submitters:
  - &1
    :name: Ann Doe
    :sid: '00123'
    :email: ann@example.invalid
  - :name: !binary |-
      Wm/Dqw==
    :sid: 456
    :email: zoe@example.invalid
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &2 2026-03-01 10:00:00.000000000 Z
    zone: !ruby/object:ActiveSupport::TimeZone
      name: America/Los_Angeles
    time: *2
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: "\\e[0m"
    ? [a, b]
    : c
  :history:
  - :submitters:
    - :name: Somebody Else
submission_20:
  :submitters:
  - *1
submission_40:
  :submitters:
  - :name: Cy
    :sid:
    :email: cy@example.invalid
submission_50:
  :submitters:
  - :name: Di
    :sid: '789'
"""


def gradescope(metadata):
    files = {f"submission_30/{BOT}": WINNER, f"submission_20/{BOT}": LOSER, f"submission_40/{BOT}": WINNER}
    files["submission_metadata.yml"] = metadata
    return {f"assignment_7_export/{name}": content for name, content in files.items()}


def test_each_submitter_of_a_gradescope_export_gets_a_folder(course):
    rows = course.collect(gradescope(METADATA))
    assert {name: row.id for name, row in rows.items()} == {"Ann Doe": "00123", "Zoë": "456", "Cy": None, "Di": "789"}
    assert course.playing(rows["Ann Doe"]) == course.playing(rows["Zoë"]) == WINNER
    assert rows["Di"].problem == "it is empty"
    course.collect(gradescope(METADATA.replace(":sid:\n", ":sid: 321\n")))
    assert course.folders() == sorted(rows) and site_id_and_lateness(course.into / "Cy") == Person(
        "gradescope", "321", False
    )


@pytest.mark.parametrize(
    ("metadata", "words"),
    [("a: b\nc: [", "submission_metadata.yml:3: is not valid"), ("", "lists no"), ("- " * 300, "levels deep")],
    ids=["unclosed", "empty", "deep"],
)
def test_damaged_gradescope_metadata_is_named(course, metadata, words):
    with pytest.raises(InputError, match=words):
        course.collect(gradescope(metadata))


def test_blackboard_usernames_are_read_and_receipts_are_not_work(course):
    download = {
        "HW_1_s_kim_attempt_2026-03-01-10-00-00.txt": "Name: Kim (Jo) Park (s_kim)\r\nAssignment: HW 1\r\n",
        "HW_1_s_kim_attempt_2026-03-01-10-00-00_bot.py": WINNER,
        "HW_1_s_lee_attempt_2026-03-01-10-00-00.txt": "",
    }
    rows = course.collect(download)
    assert site_id_and_lateness(course.into / "s_kim") == Person("blackboard", "s_kim", False)
    assert files_in(course.into / "s_kim") == [".collected.json", "bot.py", "minesweeper_controller.yaml"]
    assert rows["s_lee"].problem == "it is empty"


def test_blackboard_without_receipts_takes_the_shared_beginning_for_the_title(course):
    download = {f"HW_1_{name}_attempt_2026-03-01-10-00-00_bot.py": WINNER for name in ("a_kim", "b_kim", "lee")}
    assert course.ids(download) == {"a_kim": "a_kim", "b_kim": "b_kim", "lee": "lee"}


def test_brightspace_folders_and_files(course):
    download = {
        f"501-77 - Ann Doe - Oct 10, 2025 1022 AM/{BOT}": WINNER,
        "502-77 - Bo - Lee - Oct 9, 2025 922 PM - my - bot.py": WINNER,
        "index.html": "",
    }
    assert {name: row.file for name, row in course.collect(download).items()} == {
        "Ann Doe": BOT,
        "Bo - Lee": "my - bot.py",
    }
    assert site_id_and_lateness(course.into / "Ann Doe") == Person("brightspace", "501", False)


def test_json_gives_the_id_or_null(minesweep):
    assert collect(minesweep, {"ann_501_9001_bot.py": WINNER})["ann"]["id"] == "501"
    assert collect(minesweep, {"bob.py": WINNER})["bob"]["id"] is None


def test_a_class_of_200_is_collected_in_seconds(course):
    project = zipped({"src/MyAI.py": AGENT} | {f"Problems/world_{number}.txt": "" for number in range(150)})
    download = course.zip("all.zip", {f"team_{n}_{500 + n}_{9000 + n}_bot.zip": project for n in range(200)})
    began = time.process_time()
    assert course.ids(download) == {f"team_{n}": str(500 + n) for n in range(200)}
    assert time.process_time() - began < 10


def test_a_download_inside_a_download_is_no_person(course):
    canvas = {"ann_501_9001_bot.py": WINNER, "bob_502_9002_bot.py": WINNER}
    download = course.unpacked("download", canvas | {"submissions.zip": zipped(canvas)})
    assert list(course.collect(download)) == ["ann", "bob"]
    assert "(collect them separately): submissions.zip" in course.notices[0]
    with pytest.raises(InputError, match="holds no submissions"):
        course.collect({f"{folder}/{name}": WINNER for folder in ("early", "late") for name in canvas})


def test_a_folder_of_one_persons_project_is_not_split(course):
    download = course.unpacked("clones", {f"ann/bot/{BOT}": WINNER, "ann/tools/plot.py": ""})
    assert list(course.collect(download)) == ["ann"]


def test_an_odd_name_stops_nobody_else(course):
    rows = course.collect({"ann_501_9001_.": "", "bob_502_9002_bot.py": WINNER, "1_" * 30_000: ""})
    assert "can be no file's" in rows["ann"].problem and not rows["bob"].problem


def test_one_person_in_two_downloads_is_one_row_without_an_id_too(course):
    team = "Default team_assignsubmission_file"
    assert list(course.collect({f"{team}_a.py": WINNER}, {f"{team}_b.py": WINNER})) == ["Default team"]
    corrected = METADATA.replace(":sid:\n", ":sid: 321\n")
    assert len(course.collect(gradescope(METADATA), gradescope(corrected))) == 4


def test_a_class_that_put_its_course_before_each_name_is_not_one_person(minesweep):
    rows = collect(minesweep, {f"cs_171_500{n}_{name}.py": WINNER for n, name in enumerate("abcde")})
    assert [row["id"] for row in rows.values()] == [None] * 5
