"""Any guess is legal, so only wins and single choices can show that the guesses are good."""

import pytest

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver import ImpossiblePosition, Solver, guessing, regions
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.deduction import Reasoning, grade
from minesweep_cli.solver.endgame import perfect_guess
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.tosses import unavoidable_guess


def least_likely(solver):
    """Return the cell that is least likely to be a mine, which is how the controller `exact` guesses."""
    rows = solver.probabilities()
    risks = {(y, x): risk for y, row in enumerate(rows) for x, risk in enumerate(row) if risk is not None}
    return min(risks, key=risks.get)


def wins(layout, guess):
    """Tell whether a player wins the layout by opening safe cells, and `guess(solver)` when there are none."""
    game = Game(layout)
    solver = Solver(layout.rows, layout.cols, len(layout.mines))
    game.play([opening(0)])
    while not game.outcome:
        solver._position.see(opened_cells(game.changes))
        game.play([opening(y * layout.cols + x) for y, x in solver.some_safe_cells() or [guess(solver)]])
    return game.outcome == "won"


def stuck(rows, mines):
    """Return the solver's Position for rows in which no cell is provably safe."""
    solver = Solver.from_rows(rows, mines)
    assert not solver.safe_cells()
    return solver._position


def winnable(position):
    """Return in how many of the position's arrangements of mines perfect play wins."""
    return perfect_guess(position, Odds(position, Budget()), Budget()).wins


def winnable_after(position, cell):
    """Return in how many of the position's arrangements a player wins who opens this cell and then plays perfectly."""
    total = 0
    for count in range(9):
        then = position.copy()
        try:
            then.see([(cell, count)])
            total += winnable(then)
        except ImpossiblePosition:
            continue
    return total


@pytest.mark.parametrize(
    ("boards", "games", "least", "lead"),
    [(Generator(16, 16, 40, seed=2), 200, 150, 6), (Generator(9, 9, 16, seed=1), 300, 195, 12)],
    ids=["intermediate", "small and dense"],
)
def test_the_best_guess_wins_more_than_the_safest_cell(boards, games, least, lead):
    """The best guess wins by 156 to 144, and by 204 to 183. The bounds are lower, so as not to pin every guess."""
    layouts = list(map(boards.layout, range(games)))
    best, safest = (sum(wins(layout, guess) for layout in layouts) for guess in (Solver.best_guess, least_likely))
    assert best >= least
    assert best >= safest + lead


# In each position, guessing without the named idea picks the given cell, and so wins in fewer arrangements.
LOOK_AHEAD = {
    "equally safe cells tell unequal amounts": (["??210", "2??10", "??210"], 3, (0, 0)),
    "the best candidate is kept": (["?3???", "2????", "?????"], 4, (1, 1)),
    "a count weighs as much as it is likely": (["????", "????", "??2?", "??1?"], 3, (0, 0)),
    "a cell with one possible count is avoided": (["??????2?", "??3?21??"], 6, (1, 6)),
    "known mines add to a count": (["122??", "?3???", "13???", "023??", "01?3?"], 9, (3, 4)),
    "cells that one clue proves safe count": (["?????", "122??", "0012?", "001??", "001??"], 5, (4, 4)),
    "being stuck has a cost": (["?11??", "?????", "?????", "?1?2?"], 5, (3, 0)),
    "the second safest cell matters": (["01???", "23???", "??2??"], 5, (0, 4)),
    "a riskier interior cell is considered": (["?2???2", "?????2"], 5, (0, 0)),
    "an unavoidable guess comes first": (["????", "3?4?", "12??"], 5, (2, 3)),
}


@pytest.mark.parametrize(("rows", "mines", "tempting"), LOOK_AHEAD.values(), ids=LOOK_AHEAD)
def test_without_the_endgame_search_the_guess_is_still_that_of_perfect_play(rows, mines, tempting):
    position = stuck(rows, mines)
    guess = guessing.best_guess(position, Budget(), guessing.Effort(endgame_arrangements=0))
    assert winnable_after(position, guess) == winnable(position)
    assert winnable_after(position, tempting[0] * position.cols + tempting[1]) < winnable(position)


def test_the_endgame_search_wins_arrangements_that_the_look_ahead_would_lose():
    position = stuck(["?????", "?????", "?5???", "?3232", "?1000"], 9)
    guess = guessing.best_guess(position, Budget(), guessing.Effort())
    assert winnable_after(position, guess) == 17  # There are 70 arrangements, and the look-ahead's guess wins 15.


def test_where_no_cell_can_tell_anything_the_guess_is_the_safest():
    solver = Solver.from_rows(["2???21", "????2?"], 6)
    assert solver.best_guess() in [(0, 3), (1, 3)]


def test_a_chain_of_coin_tosses_is_unavoidable():
    position = stuck(["0001?", "12232", "?????", "12221"], 4)
    assert unavoidable_guess(position) in position.unknown_cells()


@pytest.mark.parametrize(("side", "mines"), [(30, 180), (110, 2400)])
def test_a_long_frontier_does_not_crowd_out_the_safest_cells(side, mines):
    rows = ["?3?" * 6 + "?" * (side - 18), *["?" * side] * (side - 3), "?1".ljust(side, "?"), "?" * side]
    solver = Solver.from_rows(rows, mines)
    y, x = solver.best_guess()
    assert solver.probabilities()[y][x] == 1 / 8


def test_a_remembered_early_guess_is_for_its_own_clues():
    mild, severe = (Solver.from_rows(["?" * 9, f"?{count}".ljust(9, "?"), *["?" * 9] * 7], 10) for count in (1, 7))
    assert max(mild.best_guess()) <= 2 < max(severe.best_guess())


def test_a_rough_guess_judges_a_cell_by_its_worst_clue():
    """Column 2 is beside both clues."""
    assert Solver.from_rows(["?????", "?5?1?", "?????"], 6).rough_guess()[1] in (3, 4)
    assert Solver.from_rows(["?????", "?1?5?", "?????"], 6).rough_guess()[1] in (0, 1)


def test_a_remembered_region_costs_what_it_did_the_first_time():
    regions._solved.clear()
    first, second = Budget(), Budget()
    for budget in (first, second):
        Odds(Solver.from_rows(["?????", "?2?3?", "?????"], 4)._position, budget)
    assert first.left == second.left < first.steps


def test_a_layout_is_graded_by_its_hardest_step():
    """This layout's first and last steps need one clue each, and the step between them needs several."""
    graded = grade(Layout(4, 4, (3, 10, 15), 0))
    assert (graded.no_guess, graded.hardest) == (True, Reasoning.SEVERAL_CELLS)
