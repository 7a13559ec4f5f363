"""Plays the two rules that need one clue only, and guesses at random when neither applies."""

import random

from minesweep_cli import Cell, Grid, Move


def around(mines: Grid, y: int, x: int) -> list[Cell]:
    return [cell for row in mines[max(y - 1, 0) : y + 2] for cell in row[max(x - 1, 0) : x + 2]]


def is_unknown(cell: Cell) -> bool:
    return not cell.is_revealed and not cell.use_flag


def move_on(mines: Grid, cell: Cell, use_flag: bool) -> Move:
    y, x = divmod(cell.idx, mines.cols)
    return use_flag, y, x


class SinglePoint:
    def __init__(self) -> None:
        self.clues: list[tuple[int, int]] = []  # open cells that may still tell something

    def reveal(self, mines: Grid) -> Move | list[Move]:
        self.clues += [(y, x) for y, x in mines.changed if mines[y][x].mine_count_hint]
        moves: set[Move] = set()
        undecided = []
        for y, x in self.clues:
            cells = around(mines, y, x)
            unknown = [cell for cell in cells if is_unknown(cell)]
            flags = sum(cell.use_flag for cell in cells)
            if mines[y][x].mine_count_hint == flags:  # all its mines are found: the rest is safe
                moves.update(move_on(mines, cell, use_flag=False) for cell in unknown)
            elif mines[y][x].mine_count_hint == flags + len(unknown):  # no room to spare: all are mines
                moves.update(move_on(mines, cell, use_flag=True) for cell in unknown)
            else:
                undecided.append((y, x))
        self.clues = undecided
        if moves:
            return sorted(moves)
        guess = random.choice([cell for row in mines for cell in row if is_unknown(cell)])
        return move_on(mines, guess, use_flag=False)
