"""A view may use its cells again in the next game, but a controller must never be able to tell."""

import copy
import weakref

import pytest

from minesweep_cli.game.cell import Cell
from minesweep_cli.game.packing import FLAG
from minesweep_cli.game.view import Grid, View
from minesweep_cli.kernel import kernel


class OwnCell(Cell):
    pass


def played_view():
    view = View(2, 3, 1)
    view.update([0 << 4 | 1, 4 << 4 | FLAG, 5 << 4 | 0])
    return view


def all_of(grid):
    return type(grid), vars(grid), [[(type(cell), vars(cell)) for cell in row] for row in grid]


@pytest.mark.parametrize(
    "change",
    [
        "pass",
        "cell.idx, cell.use_flag, cell.is_revealed, cell.mine_count_hint = 'abcd'",
        "cell.note = None",
        "vars(cell)['note'] = None",
        "cell.__dict__ = dict(vars(cell), note=None)",
        "del cell.idx",
        "del cell.mine_count_hint; cell.note = None",
        "cell.use_flag = grid[0][0]",
        "cell.__class__ = OwnCell",
        "grid.reverse(); grid[0].clear(); grid.note = grid.rows = None",
    ],
)
def test_nothing_that_a_controller_changes_reaches_the_next_game(change):
    view = played_view()
    names = {"grid": view.grid, "cell": view.grid[1][2], "OwnCell": OwnCell}
    exec(change, names)
    names.clear()
    view.new_game(2, 3, 2, "safe")
    assert all_of(view.grid) == all_of(Grid(2, 3, 2, "safe"))


@pytest.mark.parametrize("part", [lambda grid: grid, lambda grid: grid[1], lambda grid: grid[1][2]])
def test_what_a_controller_keeps_stays_as_its_game_left_it(part):
    view = played_view()
    kept = part(view.grid)
    view.new_game(2, 3, 1, "any")
    view.update([5 << 4 | 3])
    assert repr(kept) == repr(part(played_view().grid))


def test_a_cells_dictionary_that_a_controller_keeps_is_no_part_of_the_next_game():
    view = played_view()
    attributes = vars(view.grid[1][2])
    before = copy.copy(attributes)
    view.new_game(2, 3, 1, "any")
    attributes["note"] = None
    assert all_of(view.grid) == all_of(Grid(2, 3, 1))
    assert attributes == before | {"note": None}


def test_a_weak_table_of_cells_forgets_them_after_their_game():
    view = played_view()
    notes = weakref.WeakKeyDictionary({view.grid[1][2]: "a mine"})
    view.new_game(2, 3, 1, "any")
    assert not notes


@pytest.mark.parametrize(("rows", "cols"), [(3, 2), (1, 1), (4, 4)])
def test_the_next_board_may_have_another_shape(rows, cols):
    view = played_view()
    view.new_game(rows, cols, 1, None)
    assert all_of(view.grid) == all_of(Grid(rows, cols, 1, None))
    assert view.update([rows * cols - 1 << 4]).changed == [(rows - 1, cols - 1)]


@pytest.mark.skipif(not kernel, reason="needs the kernel")
def test_cells_that_a_controller_only_read_are_used_again():
    view = played_view()
    ids = list(map(id, view.cells))
    view.new_game(2, 3, 1, "any")
    assert list(map(id, view.cells)) == ids
