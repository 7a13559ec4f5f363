"""Reads a plain grid, in which `*` is a mine. The grid may stand under a `rows cols` line, or inside a border.

The hard part is the space character, which may be a safe cell, a gap between cells, or a margin.
"""

import re
from collections import Counter
from typing import NamedTuple

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import (
    PAIR,
    SEPARATORS,
    BoardText,
    Line,
    TextParser,
    board_text,
    packed,
    uncommented,
)
from minesweep_cli.text import count

_LEGEND = "write * for a mine and . for a safe cell"
_SIZE_HINT = 'put "rows cols" on a line above the grid, or write . for each safe cell'
_HORIZONTAL_BORDER = re.compile(r"\s*\+?-[-+]*\s*")
_TWO_CELLS = re.compile(r"\s*[*.0-8][ \t,;][*.0-8]\s*")
_TOUCHING_SIGNS = re.compile(r"[^ \t,;]{2}")
_EMPTY_CELL = re.compile(r"(?:^|[,;]) *[,;]|\S *\t *\t")


class _Header(NamedTuple):
    """The line above a grid that gives its size."""

    line: Line
    height: int
    width: int


def recognise_zeros_and_ones(lines: list[str], text: str) -> TextParser | None:
    """Return the parser for rows of 0 and 1 that fit the size line above them, and might pass for a world or for hex.

    Spaced rows under `rows cols` are not recognised here, since they are exactly a world that has lost its start.
    """
    size = PAIR.fullmatch(lines[0])
    if not size or len(lines) < 2 or len(re.findall("[01]", lines[1])) not in map(int, size.groups()):
        return None
    _, *rows = (line for line in uncommented(text.split("\n")) if not line.is_blank())  # `lines` is only the head.
    first, second = map(int, size.groups())
    if _are_zeros_and_ones(rows, height=first, width=second):
        return read_plain_grid if len(lines[1].split()) == 1 else None
    return read_plain_grid if _are_zeros_and_ones(rows, height=second, width=first) else None


def read_plain_grid(text: str, where: str) -> Layout:
    """Return the layout that a plain grid draws. Raise InputError if the grid is damaged, or can be read two ways."""
    board = board_text(text, where)
    header = _find_header(board)
    lines = _lines_below(header, board) if header else board.lines
    # Between side borders, no editor can have stripped the spaces at the end of a row.
    has_sides = any("|" in line.text for line in lines)
    if has_sides or any(_is_border(line) for line in lines):
        lines = _without_border(board, lines)
    _check_signs(board, lines)
    rows = _rows_of_cells(board, lines, header, has_sides)
    if header:
        board.check_shape(header.line, header.height, header.width, rows, "rows, then columns")
    else:
        _refuse_ragged(board, rows)
    signs = set("".join(row.text for row in rows))
    if "*" in signs or signs <= set(". 0"):
        return board.layout(rows, "*")
    if signs <= set("01"):  # The grid shows no other mine, so a 1 cannot be a clue.
        return board.layout(rows, "1")
    raise board.error(rows[0], f"the grid has clues but no mine, like a game in progress; {_LEGEND}")


def _find_header(board: BoardText) -> _Header | None:
    """Return the grid's `rows cols` line, or None if the grid begins with a row."""
    first, *others = board.filled()
    found = PAIR.fullmatch(first.text)
    if not found:
        return None
    height, width = map(int, found.groups())
    if _are_zeros_and_ones(others, height=width, width=height):  # The line is `cols rows`.
        height, width = width, height
    elif _may_be_a_row_of_clues(first, others):
        if (height, width) != (len(others), 2):
            return None
        if not any("." in row.text for row in others):
            raise board.error(first, f"this reads two ways, as the size or as a row of counts; {_LEGEND}")
    board.check_size(first, height, width)
    return _Header(first, height, width)


def _are_zeros_and_ones(rows: list[Line], *, height: int, width: int) -> bool:
    """Tell whether these are exactly `height` rows, each of `width` cells that are 0 or 1."""
    return 0 < height == len(rows) and all(len(row.text) == width and not row.text.strip("01") for row in packed(rows))


def _may_be_a_row_of_clues(first: Line, others: list[Line]) -> bool:
    """Tell whether the two numbers on the first line could be clues on the top row of a grid of two columns."""
    if not all(_TWO_CELLS.fullmatch(line.text) for line in (first, *others)):
        return False
    # Each of those two cells would have only three neighbours.
    if max(filter(str.isdigit, first.text)) > "3":
        return False
    # If every other row is "* *", the rows more likely have three cells, of which the middle one is a space.
    return any(line.text.strip("* ") for line in others)


def _lines_below(header: _Header, board: BoardText) -> list[Line]:
    """Return the lines below the header, without the closing "0 0" that programming exercises have."""
    lines = [line for line in board.lines if line.number > header.line.number]
    last = board.filled()[-1]
    if last.text.split() == ["0", "0"] and header.width != 2:  # In a grid of two columns, "0 0" is a row.
        return [line for line in lines if line.number < last.number]
    return lines


def _is_border(line: Line) -> bool:
    """Tell whether a line is a horizontal border, such as +---+."""
    return _HORIZONTAL_BORDER.fullmatch(line.text) is not None


def _without_border(board: BoardText, lines: list[Line]) -> list[Line]:
    """Return the rows inside a border of "+", "-" and "|". Raise InputError if its top or bottom is missing."""
    lines = [Line(number, text.strip()) for number, text in lines if text.strip()]
    has_top = _is_border(lines[0])
    has_bottom = len(lines) > 1 and _is_border(lines[-1])
    if has_top and not has_bottom:
        raise board.error(lines[-1], "the board is cut short: its border has no bottom; copy it again, or close it")
    if has_bottom and not has_top:
        raise board.error(lines[0], "the board's border has no top, so rows may be lost; copy it again, or close it")
    rows = [line for line in lines if not _is_border(line)]
    if any("|" in row.text for row in rows):
        return [_without_sides(board, row) for row in rows]
    # Without sides, spaces at the ends of a row may be cells, so the rows are taken again as they were typed.
    between = (line for line in board.lines if lines[0].number <= line.number <= lines[-1].number)
    return [line for line in between if not _is_border(line)]


def _without_sides(board: BoardText, row: Line) -> Line:
    """Return a row without the "|" at its ends, and without any "|" between its cells."""
    if len(row.text) < 3 or row.text[0] != "|" or row.text[-1] != "|":
        raise board.error(row, "this row is not inside the border; begin and end it with |")
    cells = row.text[1:-1]
    if "|" in cells:  # Each cell has a box of its own, and an empty box is a safe cell.
        boxes = [box.strip() or "." for box in cells.split("|")]
        if max(map(len, boxes)) > 1:
            raise board.error(row, "a box of this row holds several cells; put | between all cells or none")
        cells = "".join(boxes)
    return Line(row.number, cells)


def _check_signs(board: BoardText, rows: list[Line]) -> None:
    """Raise InputError if a row has an unknown or ambiguous character, or an empty cell between two separators."""
    for row in rows:
        ambiguous = re.search("[xX9]", row.text)
        if ambiguous and not row.text.strip(f"*.0123456789xX{SEPARATORS}"):
            other = "no count that a cell can have" if ambiguous[0] == "9" else "an unknown cell in others"
            raise board.error(row, f'"{ambiguous[0]}" is a mine in some grids and {other}; {_LEGEND}')
        board.check_cells([row], f"*.012345678{SEPARATORS}", _LEGEND)
        if _EMPTY_CELL.search(row.text.rstrip(SEPARATORS)):
            raise board.error(row, f"a cell of this row is empty; {_LEGEND}")


def _rows_of_cells(board: BoardText, lines: list[Line], header: _Header | None, has_sides: bool) -> list[Line]:
    """Decide what the spaces in the lines mean, and return the rows with exactly one character for each cell."""
    filled = [line for line in lines if not line.is_blank()]
    rows = packed(filled)
    widths = {len(row.text) for row in rows}
    drawn = "\n".join(line.text.strip(SEPARATORS) for line in filled)
    has_sign_for_safe = "." in drawn or "0" in drawn
    has_only_mines = not drawn.strip("* \n")

    # Commas, semicolons and tabs always separate cells.
    if any(separator in drawn for separator in ",;\t"):
        _check_blank_lines(board, lines, rows, header)
        return rows

    # If no two signs touch, the spaces between them separate the cells.
    if " " in drawn and not has_only_mines and not any(_TOUCHING_SIGNS.search(line.text) for line in filled):
        has_stated_size = header is not None and (header.height, header.width) == (len(rows), len(rows[0].text))
        if "  " in drawn and not has_sign_for_safe and not has_stated_size:
            raise board.error(filled[0], "a space may be a separator or a safe cell here; write . for each safe cell")
        _check_blank_lines(board, lines, rows, header)
        return rows

    # If spaces lie only around the rows, and all rows are indented alike, the spaces may be a margin.
    indents = {len(line.text) - len(line.text.lstrip()) for line in filled}
    if " " not in drawn and len(indents) == 1:
        if header and header.height == len(rows) and widths == {header.width}:
            return rows
        # Where safe cells have a sign of their own, spaces are cells only if the header or the border needs them.
        header_needs_spaces = header is not None and all(len(line.text) == header.width for line in filled)
        border_needs_spaces = has_sides and (len(widths) > 1 or len(rows) < len(lines))
        if has_sign_for_safe and not header_needs_spaces and not border_needs_spaces:
            _check_blank_lines(board, lines, rows, header)
            return rows
        has_margin = rows != filled
        if has_margin and len(widths) == 1 and not (header or has_sides or has_only_mines):
            raise board.error(filled[0], f"the spaces around the rows may be cells or a margin; {_SIZE_HINT}")

    return _rows_with_spaces_as_cells(board, lines, header, has_sides)


def _check_blank_lines(board: BoardText, lines: list[Line], rows: list[Line], header: _Header | None) -> None:
    """Raise InputError if a blank line lies between the rows, unless a header or double spacing explains it."""
    between = [line for line in lines if rows[0].number < line.number < rows[-1].number]
    blanks = [line for line in between if line.is_blank()]
    is_double_spaced = len(blanks) == len(rows) - 1
    if blanks and not header and not is_double_spaced:
        problem = "a blank line may be a safe row or separate two boards; delete it, or give each board its own file"
        raise board.error(blanks[0], problem)


def _rows_with_spaces_as_cells(
    board: BoardText, lines: list[Line], header: _Header | None, has_sides: bool
) -> list[Line]:
    """Return the rows of a grid in which a space is a safe cell.

    An editor may have stripped the spaces at the end of a row. If a header gives the width, those spaces are restored.
    """
    board.check_cells(lines, "*.012345678 ", _LEGEND)
    if header:
        if has_sides:
            return lines
        while len(lines) > header.height and not lines[-1].text.strip():
            lines = lines[:-1]
        return [Line(number, text.rstrip().ljust(header.width)) for number, text in lines]
    # Empty lines above and below the grid are dropped. A line of spaces is a row.
    numbers = [line.number for line in lines if line.text]
    if not numbers:
        return []
    rows = [line for line in lines if numbers[0] <= line.number <= numbers[-1]]
    uneven = next((row for row in rows if len(row.text) != len(rows[0].text)), None)
    if uneven and not has_sides:
        raise board.error(
            uneven,
            f"this row has {count(len(uneven.text), 'cell')}, and line {rows[0].number} has {len(rows[0].text)}; "
            f"if an editor stripped spaces, the width is lost: {_SIZE_HINT}",
        )
    return rows


def _refuse_ragged(board: BoardText, rows: list[Line]) -> None:
    """Raise InputError if there are no rows, or if they differ in length."""
    if not rows:
        raise board.error(board.filled()[0], f"the grid has no rows; on a line for each, {_LEGEND}")
    [(usual_width, _)] = Counter(len(row.text) for row in rows).most_common(1)
    if odd := next((row for row in rows if len(row.text) != usual_width), None):
        usual = next(row for row in rows if len(row.text) == usual_width)
        problem = f"this row has {count(len(odd.text), 'cell')}, and line {usual.number} has {usual_width}"
        raise board.error(odd, f"{problem}; give every row as many, or copy the file again if it is cut short")
