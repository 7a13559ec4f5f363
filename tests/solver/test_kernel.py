"""The compiled kernel must give what the Python reference gives."""

import copy
import os
import pickle
import random
import subprocess
import sys
from contextlib import contextmanager
from itertools import combinations, product
from unittest.mock import patch

import pytest
from helpers import timeless
from hypothesis import given, settings
from hypothesis import strategies as st

from minesweep_cli.game import rules
from minesweep_cli.game.packing import opening, pack
from minesweep_cli.game.record import DamagedRecord, GameId
from minesweep_cli.game.rules import Game
from minesweep_cli.kernel import kernel
from minesweep_cli.layouts import generate
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver import BudgetExceeded, ImpossiblePosition, Solver, deduction, guessing, risks, solver
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.guessing import EFFORTS
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position

pytestmark = pytest.mark.skipif(os.environ.get("MINESWEEP_SOLVER") == "python", reason="the kernel is switched off")
UNCOMPILED = os.environ | {"MINESWEEP_SOLVER": "python"}


@contextmanager
def uncompiled():
    with (
        patch.multiple(solver, kernel=None, _early_guesses={}),
        patch.object(deduction, "kernel", None),
        patch.object(risks, "kernel", None),
        patch.object(rules, "kernel", None),
        patch.object(generate, "kernel", None),
    ):
        yield


def both(question):
    def answer():
        try:
            return question()
        except (ImpossiblePosition, BudgetExceeded, ValueError) as error:
            return type(error), str(error)

    with uncompiled():
        reference = answer()
    return answer(), reference


@st.composite
def games(draw, ends=False):
    """Some random safe cells opened; with `ends`, perhaps flags too, and then a mine."""
    rows, cols, chance = draw(st.integers(1, 9)), draw(st.integers(3, 12)), random.Random(draw(st.integers()))
    first_click = draw(st.sampled_from(["any", "safe"]))
    mines = max(1, int(rows * cols * chance.uniform(0.05, 0.35)))
    game = Game(Generator(rows, cols, mines, chance.randrange(999), first_click=first_click).layout(0))
    for cell in chance.sample(range(rows * cols), chance.randrange(rows * cols // 2 + 1)):
        if cell not in game.mines or (ends and chance.random() < 0.2):
            game.play([opening(cell) | (ends and chance.random() < 0.1)])
    return game


def test_the_kernel_was_built(minesweep):
    assert kernel, "a C compiler is needed"
    assert "compiled solver" in minesweep("--version").stdout
    assert "Python solver" in minesweep("--version", env=UNCOMPILED).stdout


@settings(max_examples=300)
@given(games(), st.sampled_from([0, 0, 0, -1, 2]), st.sampled_from([3_000_000, 3_000_000, 30, 300, 3000]))
def test_every_answer_is_the_references(game, error, budget):
    for question in ("probabilities", "safe_cells", "mine_cells", "some_safe_cells", "best_guess"):

        def ask(question=question):
            return getattr(Solver.from_rows(game.view(), max(0, len(game.mines) + error), budget=budget), question)()

        compiled, reference = both(ask)
        assert compiled == reference


@settings(max_examples=150)
@given(games())
def test_the_high_effort_guesses_alike(game):
    quick = {"high": EFFORTS["high"]._replace(endgame_layouts=50)}  # the look-ahead is what differs
    with patch.dict(EFFORTS, quick):
        compiled, reference = both(lambda: Solver.from_rows(game.view(), len(game.mines)).best_guess("high"))
    assert compiled == reference


def test_the_high_effort_weighs_coin_tosses_as_listing_every_layout_does():
    position = Position(3, 4, 4)
    candidates = [0, 2, 5]
    bonuses = guessing._toss_bonuses(position, Odds(position, Budget()), candidates, Budget(), EFFORTS["high"])
    layouts = [set(mines) for mines in combinations(range(12), 4)]

    def has_toss(mines, cell):
        """How many of the toss shapes that hold the cell this layout has, as one of their two ways."""
        found = 0
        for y, x, shape in product(range(3), range(4), guessing._TOSSES):
            own, safe, around = (
                [(y + dy) * 4 + x + dx for dy, dx in part if 0 <= y + dy < 3 and 0 <= x + dx < 4] for part in shape
            )
            fits = len(own + safe) == 2 * len(shape[0]) and len(around) <= 3 and cell in own + safe + around
            found += fits and mines >= {*own, *around} and mines.isdisjoint(safe)
        return found

    expected = {cell: 1 + sum(has_toss(mines, cell) for mines in layouts) / len(layouts) for cell in candidates}
    assert bonuses == pytest.approx(expected) and min(bonuses.values()) > 1


@given(games(ends=True))
def test_the_risks_of_a_game_are_the_references(game):
    game.outcome = game.outcome or "resigned"
    (guesses, died), (expected, expected_died) = both(lambda: risks.guesses_in(game.record(GameId(0, 1, "", ""))))
    assert ([risk for risk, _ in guesses], died) == ([risk for risk, _ in expected], expected_died)
    assert [bits for _, bits in guesses] == pytest.approx([bits for _, bits in expected])


@given(games(ends=True))
def test_floods_open_the_same_cells_in_the_same_order(game):
    def replayed():
        again = Game(game.layout)
        return [again.play([move]) or again.changes for move in game.played], again.view(), again.outcome

    compiled, reference = both(replayed)
    assert compiled == reference


@pytest.mark.parametrize("damage", [{"mines": pack([99])}, {"played": pack([198])}, {"start": 99}])
def test_a_damaged_game_is_refused(damage):
    game = Game(Generator(3, 3, 1, 1).layout(0))
    game.outcome = "resigned"
    with pytest.raises(DamagedRecord):
        risks.guesses_in(game.record(GameId(0, 1, "", ""))._replace(**damage))


@pytest.mark.parametrize("no_guess", [False, True])
def test_every_seed_keeps_its_boards(no_guess):
    shapes = [Generator(*shape, seed=5, no_guess=no_guess) for shape in ((9, 9, 10), (9, 9, 18), (16, 30, 99))]
    compiled, reference = both(lambda: [shape.layout(index) for shape in shapes for index in range(8)])
    assert compiled == reference


def test_both_builds_play_the_same_games(minesweep):
    command = ("tournament", "champion", "exact", "--layouts", "beginner", "--layouts", "expert", "--games", 25)
    compiled, reference = (minesweep.json(*command, "--per-game", env=env) for env in (None, UNCOMPILED))
    assert timeless(compiled) == timeless(reference)


def test_nothing_overflows_on_the_largest_board():
    rows = ["1" + "?" * 999] + ["?" * 1000] * 999
    chances = Solver.from_rows(rows, 200_000).probabilities()
    assert chances[0][1] == pytest.approx(1 / 3, abs=1e-12)
    assert chances[999][999] == pytest.approx(199_999 / 999_996, abs=1e-12)


def test_a_solver_can_be_copied_and_pickled():
    original = Solver.from_rows(["01???", "12???", "?????"], 4)
    for twin in (copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
        assert twin.probabilities() == original.probabilities()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_ctrl_c_stops_a_long_count():
    """In a process of its own: here a library's callback could swallow the interrupt, and the count never ends."""
    script = """if True:
        import signal
        from minesweep_cli.solver import Solver
        rows = ["".join("3" if y % 2 and x % 2 else "?" for x in range(41)) for y in range(41)]
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        Solver.from_rows(rows, 500, budget=10**12).probabilities()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=30)
    assert "in probabilities" in done.stderr and done.stderr.endswith("KeyboardInterrupt\n")
