"""These tests check the statistics against published values, and check their error rates by simulation."""

import random
from fractions import Fraction
from math import comb, erfc, log, sqrt

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from minesweep_cli.stats.paired import PairedTest, holm, mcnemar, wilson
from minesweep_cli.stats.sequential import SequentialTest, in_order
from minesweep_cli.stats.standings import time_lead


# The expected values in this test and the next come from SciPy 1.17.1 and statsmodels 0.15.0.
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
    needed = duel(10, 15, 200).layouts_to_settle
    rng = random.Random(1)
    samples = (rng.choices("abc", (10, 15, 175), k=needed) for _ in range(400))
    assert 0.75 < sum(mcnemar(each.count("a"), each.count("b")) < 0.05 for each in samples) / 400 < 0.88
    assert duel(4, 4, 200).layouts_to_settle is None


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert holm([0.04, 0.01, 0.02]) == [True, True, True]
    assert holm([0.04, 0.01, 0.03]) == [False, True, False]


def run_sequential(gains, margin):
    """Return after how many of these gains the sequential test ends, and its verdict."""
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
    rng = random.Random(2)
    weights = (0.15 - difference / 2, 0.7, 0.15 + difference / 2)
    verdicts = [run_sequential(rng.choices((-1, 0, 1), weights, k=3000), 0.1)[1] for _ in range(200)]
    assert least <= verdicts.count("worse") / 200 <= most


def test_with_repeats_a_steady_and_an_erratic_controller_of_equal_strength_are_not_told_apart():
    rng = random.Random(3)
    alarms = 0
    for _ in range(200):
        result = PairedTest()
        for _ in range(150):
            result.add((rng.random() < 0.25) - sum(rng.random() < 0.25 for _ in range(10)) / 10)
        alarms += result.p_value < 0.05
    assert alarms <= 10


@given(
    st.lists(st.tuples(st.sampled_from([-1, -0.5, -0.02, 0, 0.1, 0.34, 1]), st.integers(1, 40)), min_size=1, max_size=5)
)
@example([(1, 5), (0, 25)])
@example([(0.1, 20), (0.2, 5), (0, 5)])
@settings(max_examples=500)
def test_the_interval_leaves_out_zero_exactly_when_p_is_small(gains):
    result = PairedTest()
    for gain, layouts in gains:
        result.add(gain, layouts)
    low, high = result.interval
    assert (low > 0 or high < 0) == (result.p_value < 0.05)
    assert -1 <= low <= result.difference + 1e-9 and result.difference - 1e-9 <= high <= 1


@pytest.mark.parametrize(
    ("layouts", "repeat", "kinds"),
    [
        (30, 1, [(0.5, 0.6)]),
        (30, 1, [(1, 1)] * 5 + [(0, 1)]),
        (10, 1, [(0.1, 0.9)]),
        (300, 1, [(1, 1)] * 20 + [(0.3, 0.7)]),
        (30, 50, [(0.5, 0.6)]),
        (30, 10, [(0.2, 0.4), (1, 1), (0.9, 0.8), (0, 1)]),
    ],
)
def test_the_interval_covers_the_true_difference(layouts, repeat, kinds):
    """Each layout is of a random kind, which gives both controllers' chances on it."""
    rng = random.Random(4)
    truth = sum(second - first for first, second in kinds) / len(kinds)
    covered = 0
    for _ in range(400):
        result = PairedTest()
        for first, second in rng.choices(kinds, k=layouts):
            result.add(sum((rng.random() < second) - (rng.random() < first) for _ in range(repeat)) / repeat)
        covered += result.interval[0] <= truth <= result.interval[1]
    assert covered >= 0.93 * 400


@pytest.mark.parametrize("batches", [1, 2, 8, 40])
def test_equal_controllers_whose_batches_share_their_noise_get_no_lead_in_time(batches):
    rng = random.Random(5)

    def lead(ratio):
        of_process = rng.gauss(0, 0.1)
        noise = [of_process + rng.gauss(0, 0.3) for _ in range(batches)]
        return time_lead([(log(ratio) + noise[n % batches] + rng.gauss(0, 0.3), n % batches, n) for n in range(120)])

    assert sum(bool(lead(1)) for _ in range(200)) <= 10
    assert {lead(73) for _ in range(50)} == {1} and {lead(1 / 73) for _ in range(50)} == {-1}


def test_a_lead_in_time_must_reach_the_least_ratio_however_sure_it_is():
    assert [time_lead([(log(ratio), n, n) for n in range(1000)]) for ratio in (1.2, 1.3)] == [0, 1]


def test_the_order_of_a_sequential_test_never_changes():
    assert list(in_order([(0, 4, True), (4, 6, False)])) == [2, 3, 4, 1, 0, 5]
