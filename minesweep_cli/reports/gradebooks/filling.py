"""Puts each entrant's mark into their row of a course site's sheet, which is found by their id alone."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.parsing.decoding import decode_exactly, read_bytes
from minesweep_cli.parsing.sheets import SEPARATORS, Sheet
from minesweep_cli.reports.grade_wording import number
from minesweep_cli.reports.gradebooks.sites import Gradebook, recognise
from minesweep_cli.text import count, one_line, quoted
from minesweep_cli.verdicts.grades import Grade

_WORKBOOK_MAGIC = (
    b"PK\3\4",
    b"\xd0\xcf\x11\xe0",
)  # An .xlsx or .ods file begins with the first, an .xls with the second.
_EXCUSED = "EX"  # Canvas shows this in place of the mark of a student whom the instructor has excused.
_WITH_A_DECIMAL_COMMA = re.compile(r"\d+,\d\d?")


class Filled(NamedTuple):
    """Holds a sheet with the marks filled in, and what the user should know before uploading it."""

    content: bytes
    notices: list[str]
    summary: str


def fill_gradebook(path: Path, grades: Sequence[Grade], column_name: str | None) -> Filled:
    """Return the sheet at this path with the marks filled in, in the sheet's own encoding and with no other change."""
    data = read_bytes(path)
    if data.startswith(_WORKBOOK_MAGIC):
        raise InputError(f"{path}: is a spreadsheet's own file, such as .xlsx; save it as CSV")
    text, encoding = decode_exactly(data, str(path))
    book = _read(text, column_name, str(path))
    by_row = _grades_by_row(book, grades, str(path))
    placed = {grade.name for grade in by_row.values()}

    notices = []
    if rowless := [f"{grade.name} (mark {number(grade.score)})" for grade in grades if grade.name not in placed]:
        notices.append(f"{path} has no row for {', '.join(rowless)}; enter their marks by hand.")
    notices += _compare_with_the_maximum(book, list(by_row.values()), str(path))
    if book.was_found_by_shape:
        notices.append(f"{quoted(book.heading)} was taken for the column of grades; --column names another.")

    point = "," if _has_decimal_commas(book) else "."
    marks = {}
    replaced = []
    for index, grade in by_row.items():
        before = book.sheet.rows[index].cell(book.column)
        if before.upper() == _EXCUSED:
            notices.append(f"{grade.name} is excused in the sheet, and stays so.")
            continue
        marks[index] = number(grade.score).replace(".", point)
        if before and not _spells(before, grade.score):
            replaced.append(f"{grade.name} ({before} is now {marks[index]})")
    if replaced:
        notices.append(f"The sheet had other marks for {', '.join(replaced)}.")
    content = book.sheet.text_with(book.column, marks).encode(encoding, "surrogateescape")
    left = count(len(book.ids) - len(marks), "row")
    summary = f"Filled in {count(len(marks), 'mark')} under {quoted(book.heading)}, and left {left} unchanged."
    return Filled(content, list(map(one_line, notices)), summary)


def _spells(cell: str, score: float) -> bool:
    """Tell whether a cell's text is this mark, with either a decimal point or a decimal comma."""
    try:
        return float(cell.replace(",", ".")) == score
    except ValueError:
        return False


def _read(text: str, column_name: str | None, where: str) -> Gradebook:
    if not text.strip():
        raise InputError(f"{where}: is empty; download it again, and send the output to a file of another name")
    for separator in SEPARATORS:
        if book := recognise(Sheet.of(text, separator), column_name, where):
            book.sheet.refuse_stray_quotes(where)
            return book
    raise InputError(
        f"{where}: is neither Canvas's gradebook nor Moodle's grading worksheet; give the CSV file as the site "
        "exports it, or use --format csv for another site"
    )


def _grades_by_row(book: Gradebook, grades: Sequence[Grade], where: str) -> dict[int, Grade]:
    """Return the grade for each row of the sheet that has one, by the row's index."""
    of_the_site = [grade for grade in grades if grade.person.site == book.site and grade.person.id]
    by_id: dict[str, Grade] = {}
    for grade in _without_teams(of_the_site, book):
        if other := by_id.get(grade.person.id):
            both = one_line(f"{other.name} and {grade.name}")
            raise InputError(f"{where}: {both} are one person, who has one row; play only one, into a new --out")
        by_id[grade.person.id] = grade
    by_row = {index: by_id[site_id] for index, site_id in book.ids.items() if site_id in by_id}
    if not by_row:
        raise InputError(
            f"{where}: has a row for nobody in the results; `collect` {book.site.capitalize()}'s download of this "
            "same assignment, and play it with --update. For teams or anonymous work, use --format csv"
        )
    return by_row


def _without_teams(grades: Sequence[Grade], book: Gradebook) -> Sequence[Grade]:
    """Leave out the grades of Moodle's teams, since a team's number may equal the id of an unrelated participant.

    The worksheet has a team's name in the rows of its members, in some column after the identifier and the full name.
    A team may have been renamed since the download. So once any team is found, only those who bear the name in their
    own row count as participants.
    """
    if book.site != "moodle":
        return grades
    rows = {site_id: book.sheet.rows[index] for index, site_id in book.ids.items()}
    team_names = {_letters_and_digits(cell) for row in rows.values() for cell in row.cells[2:]} - {""}
    if team_names.isdisjoint(_letters_and_digits(grade.person.name) for grade in grades):
        return grades
    full_names = {site_id: _letters_and_digits(row.cell(1)).casefold() for site_id, row in rows.items()}
    return [
        grade
        for grade in grades
        if _letters_and_digits(grade.person.name).casefold() == full_names.get(grade.person.id)
    ]


def _letters_and_digits(name: str) -> str:
    """Return a name without its other characters, some of which Moodle drops from the names of files."""
    return "".join(filter(str.isalnum, name))


def _compare_with_the_maximum(book: Gradebook, grades: Sequence[Grade], where: str) -> list[str]:
    """Raise InputError if a mark is above the sheet's maximum. Return a notice if the rubric has another total."""
    maximum = float(book.maximum.replace(",", ".") or 0)
    total = grades[0].max_score
    if not maximum or maximum == total:  # An assignment for extra credit has a maximum of 0.
        return []
    difference = f"{quoted(book.heading)} takes at most {number(maximum)} points, and the rubric gives {number(total)}"
    if any(grade.score > maximum for grade in grades):
        raise InputError(f"{where}: {difference}; change the rubric's points, or the assignment's")
    return [f"{difference}. The marks are not scaled."]


def _has_decimal_commas(book: Gradebook) -> bool:
    """Tell whether the sheet writes numbers as 87,5. Its maximum shows that, or failing that, any of its numbers."""
    if "." in book.maximum or "," in book.maximum:
        return "," in book.maximum
    return any(_WITH_A_DECIMAL_COMMA.fullmatch(cell) for row in book.sheet.rows for cell in row.cells)
