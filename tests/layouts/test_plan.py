"""These tests check how a run's layouts and games are numbered, also after updates have added layouts."""

from pathlib import Path

import pytest

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.plan import make_plan, strata_of
from minesweep_cli.layouts.selection import Selection, Source
from minesweep_cli.layouts.stages import Stages
from minesweep_cli.layouts.suite import Entry, Suite

WRITTEN = Entry("pocket", Layout(2, 3, (5, 2), opened=(0,)))


def generated(total, seed=1, name=None):
    return Entry(name, Generator(5, 5, 4, seed), total)


def suite(name, *entries, file="suites.yaml"):
    return Suite(name, entries, Path(file))


def selection_of(*suites, stages=None):
    """Return the selection in which each suite is one `--layouts`."""
    sources = [Source(each.name, [each]) for each in suites]
    stages = stages or [[each.total for each in suites]]
    return Selection(sources, games=None, seed=None, seed_is_secret=False, stages=stages)


def games_of(plan):
    return list(plan.draw(range(plan.layout_count * plan.repeat)))


def names_of(plan):
    return [game.id.layout_name for game in games_of(plan)]


TWO_SUITES = suite("a", generated(4)), suite("b", WRITTEN, generated(3, seed=2))
GROWN = selection_of(*TWO_SUITES, stages=[[2, 2], [4, 4]])


def test_games_are_numbered_layout_by_layout():
    plan = make_plan(selection_of(suite("a", generated(2))), repeat=2)
    ids = [(game.id.layout_index, game.id.repeat) for game in games_of(plan)]
    assert ids == [(0, 1), (0, 2), (1, 1), (1, 2)]
    assert [plan.number_of(index, repeat) for index, repeat in ids] == [0, 1, 2, 3]
    assert (plan.games, plan.layout_count) == (4, 2)


def test_an_update_puts_its_layouts_after_the_stored_ones():
    assert names_of(make_plan(GROWN, 1)) == ["a/1", "a/2", "pocket", "b/2", "a/3", "a/4", "b/3", "b/4"]


def test_a_layout_has_the_same_board_and_seed_whether_or_not_the_run_grew():
    new = games_of(make_plan(selection_of(*TWO_SUITES), 1))
    stages = Stages(GROWN.stages)
    for index, game in enumerate(games_of(make_plan(GROWN, 1))):
        twin = new[stages.in_a_new_run(index)]
        assert (game.id.layout_name, game.layout, game.bot_seed_key) == (twin.id.layout_name, *twin[1:])
        assert stages.as_grown(twin.id.layout_index) == index


def test_the_keys_that_seed_controllers_never_change():
    keys = [game.bot_seed_key for game in games_of(make_plan(GROWN, 1))]
    assert keys == [0, 1, 2**32, 2**32 + 1, 2, 3, 2**32 + 2, 2**32 + 3]
    older = make_plan(GROWN._replace(bot_seeds_follow_indexes=True), 1)
    assert [game.bot_seed_key for game in games_of(older)] == list(range(8))


def test_the_digests_that_results_files_hold_never_change():
    assert [digest[:16] for digest in make_plan(GROWN, 1).digests()] == ["d09c4acb25a8d189", "80f681e4c1d02c23"]


def test_the_rule_for_a_first_click_changes_the_digest_only_of_boards_without_a_start():
    def digest(**fields):
        entry = Entry(None, Generator(5, 5, 4, seed=1, **fields), 3)
        return make_plan(selection_of(suite("a", entry)), 1).digests()[0]

    assert digest(first_click="safe") != digest(first_click="any")
    assert digest(first_click="safe", start=0) == digest(first_click="any", start=0)


def test_written_and_no_guess_boards_are_not_uniform():
    no_guess = Entry(None, Generator(5, 5, 4, seed=1, no_guess=True))
    plans = [make_plan(selection_of(suite("a", generated(3), last)), 1) for last in (generated(2), WRITTEN, no_guess)]
    assert [plan.is_uniform for plan in plans] == [True, False, False]


def test_the_spare_boards_for_a_rehearsal_are_not_in_the_run():
    plan = make_plan(selection_of(suite("a", generated(20))), 1)
    own = {game.layout for game in games_of(plan)}
    assert own.isdisjoint(game.layout for game in games_of(plan.with_other_boards()))


def test_one_generator_that_grew_has_the_plan_of_a_new_run():
    grown = selection_of(suite("a", generated(9)), stages=[[2], [5], [9]])
    assert make_plan(grown, 1) == make_plan(selection_of(suite("a", generated(9))), 1)


def test_a_part_of_a_plan_draws_the_same_games_from_fewer_entries():
    plan = make_plan(GROWN, repeat=2)
    numbers = [15, 0, 4, 14, 1]
    part = plan.part_for(numbers)
    assert list(part.draw(numbers)) == list(plan.draw(numbers))
    assert len(part.entries) == 3


def test_shards_take_the_layouts_in_turns():
    plan = make_plan(GROWN, 1)
    assert [list(plan.shard(number, 3).indexes) for number in (1, 2, 3)] == [[0, 3, 6], [1, 4, 7], [2, 5]]


def test_only_finds_each_layout_by_its_number_and_by_its_name():
    plan = make_plan(GROWN, 1)
    for index, name in enumerate(names_of(plan)):
        assert list(plan.only(name).indexes) == list(plan.only(f"#{index + 1}").indexes) == [index]
    assert list(plan.only("b/pocket").indexes) == [2]


@pytest.mark.parametrize("wanted", ["#0", "#9", "a/5", "a/0", "", "a/" + "9" * 5000])
def test_only_refuses_a_layout_that_the_run_lacks(wanted):
    with pytest.raises(InputError, match="this run has no layout"):
        make_plan(GROWN, 1).only(wanted)


def test_suites_of_one_name_from_different_files_are_told_apart():
    plan = make_plan(selection_of(suite("a", WRITTEN), suite("a", WRITTEN, file="other.yaml")), 1)
    assert names_of(plan) == ["a/pocket", "a#2/pocket"]


def test_a_plan_begins_with_a_shorter_plan_of_the_same_boards():
    short, long, other = (
        make_plan(selection_of(suite("a", entry)), 1) for entry in (generated(3), generated(5), generated(3, seed=2))
    )
    assert long.begins_with(short) and short.begins_with(short)
    assert not short.begins_with(long) and not long.begins_with(other)


def test_small_entries_of_one_suite_form_one_shuffled_stratum():
    selection = selection_of(suite("a", WRITTEN, generated(99), generated(100, seed=2)), suite("b", generated(5)))
    assert strata_of(selection) == [(0, 100, True), (100, 200, False), (200, 205, True)]


def test_a_stratum_never_spans_two_suites():
    assert strata_of(selection_of(*TWO_SUITES)) == [(0, 4, True), (4, 8, True)]
