"""Recognises Canvas's gradebook and Moodle's grading worksheet, and finds their people and their column of marks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.parsing.sheets import Sheet
from minesweep_cli.text import one_line, quoted

# A spreadsheet that saved the file may have given a whole number a decimal part.
_CANVAS_ID = re.compile(r"(?P<id>\d+)(?:[.,]0+)?")
_CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<number>\d+)\)", re.DOTALL)
_MOODLE_ID = re.compile(r"\D+(?P<id>\d+)")  # The word "Participant", in the site's language, comes before the id.
_LEAST_MOODLE_COLUMNS = 3
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class Gradebook(NamedTuple):
    """Says where the people and their marks lie in a course site's sheet."""

    site: str
    sheet: Sheet
    ids: dict[int, str]  # This holds the id of each person's row, by the row's index.
    column: int  # The marks go into the column with this index.
    heading: str  # That column has this heading.
    maximum: str  # This is the highest mark, as the sheet spells it. It is empty if the sheet states none.
    was_found_by_shape: bool = False  # The column was found without the help of its heading.


def recognise(sheet: Sheet, column_name: str | None, where: str) -> Gradebook | None:
    """Return the gradebook that a sheet is, or None if it is of neither site. `column_name` is that of `--column`."""
    # Moodle's headings follow the site's language, so its header is known as the last full row above a participant.
    header_index = None
    for index, row in enumerate(sheet.rows):
        cells = [cell.casefold() for cell in row.cells]
        has_assignments = any(map(_CANVAS_ASSIGNMENT.fullmatch, cells))
        if "id" in cells and (has_assignments or "student" in cells or "lastname" in cells):
            return _canvas(sheet, index, column_name, where)
        if header_index is not None and _MOODLE_ID.fullmatch(cells[0]):
            return _moodle(sheet, header_index, column_name, where)
        if len([cell for cell in cells if cell]) >= _LEAST_MOODLE_COLUMNS:
            header_index = index
    return None


def _canvas(sheet: Sheet, header_index: int, column_name: str | None, where: str) -> Gradebook:
    headings = sheet.rows[header_index].cells
    column = _assignment_column(headings, column_name, where)
    ids = _ids(sheet, header_index, _columns_named("id", headings)[0], _CANVAS_ID)
    # The row "Points Possible" lies between the header and the first person. Its label follows the site's language.
    above_the_people = sheet.rows[header_index + 1 : min(ids, default=0)]
    maximum = next((row.cell(column) for row in above_the_people if _NUMBER.fullmatch(row.cell(column))), "")
    return Gradebook("canvas", sheet, ids, column, headings[column], maximum)


def _assignment_column(headings: Sequence[str], name: str | None, where: str) -> int:
    """Return the index of the assignment's column in Canvas's gradebook. `name` is its title, its number, or both."""
    names = {}
    for column, heading in enumerate(headings):
        if found := _CANVAS_ASSIGNMENT.fullmatch(heading):
            names[column] = (heading.casefold(), found["title"].strip().casefold(), found["number"])
    if not names:
        raise InputError(f"{where}: has no assignment's column; publish the assignment, and export the gradebook again")
    wanted = (name or "").strip().casefold()
    fitting = [column for column in names if wanted in names[column]]
    if name and len(fitting) == 1:
        return fitting[0]
    choices = one_line(", ".join(f'"{headings[column]}"' for column in fitting or names))
    if not name:
        raise InputError(f"{where}: is Canvas's gradebook; add --column with one of {choices}")
    problem = "several assignments are" if fitting else "no assignment is"
    raise InputError(f"{where}: {problem} named {quoted(name)}; give --column one of {choices}")


def _moodle(sheet: Sheet, header_index: int, column_name: str | None, where: str) -> Gradebook:
    headings = sheet.rows[header_index].cells
    ids = _ids(sheet, header_index, 0, _MOODLE_ID)
    if _columns_named("scale", headings):
        raise InputError(f"{where}: the assignment is graded on a scale; set its grade type to Point in Moodle")
    # In every language, "Maximum Grade" is the last column with one number for everyone, and follows "Grade".
    maximum_column = None
    for column in range(2, len(headings)):
        values = {sheet.rows[index].cell(column) for index in ids}
        if len(values) == 1 and _NUMBER.fullmatch(values.pop()):
            maximum_column = column
    named = _columns_named(column_name or "grade", headings)
    if len(named) == 1:
        [column] = named
    elif maximum_column and not column_name:
        column = maximum_column - 1
    else:
        choices = one_line(", ".join(f'"{heading}"' for heading in headings[1:]))
        raise InputError(f"{where}: its column of grades is not clear; give --column one of {choices}")
    if not all(_NUMBER.fullmatch(sheet.rows[index].cell(column).strip("-") or "0") for index in ids):
        raise InputError(f"{where}: the column {quoted(headings[column])} holds text; give --column that of the grades")
    maximum = sheet.rows[min(ids)].cell(maximum_column) if maximum_column and maximum_column > column else ""
    return Gradebook("moodle", sheet, ids, column, headings[column], maximum, was_found_by_shape=not named)


def _columns_named(name: str, headings: Sequence[str]) -> list[int]:
    return [column for column, heading in enumerate(headings) if heading.casefold() == name.strip().casefold()]


def _ids(sheet: Sheet, header_index: int, column: int, pattern: re.Pattern[str]) -> dict[int, str]:
    """Return the id in each row below the header whose cell in this column matches the pattern, by the row's index."""
    ids = {}
    for index in range(header_index + 1, len(sheet.rows)):
        if found := pattern.fullmatch(sheet.rows[index].cell(column)):
            ids[index] = found["id"]
    return ids
