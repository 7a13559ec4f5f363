"""Pairs that are tested on demand give the verdicts of the exact test and of Holm's method as it is printed."""

from itertools import combinations, permutations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.paired import ALPHA, PairedTest, holm, mcnemar, quick_mcnemar
from minesweep_cli.stats.pairings import AdjustedScores, Pairings, Rivals


def plain_holm(p_values):
    passed = [False] * len(p_values)
    for place, test in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[test] * (len(p_values) - place) >= ALPHA:
            break
        passed[test] = True
    return passed


def field(rates, seed):
    """Return 25 controllers' win rates by layout. Every fourth controller has missed some layouts."""
    chance, controllers = Random(seed), {}
    for number in range(25):
        weights = [chance.random() for _ in rates]
        indexes = [index for index in range(120) if number % 4 or chance.random() < 0.7]
        controllers[number] = {index: chance.choices(rates, weights)[0] for index in indexes}
    return controllers


def as_bits(by_index):
    return {rate: sum(1 << index for index in by_index if by_index[index] == rate) for rate in set(by_index.values())}


@given(st.lists(st.sampled_from([0.0, 0.001, 0.005, 0.01, 0.0125, 0.025, 0.05]) | st.floats(0, 0.06), max_size=12))
def test_holm_agrees_with_a_plain_sort(p_values):
    assert holm(p_values) == plain_holm(p_values)


@pytest.mark.parametrize("tosses", [0, 1, 2, 7, 60, 1001, 20_000])
def test_the_quick_p_value_is_the_exact_one_to_nine_digits(tosses):
    for first in {*range(0, tosses + 1, tosses // 50 + 1), tosses // 2}:
        exact = mcnemar(first, tosses - first)
        assert quick_mcnemar(first, tosses - first) == pytest.approx(exact, rel=1e-9, abs=1e-300)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["once", "repeated", "adjusted"])
def test_leads_are_those_of_testing_each_pair_layout_by_layout(kind, seed):
    rates = field([0.0, 1.0] if kind == "once" else [0.0, 1 / 3, 2 / 3, 1.0], seed)
    tests = {}
    for first, second in combinations(rates, 2):
        gains = [rates[second][index] - rate for index, rate in rates[first].items() if index in rates[second]]
        paired = PairedTest()
        for gain in gains:
            paired.add(gain)
        tests[first, second] = Mean.of(gains).p_value if kind == "adjusted" else paired.p_value, paired.difference
    passed = plain_holm([p_value for p_value, _ in tests.values()])
    leads = {pair if tests[pair][1] < 0 else pair[::-1] for pair, is_real in zip(tests, passed, strict=True) if is_real}

    adjusted = {number: AdjustedScores.of(own) for number, own in rates.items()} if kind == "adjusted" else None
    pairings = Pairings({number: as_bits(own) for number, own in rates.items()}, adjusted)
    assert 0 < len(leads) < len(tests)
    assert {pair for pair in permutations(rates, 2) if pairings.leads(*pair)} == leads


def test_a_controller_is_no_rival_of_its_own_and_one_without_games_has_none():
    pairings = Pairings({0: {1.0: 0b11}, 2: {0.0: 0b11}})
    assert [list(Rivals(pairings, number)) for number in range(3)] == [[2], [], [0]]
    assert [len(Rivals(pairings, number)) for number in range(3)] == [1, 0, 1]
