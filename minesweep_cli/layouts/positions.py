"""A position as people type it: a line for each row, with digits, `?` and `F`."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import MAX_SIDE
from minesweep_cli.text import count, quoted

_LEGEND = "write 0 to 8 for an open cell, ? for a hidden one and F for a flag"
_SEPARATORS = r'\s,;|"\u200b'
_CELL = re.compile(rf"[^{_SEPARATORS}]")
_WORD = re.compile(rf"[^{_SEPARATORS}]+")
_EMPTY_CELL = re.compile(r"(?:^\s*[,;]|[,;|] *[,;|]|(?<=\S) *\t *\t)(?=.*[^\s,;|])")
# Other programs draw a hidden cell as "#", so among nothing but cells it must not pass for a comment.
_COMMENT_TEXT = re.compile(rf"[^#?Ff0-8.*_{_SEPARATORS}]")


class Row(NamedTuple):
    line: int
    typed: str
    cells: str


class TypedPosition(NamedTuple):
    where: str
    rows: list[Row]

    def cells(self) -> list[str]:
        return [row.cells for row in self.rows]

    def place(self, y: int, x: int) -> str:
        """Where a cell stands in the file, as FILE:LINE:COLUMN."""
        row = self.rows[y]
        return f"{self.where}:{row.line}:{list(_CELL.finditer(row.typed))[x].end()}"


def read_position(text: str, where: str) -> TypedPosition:
    rows: list[Row] = []
    for line, typed in enumerate(text.split("\n"), 1):
        typed = _without_comment(typed)
        if not _CELL.search(typed):
            continue
        if len(rows) == MAX_SIDE:
            raise InputError(f"{where}:{line}: the position has more rows than the limit of {MAX_SIDE}; cut it down")
        rows.append(Row(line, typed, _cells(typed, f"{where}:{line}")))
    if not rows:
        raise InputError(f"{where}:1: there is no position; on a line for each row, {_LEGEND}")
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if odd := next((row for row in rows if len(row.cells) != usual), None):
        other = next(row for row in rows if len(row.cells) == usual)
        raise InputError(
            f"{where}:{odd.line}: this row has {count(len(odd.cells), 'cell')}, and line {other.line} has {usual}; "
            "give every row as many, with 0 for an empty cell"
        )
    return TypedPosition(where, rows)


def _without_comment(typed: str) -> str:
    if typed.strip() == "#" or typed.lstrip().startswith("```"):  # the fence comes along from a web page
        return ""
    before, _, after = typed.partition("#")
    return before if _COMMENT_TEXT.search(after) else typed


def _cells(typed: str, where: str) -> str:
    cells: list[str] = []
    for found in _CELL.finditer(typed):
        if len(cells) == MAX_SIDE:
            raise InputError(f"{where}: this row has more cells than the limit of {MAX_SIDE}; cut it down")
        cell = normalize("NFKC", found[0]).upper()  # full-width forms, from an East Asian keyboard
        if len(cell) != 1 or cell not in "012345678?F":
            comments = ', and begin a comment with "#" and a word' if found[0].isalpha() or cell == "#" else ""
            raise InputError(f"{where}:{found.end()}: {quoted(found[0])} is not a cell; {_LEGEND}{comments}")
        cells.append(cell)
    if empty := _EMPTY_CELL.search(typed[: 16 * MAX_SIDE]):
        raise InputError(f"{where}:{empty.end()}: a cell is empty, which may mean open or hidden; {_LEGEND}")
    words = list(_WORD.finditer(typed))
    if 1 < len(words) < len(cells):
        raise InputError(
            f"{where}:{words[0].end() + 1}: only some cells of this row stand apart, so a gap may be a cell; "
            "separate all of them or none, and write 0 for an empty cell"
        )
    return "".join(cells)
