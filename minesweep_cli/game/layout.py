"""Where the mines of one game lie."""

from typing import Literal, NamedTuple

from minesweep_cli.game.geometry import neighbours

FirstClick = Literal["safe", "opening", "any"]


class Layout(NamedTuple):
    rows: int
    cols: int
    mines: tuple[int, ...]
    start: int | None = None
    first_click: FirstClick = "any"
    # The cells that follow `mines` in the layout's random order: they take the mines that a first click moves.
    spares: tuple[int, ...] = ()

    def mines_after(self, first_cell: int) -> tuple[int, ...]:
        """The mines of a game whose first move opens `first_cell`."""
        if self.first_click == "any":
            return self.mines
        clear = {first_cell}
        if self.first_click == "opening":
            clear.update(neighbours(self.rows, self.cols, first_cell))
        if clear.isdisjoint(self.mines):
            return self.mines
        return tuple(cell for cell in self.mines + self.spares if cell not in clear)[: len(self.mines)]

    def grid(self) -> list[str]:
        """A string for each row: `*` a mine, `.` safe."""
        cells = ["."] * (self.rows * self.cols)
        for mine in self.mines:
            cells[mine] = "*"
        return ["".join(cells[at : at + self.cols]) for at in range(0, len(cells), self.cols)]
