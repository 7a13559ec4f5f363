"""Any guess is legal, so only wins and single choices can show that the guesses are good."""

import itertools
from collections import Counter
from unittest.mock import patch

import pytest
from helpers import POCKETS

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver import ImpossiblePosition, Solver, guessing, look_ahead, regions
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.deduction import Reasoning, grade
from minesweep_cli.solver.effort import Effort
from minesweep_cli.solver.endgame import perfect_guess
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.pockets import first_pocket
from minesweep_cli.solver.position import OPEN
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
    """The bounds lie a little below the wins of today, so as not to pin every guess."""
    layouts = list(map(boards.layout, range(games)))
    best, safest = (sum(wins(layout, guess) for layout in layouts) for guess in (Solver.best_guess, least_likely))
    assert best >= least
    assert best >= safest + lead


def small_stuck_positions(count):
    """Return positions from games on a small, dense board, with few enough arrangements to be solved exactly."""
    found = []
    for layout in map(Generator(6, 7, 10, seed=3, first_click="opening").layout, itertools.count()):
        game = Game(layout)
        cells = [(2, 2)]
        while cells and not game.outcome:
            game.play([opening(y * 7 + x) for y, x in cells])
            cells = Solver.from_rows(game.view(), 10).safe_cells()
        if not game.outcome and 30 < Odds(position := stuck(game.view(), 10), Budget()).arrangement_count < 300:
            found.append(position)
        if len(found) == count:
            break
    return found


def test_the_look_ahead_comes_closer_to_perfect_play_than_the_safest_cell_and_the_search_closer_still():
    lost = Counter()
    for position in small_stuck_positions(40):
        odds = Odds(position, Budget())
        cells = {
            "safest": odds.safest(position),
            "one click": guessing.best_guess(position, Budget(), Effort(endgame_arrangements=0)),
            "search": guessing.best_guess(position, Budget(), Effort(endgame_arrangements=0, breadth=12)),
        }
        for name, cell in cells.items():
            lost[name] += (winnable(position) - winnable_after(position, cell)) / odds.arrangement_count
    assert lost["search"] < lost["one click"] < 0.7 * lost["safest"]


def test_a_cell_with_one_possible_count_is_not_guessed_however_well_it_rates():
    position = stuck(["??????2?", "??3?21??"], 6)
    with patch.object(look_ahead, "rating_of", lambda after, odds: 0.9 if after.state[14] == OPEN else 0.1):
        assert guessing.best_guess(position, Budget(), Effort(endgame_arrangements=0)) != 14


def test_an_unavoidable_guess_comes_first():
    position = stuck(["????", "3?4?", "12??"], 5)
    guess = guessing.best_guess(position, Budget(), Effort(endgame_arrangements=0))
    assert guess == unavoidable_guess(position)
    assert winnable_after(position, guess) == winnable(position)


@pytest.mark.parametrize("rows", POCKETS)
def test_a_closed_pocket_is_played_perfectly_before_the_board_is_an_endgame(rows):
    position = stuck(rows, 13)
    assert Odds(position, Budget()).arrangement_count > 20 and unavoidable_guess(position) is None
    guess = guessing.best_guess(position, Budget(), Effort(endgame_arrangements=20))
    assert guess in first_pocket(position, Odds(position, Budget()), Budget(), 20).unknown_cells()
    assert winnable_after(position, guess) == winnable(position)


@pytest.mark.parametrize(
    ("rows", "mines"), [(["1???", "????"], 2), (["?1?1?"], 1)], ids=["beside the interior", "varying mines"]
)
def test_a_region_that_the_rest_of_the_board_can_tell_about_is_no_pocket(rows, mines):
    position = Solver.from_rows(rows, mines)._position
    assert first_pocket(position, Odds(position, Budget()), Budget(), 1000) is None


def test_the_endgame_search_wins_all_that_can_be_won():
    position = stuck(["?????", "?????", "?5???", "?3232", "?1000"], 9)
    assert winnable_after(position, guessing.best_guess(position, Budget(), Effort())) == 17  # There are 70 in all.


def test_a_free_corner_is_a_candidate_however_many_kinds_of_cell_come_before_it():
    position = stuck(["1" + "?" * 8, *["?" * 9] * 8], 10)
    assert guessing.best_guess(position, Budget(), Effort(interior_kinds=1)) == 8


def test_past_the_budget_the_look_ahead_falls_back_on_the_safest_cell():
    position = stuck(["?????????", "?2?3?????", *["?" * 9] * 7], 12)
    odds = Odds(position, Budget())
    cell = look_ahead.LookAhead(Effort(), Budget(1)).best_guess(position, odds)
    assert odds.risk(cell) == odds.risk(odds.safest(position))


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


def test_a_misspelt_effort_wins_no_game_even_where_no_guess_is_needed(minesweep):
    done = minesweep("run", "champion:effort=hihg", "--games", 5, "--min-win-rate", 0.01, status=1)
    assert "crash 5" in done.stdout
    assert "effort is 'hihg'; give normal or high" in done.stderr
