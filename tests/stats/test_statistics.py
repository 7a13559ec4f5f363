import random
from fractions import Fraction
from math import comb, erfc, log, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.stats.paired import PairedTest, holm, mcnemar, wilson
from minesweep_cli.stats.sequential import SequentialTest


# From SciPy 1.17.1 and statsmodels 0.15.0.
@pytest.mark.parametrize(
    ("wins", "games", "low", "high"),
    [(0, 20, 0, 0.161125), (81, 263, 0.255289, 0.366210), (917, 1000, 0.898264, 0.932545), (1000, 1000, 0.996173, 1)],
)
def test_wilson(wins, games, low, high):
    assert wilson(wins / games, games) == pytest.approx((low, high), abs=1e-6)


@pytest.mark.parametrize(
    ("first", "second", "p"), [(0, 0, 1), (3, 9, 0.14599609375), (25, 45, 0.02246289549), (480, 560, 0.01425907910)]
)
def test_mcnemar(first, second, p):
    assert mcnemar(first, second) == mcnemar(second, first) == pytest.approx(p, rel=1e-9)


@given(st.integers(0, 600), st.integers(0, 600))
def test_mcnemar_is_the_exact_binomial_sum(first, second):
    tosses = first + second
    tail = Fraction(sum(comb(tosses, heads) for heads in range(min(first, second) + 1)), 2**tosses)
    assert mcnemar(first, second) == pytest.approx(float(min(1, 2 * tail)), rel=1e-14, abs=0)


def test_mcnemar_at_a_million_games_meets_the_normal_limit():
    assert mcnemar(499_000, 501_000) == pytest.approx(erfc(1999 / 1000 / sqrt(2)), rel=1e-5)
    assert mcnemar(100_000, 900_000) == 0


def duel(only_first, only_second, layouts):
    result = PairedTest()
    for gain, count in ((-1, only_first), (1, only_second), (0, layouts - only_first - only_second)):
        result.add(gain, count)
    return result


def test_bonett_price_adds_one_to_each_kind_of_disagreement():
    half = 1.959964 * sqrt((4 / 100 + 10 / 100 - (6 / 100) ** 2) / 100)
    assert duel(3, 9, 98).interval == pytest.approx((0.06 - half, 0.06 + half))
    assert duel(0, 1, 1).interval[1] == 1


def test_the_games_that_would_settle_it_do_so_about_four_times_in_five():
    needed, rng = duel(10, 15, 200).layouts_to_settle, random.Random(1)
    samples = (rng.choices("abc", (10, 15, 175), k=needed) for _ in range(400))
    assert 0.75 < sum(mcnemar(each.count("a"), each.count("b")) < 0.05 for each in samples) / 400 < 0.88
    assert duel(4, 4, 200).layouts_to_settle is None


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert holm([0.04, 0.01, 0.02]) == [True, True, True]
    assert holm([0.04, 0.01, 0.03]) == [False, True, False]


def run_sequential(gains, margin):
    test = SequentialTest(margin)
    return next((n, test.verdict) for n, gain in enumerate(gains, 1) if test.add(gain))


def test_identical_controllers_end_the_sequential_test():
    layouts, verdict = run_sequential([0] * 1000, 0.02)
    assert verdict == "inconclusive"
    assert 0 <= layouts - log(0.05 / 0.975) / log(1 - 0.02) < 10


def test_a_gross_difference_ends_it_early():
    assert run_sequential([-1] * 99, 0.02) == (11, "worse")
    assert run_sequential([1] * 99, 0.02) == (11, "better")


@pytest.mark.parametrize(("difference", "least", "most"), [(0, 0, 0.05), (-0.1, 0.9, 1)])
def test_how_often_the_sequential_test_says_worse(difference, least, most):
    rng, weights = random.Random(2), (0.15 - difference / 2, 0.7, 0.15 + difference / 2)
    verdicts = [run_sequential(rng.choices((-1, 0, 1), weights, k=3000), 0.1)[1] for _ in range(200)]
    assert least <= verdicts.count("worse") / 200 <= most


def test_with_repeats_a_steady_and_an_erratic_controller_of_equal_strength_are_not_told_apart():
    rng, alarms = random.Random(3), 0
    for _ in range(200):
        result = PairedTest()
        for _ in range(150):
            result.add((rng.random() < 0.25) - sum(rng.random() < 0.25 for _ in range(10)) / 10)
        alarms += result.p_value < 0.05
    assert alarms <= 10
