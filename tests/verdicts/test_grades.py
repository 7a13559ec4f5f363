"""Tests `minesweep grade`, and the mark in an entrant's own report and in Gradescope's `results.json`."""

import csv
import io
import json
import os
import re
import shutil
import zipfile

import pytest
from conftest import Shell
from helpers import BEST_ISOLATION, DATA, LOSER, WINNER, written_suite

BOT = "minesweeper_controller.py"
COURSE = """
layouts: [easy.yaml, hard.yaml]
late_penalty: 0.1
rubric:
  easy: {points: 40, full_at: 0.8}
  hard: {points: 60, zero_at: 0.25, full_at: 0.75}
"""
# This bot wins only boards of four columns: two of the five easy ones, and two of the four hard ones.
NARROW = "def reveal(mines):\n    return False, 0, 0 if mines.cols == 4 else mines.cols - 1\n"
CLASS = {
    f"ann_11_901_{BOT}": WINNER,
    f"bob_LATE_12_902_{BOT}": NARROW,
    f"cy_13_903_{BOT}": LOSER,
    f"di_14_904_{BOT}": "def reveal(:",
    "ed_15_905_essay.pdf": "",
}
CONFIG = ("--config", "course.yaml")
PLAY = ("tournament", "class", *CONFIG, "--out", "class.db", "--update", *BEST_ISOLATION)


def write_course(shell):
    written_suite(shell, ["...*", "...*", "....*", "....*", "....*"], "easy.yaml")
    written_suite(shell, ["..**", "..**", "...**", "...**"], "hard.yaml")
    shell.write("course.yaml", COURSE)


def collect(shell, files, into="class"):
    with zipfile.ZipFile(shell.folder / "all.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    with shell.start("collect", "all.zip", "--into", into) as process:
        told = process.communicate()
    assert process.returncode in (0, 1), told


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("class"))
    write_course(shell)
    collect(shell, CLASS)
    shell(*PLAY, "exact")
    return shell


@pytest.fixture
def copy(played, minesweep):
    shutil.copytree(played.folder, minesweep.folder, dirs_exist_ok=True)
    return minesweep


def grades(shell, *options, file="class.db"):
    return {row["name"]: row for row in shell.json("grade", file, *CONFIG, *options)["grades"]}


def scores(shell, *options):
    return {name: row["score"] for name, row in grades(shell, *options).items()}


def test_points_rise_in_a_line_and_late_work_loses_its_share(played):
    found = grades(played)
    assert [(name, row["id"], row["late"], row["score"]) for name, row in found.items()] == [
        ("ann", "11", False, 100),
        ("bob", "12", True, 45),
        ("cy", "13", False, 0),
        ("di", "14", False, 0),
        ("ed", "15", False, 0),
    ]
    parts = [(part["name"], part["win_rate"], part["score"], part["max_score"]) for part in found["bob"]["suites"]]
    assert parts == [("easy", 0.4, 20, 40), ("hard", 0.5, 30, 60)] and found["bob"]["late_points"] == 5
    assert "SyntaxError" in found["di"]["reason"] and "essay.pdf" in found["ed"]["reason"] and not found["cy"]["reason"]
    assert scores(played, "--late-penalty", 0)["bob"] == 50


def test_the_table_and_the_csv_agree_with_the_json(played):
    table = played("grade", "class.db", *CONFIG).stdout
    assert ["bob", "12", "20", "30", "−5", "45"] in [line.split() for line in table.splitlines()]
    assert "SyntaxError" in table and "exact" in table and max(map(len, table.splitlines())) <= 80
    rows = list(csv.DictReader(io.StringIO(played("grade", "class.db", *CONFIG, "--format", "csv").stdout)))
    assert list(rows[1].values())[:4] == ["bob", "12", "true", "45.0"] and rows[1]["score_in_hard"] == "30.0"


@pytest.mark.parametrize(
    ("rubric", "words"),
    [("rubric: {easy: 1, hrad: 1}", '"hrad"'), ("rubric: {other: 1}", "easy, hard"), ("games: 1", "has no rubric")],
)
def test_a_rubric_that_does_not_fit_is_refused(copy, rubric, words):
    copy.write("course.yaml", rubric)
    assert words in copy("grade", "class.db", *CONFIG, status=2).stderr


def test_a_suite_that_the_rubric_leaves_out_earns_nothing_and_is_named(copy):
    copy.write("course.yaml", "rubric: {Easy: 10}")
    assert scores(copy)["ann"] == 10 and "no points for hard" in copy("grade", "class.db", *CONFIG).stdout


def test_unfinished_results_are_refused(copy):
    written_suite(copy, ["......*"], "more.yaml")
    copy("run", "class/ann", "--layouts", "more.yaml", "--out", "class.db", "--update", *BEST_ISOLATION)
    for command in (("grade",), ("report", "--each", "pages"), ("report", "-c", "bob", "--format", "gradescope")):
        assert "bob" in copy(*command, "class.db", *CONFIG, status=2).stderr
    assert not (copy.folder / "pages").exists()
    copy(*PLAY)
    assert scores(copy)["bob"] == 45
    copy("report", "--each", "pages", "class.db", *CONFIG)  # Only the yardstick still lacks games.


def test_a_shard_is_refused_and_the_merged_file_knows_everyone(copy):
    for shard in (1, 2):
        copy("tournament", "class", *CONFIG, "--shard", f"{shard}/2", "--out", f"{shard}.db", *BEST_ISOLATION)
    assert "merge" in copy("grade", "1.db", *CONFIG, status=2).stderr
    copy("merge", "1.db", "2.db", "--out", "all.db")
    assert grades(copy, file="all.db") == grades(copy)
    collect(copy, {f"bob_12_902_{BOT}": NARROW})
    copy("tournament", "class", "--out", "2.db", "--update", *BEST_ISOLATION)
    assert "lateness of bob" in copy("merge", "1.db", "2.db", "--out", "other.db", status=2).stderr


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_a_compiler_that_this_machine_lacks_costs_nobody_their_mark(copy):
    collect(copy, {"flo_16_906_MyAI.java": "not Java"})
    copy(*PLAY, env=os.environ | {"PATH": ""})
    assert "flo: cannot run javac" in copy("grade", "class.db", *CONFIG, status=2).stderr
    alone = ("run", "class/flo", *CONFIG, "--format", "gradescope", *BEST_ISOLATION)
    results = json.loads(copy(*alone, env=os.environ | {"PATH": ""}).stdout)
    assert results["score"] == 0 and results["output"].count("cannot run javac") == 1
    copy(*PLAY)
    assert scores(copy)["flo"] == 0


def test_an_interpreter_that_this_machine_lacks_costs_nobody_their_mark(copy):
    manifest = "minesweeper_controller.yaml"
    collect(copy, {f"flo_16_906_{manifest}": "command: absent bot.js", f"gus_17_907_{manifest}": "command: ./absent"})
    copy(*PLAY)
    refusal = copy("grade", "class.db", *CONFIG, status=2).stderr
    assert "flo: cannot run absent" in refusal and "gus" not in refusal and "`problem: WHY`" in refusal

    with (copy.folder / "class/flo" / manifest).open("a") as file:
        file.write("problem: this language is not accepted")
    copy(*PLAY)
    found = grades(copy)
    assert found["flo"]["score"] == 0 and "this language is not accepted" in found["flo"]["reason"]
    assert found["gus"]["score"] == 0 and "cannot run" in found["gus"]["reason"]


def test_late_work_replaces_a_mark_and_an_extension_lifts_the_penalty(copy):
    later = {f"bob_12_902_{BOT}": NARROW, f"cyrus_LATE_13_913_{BOT}": WINNER, f"ann_LATE_11_914_{BOT}": "broken("}
    collect(copy, later)
    copy(*PLAY)
    assert scores(copy) == {"ann": 0, "bob": 50, "cy": 90, "di": 0, "ed": 0}


def test_a_person_stays_one_row_when_the_class_is_collected_into_another_folder(copy):
    collect(copy, {f"ann_21_921_{BOT}": LOSER, f"cy_LATE_13_913_{BOT}": WINNER}, into="late")
    copy("tournament", "late", *PLAY[2:])
    by_id = sorted((row["id"], row["score"]) for row in grades(copy).values())
    assert by_id == [("11", 100), ("12", 45), ("13", 90), ("14", 0), ("15", 0), ("21", 0)]
    assert "holds later work" in copy(*PLAY, status=2).stderr
    assert "class/cy and late/cy are one person's" in copy(*PLAY, "late", status=2).stderr


def test_choosing_another_file_of_the_same_folder_plays_again(copy):
    collect(
        copy,
        {"flo/src/first.py": LOSER + "# This is the longer file.", "flo/src/second.py": WINNER, f"gil/{BOT}": WINNER},
    )
    copy(*PLAY)
    assert scores(copy)["flo"] == 0
    copy.write("class/flo/minesweeper_controller.yaml", "name: flo\nfile: src/second.py")
    assert "second.py plays in place of first.py" in copy(*PLAY).stderr and scores(copy)["flo"] == 100


def test_somebody_else_in_a_persons_folder_does_not_take_their_row(copy):
    shutil.rmtree(copy.folder / "class")
    collect(copy, {f"ann_21_921_{BOT}": LOSER})
    copy(*PLAY)
    by_id = {row["id"]: row["score"] for row in grades(copy).values()}
    assert (by_id["11"], by_id["21"]) == (100, 0)


def test_lateness_that_an_earlier_release_did_not_record_is_not_taken_for_punctual(copy):
    record = copy.folder / "class/bob/.collected.json"
    record.write_text(json.dumps({"person": "bob/12", "files": json.loads(record.read_text())["files"]}))
    copy(*PLAY)
    assert "collect" in copy("grade", "class.db", *CONFIG, status=2).stderr
    collect(copy, CLASS)
    copy(*PLAY)
    assert scores(copy)["bob"] == 45


def test_an_older_file_whose_folders_are_gone_gives_no_late_penalty_on_a_guess(minesweep):
    shutil.copy(DATA / "version-2/finished.db", minesweep.folder / "class.db")
    suite = minesweep.json("report", "class.db")["suites"][0]
    minesweep.write("course.yaml", f"late_penalty: 0.1\nrubric: {{{suite}: 100}}")
    assert "--late-penalty 0" in minesweep("grade", "class.db", *CONFIG, status=2).stderr
    assert scores(minesweep, "--late-penalty", 0)


def test_an_older_file_is_graded(minesweep):
    file = DATA / "version-2/finished.db"
    report = minesweep.json("report", file, "--per-suite")
    minesweep.write("course.yaml", f"rubric: {{{report['suites'][0]}: 100}}")
    rates = {row["name"]: round(100 * row["suites"][0]["win_rate"], 2) for row in report["controllers"]}
    found = {name: row["score"] for name, row in grades(minesweep, file=file).items()}
    assert found and found.items() <= rates.items()


@pytest.mark.parametrize("format_name", ["table", "markdown", "html", "junit", "gradescope"])
def test_an_own_report_shows_the_mark_and_the_field_without_names(played, format_name):
    printed = played("report", "class.db", "-c", "bob", *CONFIG, "--format", format_name).stdout
    text = " ".join(printed.split())
    for words in ("Mark: 45 of 100", "easy: 20 of 40 points", "loses 10%", "Among 5 entrants", "best 100, median 0"):
        assert words in text
    assert not re.search(r"\b(ann|cy|di|exact)\b", re.sub(r'c[xy]="', "", text.partition("<script")[0]))


def test_an_own_report_has_the_mark_and_the_field_in_json_and_csv(played):
    report = played.json("report", "class.db", "-c", "bob", *CONFIG)
    assert report["grade"] == grades(played)["bob"]
    assert report["field"]["win_rate"] == {"best": 1, "median": 0} and report["field"]["entrants"] == 5
    [row] = csv.DictReader(io.StringIO(played("report", "class.db", "-c", "bob", *CONFIG, "--format", "csv").stdout))
    assert (row["score"], row["field_score_best"]) == ("45.0", "100.0")
    assert "grade" not in played.json("report", "class.db", "-c", "bob")
    assert "field" not in played.json("report", "class.db", *CONFIG)


def test_a_hidden_report_has_no_path_in_the_reason_for_a_mark_of_0(copy):
    collect(copy, {f"flo_16_906_{BOT}": "raise ValueError(__file__)"})
    copy(*PLAY)
    own = ("report", "class.db", "-c", "flo", *CONFIG)
    assert "class/flo" in copy.json(*own)["grade"]["reason"].replace("\\", "/")
    assert "class" not in copy.json(*own, "--hide-boards")["grade"]["reason"]


def test_a_record_within_a_submission_does_not_change_whose_it_is(copy):
    record = json.dumps({"person": "ann/11", "site": "canvas", "id": "11", "late": False, "files": {}})
    copy.bot("class/bob/inner", WINNER)
    copy.write("class/bob/inner/.collected.json", record)
    assert copy.json("run", "class/bob/inner", *CONFIG, *BEST_ISOLATION)["grade"]["id"] == "12"


def test_gradescope_uses_the_rubric(played):
    assert played("grade", "class.db", *CONFIG, "--format", "gradescope", status=2).stderr.startswith("Error: ")
    played("report", "class.db", "--each", "results", "--format", "gradescope", *CONFIG)
    results = json.loads((played.folder / "results/bob.json").read_text())
    tests = [(test["name"], test["score"], test["max_score"]) for test in results["tests"]]
    assert results["score"] == 45 and tests == [("easy", 20, 40), ("hard", 30, 60)]


@pytest.mark.parametrize(
    ("files", "score", "reason"),
    [
        ({BOT: NARROW}, 50, "hard: 30 of 60"),
        ({BOT: "def reveal(:"}, 0, "SyntaxError"),
        ({BOT: "import os\nos._exit(3)"}, 0, "does not load"),
        ({}, 0, "empty"),
        ({"essay.pdf": ""}, 0, "essay.pdf"),
        ({"minesweeper_controller.yaml": "]"}, 0, "minesweeper_controller.yaml:1"),
        ({"bot.zip": "not a zip"}, 0, "damaged"),
        ({"my_bot.py": NARROW}, 50, "hard: 30 of 60"),
        ({f"bot/{BOT}": WINNER, f"other/deeper/{BOT}": LOSER}, 100, "Mark: 100"),
    ],
    ids=["plays", "syntax", "exits", "empty", "essay", "manifest", "zip", "lone", "two"],
)
def test_gradescope_gets_a_score_and_a_reason_whatever_was_handed_in(minesweep, files, score, reason):
    write_course(minesweep)
    (minesweep.folder / "submission").mkdir()
    for name, text in files.items():
        minesweep.write(f"submission/{name}", text)
    results = json.loads(minesweep("run", "submission", *CONFIG, "--format", "gradescope", *BEST_ISOLATION).stdout)
    assert results["score"] == score and reason in results["output"]
    assert [test["max_score"] for test in results["tests"]] == [40, 60]


def test_an_instructors_mistake_gives_gradescope_no_score(minesweep):
    write_course(minesweep)
    minesweep.bot("submission", WINNER)
    for words in (("nowhere",), ("submission", "--layouts", "easy.yaml"), ("submission", "--shard", "1/2")):
        assert not minesweep("run", *words, *CONFIG, "--format", "gradescope", *BEST_ISOLATION, status=2).stdout


def test_a_student_sees_their_mark_when_they_play_the_whole_course(minesweep):
    write_course(minesweep)
    minesweep.bot("mine", NARROW)
    assert "Mark: 50 of 100" in minesweep("run", "mine", *CONFIG).stdout
    done = minesweep("run", "mine", *CONFIG, "--layouts", "easy.yaml")
    assert "Mark" not in done.stdout and 'the rubric names "hard"' in done.stderr
    assert "Mark" not in minesweep("run", "mine", *CONFIG, "--only", "#1").stdout
