"""Reads the value of `grid` in a YAML layout file: a board drawn with a sign for each cell."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from minesweep_cli.game.layout import MAX_SIDE, Layout
from minesweep_cli.parsing.yaml_tree import Mapping, Node, Scalar, Sequence
from minesweep_cli.parsing.yaml_values import Reader, describe
from minesweep_cli.text import count, quoted

# This table turns other spellings of cells into "*" and ".". Word processors turn three dots into "…".
# "1" is left as it is, since only the whole grid shows whether it means a mine or may be a clue.
_SPELLINGS = str.maketrans({"x": "*", "X": "*", "0": ".", "…": "...", " ": None, "\t": None, ",": None})
# This table turns the sign of a mine into the byte 1, and that of a safe cell into the byte 0.
_IS_MINE = bytes.maketrans(b".*1", b"\0\1\1")
_NOT_A_CELL = re.compile(r"[^.*1]")
# A "#" begins a comment only if a character like this follows it. Among cells alone, it is probably meant as a cell.
_COMMENT_TEXT = re.compile(r"[^#.*xX01,\s]")
_LEGEND = "write * (or x, 1) for a mine and . (or 0) for a safe cell"


class _Row(NamedTuple):
    """One row of a grid, with the number of its line in the file."""

    line: int
    cells: str


def read_grid(node: Node, reader: Reader) -> Layout:
    """Return the size and the mines of the board that the node draws, as a layout without a start."""
    rows: list[_Row] = []
    for line, text in _typed_rows(node, reader):
        if len(rows) == MAX_SIDE:
            raise reader.error(line, f"the grid has more rows than the limit of {MAX_SIDE}")
        is_in_usual_signs = not text.strip(".*")
        cells = text if is_in_usual_signs else _respell(text, len(rows) + 1, line, reader)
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
    # A grid may have a million cells, so the mines are picked out without a loop in Python.
    mines = tuple(compress(range(len(cells)), cells.encode().translate(_IS_MINE)))
    return Layout(len(rows), len(rows[0].cells), mines)


def _typed_rows(node: Node, reader: Reader) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each row, whether the grid is a block of text or a list."""
    if isinstance(node, Mapping):
        raise reader.error(node.line, 'grid must be rows under "grid: |" or a list of rows, not a mapping')
    if isinstance(node, Sequence):
        for item in node.items:
            yield item.line, _listed_row(item, reader)
    elif not node.is_null:
        yield from _rows_of_text(node)


def _rows_of_text(node: Scalar) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each row in a piece of text. Comments and blank lines are skipped."""
    is_block = node.style in ("|", ">")
    first_line = node.line + 1 if is_block else node.line  # A block's text begins below its sign.
    text = node.text if node.unfolded is None else node.unfolded
    if node.style != "|" and "\n" not in text.strip() and re.fullmatch(r"[.*xX01\s]+", text):
        words = text.split(maxsplit=MAX_SIDE)
        if any(len(word) > 1 for word in words[:MAX_SIDE]):
            # Another tool has joined the rows with spaces, so each word is a row.
            yield from ((first_line, word) for word in words)
            return
    # In quoted text a line break may be an escape, which takes no line of the file.
    rows_have_own_lines = is_block or node.unfolded is not None
    for offset, row in enumerate(text.split("\n")):
        if "#" in row:
            before, _, after = row.partition("#")
            if _COMMENT_TEXT.search(after):
                row = before
        row = row.strip()
        if row:
            line = first_line + offset if rows_have_own_lines else first_line
            yield line, row


def _listed_row(node: Node, reader: Reader) -> str:
    """Return the text of a row that is an item of a list. The item is either text or a list of cells."""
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
    """Return row `number` of a grid without separators, and with only "*", "." and "1" for its cells."""
    if "," in text and re.search(r"(^|,)\s*,", text):
        raise reader.error(line, f"row {number} has an empty cell before a comma; {_LEGEND}")
    cells = text.translate(_SPELLINGS)
    if wrong := _NOT_A_CELL.search(cells):
        raise reader.error(line, f"row {number} holds {quoted(wrong[0])}, which is not a cell; {_LEGEND}")
    return cells


def _refuse_ragged(rows: list[_Row], reader: Reader) -> None:
    """Raise InputError if the rows differ in length. The error names the first row of an unusual length."""
    widths = [len(row.cells) for row in rows]
    if min(widths) == max(widths):
        return
    usual, usual_count = Counter(widths).most_common(1)[0]
    odd = next(index for index, width in enumerate(widths) if width != usual)
    others = "the others have" if usual_count == len(rows) - 1 else f"row {widths.index(usual) + 1} has"
    raise reader.error(rows[odd].line, f"row {odd + 1} has {count(widths[odd], 'cell')}, {others} {usual}")
