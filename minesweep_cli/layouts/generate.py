"""Seeded boards. What a seed stands for is released: it must never change."""

import struct
from hashlib import shake_128
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.compiled import kernel
from minesweep_cli.game.layout import FirstClick, Layout, neighbours

if TYPE_CHECKING:
    from minesweep_cli.solver.deduction import Reasoning

_SPARES: dict[FirstClick, int] = {"any": 0, "safe": 1, "opening": 9}


class Generator(NamedTuple):
    """An endless supply of uniform boards, each independent of the others."""

    rows: int
    cols: int
    mines: int
    seed: int
    start: int | None = None
    first_click: FirstClick = "safe"  # without a start
    no_guess: bool = False

    def layout(self, index: int) -> Layout:
        if self.no_guess:
            return self.no_guess_layout(index)
        first_click = self.first_click if self.start is None else "opening"
        order = random_order(
            f"minesweep {self.rows} {self.cols} {self.mines} {self.seed} {index}",
            self.rows * self.cols,
            self.mines + _SPARES[first_click],
        )
        layout = Layout(self.rows, self.cols, order[: self.mines], None, first_click, order[self.mines :])
        if self.start is None:
            return layout
        return Layout(self.rows, self.cols, layout.mines_after(self.start), self.start)

    def no_guess_layout(self, index: int, hardest: "Reasoning | None" = None) -> Layout:
        """Raises InputError where such boards are too rare to find."""
        from minesweep_cli.layouts.no_guess import Wanted, search  # other runs never load the solver

        start = centre(self.rows, self.cols) if self.start is None else self.start
        return search(Wanted(self.rows, self.cols, self.mines, self.seed, start, hardest), index)

    def most_mines(self) -> int:
        """How many mines fit beside the cells that must stay clear."""
        if self.start is not None:
            clear = 1 + len(neighbours(self.rows, self.cols, self.start))
        elif self.no_guess or self.first_click == "opening":
            clear = min(3, self.rows) * min(3, self.cols)
        else:
            clear = 1
        return self.rows * self.cols - clear


def centre(rows: int, cols: int) -> int:
    return rows // 2 * cols + cols // 2


def random_order(key: str, size: int, wanted: int) -> tuple[int, ...]:
    """The first cells of a Fisher–Yates shuffle.

    SHAKE gives the same stream on every Python and platform, and one board tells nothing of the next.
    """
    wanted = min(wanted, size)
    stream = shake_128(key.encode()).digest(8 * wanted)
    if kernel:
        shuffled: tuple[int, ...] = kernel.shuffled(stream, size)
        return shuffled
    draws = struct.unpack(f"<{wanted}Q", stream)
    swapped: dict[int, int] = {}
    order = []
    for place, draw in enumerate(draws):
        pick = place + draw % (size - place)
        order.append(swapped.get(pick, pick))
        swapped[pick] = swapped.get(place, place)
    return tuple(order)
