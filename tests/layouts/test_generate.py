"""Generated boards are uniform, keep their promises, and never change."""

from collections import Counter
from math import comb, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.layouts.generate import Generator


def test_a_seed_keeps_its_meaning():
    assert Generator(9, 9, 10, 1).layout(0) == Layout(9, 9, (58, 2, 24, 36, 5, 7, 23, 25, 15, 39), None, "safe", (0,))
    assert Generator(9, 9, 10, 7, start=40).layout(999).mines == (64, 13, 38, 63, 35, 78, 22, 68, 59, 72)
    assert Generator(4, 30, 5, -3, None, "opening").layout(99_999_999) == Layout(
        4, 30, (76, 117, 1, 66, 82), None, "opening", (68, 64, 35, 29, 55, 62, 80, 46, 42)
    )


@pytest.mark.parametrize(
    ("start", "first_click", "free"),
    [(None, "any", 12), (None, "safe", 11), (None, "opening", 8), (0, "safe", 8)],
)
def test_every_allowed_board_is_as_likely(start, first_click, free):
    generator, boards = Generator(3, 4, 2, 5, start, first_click), comb(free, 2)
    seen = Counter(frozenset(generator.layout(index).mines_after(0)) for index in range(100 * boards))
    assert len(seen) == boards
    chi_square = sum((times - 100) ** 2 / 100 for times in seen.values())
    assert chi_square < boards + 4 * sqrt(2 * boards)


@given(st.integers(1, 6), st.integers(1, 6), st.sampled_from(["any", "safe", "opening", "start"]), st.data())
def test_the_first_cell_is_kept_clear_at_any_density(rows, cols, mode, data):
    cell = data.draw(st.integers(0, rows * cols - 1))
    empty = Generator(rows, cols, 0, 0, cell) if mode == "start" else Generator(rows, cols, 0, 0, None, mode)
    wanted = data.draw(st.integers(0, empty.most_mines()))
    layout = empty._replace(mines=wanted).layout(data.draw(st.integers(0, 10**8)))
    clear = {"any": set(), "safe": {cell}}.get(mode, {cell, *neighbours(rows, cols, cell)})

    mines = set(layout.mines_after(cell))
    assert len(mines) == wanted
    assert mines <= set(range(rows * cols)) - clear
    assert set(layout.mines) - clear <= mines, "only the mines in the way move"
