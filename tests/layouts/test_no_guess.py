"""No-guess boards are uniform, need no guess, never change, and are given up on where hopeless."""

import subprocess
import sys
from collections import Counter
from itertools import combinations
from math import sqrt
from pathlib import Path

import pytest

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.layouts import no_guess
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.reading import read_text
from minesweep_cli.layouts.suite import refuse_hopeless
from minesweep_cli.solver import deduction
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.deduction import grade, has_coin_toss


def suite_of(text):
    return read_text(text, Path("a.yaml")).suite


def every_layout(rows, cols, mines):
    free = set(range(1, rows * cols)) - set(neighbours(rows, cols, 0))
    return [Layout(rows, cols, cells, 0) for cells in combinations(sorted(free), mines)]


def test_a_seed_keeps_its_meaning():
    assert Generator(9, 9, 10, 1, no_guess=True).layout(0).mines == (35, 11, 19, 55, 18, 12, 52, 78, 13, 71)
    assert Generator(9, 9, 20, -3, start=0, no_guess=True).layout(99_999_999).mines[:8] == (
        14,
        62,
        56,
        29,
        79,
        3,
        67,
        34,
    )
    assert Generator(16, 30, 99, 7, no_guess=True).layout(2).mines[:8] == (50, 76, 131, 233, 230, 458, 179, 189)


def test_every_board_that_takes_reasoning_and_no_guess_is_as_likely():
    grades = {frozenset(layout.mines): grade(layout) for layout in every_layout(3, 5, 2)}
    allowed = {mines for mines, found in grades.items() if found.no_guess and found.game.played}
    assert len(allowed) < sum(found.no_guess for found in grades.values()) < len(grades)
    generator = Generator(3, 5, 2, 5, start=0, no_guess=True)
    seen = Counter(frozenset(generator.layout(index).mines) for index in range(100 * len(allowed)))
    assert set(seen) == allowed
    assert sum((times - 100) ** 2 / 100 for times in seen.values()) < len(allowed) + 4 * sqrt(2 * len(allowed))


@pytest.mark.parametrize("size", [(1, 8, 3), (8, 1, 3), (2, 6, 3), (4, 4, 5), (5, 4, 4), (3, 5, 7)])
def test_the_quick_rejection_never_takes_a_no_guess_board(size):
    rejected = list(filter(has_coin_toss, every_layout(*size)))
    assert rejected
    assert not any(grade(layout).no_guess for layout in rejected)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("generate: {no_guess: true, rows: 6}", 31),
        ("generate: {}\nno-guess: yes", 40),
        ("generate: {no_guess: true}\nstart: [0, 1]", 1),
        ("first_click: any\nlayouts:\n- generate: {no_guess: true}", 40),
    ],
)
def test_the_start_is_the_centre_unless_given(text, start):
    [(_, layout)] = suite_of(text).layouts()
    assert (layout.start, grade(layout).no_guess) == (start, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("generate: {no_guess: true}\nfirst_click: safe", ":2: .*first_click and no_guess exclude each other"),
        ("generate: {no_guess: maybe}", ":1: .*true or false"),
        ("mines: []\nno_guess: true", ":2: .*belongs to generate"),
        ("no_guess: true\nlayouts:\n- generate: {}", ":1: .*move it into each generate"),
        ("generate: {no_guess: true, mines: 73}", ":1: .*at most 72 mines"),
        ("\ngenerate: {no_guess: true, mines: 55}", ':2: layout "a": no-guess board 1 of 9×9/55: .*use fewer mines'),
        ("generate: {no_guess: true, mines: 0}", ":1: .*the start alone wins"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_its_line(text, message, monkeypatch):
    monkeypatch.setattr(no_guess, "MAX_WORK", 20_000)
    with pytest.raises(InputError, match=f"^a.yaml{message}"):
        refuse_hopeless([suite_of(text)])


def test_a_candidate_past_the_budget_is_an_error_not_a_rejection(monkeypatch):
    monkeypatch.setattr(deduction, "Budget", lambda: Budget(1))
    with pytest.raises(InputError, match="too hard for the solver"):
        Generator(16, 30, 99, 404, no_guess=True).layout(0)


def test_a_board_denser_than_expert_is_found_and_remembered():
    generator = Generator(16, 30, 115, 1, no_guess=True)
    assert grade(generator.layout(0)).no_guess
    assert generator.layout(0) is generator.layout(0)


def test_generate_gives_the_boards_of_a_no_guess_entry(minesweep):
    printed = suite_of(minesweep("layouts", "generate", "--no-guess", "--count", 3, "--seed", 8).stdout)
    entry = suite_of("generate: {count: 3, seed: 8, no_guess: true}")
    assert [(b.grid(), b.start) for _, b in printed.layouts()] == [(b.grid(), b.start) for _, b in entry.layouts()]


def test_a_hopeless_generate_prints_nothing(minesweep):
    done = minesweep("layouts", "generate", "--no-guess", "--mines", 55, status=2)
    assert done.stdout == ""
    assert "use fewer mines" in done.stderr


def test_other_boards_do_not_load_the_solver():
    code = """
import sys
from minesweep_cli.layouts.finding import find_suites
next(find_suites("beginner")[0].layouts())
print("minesweep_cli.solver" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
