"""A UC Irvine world: `rows cols`, then the start as `x y` from 1 at the bottom left, then rows of 0 and 1."""

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.boards.lines import PAIR, board_text, packed


def read_world(text: str, where: str) -> Layout:
    board = board_text(text, where)
    header, *rest = board.filled()
    size = PAIR.fullmatch(header.text)
    if not size:
        raise board.error(header, 'a world begins with its size; write "rows cols" here')
    height, width = map(int, size.groups())
    board.check_size(header, height, width)
    if not rest:
        raise board.error(header, "the board is cut short after its size; copy the file again")
    start_line, rows = rest[0], packed(rest[1:])
    start = PAIR.fullmatch(start_line.text)
    if not start:
        problem = 'a world has its start here; add it as "x y", or delete the size line to have a grid with no start'
        raise board.error(start_line, problem)
    if width == 2 and len(rest) == height and {*start.groups()} <= {"0", "1"}:
        raise board.error(
            start_line,
            "this reads two ways: as the start of a world that lacks a row, or as a grid's first row; "
            "add the row, or write the grid with * and .",
        )
    board.check_cells(rows, "01", "in a world, write 1 for a mine and 0 for a safe cell")
    board.check_shape(header, height, width, rows, "rows, then columns")
    layout = board.layout(rows, "1")
    x, y = map(int, start.groups())
    counting = "x is the column and y the row, from 1 at the bottom left"
    if not (1 <= x <= width and 1 <= y <= height):
        problem = f"the start {x} {y} is off the board; keep it within {width} {height} ({counting})"
        raise board.error(start_line, problem)
    row = rows[height - y]
    if row.text[x - 1] == "1":
        problem = f"the start {x} {y} is on a mine, in line {row.number}; choose a safe cell ({counting})"
        raise board.error(start_line, problem)
    return layout._replace(start=(height - y) * width + x - 1)
