"""Tests `grade --gradebook`, which fills marks into Canvas's gradebook or Moodle's worksheet."""

import subprocess

import pytest
from helpers import BEST_ISOLATION, WINNER, easy_suite

from minesweep_cli.errors import InputError
from minesweep_cli.reports.gradebooks.filling import fill_gradebook
from minesweep_cli.results.stored_controller import Person
from minesweep_cli.verdicts.grades import Grade

# Each <ID> is the cell that gets that person's mark.
CANVAS = """\
Student,ID,SIS User ID,Section,Quiz (70),"Project, part 1 (71)",Current Score
,,,,,Manual Posting,
    Points Possible,,,,10.00,100.00,(read only)
"Doe, Zoë",11,12,A,9.00,<11>,90.00
"Lee, ""Bo\""",12,11,"A
and B",,<12>,

"Wu, Di",13,,A,8.00,,80.00
"Wu, Di",130,,A,8.00,7.00,80.00
"""
MOODLE = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (grade)"
"Participant 11","Zoë Doe",Submitted,<11>,100.00,Yes,-
"Participant 12","Bo Lee",Submitted,<12>,100.00,Yes,-
"Participant 112","Di Wu","No submission",,100.00,Yes,-
"""
GERMAN_MOODLE = """\
ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Bewertung kann geändert werden","Zuletzt geändert (Bewertung)"
Teilnehmer/in11,"Zoë Doe",Abgegeben,<11>,"100,00",Ja,-
Teilnehmer/in12,"Bo Lee",Abgegeben,<12>,"100,00",Ja,-
"""


def grade(name, site, site_id, score):
    return Grade(
        name=name,
        person=Person(site, site_id, name=name),
        parts=(),
        late_penalty=0,
        late_points=0,
        score=score,
        reason="",
        max_score=100,
    )


def sheet(text, first="", second=""):
    return text.replace("<11>", first).replace("<12>", second)


def fill(tmp_path, data, site, column=None, more=()):
    (tmp_path / "sheet.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    grades = [grade("bo", site, "12", 0), grade("zoe", site, "11", 87.5), *more]
    return fill_gradebook(tmp_path / "sheet.csv", grades, column)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "site", "column"), [(CANVAS, "canvas", "project, part 1"), (MOODLE, "moodle", None)])
def test_only_the_marks_change(tmp_path, text, site, column, encoding, line_end):
    for ending in (text, text.rstrip("\n"), "Spring term\n\n" + text):
        ending = ending.replace("\n", line_end)
        filled = fill(tmp_path, sheet(ending, "87.50").encode(encoding), site, column)
        assert filled.content == sheet(ending, "87.5", "0").encode(encoding) and not filled.notices


def test_a_sheet_with_semicolons_and_decimal_commas_gets_its_marks_in_that_form(tmp_path):
    text = "LastName;FirstName;ID;Bot (71)\n;Points Possible;;100,00\nDoe;Zoë;11;<11>\nLee;Bo;12;<12>\n"
    assert fill(tmp_path, sheet(text), "canvas", "Bot (71)").content.decode() == sheet(text, "87,5", "0")


def test_a_worksheet_in_another_language_is_read_by_its_shape(tmp_path):
    for before in (("", ""), ('"100,00"', '"100,00"')):
        filled = fill(tmp_path, sheet(GERMAN_MOODLE, *before), "moodle").content.decode()
        assert filled.replace('"0"', "0") == sheet(GERMAN_MOODLE, '"87,5"', "0")


def test_a_row_that_a_spreadsheet_cut_short_gets_its_mark(tmp_path):
    text = "Student,ID,Section,Bot (71)\nDoe,11\nLee,12.0,A,\n"
    assert fill(tmp_path, text, "canvas", "Bot").content.endswith(b"Doe,11,,87.5\nLee,12.0,A,0\n")


def test_those_who_have_no_row_are_named(tmp_path):
    others = [grade("gone", "canvas", "99", 1), grade("Wu, Di", "", "", 1), grade("anon", "canvas_anonymous", "13", 1)]
    filled = fill(tmp_path, sheet(CANVAS), "canvas", "Project, part 1", others)
    assert filled.content.decode() == sheet(CANVAS, "87.5", "0")
    assert all(name in filled.notices[0] for name in ("gone", "Wu, Di", "anon"))


@pytest.mark.parametrize("team", ["Red", "Team Solo"])
def test_a_teams_number_is_not_taken_for_a_participants(tmp_path, team):
    people = [(11, "Blue", "<11>"), (12, "Blue", "<12>"), (5, "Blue", ""), (6, "Red", ""), (7, "Red", "")]
    people.append((8, "Team: Solo", ""))
    names = {11: "Zoe", 12: "Bo"}
    rows = [f"Participant {n},{names.get(n, 'Name')},{group},{cell},100.00\n" for n, group, cell in people]
    text = "Identifier,Full name,Group,Grade,Maximum Grade\n" + "".join(rows)
    filled = fill(tmp_path, sheet(text), "moodle", more=[grade(team, "moodle", "5", 50)])
    assert filled.content.decode() == sheet(text, "87.5", "0") and team in filled.notices[0]


def test_marks_that_are_replaced_are_named_and_an_excused_student_stays_excused(tmp_path):
    filled = fill(tmp_path, sheet(CANVAS.replace("Student,", "Étudiant,"), "77.00", "EX"), "canvas", "71")
    assert filled.content.decode() == sheet(CANVAS.replace("Student,", "Étudiant,"), "87.5", "EX")
    assert "bo" in filled.notices[0] and "zoe (77.00 is now 87.5)" in filled.notices[1]


def test_a_name_in_somebody_elses_row_does_not_matter(tmp_path):
    text = MOODLE.replace("Di Wu", "zoe")
    assert fill(tmp_path, sheet(text), "moodle").content.decode() == sheet(text, "87.5", "0")


def test_a_sheet_that_cannot_be_written_back_byte_for_byte_is_refused(tmp_path):
    for data in (("\ufeff" + sheet(MOODLE)).encode("utf-16-be"), sheet(MOODLE).encode("utf-16") + b"x"):
        with pytest.raises(InputError, match="save it as UTF-8"):
            fill(tmp_path, data, "moodle")


def test_a_total_other_than_the_sheets_is_named(tmp_path):
    assert "150" in fill(tmp_path, sheet(MOODLE).replace("100.00", "150.00"), "moodle").notices[0]


@pytest.mark.parametrize(
    ("text", "site", "column", "more", "words"),
    [
        (CANVAS, "canvas", None, [], "add --column"),
        (CANVAS, "canvas", "Essay", [], "Quiz (70)"),
        (CANVAS, "canvas", "Current Score", [], "Quiz (70)"),
        (CANVAS.replace("Project, part 1", "Quiz"), "canvas", "Quiz", [], "several"),
        (CANVAS, "canvas", "Quiz", [], "at most 10"),
        (CANVAS, "moodle", "Project, part 1", [], "has a row for nobody"),
        (MOODLE, "moodle", None, [grade("twin", "moodle", "11", 1)], "twin"),
        (MOODLE.replace("Maximum Grade", "Scale").replace("100.00", '"Bad\nGood"'), "moodle", None, [], "scale"),
        ("name,mark\nann,1\n", "canvas", "mark", [], "neither"),
        ("", "canvas", None, [], "is empty"),
        ("PK\3\4\0\0,a,b\nx1,2,3", "canvas", None, [], "save it as CSV"),
        (MOODLE, "moodle", "Full name", [], "holds text"),
        (CANVAS + '"Open, quote,14\n', "canvas", "Project, part 1", [], ":10: a quote"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else None,
)
def test_a_sheet_that_does_not_fit_is_refused(tmp_path, text, site, column, more, words):
    with pytest.raises(InputError) as raised:
        fill(tmp_path, sheet(text), site, column, more)
    assert words in str(raised.value)


def test_a_download_becomes_a_filled_gradebook_in_three_commands(minesweep):
    for name in ("doezoe_LATE_11_901", "new_99_902"):
        minesweep.write(f"download/{name}_minesweeper_controller.py", WINNER)
    minesweep.write("c.yaml", f"layouts: {easy_suite(minesweep, 2)}\nlate_penalty: 12.5%\nrubric: {{easy: 100}}")
    before = sheet(CANVAS).replace("\n", "\r\n").encode("utf-8-sig")
    (minesweep.folder / "sheet.csv").write_bytes(before)
    minesweep("collect", "download", "--into", "class")
    minesweep("tournament", "class", "--config", "c.yaml", "--out", "r.db", *BEST_ISOLATION)
    words = ["grade", "r.db", "--config", "c.yaml", "--gradebook", "sheet.csv", "--column", "Project, part 1"]
    done = subprocess.run([*minesweep.command, *words], cwd=minesweep.folder, capture_output=True, check=True)
    assert done.stdout == before.replace(b"9.00,,90", b"9.00,87.5,90") and b"new" in done.stderr
    assert "--format" in minesweep(*words, "--format", "json", status=2).stderr
    assert "--gradebook" in minesweep(*words[:4], *words[6:], status=2).stderr


def test_a_team_that_was_renamed_gives_its_mark_to_nobody(tmp_path):
    rows = "Participant 7,Ann Doe,Blue,,100\nParticipant 9,Bo Lee,Pink,,100\n"
    (tmp_path / "sheet.csv").write_text("Identifier,Full name,Group,Grade,Maximum Grade\n" + rows)
    teams = [grade("Red", "moodle", "7", 50), grade("Blue", "moodle", "8", 60)]
    with pytest.raises(InputError, match="For teams"):
        fill_gradebook(tmp_path / "sheet.csv", teams, None)
