"""A plain grid: `*` for a mine, perhaps under a `rows cols` line or inside a border.

The hard part is the space, which may be a safe cell, a gap between cells or a margin.
"""

import re
from collections import Counter

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import PAIR, SEPARATORS, BoardText, Line, board_text, packed
from minesweep_cli.text import count

_LEGEND = "write * for a mine and . for a safe cell"
_SIZE_HINT = 'put "rows cols" on a line above the grid, or write . for each safe cell'
_RULE = re.compile(r"\s*\+?-[-+]*\s*")
_TWO_CELLS = re.compile(r"\s*[*.0-8][ \t,;][*.0-8]\s*")
_TOUCHING = re.compile(r"[^ \t,;]{2}")
_EMPTY_CELL = re.compile(r"(?:^|[,;]) *[,;]|\S *\t *\t")


def read_plain_grid(text: str, where: str) -> Layout:
    board = board_text(text, where)
    header, size = _header(board)
    lines = [line for line in board.lines if not header or line.number > header.number]
    if header and lines and (last := board.filled()[-1]).text.split() == ["0", "0"] and size[1] != 2:
        lines = [line for line in lines if line.number < last.number]  # the end mark of programming exercises
    framed = any("|" in line.text for line in lines)  # so no space was stripped
    rows = _unframed(board, lines) if framed or any(_RULE.fullmatch(line.text) for line in lines) else lines
    _check_signs(board, rows)
    rows = _cells(board, rows, size if header else None, framed)
    if header:
        board.check_shape(header, *size, rows, "rows, then columns")
    else:
        _refuse_ragged(board, rows)
    signs = set("".join(row.text for row in rows))
    if "*" in signs or signs <= set(". 0"):
        return board.layout(rows, "*")
    if signs <= set("01"):  # with no other mine, a 1 cannot be a count
        return board.layout(rows, "1")
    raise board.error(rows[0], f"the grid has counts but no mine, as a game in progress does; {_LEGEND}")


def _header(board: BoardText) -> tuple[Line | None, tuple[int, int]]:
    first, *others = board.filled()
    found = PAIR.fullmatch(first.text)
    if not found:
        return None, (0, 0)
    height, width = map(int, found.groups())
    # Two digits above rows of two cells may as well be a row.
    if others and all(_TWO_CELLS.fullmatch(row.text) for row in (first, *others)) and _may_be_a_row(first, others):
        if (height, width) != (len(others), 2):
            return None, (0, 0)
        if not any("." in row.text for row in others):
            raise board.error(first, f"this reads two ways, as the size or as a row of counts; {_LEGEND}")
    board.check_size(first, height, width)
    return first, (height, width)


def _may_be_a_row(first: Line, others: list[Line]) -> bool:
    """A cell on the top row of two columns has three neighbours, and "* *" alone is rather three cells."""
    return max(filter(str.isdigit, first.text)) <= "3" and any(row.text.strip("* ") for row in others)


def _unframed(board: BoardText, lines: list[Line]) -> list[Line]:
    lines = [Line(number, text.strip()) for number, text in lines if text.strip()]
    top, bottom = (bool(_RULE.fullmatch(line.text)) for line in (lines[0], lines[-1]))
    if top and not (bottom and len(lines) > 1):
        raise board.error(lines[-1], "the board is cut short: its border has no bottom; copy it again, or close it")
    if bottom and not top:
        raise board.error(lines[0], "the board's border has no top, so rows may be lost; copy it again, or close it")
    rows = [line for line in lines if not _RULE.fullmatch(line.text)]
    if not any("|" in row.text for row in rows):
        between = (line for line in board.lines if lines[0].number <= line.number <= lines[-1].number)
        return [line for line in between if not _RULE.fullmatch(line.text)]
    inside = []
    for row in rows:
        if len(row.text) < 3 or row.text[0] != "|" or row.text[-1] != "|":
            raise board.error(row, "this row is not inside the border; begin and end it with |")
        cells = row.text[1:-1]
        if "|" in cells:  # a box for each cell
            boxes = [box.strip() or "." for box in cells.split("|")]
            if max(map(len, boxes)) > 1:
                raise board.error(row, "a box of this row holds several cells; put | between all cells or none")
            cells = "".join(boxes)
        inside.append(Line(row.number, cells))
    return inside


def _check_signs(board: BoardText, rows: list[Line]) -> None:
    for row in rows:
        if found := re.search("[xX9]", row.text):
            other = "no count that a cell can have" if found[0] == "9" else "an unknown cell in others"
            if not row.text.strip(f"*.0123456789xX{SEPARATORS}"):
                raise board.error(row, f'"{found[0]}" is a mine in some grids and {other}; {_LEGEND}')
        board.check_cells([row], f"*.012345678{SEPARATORS}", _LEGEND)
        if _EMPTY_CELL.search(row.text.rstrip(SEPARATORS)):
            raise board.error(row, f"a cell of this row is empty; {_LEGEND}")


def _cells(board: BoardText, lines: list[Line], size: tuple[int, int] | None, framed: bool) -> list[Line]:
    """The rows, with one character for each cell."""
    filled = [line for line in lines if line.text.strip(SEPARATORS)]
    drawn = "\n".join(line.text.strip(SEPARATORS) for line in filled)
    marks_safe = "." in drawn or "0" in drawn
    apart = not any(_TOUCHING.search(line.text) for line in filled)
    if any(sign in drawn for sign in ",;\t"):
        return _without_blanks(board, lines, packed(filled), size)
    if apart and " " in drawn and drawn.strip("* \n"):
        rows = packed(filled)
        if marks_safe or (size and size == (len(rows), len(rows[0].text))) or "  " not in drawn:
            return _without_blanks(board, lines, rows, size)
        raise board.error(filled[0], "spaces both part the cells and stand for some; write . for each safe cell")
    margins = {len(line.text) - len(line.text.lstrip()) for line in filled}
    if filled and " " not in drawn and len(margins) == 1:
        rows = packed(filled)
        widths = {len(row.text) for row in rows}
        if size and size[0] == len(rows) and widths == {size[1]}:
            return rows
        # Where safe cells have a sign of their own, spaces around the rows are cells only if the size needs them.
        fits = size and all(len(line.text) == size[1] for line in filled)
        hemmed = framed and (len(widths) > 1 or len(rows) < len(lines))
        if marks_safe and not fits and not hemmed:
            return _without_blanks(board, lines, rows, size)
        if not (size or framed) and drawn.strip("*\n") and len(widths) == 1 and rows != filled:
            raise board.error(filled[0], f"the spaces around the rows may be cells or a margin; {_SIZE_HINT}")
    return _with_spaces(board, lines, size, framed)


def _without_blanks(board: BoardText, lines: list[Line], rows: list[Line], size: tuple[int, int] | None) -> list[Line]:
    inner = [line for line in lines if rows[0].number < line.number < rows[-1].number]
    blanks = [line for line in inner if not line.text.strip(SEPARATORS)]
    if blanks and not size and len(blanks) != len(rows) - 1:  # unless it is double-spaced
        problem = "a blank line may be a safe row or part two boards; delete it, or give each board its own file"
        raise board.error(blanks[0], problem)
    return rows


def _with_spaces(board: BoardText, lines: list[Line], size: tuple[int, int] | None, framed: bool) -> list[Line]:
    """A space is a safe cell here, so an editor may have stripped some, or a whole row of them."""
    for line in lines:
        board.check_cells([line], "*.012345678 ", _LEGEND)
    if size:
        height, width = size
        if framed:
            return lines
        while len(lines) > height and not lines[-1].text.strip():
            lines = lines[:-1]
        return [Line(number, text.rstrip().ljust(width)) for number, text in lines]
    numbers = [line.number for line in lines if line.text]
    rows = [line for line in lines if numbers and numbers[0] <= line.number <= numbers[-1]]
    if not framed and (short := next((row for row in rows if len(row.text) != len(rows[0].text)), None)):
        raise board.error(
            short,
            f"this row has {count(len(short.text), 'cell')}, and line {rows[0].number} has {len(rows[0].text)}; "
            f"if an editor stripped spaces, the width is lost: {_SIZE_HINT}",
        )
    return rows


def _refuse_ragged(board: BoardText, rows: list[Line]) -> None:
    if not rows:
        raise board.error(board.filled()[0], f"the grid has no rows; on a line for each, {_LEGEND}")
    usual = Counter(len(row.text) for row in rows).most_common(1)[0][0]
    if odd := next((row for row in rows if len(row.text) != usual), None):
        other = next(row for row in rows if len(row.text) == usual)
        problem = f"this row has {count(len(odd.text), 'cell')}, and line {other.number} has {usual}"
        raise board.error(odd, f"{problem}; give every row as many, or copy the file again if it is cut short")
