"""These tests check the rules of a game, partly against games that were recorded from the 2019 contest's host."""

import json

import pytest
from helpers import DATA
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.game.packing import OFF_BOARD, pack, pack_move, unpack
from minesweep_cli.game.rules import Game
from minesweep_cli.game.view import View

TRACES = list(map(json.loads, (DATA / "rule_traces.jsonl").read_text().splitlines()))


def opening(cell):
    return cell << 1


def flagging(cell):
    return cell << 1 | 1


def sign_of(cell):
    """Return the character that `Game.view` should have for a controller's Cell."""
    if cell.use_flag:
        return "F"
    return str(cell.mine_count_hint) if cell.is_revealed else "?"


@pytest.mark.parametrize("trace", TRACES)
def test_games_recorded_from_the_contest_host(trace):
    rows, cols = trace["rows"], trace["cols"]
    game = Game(Layout(rows, cols, tuple(y * cols + x for y, x in trace["mines"])))
    for move in trace["moves"]:
        assert game.outcome is None
        game.play([pack_move(*move, rows, cols)])
    assert game.outcome is not None
    assert (game.outcome == "won") == trace["won"]
    assert game.ignored == trace["ignored"]
    assert len(game.played) == len(trace["moves"]) - trace["ignored"]
    assert game.view() == trace["view"]


@st.composite
def layouts(draw):
    rows, cols = draw(st.integers(1, 7)), draw(st.integers(2, 7))
    mines = draw(st.sets(st.integers(0, rows * cols - 1), min_size=1, max_size=min(8, rows * cols - 1)))
    return Layout(rows, cols, tuple(mines))


@given(st.integers(1, 6), st.integers(1, 6))
def test_neighbours_are_the_cells_one_king_move_away(rows, cols):
    for cell in range(rows * cols):
        y, x = divmod(cell, cols)
        near = [c for c in range(rows * cols) if max(abs(c // cols - y), abs(c % cols - x)) == 1]
        assert neighbours(rows, cols, cell) == near


@given(layouts(), st.randoms())
def test_opening_every_safe_cell_in_any_order_wins(layout, random):
    safe = [cell for cell in range(layout.rows * layout.cols) if cell not in layout.mines]
    random.shuffle(safe)
    game = Game(layout)
    game.play(map(opening, safe))
    assert (game.outcome, game.ignored) == ("won", 0)


@given(layouts(), st.lists(st.lists(st.integers(-3, 100), max_size=3), max_size=30))
def test_the_changes_alone_keep_a_controllers_view_true(layout, answers):
    game = Game(layout)
    view = View(layout.rows, layout.cols, len(layout.mines))
    for moves in answers:
        game.play(moves)
        grid = view.update(unpack(pack(game.changes)))
        assert ["".join(map(sign_of, row)) for row in grid] == game.view()
    again = Game(layout)
    again.play(game.played)
    assert (again.view(), again.outcome) == (game.view(), game.outcome)


def test_a_flooded_flag_stays_spent_and_wrong():
    game = Game(Layout(1, 7, (3, 5)))
    game.play([flagging(0), opening(1)])
    assert game.view() == ["001????"]
    game.play([flagging(3)])
    assert game.outcome == "wrong_flags"


def test_a_list_skips_what_it_opened_itself_but_not_what_was_open_before():
    game = Game(Layout(1, 7, (3, 5)))
    game.play([opening(0), opening(1), flagging(2)])
    assert (len(game.played), game.ignored) == (1, 0)
    game.play([opening(1), flagging(3), flagging(3), OFF_BOARD])
    assert (len(game.played), game.ignored) == (2, 3)


@pytest.mark.parametrize(("side", "limit"), [(9, 1000), (40, 1600)])
def test_only_ignored_moves_in_a_row_stall(side, limit):
    game = Game(Layout(side, side, (0, 1)))
    game.play([OFF_BOARD] * (limit - 1) + [flagging(0)] + [OFF_BOARD] * (limit - 1))
    assert game.outcome is None
    game.play([OFF_BOARD] * 5)
    assert (game.outcome, game.ignored) == ("stalled", 2 * limit - 1)


def test_the_start_is_no_move_and_may_win():
    game = Game(Layout(1, 3, (2,), start=0))
    assert (game.outcome, game.played) == ("won", [])


def test_only_a_first_move_that_opens_is_protected():
    layout = Layout(1, 5, (0, 4), first_click="safe", spares=(2,))
    protected, flagged = Game(layout), Game(layout)
    protected.play([OFF_BOARD, opening(0)])
    assert (protected.outcome, protected.mines) == (None, (4, 2))
    flagged.play([flagging(4), opening(0)])
    assert flagged.outcome == "mine"


def test_the_largest_board_floods_without_recursion():
    game = Game(Layout(1000, 1000, (0,)))
    game.play([opening(999_999)])
    assert (game.outcome, len(game.changes)) == ("won", 999_999)
