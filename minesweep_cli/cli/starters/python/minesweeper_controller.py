"""A Minesweeper controller. It finds the easiest safe cells; the rest is yours."""

import random

from minesweep_cli import Cell, Grid, Move


def around(mines: Grid, cell: Cell) -> list[Cell]:
    """Return the 3x3 block with `cell` in its middle."""
    y, x = divmod(cell.idx, mines.cols)
    return [near for row in mines[max(y - 1, 0) : y + 2] for near in row[max(x - 1, 0) : x + 2]]


class Controller:
    def __init__(self) -> None:
        """Each game gets a new instance."""
        self.known_mines: set[int] = set()

    def reveal(self, mines: Grid) -> Move | list[Move]:
        """Return (use_flag, y, x), or a list of such moves. mines[y][x] is a cell."""
        cells = [cell for row in mines for cell in row]
        clues = [
            (cell.mine_count_hint, {near.idx for near in around(mines, cell) if not near.is_revealed})
            for cell in cells
            if cell.mine_count_hint
        ]
        for count, hidden in clues:
            if count == len(hidden):
                self.known_mines |= hidden
        safe: set[int] = set()
        for count, hidden in clues:
            if count == len(hidden & self.known_mines):
                safe |= hidden - self.known_mines
        if not safe:
            # Next: reason from two clues at once. Then guess better than at random.
            unknown = [cell.idx for cell in cells if not cell.is_revealed and cell.idx not in self.known_mines]
            safe = {random.choice(unknown)}
        return [(False, idx // mines.cols, idx % mines.cols) for idx in sorted(safe)]
