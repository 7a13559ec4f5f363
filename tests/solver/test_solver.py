"""These tests hold the solver's answers against recorded ones, and against plain enumeration of small positions."""

import json
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations

import pytest
from helpers import DATA
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from minesweep_cli.game.layout import neighbours
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver import BudgetExceeded, ImpossiblePosition, Solver
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.endgame import perfect_guess, perfect_wins
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.sampling import Sampler
from minesweep_cli.solver.tosses import unavoidable_guess

REFERENCE = list(map(json.loads, (DATA / "probabilities.jsonl").read_text().splitlines()))


def flat(rows):
    return [cell for row in rows for cell in row]


def rows_showing(rows, cols, mines, opened):
    """Return the position in which the `opened` cells of a board with these mines are open."""
    text = "".join(
        str(len(mines.intersection(neighbours(rows, cols, cell)))) if cell in opened else "?"
        for cell in range(rows * cols)
    )
    return [text[at : at + cols] for at in range(0, len(text), cols)]


def fitting_arrangements(rows, total):
    """Return every set of `total` mines that fits the position, found by trying them all."""
    text = "".join(rows)
    size = (len(rows), len(rows[0]))
    clues = [(set(neighbours(*size, cell)), int(shown)) for cell, shown in enumerate(text) if shown != "?"]
    hidden = [cell for cell, shown in enumerate(text) if shown == "?"]
    arrangements = map(frozenset, combinations(hidden, total))
    return [mines for mines in arrangements if all(len(mines & around) == count for around, count in clues)]


@st.composite
def positions(draw, most=5):
    """Draw a position that is small enough to enumerate, with its number of mines."""
    rng = random.Random(draw(st.integers(0, 10**9)))
    rows, cols = rng.randint(1, most - 1), rng.randint(2, most)
    cells = rng.sample(range(rows * cols), rows * cols)
    total = rng.randint(1, min(6, len(cells) - 1))
    opened = cells[total:][: rng.randint(max(0, len(cells) - 15), (len(cells) - total + 1) // 2 + 1)]
    return rows_showing(rows, cols, set(cells[:total]), set(opened)), total


@pytest.mark.parametrize("case", REFERENCE)
def test_reference_probabilities(case):
    solver = Solver.from_rows(case["rows"], case["mines"])
    assert flat(solver.probabilities()) == pytest.approx(flat(case["p"]), abs=1e-9)
    assert solver.safe_cells() == [(y, x) for y, row in enumerate(case["p"]) for x, p in enumerate(row) if p == 0]


@settings(max_examples=400)
@given(positions(), st.sampled_from([0, 0, 0, -1, 1]), st.integers(0, 60))
def test_counting_agrees_with_enumeration_on_true_and_false_positions(position, error, altered):
    """`error` makes the mine total wrong, and `altered` picks a clue to lower by one."""
    rows, total = position
    total += error
    cols = len(rows[0])
    text = "".join(rows)
    if altered < len(text) and text[altered] in "1234":
        text = f"{text[:altered]}{int(text[altered]) - 1}{text[altered + 1 :]}"
        rows = [text[at : at + cols] for at in range(0, len(text), cols)]
    arrangements = fitting_arrangements(rows, total)
    if not arrangements:
        with pytest.raises(ImpossiblePosition):
            Solver.from_rows(rows, total).probabilities()
        return
    expected = [
        sum(cell in mines for mines in arrangements) / len(arrangements) if shown == "?" else None
        for cell, shown in enumerate(text)
    ]
    solver = Solver.from_rows(rows, total)
    assert flat(solver.probabilities()) == expected
    assert Odds(solver._position, Budget()).arrangement_count == len(arrangements)
    assert bool(solver.some_safe_cells()) == (0 in expected)
    assert solver.safe_cells() == [divmod(cell, cols) for cell, p in enumerate(expected) if p == 0]
    assert solver.mine_cells() == [divmod(cell, cols) for cell, p in enumerate(expected) if p == 1]


@given(positions(most=4))
def test_endgame_search_and_coin_tosses_agree_with_a_plain_game_tree(position):
    rows, total = position
    size = (len(rows), len(rows[0]))
    arrangements = frozenset(fitting_arrangements(rows, total))
    assume(1 < len(arrangements) < 60)

    def wins_after(alive, cell):
        parts = {}
        for mines in alive:
            if cell not in mines:
                parts.setdefault(len(mines.intersection(neighbours(*size, cell))), set()).add(mines)
        return sum(wins(frozenset(part)) for part in parts.values() if part != alive)

    @cache
    def wins(alive):
        return 1 if len(alive) == 1 else max(wins_after(alive, cell) for cell in range(size[0] * size[1]))

    solver = Solver.from_rows(rows, total)
    has_safe_cells = bool(solver.safe_cells())
    known = solver._position
    hidden = [cell for cell, shown in enumerate("".join(rows)) if shown == "?"]
    # Opening a safe cell that tells nothing changes nothing.
    is_safe = {cell: all(cell not in mines for mines in arrangements) for cell in hidden}
    by_cell = {cell: wins(arrangements) if is_safe[cell] else wins_after(arrangements, cell) for cell in hidden}
    best = perfect_wins(known, Odds(known, Budget()), Budget(), count=3)
    assert best.items() <= by_cell.items()
    assert list(best.values()) == sorted(filter(None, by_cell.values()), reverse=True)[:3]
    if has_safe_cells:
        return
    assert perfect_guess(known, Odds(known, Budget()), Budget()).wins == wins(arrangements)
    assert wins_after(arrangements, solver.best_guess()[0] * size[1] + solver.best_guess()[1]) == wins(arrangements)
    if (toss := unavoidable_guess(known)) is not None:
        assert wins_after(arrangements, toss) == wins(arrangements)


class EveryPick:
    """Stands in for `Random`, and follows one path through a draw's choices, whose chance it works out."""

    def __init__(self, path):
        self.path, self.options, self.chance = path, [], Fraction(1)

    def randrange(self, stop):
        step = len(self.options)
        self.options.append(stop)
        self.chance /= stop
        return self.path[step] if step < len(self.path) else 0

    def sample(self, cells, count):
        subsets = list(combinations(cells, count))
        return list(subsets[self.randrange(len(subsets))])


@settings(max_examples=60)
@given(positions(most=4))
@example((["?1?1??1?1??1?1?"], 5))  # These three regions each hold one mine or two.
def test_every_arrangement_is_sampled_with_exactly_the_same_chance(position):
    rows, total = position
    arrangements = fitting_arrangements(rows, total)
    assume(len(arrangements) < 40)
    sampler = Sampler(Solver.from_rows(rows, total)._position, Budget())
    chances, paths = Counter(), [[]]
    while paths:
        pick = EveryPick(paths.pop())
        chances[frozenset(sampler.draw(pick))] += pick.chance
        taken = pick.path + [0] * (len(pick.options) - len(pick.path))
        for step in range(len(pick.path), len(pick.options)):
            paths += [[*taken[:step], other] for other in range(1, pick.options[step])]
        assume(len(paths) < 3000)
    assert chances == dict.fromkeys(arrangements, Fraction(1, len(arrangements)))


@pytest.mark.parametrize("case", REFERENCE[::6])
def test_samples_fit_the_position_and_its_probabilities(case):
    solver = Solver.from_rows(case["rows"], case["mines"])
    layouts = solver.sample(300, seed=1)
    size = len(case["rows"]), len(case["rows"][0])
    opened = {cell for cell, shown in enumerate("".join(case["rows"])) if shown.isdigit()}
    for mines in layouts:
        assert len(set(mines)) == case["mines"]
        assert rows_showing(*size, {y * size[1] + x for y, x in mines}, opened) == case["rows"]
    seen = Counter(cell for mines in layouts for cell in mines)
    for cell, risk in enumerate(flat(solver.probabilities())):
        risk = risk or 0
        assert abs(seen[divmod(cell, size[1])] - 300 * risk) <= 5 * (300 * risk * (1 - risk)) ** 0.5 + (0 < risk < 1)


def test_samples_depend_on_the_position_and_the_seed_alone():
    rows = ["?1????2?", "????????", "??3???1?"]
    asked_before = Solver.from_rows(rows, 7)
    asked_before.best_guess()
    asked_before.rough_guess()  # This moves the position from the kernel to the Python solver.
    layouts = Solver.from_rows(rows, 7).sample(5, seed=3)
    assert layouts == asked_before.sample(5, seed=3) != asked_before.sample(5, seed=4)
    assert layouts[0] == sorted(layouts[0]) and asked_before.sample(0) == []
    random.seed(1)
    unseeded = asked_before.sample(5)
    random.seed(1)
    assert unseeded == asked_before.sample(5) != asked_before.sample(5)
    with pytest.raises(ValueError, match="count is -1"):
        asked_before.sample(-1)
    with pytest.raises(ImpossiblePosition):
        Solver.from_rows(["1?", "??"], 2).sample(1)


@pytest.mark.parametrize(
    ("rows", "total", "clues"),
    [
        (["4?", "??"], 3, [(0, 0)]),
        (["1?", "2?"], 2, [(0, 0), (1, 0)]),
        (["????", "?1??", "?6??", "????"], 6, [(1, 1), (2, 1)]),
        (["1?", "??"], 2, [None]),
        (["3?", "??"], 2, [None]),
    ],
)
def test_an_impossible_position_names_a_clashing_clue_where_there_is_one(rows, total, clues):
    with pytest.raises(ImpossiblePosition) as raised:
        Solver.from_rows(rows, total).probabilities()
    assert raised.value.clue in clues


def test_flags_are_not_trusted():
    assert Solver.from_rows(["1F", "??"], 1).probabilities() == [[None, 1 / 3], [1 / 3, 1 / 3]]


def test_a_tangle_is_refused_every_time_and_still_gets_a_rough_guess():
    opened = {y * 41 + x for y in range(1, 41, 2) for x in range(1, 41, 2)}
    mines = set(random.Random(1).sample(sorted(set(range(41 * 41)) - opened), 600))
    solver = Solver.from_rows(rows_showing(41, 41, mines, opened), 600, budget=200_000)
    for _ in range(2):
        with pytest.raises(BudgetExceeded, match="200,000 steps"):
            solver.probabilities()
    y, x = solver.rough_guess()
    assert y * 41 + x not in opened


def test_a_large_board_with_hundreds_of_regions_fits_the_budget():
    mines = set(Generator(200, 200, 500, seed=1).layout(0).mines)
    opened = set(random.Random(2).sample(range(40_000), 6000)) - mines
    chances = flat(Solver.from_rows(rows_showing(200, 200, mines, opened), 500).probabilities())
    assert sum(filter(None, chances)) == pytest.approx(500)
    assert all(chances[mine] for mine in mines)
