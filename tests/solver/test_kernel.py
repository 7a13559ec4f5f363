"""These tests check that the kernel, which is in C, gives the same answers as the Python code, which is the reference.

When the kernel declines a question, the reference answers it, and the two answers are trivially the same. So each test
also asserts that the kernel really did answer.
"""

import ast
import copy
import os
import pickle
import random
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch
from zlib import crc32

import pytest
from helpers import POCKETS, ROOT, timeless
from hypothesis import given, settings
from hypothesis import strategies as st

from minesweep_cli.controllers.identity import SOLVER_VERSION
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_by, opening, pack, pack_move
from minesweep_cli.game.record import DamagedRecord, GameId
from minesweep_cli.game.rules import Game
from minesweep_cli.game.view import View
from minesweep_cli.kernel import kernel
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver import BudgetExceeded, Solver, deduction, risks, solver
from minesweep_cli.solver.budget import DEFAULT_BUDGET
from minesweep_cli.solver.effort import EFFORTS

pytestmark = pytest.mark.skipif(os.environ.get("MINESWEEP_SOLVER") == "python", reason="the kernel is switched off")
UNCOMPILED = os.environ | {"MINESWEEP_SOLVER": "python"}
GAME_ID = GameId(0, 1, "", "")
# This maps each question of Solver to the kernel's method that must be asked first.
QUESTIONS = {
    "probabilities": "probabilities",
    "safe_cells": "proven_cells",
    "mine_cells": "proven_cells",
    "some_safe_cells": "some_safe_cells",
    "best_guess": "some_safe_cells",
}
# A controller that begins with these lines crashes if the kernel declines, unless the kernel is switched off.
NO_FALLING_BACK = """
import os
import minesweep_cli.solver.solver
if os.environ.get("MINESWEEP_SOLVER") != "python":
    minesweep_cli.solver.solver.Position = None
"""


class Spy:
    """Stands in for the kernel, or for one of its solvers, and records which functions answered and which declined."""

    def __init__(self, real, answered, declined):
        self._real = real
        self.answered = answered
        self.declined = declined

    def __getattr__(self, name):
        def call(*arguments):
            result = getattr(self._real, name)(*arguments)
            if name == "Solver":
                return Spy(result, self.answered, self.declined)
            if result is None:
                self.declined.add(name)
            else:
                self.answered.add(name)
            return result

        return call

    def assert_answered(self, *names):
        """Assert that the kernel's functions with these names have answered, and that none has declined."""
        assert self.declined == set()
        assert self.answered >= set(names)


@contextmanager
def kernel_replaced_by(stand_in):
    """Replace the kernel in every module that has imported it, and set aside the guesses that the solver remembers."""
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            is_ours = name.startswith("minesweep_cli.") and name != "minesweep_cli.kernel"
            if is_ours and vars(module).get("kernel") is kernel:
                stack.enter_context(patch.object(module, "kernel", stand_in))
        stack.enter_context(patch.object(solver, "_early_guesses", {}))
        yield stand_in


def spying():
    return kernel_replaced_by(Spy(kernel, set(), set()))


class Refusal(NamedTuple):
    """Holds an error that a question raised, in a form that can be compared."""

    kind: type
    message: str


def ask_both(question):
    """Call `question` with the kernel and without it. Return the two answers in that order, and the kernel's Spy."""

    def answer():
        try:
            return question()
        except (BudgetExceeded, ValueError) as error:  # ImpossiblePosition is a ValueError.
            return Refusal(type(error), str(error))

    with spying() as spy:
        compiled = answer()
    with kernel_replaced_by(None):
        reference = answer()
    return compiled, reference, spy


@st.composite
def games(draw, with_mistakes=False):
    """Draw a game in which random safe cells were opened. With mistakes, it may also have flags, or end on a mine."""
    rows, cols = draw(st.integers(1, 9)), draw(st.integers(3, 12))
    chance = random.Random(draw(st.integers()))
    first_click = draw(st.sampled_from(["any", "safe"]))
    mines = max(1, int(rows * cols * chance.uniform(0.05, 0.35)))
    game = Game(Generator(rows, cols, mines, chance.randrange(999), first_click=first_click).layout(0))
    for cell in chance.sample(range(rows * cols), chance.randrange(rows * cols // 2 + 1)):
        if cell not in game.mines or (with_mistakes and chance.random() < 0.2):
            use_flag = with_mistakes and chance.random() < 0.1
            game.play([pack_move(use_flag, *divmod(cell, cols), rows, cols)])
    return game


def test_the_kernel_was_built(minesweep):
    assert kernel, "a C compiler is needed"
    assert kernel.Solver(1, 2, 1).probabilities(DEFAULT_BUDGET) == [[0.5, 0.5]]
    assert "compiled solver" in minesweep("--version").stdout
    assert "Python solver" in minesweep("--version", env=UNCOMPILED).stdout


def test_the_stub_lists_exactly_the_kernels_functions():
    stub = ast.parse((ROOT / "minesweep_cli/kernel/__init__.pyi").read_text(encoding="utf-8"))
    listed = {
        node.name: {member.name for member in node.body if isinstance(member, ast.FunctionDef)}
        for node in stub.body
        if isinstance(node, ast.ClassDef)
    }
    if sys.platform == "win32" or sys.byteorder == "big":
        listed["Kernel"] -= {"take_turns", "pack_moves", "serve"}
    assert listed["Kernel"] == {name for name in dir(kernel) if not name.startswith("_")}
    assert listed["KernelSolver"] == {name for name in dir(kernel.Solver) if not name.startswith("_")}


@settings(max_examples=300)
@given(games(), st.sampled_from([0, 0, 0, -1, 2]), st.sampled_from([DEFAULT_BUDGET, DEFAULT_BUDGET, 30, 300, 3000]))
def test_every_answer_is_the_references(game, extra_mines, budget):
    mines = max(0, len(game.mines) + extra_mines)
    for question, kernel_method in QUESTIONS.items():

        def ask(question=question):
            return getattr(Solver.from_rows(game.view(), mines, budget=budget), question)()

        compiled, reference, spy = ask_both(ask)
        assert compiled == reference
        # The kernel leaves every error to the reference. It may also count more steps, and so decline a tight budget.
        if budget == DEFAULT_BUDGET and not isinstance(reference, Refusal):
            spy.assert_answered(kernel_method)


@pytest.mark.parametrize("effort", EFFORTS)
@settings(max_examples=150)
@given(games())
def test_the_look_ahead_guesses_alike(effort, game):
    mine_count = len(game.mines)
    while not game.outcome and (safe := Solver.from_rows(game.view(), mine_count).safe_cells()):
        game.play([opening(y * game.layout.cols + x) for y, x in safe])
    # With a short endgame, the look-ahead makes most of the guesses.
    with patch.dict(EFFORTS, {effort: EFFORTS[effort]._replace(endgame_arrangements=50)}):
        compiled, reference, spy = ask_both(lambda: Solver.from_rows(game.view(), mine_count).best_guess(effort))
    assert compiled == reference
    if not game.outcome:
        spy.assert_answered("best_guess")


@pytest.mark.parametrize(
    ("effort", "board", "games", "checksum"),
    [
        ("normal", (16, 30, 99), 1500, 2636009678),
        ("normal", (60, 60, 780), 30, 3241209868),
        ("high", (16, 30, 99), 200, 183216921),
        ("high", (30, 30, 215), 30, 3637334967),
    ],
)
def test_the_choices_are_those_of_this_solver_version(effort, board, games, checksum):
    """Results files and the measured win rates hold for these choices. After changing any, raise SOLVER_VERSION."""
    found = 0
    for layout in map(Generator(*board, seed=1).layout, range(games)):
        game, view, player = Game(layout), View(*board), Solver(*board)
        while not game.outcome:
            moves = player.safe_moves(view.update(game.changes)) or [(False, *player.best_guess(effort))]
            game.play([opening(y * layout.cols + x) for _, y, x in moves])
        found = crc32(game.packed_moves(), found)
    assert (SOLVER_VERSION, found) == (2, checksum)


@pytest.mark.parametrize("rows", POCKETS)
def test_a_pocket_is_played_alike(rows):
    with patch.dict(EFFORTS, normal=EFFORTS["normal"]._replace(endgame_arrangements=20)):
        compiled, reference, spy = ask_both(lambda: Solver.from_rows(rows, 13).best_guess())
    assert compiled == reference
    spy.assert_answered("best_guess")


@given(games(), st.sampled_from([0, 0, 0, -1, 2]), st.sampled_from([DEFAULT_BUDGET, DEFAULT_BUDGET, 10, 100]))
def test_the_safe_moves_are_the_references(game, extra_mines, budget):
    rows, cols, mines = game.layout.rows, game.layout.cols, max(0, len(game.mines) + extra_mines)
    changes = [cell << 4 | int(sign) for cell, sign in enumerate("".join(game.view())) if sign != "?"]
    grid = View(rows, cols, mines).update(changes)
    compiled, reference, spy = ask_both(lambda: Solver(rows, cols, mines, budget=budget).safe_moves(grid))
    assert compiled == reference
    if budget == DEFAULT_BUDGET and not extra_mines:
        spy.assert_answered("safe_moves")
        provably_safe = Solver.from_rows(game.view(), mines).safe_cells()
        assert bool(compiled) == bool(provably_safe)
        assert set(compiled) <= {(False, y, x) for y, x in provably_safe}


def test_an_update_reads_cells_that_a_controller_has_changed_or_replaced():
    grid = View(2, 3, 1).update([0 << 4 | 0, 1 << 4 | 0, 3 << 4 | 0])
    vars(grid[0][1])["mine_count_hint"] = 1
    grid[1][0] = SimpleNamespace(idx=3, mine_count_hint=0)
    grid.changed[0] = [-2, 0]
    compiled, reference, spy = ask_both(lambda: Solver(2, 3, 1).safe_moves(grid))
    assert compiled == reference == [(False, 1, 1)]
    spy.assert_answered("safe_moves")


@given(games(with_mistakes=True), st.integers(0, 2))
def test_the_risks_of_a_game_are_the_references(game, given_count):
    given_cells = [cell for cell in opened_by(game.played)[:given_count] if cell not in game.mines]
    if given_cells:  # The game's first clicks become cells that the referee opens.
        played, start = game.played, game.layout.start
        game = Game(Layout(game.layout.rows, game.layout.cols, game.mines, start, opened=tuple(given_cells)))
        game.play(played)
    game.outcome = game.outcome or "resigned"
    (guesses, died), (expected, expected_died), spy = ask_both(lambda: risks.guesses_in(game.record(GAME_ID)))
    assert died == expected_died
    assert [(guess.click, guess.risk) for guess in guesses] == [(guess.click, guess.risk) for guess in expected]
    assert [guess.bits for guess in guesses] == pytest.approx([guess.bits for guess in expected])
    spy.assert_answered("guesses")


@pytest.mark.parametrize(
    "damage", [{"mines": pack([99])}, {"played": pack([198])}, {"start": 99}, {"opened": pack(range(9))}]
)
def test_a_damaged_game_is_refused(damage):
    game = Game(Generator(3, 3, 1, 1).layout(0))
    game.outcome = "resigned"
    record = game.record(GAME_ID)
    with spying() as spy:
        risks.guesses_in(record)
        spy.assert_answered("guesses")
        with pytest.raises(DamagedRecord):
            risks.guesses_in(record._replace(**damage))
        assert spy.declined == {"guesses"}


@pytest.mark.parametrize(("no_guess", "used"), [(False, ["shuffled"]), (True, ["shuffled", "grade"])])
def test_every_seed_keeps_its_boards(no_guess, used):
    shapes = [Generator(*shape, seed=5, no_guess=no_guess) for shape in ((9, 9, 10), (9, 9, 18), (16, 30, 99))]
    compiled, reference, spy = ask_both(lambda: [shape.layout(index) for shape in shapes for index in range(8)])
    assert compiled == reference
    spy.assert_answered(*used)


def test_layouts_get_the_same_verdicts():
    layouts = [Generator(9, 9, 12, seed=1, start=40).layout(index) for index in range(200)]
    compiled, reference, spy = ask_both(lambda: [deduction.verdict_on(layout) for layout in layouts])
    assert compiled == reference
    assert {verdict.hardest for verdict in compiled} == {None, *deduction.Reasoning}
    spy.assert_answered("grade")


def test_both_builds_play_the_same_games(minesweep):
    for name in ("champion", "exact"):
        source = (ROOT / "controllers" / name / "minesweeper_controller.py").read_text(encoding="utf-8")
        minesweep.bot(f"my_{name}", NO_FALLING_BACK + source)
    command = ("tournament", "my_champion", "my_exact", "--layouts", "beginner", "--layouts", "expert", "--games", 25)
    compiled = minesweep.json(*command, "--per-game")
    assert {game["outcome"] for game in compiled["games"]} == {"won", "mine"}
    assert timeless(compiled) == timeless(minesweep.json(*command, "--per-game", env=UNCOMPILED))


def test_nothing_overflows_on_the_largest_board():
    rows = ["1" + "?" * 999] + ["?" * 1000] * 999
    with spying() as spy:
        chances = Solver.from_rows(rows, 200_000).probabilities()
    assert chances[0][1] == pytest.approx(1 / 3, abs=1e-12)
    assert chances[999][999] == pytest.approx(199_999 / 999_996, abs=1e-12)
    spy.assert_answered("probabilities")


def test_a_solver_can_be_copied_and_pickled():
    with spying() as spy:
        original = Solver.from_rows(["01???", "12???", "?????"], 4)
        for twin in (copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
            assert twin.probabilities() == original.probabilities()
    spy.assert_answered("knowledge", "probabilities")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_ctrl_c_stops_a_long_count():
    """This needs its own process. In pytest's, a library's callback could swallow the interrupt, and hang the test."""
    script = """if True:
        import signal
        from minesweep_cli.solver import Solver
        rows = ["".join("3" if y % 2 and x % 2 else "?" for x in range(41)) for y in range(41)]
        solver = Solver.from_rows(rows, 500, budget=10**12)
        # Python calls a handler once for all waiting signals. Three calls show that the kernel checks while it counts.
        calls = []
        def interrupt_at_the_third_call(number, frame):
            if frame.f_code is Solver.probabilities.__code__:
                calls.append(number)
            if len(calls) == 3:
                signal.setitimer(signal.ITIMER_REAL, 0)
                raise KeyboardInterrupt
        signal.signal(signal.SIGALRM, interrupt_at_the_third_call)
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        solver.probabilities()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=30)
    assert done.stderr.endswith("KeyboardInterrupt\n")
    assert "self._kernel.probabilities(" in done.stderr
