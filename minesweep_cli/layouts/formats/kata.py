"""Reads the input of the Minesweeper coding kata: several boards, each a `rows cols` line and a grid, then `0 0`."""

from itertools import pairwise

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import PAIR, SEPARATORS, BoardText, Line, TextParser, packed, uncommented


def recognise(lines: list[str], text: str) -> TextParser | None:
    """Return the kata parser if a second size line follows the first board. One board alone is a plain grid."""
    size = PAIR.fullmatch(lines[0])
    if not size or len(lines) < 2 or not _is_row(lines[1]):
        return None
    height, width = map(int, size.groups())
    if len(lines) < height + 3:  # `lines` holds only the head of the file, and a large first board fills that.
        lines = [line.text for line in _filled_lines(text)]
    after_board = next((index for index in range(1, len(lines)) if not _is_row(lines[index])), None)
    if after_board is None:
        return None
    next_size = PAIR.fullmatch(lines[after_board])
    if not next_size:
        return None
    if not any(map(int, next_size.groups())):
        # This is one board and the closing "0 0". The plain grid's parser reads that too, unless the board has two
        # columns: there it would take "0 0" for a row.
        ends_the_file = after_board == height + 1 == len(lines) - 1
        return read_kata if width == 2 and ends_the_file and "." in "".join(lines) else None
    may_be_two_clues = width == 2 and after_board <= height
    return None if may_be_two_clues else read_kata


def read_kata(text: str, where: str) -> Layout | list[Layout]:
    """Return the boards of a kata file as a list. If the file holds only one board, return that board."""
    board = BoardText(where, _filled_lines(text))
    starts = [index for index, line in enumerate(board.lines) if index == 0 or PAIR.fullmatch(line.text)]
    layouts: list[Layout] = []
    for start, end in pairwise([*starts, len(board.lines)]):
        header = board.lines[start]
        rows = packed(board.lines[start + 1 : end])
        size = PAIR.fullmatch(header.text)
        if not size:
            raise board.error(header, 'a board of a kata file begins with its size; write "rows cols" here')
        height, width = map(int, size.groups())
        if layouts and height == width == 0:
            if start + 1 < len(board.lines):
                raise board.error(board.lines[start + 1], 'the file goes on after "0 0", which ends it; delete one')
            return layouts if len(layouts) > 1 else layouts[0]
        board.check_size(header, height, width)
        board.check_cells(rows, "*.", "write * for a mine and . for a safe cell")
        board.check_shape(header, height, width, rows, "rows, then columns")
        layouts.append(board.layout(rows, "*"))
    last = board.lines[-1] if board.lines else Line(1, "")
    raise board.error(last, 'the file may be cut short, as it does not end with "0 0"; copy it again, or add that line')


def _is_row(line: str) -> bool:
    """Tell whether a line holds nothing but "*", "." and separators."""
    return not line.strip(f"*.{SEPARATORS}")


def _filled_lines(text: str) -> list[Line]:
    """Return the lines of the text that are neither blank nor comments."""
    return [line for line in uncommented(text.split("\n")) if not line.is_blank()]
