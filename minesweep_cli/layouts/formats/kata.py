"""The file of the Minesweeper kata: several boards, each a `rows cols` line and a grid, and then `0 0`."""

from itertools import pairwise

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import PAIR, SEPARATORS, BoardText, Line, TextParser, packed, uncommented


def recognise(lines: list[str], text: str) -> TextParser | None:
    """Only with a second board: one alone is a plain grid."""
    size = PAIR.fullmatch(lines[0])
    if not size or len(lines) < 2 or lines[1].strip(f"*.{SEPARATORS}"):
        return None
    height, width = map(int, size.groups())
    if len(lines) < height + 3:  # a large first board fills the lines that we were given
        lines = [line.text for line in _filled(text)]
    at = next((at for at, line in enumerate(lines) if at and line.strip(f"*.{SEPARATORS}")), 0)
    following = PAIR.fullmatch(lines[at]) if at else None
    if following and not any(map(int, following.groups())):  # with two columns, a plain grid takes "0 0" for a row
        return read_kata if width == 2 and at == height + 1 == len(lines) - 1 and "." in "".join(lines) else None
    may_be_a_row = width == 2 and at <= height  # of two counts
    return read_kata if following and not may_be_a_row else None


def read_kata(text: str, where: str) -> Layout | list[Layout]:
    board = BoardText(where, _filled(text))
    starts = [at for at, line in enumerate(board.lines) if not at or PAIR.fullmatch(line.text)]
    layouts: list[Layout] = []
    for start, end in pairwise([*starts, len(board.lines)]):
        header, rows = board.lines[start], packed(board.lines[start + 1 : end])
        if not (size := PAIR.fullmatch(header.text)):
            raise board.error(header, 'a board of a kata file begins with its size; write "rows cols" here')
        height, width = map(int, size.groups())
        if layouts and not (height or width):
            if start + 1 < len(board.lines):
                raise board.error(board.lines[start + 1], 'the file goes on after "0 0", which ends it; delete one')
            return layouts if len(layouts) > 1 else layouts[0]
        board.check_size(header, height, width)
        board.check_cells(rows, "*.", "write * for a mine and . for a safe cell")
        board.check_shape(header, height, width, rows, "rows, then columns")
        layouts.append(board.layout(rows, "*"))
    last = board.lines[-1] if board.lines else Line(1, "")
    raise board.error(last, 'the file may be cut short, as it does not end with "0 0"; copy it again, or add that line')


def _filled(text: str) -> list[Line]:
    return [line for line in uncommented(text.split("\n")) if line.text.strip(SEPARATORS)]
