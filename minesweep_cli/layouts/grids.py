"""A drawn board: the value of `grid`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from minesweep_cli.game.layout import MAX_SIDE, Layout
from minesweep_cli.parsing.yaml_tree import Mapping, Node, Scalar, Sequence
from minesweep_cli.parsing.yaml_values import Reader, describe
from minesweep_cli.text import count, quoted

# "1" stays apart until the whole grid is read. Word processors turn three dots into "…".
_SPELLINGS = str.maketrans({"x": "*", "X": "*", "0": ".", "…": "...", " ": None, "\t": None, ",": None})
_IS_MINE = bytes.maketrans(b".*1", b"\0\1\1")
_NOT_A_CELL = re.compile(r"[^.*1]")
# A "#" among nothing but cells is more likely meant as a cell, and must not cut its row short.
_COMMENT_TEXT = re.compile(r"[^#.*xX01,\s]")
_LEGEND = "write * (or x, 1) for a mine and . (or 0) for a safe cell"


class _Row(NamedTuple):
    line: int
    cells: str


def read_grid(node: Node, reader: Reader) -> Layout:
    rows: list[_Row] = []
    for line, text in _typed_rows(node, reader):
        if len(rows) == MAX_SIDE:
            raise reader.error(line, f"the grid has more rows than the limit of {MAX_SIDE}")
        cells = _respell(text, len(rows) + 1, line, reader) if text.strip(".*") else text
        if len(cells) > MAX_SIDE:
            problem = f"row {len(rows) + 1} has {len(cells)} cells, over the limit of {MAX_SIDE} columns"
            raise reader.error(line, problem)
        rows.append(_Row(line, cells))
    cells = "".join(row.cells for row in rows)
    if not cells:
        raise reader.error(node.line, 'the grid is empty; indent its rows under "grid: |"')
    _refuse_ragged(rows, reader)
    if "1" in cells and "*" in cells:
        line = next(row.line for row in rows if "1" in row.cells)
        raise reader.error(line, 'beside * or x, "1" may be a mine or a count; write only * and .')
    mines = tuple(compress(range(len(cells)), cells.encode().translate(_IS_MINE)))
    return Layout(len(rows), len(rows[0].cells), mines)


def _typed_rows(node: Node, reader: Reader) -> Iterator[tuple[int, str]]:
    """Each row as it was typed, with its line."""
    if isinstance(node, Mapping):
        raise reader.error(node.line, 'grid must be rows under "grid: |" or a list of rows, not a mapping')
    if isinstance(node, Sequence):
        for item in node.items:
            yield item.line, _listed_row(item, reader)
    elif not node.is_null:
        yield from _rows_of_text(node)


def _rows_of_text(node: Scalar) -> Iterator[tuple[int, str]]:
    block = node.style in ("|", ">")
    text = node.text if node.unfolded is None else node.unfolded
    if node.style != "|" and "\n" not in text.strip() and re.fullmatch(r"[.*xX01\s]+", text):
        words = text.split(maxsplit=MAX_SIDE)
        if any(len(word) > 1 for word in words[:MAX_SIDE]):  # rows that another tool has folded
            yield from ((node.line + block, word) for word in words)
            return
    lines_known = block or node.unfolded is not None
    for offset, row in enumerate(text.split("\n")):
        if "#" in row:
            before, _, after = row.partition("#")
            row = before if _COMMENT_TEXT.search(after) else row
        if row := row.strip():
            yield node.line + (block + offset if lines_known else 0), row


def _listed_row(node: Node, reader: Reader) -> str:
    if isinstance(node, Scalar):
        if "\n" in (node.unfolded or node.text).strip():
            raise reader.error(node.line, 'one item holds several rows; put "- " before each row')
        return node.text.strip()
    cells = []
    for cell in reader.sequence(node, "a row"):
        if not isinstance(cell, Scalar) or not cell.text:
            raise reader.error(cell.line, f"{describe(cell)} is not a cell; {_LEGEND}")
        cells.append(cell.text)
    return "".join(cells)


def _respell(text: str, number: int, line: int, reader: Reader) -> str:
    if "," in text and re.search(r"(^|,)\s*,", text):
        raise reader.error(line, f"row {number} has an empty cell before a comma; {_LEGEND}")
    cells = text.translate(_SPELLINGS)
    if wrong := _NOT_A_CELL.search(cells):
        raise reader.error(line, f"row {number} holds {quoted(wrong[0])}, which is not a cell; {_LEGEND}")
    return cells


def _refuse_ragged(rows: list[_Row], reader: Reader) -> None:
    widths = [len(row.cells) for row in rows]
    if min(widths) == max(widths):
        return
    usual, alike = Counter(widths).most_common(1)[0]
    odd = next(index for index, width in enumerate(widths) if width != usual)
    others = "the others have" if alike == len(rows) - 1 else f"row {widths.index(usual) + 1} has"
    raise reader.error(rows[odd].line, f"row {odd + 1} has {count(widths[odd], 'cell')}, {others} {usual}")
