"""A position as people type it, or as other solvers save it: a line for each row, and a sign for each cell."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE
from minesweep_cli.layouts.formats.lines import SEPARATORS, BoardText, Line
from minesweep_cli.layouts.formats.mine_file import HEADER
from minesweep_cli.text import count, quoted

Legend = dict[str, str]  # from a sign, in upper case, to ours: a digit, "?" or "F"

_LEGEND = "write 0 to 8 for an open cell, ? for a hidden one and F for a flag"
_PLAIN_SIGNS = {digit: digit for digit in "012345678"} | {"?": "?", "H": "?", "F": "F", "!": "F"}
_MEANINGS = {digit: digit for digit in "012345678"} | {"hidden": "?", "flag": "F"}
# Programs differ on these. Each has its likeliest meaning, which a message suggests and nothing assumes.
_TWO_WAYS = {"X": "hidden", ".": "0", "*": "flag", "_": "hidden", "#": "hidden", "-": "hidden"}
_SEPARATORS = r'\s,;|"\u200b'
_CELL = re.compile(rf"[^{_SEPARATORS}]")
_WORD = re.compile(rf"[^{_SEPARATORS}]+")
_EMPTY_CELL = re.compile(r"(?:^\s*[,;]|[,;|] *[,;|]|(?<=\S) *\t *\t)(?=.*[^\s,;|])")


class Row(NamedTuple):
    line: int
    typed: str
    cells: str


class TypedPosition(NamedTuple):
    where: str
    rows: list[Row]
    mine_count: int | None = None  # where the file has it

    def cells(self) -> list[str]:
        return [row.cells for row in self.rows]

    def place(self, y: int, x: int) -> str:
        """Where a cell stands in the file, as FILE:LINE:COLUMN."""
        row = self.rows[y]
        return f"{self.where}:{row.line}:{list(_CELL.finditer(row.typed))[x].end()}"


def read_legend(text: str) -> Legend:
    legend: Legend = {}
    for item in text.split(","):
        sign, _, meaning = (part.strip() for part in item.rpartition("="))
        sign = _plain(sign)
        if len(sign) != 1 or not _CELL.match(sign) or meaning.lower() not in _MEANINGS or sign in legend:
            raise InputError(
                f"--legend: {quoted(item)} does not give a new sign a meaning; "
                'write SIGN=hidden, SIGN=flag or SIGN=0 to 8, as in "x=hidden,.=0,*=flag"'
            )
        legend[sign] = _MEANINGS[meaning.lower()]
    return legend


def read_position(text: str, where: str, legend: Legend | None = None) -> TypedPosition:
    legend = legend or {}
    lines = _lines(text, where, legend)
    header = _header(lines, legend)
    signs = _PLAIN_SIGNS | ({"M": "?"} if header else {}) | legend
    drawn = _plain("".join(set("".join(line.text[: 16 * MAX_SIDE] for line in lines))))
    if any(signs.get(sign) == "0" for sign in drawn):
        signs.setdefault(".", "?")
    unsettled = ",".join(
        f"{sign.lower()}={meaning}" for sign, meaning in _TWO_WAYS.items() if sign in drawn and sign not in signs
    )
    rows = [Row(line, typed, _cells(typed, f"{where}:{line}", signs, unsettled)) for line, typed in lines]
    if header and rows:
        line, (width, height, _) = header
        shaped = [Line(row.line, row.cells) for row in rows]
        BoardText(where, []).check_shape(line, height, width, shaped, "width, then height")
    if not rows:
        raise InputError(f"{where}:1: there is no position; on a line for each row, {_LEGEND}")
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if odd := next((row for row in rows if len(row.cells) != usual), None):
        other = next(row for row in rows if len(row.cells) == usual)
        raise InputError(
            f"{where}:{odd.line}: this row has {count(len(odd.cells), 'cell')}, and line {other.line} has {usual}; "
            "give every row as many, with 0 for an empty cell"
        )
    return TypedPosition(where, rows, header[1][2] if header else None)


def position_text(rows: list[str], mine_count: int) -> str:
    """As a `.mine` file, which holds the mine total too."""
    return f"{len(rows[0])}x{len(rows)}x{mine_count}\n" + "".join(row.replace("?", "H") + "\n" for row in rows)


def _lines(text: str, where: str, legend: Legend) -> list[Line]:
    lines: list[Line] = []
    for line, typed in enumerate(text.split("\n"), 1):
        if "#" not in legend:
            typed = _without_comment(typed, legend)
        if _CELL.search(typed):
            if len(lines) == MAX_SIDE + bool(lines and HEADER.fullmatch(lines[0].text.strip(SEPARATORS))):
                problem = f"the position has more rows than the limit of {MAX_SIDE}; cut it down"
                raise InputError(f"{where}:{line}: {problem}")
            lines.append(Line(line, typed))
    # A lone "#" is an empty comment, unless the board is so narrow that it may be a row.
    others = [line for line in lines if line.text.strip() != "#"]
    return lines if others and len(_CELL.findall(others[-1].text)) == 1 else others


def _header(lines: list[Line], legend: Legend) -> tuple[Line, list[int]] | None:
    """Takes that of a `.mine` file from the lines. Its numbers are the width, the height and the mines."""
    found = HEADER.fullmatch(re.sub(f"[{_SEPARATORS}]", "", lines[0].text[:100])) if lines else None
    is_a_row = "X" in legend and not any("H" in line.text for line in lines)  # such as 1x2x1
    return (lines.pop(0), list(map(int, found.groups()))) if found and not is_a_row else None


def _plain(sign: str) -> str:
    return normalize("NFKC", sign).upper()  # full-width forms, from an East Asian keyboard


def _without_comment(typed: str, legend: Legend) -> str:
    """Other programs draw a hidden cell as "#". So it begins a comment only if more than signs of cells follows it."""
    if typed.lstrip().startswith("```"):  # The fence of a code block comes along from a web page.
        return ""
    before, _, after = typed.partition("#")
    signs = {"M", *_PLAIN_SIGNS, *_TWO_WAYS, *legend}
    is_comment = any(_plain(sign) not in signs for sign in set(after) if _CELL.match(sign))
    return before if is_comment else typed


def _cells(typed: str, where: str, signs: Legend, unsettled: str) -> str:
    cells: list[str] = []
    for found in _CELL.finditer(typed):
        if len(cells) == MAX_SIDE:
            raise InputError(f"{where}: this row has more cells than the limit of {MAX_SIDE}; cut it down")
        if (cell := _plain(found[0])) in signs:
            cells.append(signs[cell])
            continue
        mend = ', and begin a comment with "#" and a word' if (found[0].isalpha() or cell == "#") else ""
        mend = "" if "#" in signs else mend  # the legend has made it a cell
        if cell in _TWO_WAYS:
            raise InputError(
                f"{where}:{found.end()}: {quoted(found[0])} is not a cell by itself, as it can be read two ways; "
                f'say what it means, as with --legend "{unsettled}", or {_LEGEND}{mend * (cell == "#")}'
            )
        raise InputError(
            f"{where}:{found.end()}: {quoted(found[0])} is not a cell; {_LEGEND}{mend}, or give a --legend"
        )
    if empty := _EMPTY_CELL.search(typed[: 16 * MAX_SIDE]):
        raise InputError(f"{where}:{empty.end()}: a cell is empty, which may mean open or hidden; {_LEGEND}")
    words = list(_WORD.finditer(typed))
    if 1 < len(words) < len(cells):
        raise InputError(
            f"{where}:{words[0].end() + 1}: only some cells of this row stand apart, so a gap may be a cell; "
            "separate all of them or none, and write 0 for an empty cell"
        )
    return "".join(cells)
