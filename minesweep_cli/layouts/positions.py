"""Reads and writes a position, which is the visible part of a board: its clues, hidden cells and flags.

People type a position, and other solvers save one, with a line for each row and a sign for each cell.
"""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE
from minesweep_cli.layouts.formats.lines import SEPARATORS, BoardText, Line
from minesweep_cli.layouts.formats.mine_file import HEADER, without_text_below
from minesweep_cli.solver import BudgetExceeded, ImpossiblePosition, Solver
from minesweep_cli.text import count, quoted

# A legend maps a sign of the user's, in upper case, to our own sign for that cell: a digit, "?" or "F".
Legend = dict[str, str]

_ADVICE = "write 0 to 8 for an open cell, ? for a hidden one and F for a flag"
_CLUES = {digit: digit for digit in "012345678"}
_DEFAULT_LEGEND = _CLUES | {"?": "?", "H": "?", "F": "F", "!": "F"}
# These are the meanings that --legend can give a sign.
_MEANINGS = _CLUES | {"hidden": "?", "flag": "F"}
# Programs draw either a 0 or a hidden cell with one of these signs. The position itself often shows which.
_BLANK_SIGNS = "._-"
# Programs disagree on these signs too. An error message suggests the likeliest meaning of each, but we never assume it.
_LIKELY_MEANINGS = {"X": "hidden", "*": "flag", "#": "hidden"}
_AMBIGUOUS_SIGNS = tuple("X.*_#-")
_SEPARATORS = r'\s,;|"\u200b'
_CELL = re.compile(rf"[^{_SEPARATORS}]")
_RUN_OF_CELLS = re.compile(rf"[^{_SEPARATORS}]+")
# This matches a separator with no cell before it, if a cell still follows on the line.
_EMPTY_CELL = re.compile(r"(?:^\s*[,;]|[,;|] *[,;|]|(?<=\S) *\t *\t)(?=.*[^\s,;|])")
# Searches stop after this many characters of a line, which is room for the widest row and its separators.
_MAX_LINE_LENGTH = 16 * MAX_SIDE


class Row(NamedTuple):
    """One row of a position, both as the user typed it and in our own signs, one for each cell."""

    line: int
    typed: str
    cells: str


class TypedPosition(NamedTuple):
    """A position that was read from the file `where`, and that remembers where each of its cells was typed."""

    where: str
    rows: list[Row]
    # Only a `.mine` file states the number of mines.
    mine_count: int | None = None
    # These signs might have stood for a 0, and were taken for hidden cells because the position rules that out.
    inferred_hidden: str = ""

    def cells(self) -> list[str]:
        """Return a string for each row, in which a digit is a clue, "?" is a hidden cell and "F" is a flag."""
        return [row.cells for row in self.rows]

    def place(self, y: int, x: int) -> str:
        """Return where a cell stands in the file, as FILE:LINE:COLUMN."""
        row = self.rows[y]
        column = list(_CELL.finditer(row.typed))[x].end()
        return f"{self.where}:{row.line}:{column}"


class _Header(NamedTuple):
    """The first line of a `.mine` file, WIDTHxHEIGHTxMINES."""

    line: Line
    width: int
    height: int
    mine_count: int


def read_legend(text: str) -> Legend:
    """Read the value of `--legend`, such as "x=hidden,.=0,*=flag"."""
    legend: Legend = {}
    for item in text.split(","):
        sign, _, meaning = item.rpartition("=")
        sign = _normalised(sign.strip())
        meaning = meaning.strip().lower()
        if len(sign) != 1 or not _CELL.match(sign) or meaning not in _MEANINGS or sign in legend:
            raise InputError(
                f"--legend: {quoted(item)} does not give a new sign a meaning; "
                'write SIGN=hidden, SIGN=flag or SIGN=0 to 8, as in "x=hidden,.=0,*=flag"'
            )
        legend[sign] = _MEANINGS[meaning]
    return legend


def read_position(text: str, where: str, legend: Legend | None = None, mine_count: int | None = None) -> TypedPosition:
    """Read a position from `text`, which is the content of the file `where`.

    The user's `legend` says what characters mean. It adds to the default meanings, and overrides them in a conflict.
    `mine_count` is the number of mines, if the user gave it. It helps to tell what a sign such as "." means.
    """
    legend = legend or {}
    lines = _lines_with_cells(text, where, legend)
    header = _find_header(lines, legend)
    signs = dict(_DEFAULT_LEGEND)
    if header:
        lines = without_text_below(lines[1:], "".join([*signs, *_AMBIGUOUS_SIGNS, *legend]))
        mine_count = header.mine_count if mine_count is None else mine_count
        signs["M"] = "?"  # A `.mine` file marks the hidden cells that hold mines, but a player cannot see those.
    signs.update(legend)
    if not lines:
        raise InputError(f"{where}:1: there is no position; on a line for each row, {_ADVICE}")

    drawn = [_normalised("".join(_CELL.findall(line.text[:_MAX_LINE_LENGTH]))) for line in lines]
    in_use = set("".join(drawn))
    blanks = "".join(sign for sign in _BLANK_SIGNS if sign in in_use and sign not in signs)
    has_zeros = any(signs.get(sign) == "0" for sign in in_use)  # Then no other sign stands for a 0.
    zero = None if has_zeros else next((sign for sign in blanks if _may_be_zero(sign, drawn, signs, mine_count)), None)
    if not zero:
        signs |= dict.fromkeys(blanks, "?")
    inferred_hidden = "" if zero or has_zeros else blanks
    suggested_legend = ",".join(
        f"{sign.lower()}={'0' if sign == zero else _LIKELY_MEANINGS.get(sign, 'hidden')}"
        for sign in _AMBIGUOUS_SIGNS
        if sign in in_use and sign not in signs
    )
    rows = [
        Row(number, typed, _read_row(typed, f"{where}:{number}", signs, suggested_legend)) for number, typed in lines
    ]

    if header:
        cells = [Line(row.line, row.cells) for row in rows]
        BoardText(where, []).check_shape(header.line, header.height, header.width, cells, "width, then height")
        return TypedPosition(where, rows, header.mine_count, inferred_hidden)
    _refuse_ragged(rows, where)
    return TypedPosition(where, rows, None, inferred_hidden)


def position_text(rows: list[str], mine_count: int) -> str:
    """Return a position as the text of a `.mine` file, which is the format that also holds the number of mines."""
    return f"{len(rows[0])}x{len(rows)}x{mine_count}\n" + "".join(row.replace("?", "H") + "\n" for row in rows)


def _may_be_zero(sign: str, drawn: list[str], signs: Legend, mine_count: int | None) -> bool:
    """Tell whether the position in `drawn` is possible if this sign is a 0, and every other unknown sign is hidden.

    The answer is True where that cannot be decided, as for rows of different lengths.
    """
    meanings = signs | {sign: "0"}
    rows = ["".join(meanings.get(each, "?") for each in row) for row in drawn]
    if len(set(map(len, rows))) > 1 or len(rows[0]) > MAX_SIDE:
        return True
    try:
        Solver.from_rows(rows, mine_count or 0).probabilities()
    except ImpossiblePosition as error:
        return mine_count is None and error.clue is None
    except BudgetExceeded:
        pass
    return True


def _lines_with_cells(text: str, where: str, legend: Legend) -> list[Line]:
    """Return the lines that hold a row or a header, without their comments."""
    lines: list[Line] = []
    for number, typed in enumerate(text.split("\n"), 1):
        if "#" not in legend:
            typed = _without_comment(typed, legend)
        if not _CELL.search(typed):
            continue
        row_count = len(lines)
        if lines and HEADER.fullmatch(lines[0].text.strip(SEPARATORS)):
            row_count -= 1
        if row_count == MAX_SIDE:
            problem = f"the position has more rows than the limit of {MAX_SIDE}; cut it down"
            raise InputError(f"{where}:{number}: {problem}")
        lines.append(Line(number, typed))
    # A lone "#" is an empty comment. But on a board of one column it may be a row, and so it stays.
    others = [line for line in lines if line.text.strip() != "#"]
    has_one_column = bool(others) and len(_CELL.findall(others[-1].text)) == 1
    return lines if has_one_column else others


def _find_header(lines: list[Line], legend: Legend) -> _Header | None:
    """Return the header of a `.mine` file, or None if the first line is no such header."""
    if not lines:
        return None
    # If the legend makes x a cell, then 1x2x1 is a row, unless the file also has the H of a `.mine` file.
    if "X" in legend and not any("H" in line.text for line in lines):
        return None
    found = HEADER.fullmatch(re.sub(f"[{_SEPARATORS}]", "", lines[0].text[:100]))
    if not found:
        return None
    width, height, mine_count = map(int, found.groups())
    return _Header(lines[0], width, height, mine_count)


def _normalised(signs: str) -> str:
    """Return the signs in upper case, and with ASCII in place of an East Asian keyboard's full-width forms."""
    return normalize("NFKC", signs).upper()


def _without_comment(typed: str, legend: Legend) -> str:
    """Return a line without its comment.

    Some programs draw a hidden cell as "#". So a "#" begins a comment only if something other than cells follows it.
    """
    if typed.lstrip().startswith("```"):  # The fence of a code block comes along from a web page.
        return ""
    before, _, after = typed.partition("#")
    signs = {"M", *_DEFAULT_LEGEND, *_AMBIGUOUS_SIGNS, *legend}
    is_comment = any(_normalised(sign) not in signs for sign in set(after) if _CELL.match(sign))
    return before if is_comment else typed


def _read_row(typed: str, where: str, signs: Legend, suggested_legend: str) -> str:
    """Return a row in our own signs, with one character for each cell. `where` is the row's FILE:LINE."""
    cells: list[str] = []
    for found in _CELL.finditer(typed):
        if len(cells) == MAX_SIDE:
            raise InputError(f"{where}: this row has more cells than the limit of {MAX_SIDE}; cut it down")
        sign = _normalised(found[0])
        if sign not in signs:
            raise InputError(f"{where}:{found.end()}: {_unknown_sign_problem(found[0], signs, suggested_legend)}")
        cells.append(signs[sign])
    if empty := _EMPTY_CELL.search(typed[:_MAX_LINE_LENGTH]):
        raise InputError(f"{where}:{empty.end()}: a cell is empty, which may mean open or hidden; {_ADVICE}")
    runs = list(_RUN_OF_CELLS.finditer(typed))
    if 1 < len(runs) < len(cells):
        raise InputError(
            f"{where}:{runs[0].end() + 1}: only some cells of this row stand apart, so a gap may be a cell; "
            "separate all of them or none, and write 0 for an empty cell"
        )
    return "".join(cells)


def _unknown_sign_problem(typed_sign: str, signs: Legend, suggested_legend: str) -> str:
    """Return the error message for a character that the legend `signs` does not define."""
    sign = _normalised(typed_sign)
    is_ambiguous = sign in _AMBIGUOUS_SIGNS
    advice = _ADVICE
    may_be_meant_as_comment = sign == "#" or (typed_sign.isalpha() and not is_ambiguous)
    if may_be_meant_as_comment and "#" not in signs:  # If the legend makes "#" a cell, the file can have no comments.
        advice += ', and begin a comment with "#" and a word'
    if is_ambiguous:
        return (
            f"{quoted(typed_sign)} is not a cell by itself, as it can be read two ways; "
            f'say what it means, as with --legend "{suggested_legend}", or {advice}'
        )
    return f"{quoted(typed_sign)} is not a cell; {advice}, or give a --legend"


def _refuse_ragged(rows: list[Row], where: str) -> None:
    """Raise InputError if the rows differ in length. The error names the first row of an unusual length."""
    [(usual_width, _)] = Counter(len(row.cells) for row in rows).most_common(1)
    if odd := next((row for row in rows if len(row.cells) != usual_width), None):
        usual = next(row for row in rows if len(row.cells) == usual_width)
        problem = f"this row has {count(len(odd.cells), 'cell')}, and line {usual.line} has {usual_width}"
        raise InputError(f"{where}:{odd.line}: {problem}; give every row as many, with 0 for an empty cell")
