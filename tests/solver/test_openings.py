"""The bundled solver bots begin by the rule, and follow the book."""

import pytest
from helpers import sql

from minesweep_cli.game.packing import unpack, unpack_move
from minesweep_cli.solver import Solver
from minesweep_cli.solver.tables import BOOK_FILE, read_table


@pytest.mark.parametrize(
    ("board", "cell"),
    [
        ((8, 8, 10), (2, 2)),
        ((9, 9, 10), (2, 2)),
        ((16, 16, 40), (2, 2)),
        ((16, 30, 99), (3, 3)),
        ((30, 16, 99), (3, 3)),
        ((1, 30, 9), (0, 3)),
        ((4, 2, 1), (1, 0)),
    ],
)
def test_only_a_first_click_that_opens_an_area_leaves_the_corner(board, cell):
    solver = Solver(*board)
    assert solver.first_click("opening") == cell
    assert solver.first_click("safe") == solver.first_click("any") == (0, 0)


@pytest.mark.parametrize(("rule", "cell"), [("safe", [0, 0]), ("opening", [3, 3])])
def test_the_solver_bots_choose_their_first_click_by_the_rule(minesweep, rule, cell):
    options = "--layouts", "expert", "--games", 2, "--first-click", rule, "--out", "r.db"
    minesweep("tournament", "champion", "exact", *options)
    games = sql(minesweep.folder / "r.db", "SELECT played FROM games")
    assert [unpack_move(unpack(played)[0], 30) for [played] in games] == [(False, *cell)] * 4


@pytest.mark.parametrize("effort", ["normal", "high"])
def test_every_guess_of_the_book_is_played(effort):
    lines = read_table(BOOK_FILE)
    assert lines
    for rows, cols, mines, guess, *opened in lines:
        counts = dict(zip(opened[::2], opened[1::2], strict=True))
        position = ["".join(str(counts.get(y * cols + x, "?")) for x in range(cols)) for y in range(rows)]
        assert Solver.from_rows(position, mines).best_guess(effort) == divmod(guess, cols)


def test_a_misspelt_rule_is_refused():
    with pytest.raises(ValueError, match=r"rule is 'Opening'; give mines\.first_click"):
        Solver(9, 9, 10).first_click("Opening")
