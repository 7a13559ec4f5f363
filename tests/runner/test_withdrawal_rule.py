"""These tests check which layouts are trials and what their outcomes decide, without playing any game."""

import pytest

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import GameId
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.plan import Plan, PlanEntry
from minesweep_cli.layouts.suite import Entry
from minesweep_cli.runner.withdrawal import Withdrawal, trial_indexes


def plan_of(*entries):
    """Return a plan of generated entries, each given as its suite, its boards' width and its number of layouts."""
    placed = []
    index = 0
    for suite, width, total in entries:
        entry = Entry(None, Generator(3, width, 1, seed=index), total)
        placed.append(PlanEntry(first_index=index, offset=0, suite=suite, prefix="", entry=entry))
        index += total
    return Plan(placed, range(index), repeat=1)


def record(index, outcome, suite="a", repeat=1):
    game = Game(Layout(1, 2, (1,)))
    game.outcome = outcome
    return game.record(GameId(index, repeat, suite, str(index + 1)))


def test_a_suite_needs_five_layouts_to_have_trials():
    assert trial_indexes(plan_of(("a", 5, 4), ("b", 5, 5))) == {"b": [4, 5, 6, 7, 8]}


def test_trials_are_spread_over_the_parts_of_a_suite_that_an_update_has_split():
    assert trial_indexes(plan_of(("a", 5, 4), ("b", 5, 3), ("a", 5, 5))) == {"a": [0, 2, 7, 9, 11]}


def test_the_smallest_board_goes_first_in_place_of_the_middle_trial():
    assert trial_indexes(plan_of(("a", 9, 2), ("a", 4, 1), ("a", 9, 18))) == {"a": [2, 0, 5, 15, 20]}


def test_a_run_of_one_layout_has_no_trials_but_a_shard_of_one_layout_has():
    plan = plan_of(("a", 5, 5))
    assert trial_indexes(plan.only("#3")) == {}
    assert trial_indexes(plan.shard(3, 5)) == {"a": [2, 0, 1, 3, 4]}


@pytest.mark.parametrize("outcome", ["won", "mine", "crash", "stalled"])
def test_any_game_that_is_no_timeout_keeps_a_controller_in_the_suite(outcome):
    withdrawal = Withdrawal({"a": [0, 1]})
    withdrawal.add([record(0, "timeout"), record(1, outcome)])
    assert withdrawal.is_decided and not withdrawal.suites


def test_only_the_first_repeat_of_a_trial_layout_is_a_trial():
    withdrawal = Withdrawal({"a": [0, 4]})
    withdrawal.add([record(0, "timeout", repeat=2), record(1, "timeout")])
    assert withdrawal.next_trials() == [0]


def test_a_controller_can_be_withdrawn_from_several_suites():
    withdrawal = Withdrawal({"a": [0], "b": [1], "c": [2]})
    withdrawal.add([record(0, "timeout", "a"), record(1, "timeout", "b")])
    assert (withdrawal.suites, withdrawal.next_trials()) == ({"a", "b"}, [2])
