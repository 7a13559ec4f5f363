"""Draws random layouts from a seed.

Users rely on a seed always giving the same boards, so the boards must never change between releases.
"""

import struct
from functools import lru_cache
from hashlib import shake_128
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.game.layout import FirstClick, Layout, neighbours
from minesweep_cli.kernel import kernel

if TYPE_CHECKING:
    from minesweep_cli.solver.deduction import Reasoning

# A first click can displace this many mines, so a layout needs as many spare cells to move them to.
_SPARE_COUNTS: dict[FirstClick, int] = {"any": 0, "safe": 1, "opening": 9}


class Generator(NamedTuple):
    """An endless series of random layouts. Every board is equally likely, and independent of the others."""

    rows: int
    cols: int
    mines: int
    seed: int
    start: int | None = None
    # This applies only if there is no start. A start always has a clear 3×3 around it.
    first_click: FirstClick = "safe"
    no_guess: bool = False

    def layout(self, index: int) -> Layout:
        """Return the layout at this index of the series, counted from 0."""
        if self.no_guess:
            return self.no_guess_layout(index)
        return _random_layout(self, f"minesweep {self.rows} {self.cols} {self.mines} {self.seed} {index}")

    def no_guess_layout(self, index: int, hardest: "Reasoning | None" = None) -> Layout:
        """Return a layout that can be won without a guess. `index` is its place in the series of such layouts.

        If `hardest` is given, the layout's hardest step needs that kind of reasoning. Raise InputError if such boards
        are too rare to find.
        """
        start = centre(self.rows, self.cols) if self.start is None else self.start
        return _no_guess_layout(self._replace(start=start), index, hardest)

    def most_mines(self) -> int:
        """Return how many mines fit on the board, leaving out the cells that must be mine-free for the first click."""
        if self.start is not None:
            clear = 1 + len(neighbours(self.rows, self.cols, self.start))
        elif self.no_guess or self.first_click == "opening":
            clear = min(3, self.rows) * min(3, self.cols)
        else:
            clear = 1
        return self.rows * self.cols - clear


def centre(rows: int, cols: int) -> int:
    """Return the cell at the centre of a board."""
    return rows // 2 * cols + cols // 2


def _random_layout(generator: Generator, key: str) -> Layout:
    """Return a layout with the generator's size, mine count and start. The text `key` decides where its mines lie."""
    rows, cols, mine_count = generator.rows, generator.cols, generator.mines
    first_click = generator.first_click if generator.start is None else "opening"
    order = random_order(key, rows * cols, mine_count + _SPARE_COUNTS[first_click])
    layout = Layout(rows, cols, order[:mine_count], None, first_click, order[mine_count:])
    if generator.start is None:
        return layout
    return Layout(rows, cols, layout.mines_after(generator.start), generator.start)


@lru_cache(maxsize=256)  # Every controller of a tournament asks for the same boards.
def _no_guess_layout(generator: Generator, index: int, hardest: "Reasoning | None") -> Layout:
    """Draw random candidates for this index until one needs no guess, and return that one."""
    from minesweep_cli.layouts.no_guess import first_without_guess  # Other runs never load the solver.

    key = f"no-guess {generator.rows} {generator.cols} {generator.mines} {generator.seed} {index}"
    candidates = (_random_layout(generator, f"{key} {attempt}") for attempt in count())
    return first_without_guess(candidates, index, hardest)


def random_order(key: str, size: int, wanted: int) -> tuple[int, ...]:
    """Return the first `wanted` cells of a Fisher–Yates shuffle of `range(size)`, seeded by the text `key`.

    The random numbers come from SHAKE-128. It gives the same stream on every Python and platform, and one board
    reveals nothing about the next.
    """
    wanted = min(wanted, size)
    stream = shake_128(key.encode()).digest(8 * wanted)
    if kernel:
        shuffled: tuple[int, ...] = kernel.shuffled(stream, size)
        return shuffled
    draws = struct.unpack(f"<{wanted}Q", stream)
    # Only the places whose cell has changed are stored, so the cost does not grow with the size of the board.
    swapped: dict[int, int] = {}
    order = []
    for place, draw in enumerate(draws):
        pick = place + draw % (size - place)
        order.append(swapped.get(pick, pick))
        swapped[pick] = swapped.get(place, place)
    return tuple(order)
