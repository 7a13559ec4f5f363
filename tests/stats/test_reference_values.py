"""These tests use figures worked out apart from our code: by arithmetic, or with SciPy 1.17.1 where they say so."""

from itertools import cycle, islice

import pytest

from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.stats.paired import PairedTest, wilson
from minesweep_cli.stats.pairings import Pairings
from minesweep_cli.stats.sequential import SequentialTest
from minesweep_cli.verdicts.score import ScoreKeeper


def paired(layouts_by_gain):
    result = PairedTest()
    for gain, layouts in layouts_by_gain.items():
        result.add(gain, layouts)
    return result


def score(repeat, won=(), lost=()):
    """Return the score of won and lost games that took these numbers of seconds."""
    blank = GameRecord._make([0] * len(GameRecord._fields))
    result = ScoreKeeper(repeat, Copies())
    result.add([blank._replace(outcome="won", seconds=seconds) for seconds in won])
    result.add([blank._replace(outcome="mine", seconds=seconds) for seconds in lost])
    return result.score()


def test_no_games_allow_any_win_rate():
    assert wilson(0, 0) == (0, 1)


@pytest.mark.parametrize("sign", [1, -1])
def test_leads_of_unequal_size_count_as_whole_tosses_rounded_towards_a_draw(sign):
    """Leads that sum to 10 and 2, with squares that sum to 8.5, are worth 14.1 and 2.8 tosses of a coin.

    Those round to 14 and 3, and 17 tosses can fall at least that unevenly in 834 ways for each side.
    """
    result = paired({sign: 5, sign / 2: 10, -sign / 2: 4, 0: 21})
    assert result.difference == pytest.approx(sign * 8 / 40)
    assert result.p_value == pytest.approx(2 * (1 + 17 + 136 + 680) / 2**17)


def test_the_games_to_settle_are_more_than_those_played():
    assert paired({1: 40, -1: 5, 0: 5}).layouts_to_settle == 51


# SciPy's `minimize_scalar` gave each likelihood. The evidence was weighed after every gain and every tenth layout.
@pytest.mark.parametrize(
    ("pattern", "margin", "layouts", "verdict"),
    [
        ([1, -1, 1, 0, 0, 0, -1, 1, 0, 0], 0.02, 561, "better"),
        ([-1, 1, -1, 0, 0, 0, 1, -1, 0, 0], 0.05, 471, "worse"),
        ([0.5, -0.25, 0, 0.25, -0.25], 0.05, 231, "better"),
        ([1, 0, 0], 0.3, 16, "better"),
        ([1, -1, 0, 0], 0.1, 300, "inconclusive"),
        ([1, -1] * 4 + [1] + [0] * 31, 0.1, 280, "inconclusive"),
    ],
)
def test_where_the_sequential_test_stops(pattern, margin, layouts, verdict):
    test = SequentialTest(margin)
    assert list(map(test.add, islice(cycle(pattern), layouts))) == [None] * (layouts - 1) + [verdict]


def test_each_controller_sees_a_pairing_from_its_own_side():
    pairings = Pairings({0: {1.0: 0b01111, 0.0: 0b10000}, 1: {1.0: 0b10001, 0.0: 0b01110}})
    ours, theirs = pairings.test(0, 1), pairings.test(1, 0)
    assert (ours.only_first, ours.only_second, ours.difference) == (3, 1, -0.4)
    assert (theirs.only_first, theirs.only_second, theirs.difference) == (1, 3, 0.4)


def test_times_are_interpolated_between_won_games_alone():
    result = score(1, won=[8, 1, 4, 2], lost=[0.001, 0.002, 3])
    assert [result.won_seconds(q) for q in (0, 0.5, 0.95, 1)] == pytest.approx([1, 3, 7.4, 8], rel=0.002)


def test_a_layout_counts_once_in_an_interval_even_if_its_repeats_are_not_all_played():
    # SciPy gives this interval for 3 wins in 3 games.
    assert score(2, won=[1] * 5).interval == score(2, won=[1] * 6).interval == pytest.approx((0.438503, 1), abs=1e-6)
