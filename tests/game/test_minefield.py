"""These tests check that the kernel's Minefield does exactly what its Python twin does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.minefield import Minefield
from minesweep_cli.game.packing import ALL_UNCOVERED, OFF_BOARD, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.kernel import kernel

pytestmark = pytest.mark.skipif(not kernel, reason="the kernel is switched off")


def all_of(field):
    attributes = ("layout", "mines", "outcome", "played", "ignored", "changes", "safe_left", "stall_limit")
    attributes += ("ignored_in_a_row", "floods_win", "checks_flags")
    return [getattr(field, name) for name in attributes], field.signs(), field.packed_moves()


def random_layout(chance):
    rows, cols = chance.randint(1, 9), chance.randint(2, 17)
    cells = chance.sample(range(rows * cols), rows * cols)
    mine_count = chance.randint(1, 1 + rows * cols // chance.choice([3, 10]))
    mines, safe = tuple(cells[:mine_count]), tuple(cells[mine_count:])
    if safe and chance.random() < 0.3:
        return Layout(rows, cols, mines, start=chance.choice([None, safe[0]]), opened=safe[: chance.randrange(4)])
    return Layout(rows, cols, mines, first_click=chance.choice(["any", "safe", "opening"]), spares=safe[:9])


def random_move(chance, field):
    """Return a move that is usually sound, so that games get far."""
    cell = chance.randrange(field.layout.rows * field.layout.cols)
    kind = chance.random()
    if kind < 0.06:
        return chance.choice([OFF_BOARD, ALL_UNCOVERED, -3, 2 * len(field.signs()), 2**32, 2**70, -(2**70)])
    is_mistake = kind > 0.97 or not field.played
    return opening(cell) | ((cell in field.mines) != (is_mistake and chance.random() < 0.5))


def test_a_game_uses_the_kernel():
    assert issubclass(Game, kernel.Minefield)


@settings(max_examples=600)
@given(st.randoms(use_true_random=True), st.booleans(), st.booleans(), st.sampled_from([3, 20, 1000]))
def test_every_answer_has_the_same_effect(chance, floods_win, checks_flags, stall_limit):
    layout = random_layout(chance)
    compiled, reference = (
        twin(layout, floods_win, checks_flags, stall_limit) for twin in (kernel.Minefield, Minefield)
    )
    assert all_of(compiled) == all_of(reference)
    for _ in range(80):
        moves = [random_move(chance, reference) for _ in range(chance.randrange(7))]
        compiled.play(iter(moves))
        reference.play(iter(moves))
        assert all_of(compiled) == all_of(reference)


def test_one_turn_may_flag_nearly_every_cell_and_then_flood_it():
    layout = Layout(30, 30, tuple(range(450)))
    moves = [opening(cell) | 1 for cell in range(450, 899)] + [opening(899)]
    compiled, reference = kernel.Minefield(layout, True, False, 9), Minefield(layout, True, False, 9)
    compiled.play(moves)
    reference.play(moves)
    assert all_of(compiled) == all_of(reference)
    assert len(compiled.changes) == 899


def test_a_stall_limit_may_be_any_size():
    game = Game(Layout(1, 2, (0,)), max_ignored=10**30)
    game.play([OFF_BOARD] * 3)
    assert (game.outcome, game.ignored) == (None, 3)


@pytest.mark.parametrize("layout", [Layout(2, 2, (4,)), Layout(2, 2, (0,), start=4), Layout(2, 2, (0,), opened=(9,))])
def test_a_cell_off_the_board_is_an_error(layout):
    for twin in (kernel.Minefield, Minefield):
        with pytest.raises(IndexError):
            twin(layout, True, False, 9).play([opening(1)])
