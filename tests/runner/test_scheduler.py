"""Tests which games the scheduler hands out, and in what order."""

import random
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from scheduling import NO_COPIES, ScriptedPool, always, backlogs_for, plan_of, play, stored

from minesweep_cli.layouts.copies import Copies
from minesweep_cli.runner.job import MAX_WORKERS
from minesweep_cli.runner.scheduler import Scheduler
from minesweep_cli.runner.withdrawal import unplayed_timeout


def numbers_of(plan, records):
    return [plan.number_of(record.layout_index, record.repeat) for record in records]


def planned_numbers(plan):
    return [index * plan.repeat + step for index in plan.indexes for step in range(plan.repeat)]


def withdrawn_suites(records):
    return {record.suite for record in records if record.withdrawn}


# Every game is played once.


@pytest.mark.parametrize("seed", range(150))
def test_each_game_that_is_not_stored_comes_back_exactly_once(seed):
    rng = random.Random(seed)
    plan = plan_of(rng.choice([1, 1, 2, 3]), a=rng.randint(1, 30), b=rng.randint(1, 12), c=rng.randint(1, 6))
    copies = Copies([sorted(rng.sample(plan.indexes, 3))]) if rng.random() < 0.3 else NO_COPIES
    hanging = set(rng.sample(plan.indexes, round(rng.choice([0, 0.5, 0.9, 1]) * plan.layout_count)))
    shards = rng.choice([1, 1, 2, 3])
    plan = plan.shard(rng.randint(1, shards), shards)
    backlogs = backlogs_for(plan, rng.choice([1, 2, MAX_WORKERS + 1]), has_trials=True)
    wanted = []
    for backlog in backlogs:
        skipped = rng.sample(planned_numbers(plan), rng.choice([0, plan.games // 3, plan.games]))
        backlog.skip(stored(plan, skipped, rng.choice(["won", "timeout"])))
        wanted.append(sorted(set(planned_numbers(plan)) - set(skipped)))
    assert [backlog.left for backlog in backlogs] == list(map(len, wanted))
    pool = ScriptedPool(rng.choice([1, 2, 8]), times_out=lambda game: game.layout_index in hanging, chaos=rng)
    assert [sorted(numbers_of(plan, each)) for each in play(plan, pool, backlogs, copies=copies)] == wanted


@pytest.mark.parametrize("script", [{}, {"reach": 3}, {"part_size": 2}, {"reach": 4, "part_size": 2}])
def test_games_keep_their_order_when_batches_end_early_or_come_in_parts(script):
    plan = plan_of(a=50)
    pool = ScriptedPool(width=1, **script)
    [records] = play(plan, pool, backlogs_for(plan))
    assert numbers_of(plan, records) == pool.games_really_played == list(range(50))


def test_games_that_come_back_unplayed_go_next_and_in_their_order():
    plan = plan_of(a=50)
    [backlog] = backlogs_for(plan)
    backlog.begin(NO_COPIES.boards(plan.indexes))
    backlog.finish(backlog.take(10))
    backlog.finish(backlog.take(3))
    assert backlog.take(12).numbers == list(range(12))


def test_stored_games_are_not_handed_out():
    plan = plan_of(repeat=2, a=8)
    [backlog] = backlogs_for(plan)
    backlog.skip(stored(plan, [0, 7]))
    backlog.skip(stored(plan, [8, 15]))
    assert backlog.left == 12
    pool = ScriptedPool()
    play(plan, pool, [backlog])
    handed_out = [number for batch in pool.batches for number in batch.numbers]
    assert sorted(handed_out) == [1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14]


def test_only_the_boards_that_the_backlog_begins_with_are_played():
    plan = plan_of(a=30)
    [records] = play(plan, ScriptedPool(), backlogs_for(plan), boards=[[7], [3], [20]])
    assert numbers_of(plan, records) == [7, 3, 20]


@pytest.mark.parametrize("width", [1, 4])
def test_trials_on_boards_that_were_left_out_cost_no_other_game(width):
    """A comparison with an unfinished stored run leaves out the boards that the stored controller has not played."""
    plan = plan_of(a=41)
    pool = ScriptedPool(width, times_out=lambda game: game.layout_index in (0, 10, 20, 30))
    [records] = play(plan, pool, backlogs_for(plan, has_trials=True), boards=[[1], [2], [3]])
    assert {1, 2, 3} <= set(numbers_of(plan, records))


def test_an_error_in_a_batch_stops_the_run():
    failed = Future()
    failed.set_exception(OSError("the job died"))
    plan = plan_of(a=3)
    [backlog] = backlogs_for(plan)
    backlog.begin(NO_COPIES.boards(plan.indexes))
    with pytest.raises(OSError, match="the job died"):
        list(Scheduler(plan, NO_COPIES, SimpleNamespace(width=1, submit=lambda batch: failed)).play([backlog]))


# The order of play


def test_the_controller_that_is_furthest_behind_goes_next():
    plan = plan_of(a=40)
    backlogs = backlogs_for(plan, 3)
    backlogs[0].skip(stored(plan, range(12)))
    backlogs[2].skip(stored(plan, range(6)))
    pool = ScriptedPool(width=1)
    play(plan, pool, backlogs)
    left = {"bot0": 28, "bot1": 40, "bot2": 34}
    for batch in pool.batches:
        assert left[batch.controller.name] == max(left.values())
        left[batch.controller.name] -= len(batch.numbers)


def test_the_pool_is_kept_full():
    plan = plan_of(a=500)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan))
    assert pool.unfinished_at_each_submit[:8] == [0, 1, 2, 3, 3, 3, 3, 3]


def test_repeats_are_played_in_rounds_over_growing_blocks_of_boards():
    plan = plan_of(repeat=2, a=110)
    [records] = play(plan, ScriptedPool(width=1), backlogs_for(plan))
    blocks = [range(20), range(20, 100), range(100, 110)]
    expected = [(index, repeat) for block in blocks for repeat in (1, 2) for index in block]
    assert [(record.layout_index, record.repeat) for record in records] == expected


def test_blocks_stop_growing_so_that_memory_does_not_grow_with_the_run():
    plan = plan_of(a=100_000)
    [backlog] = backlogs_for(plan)
    boards = NO_COPIES.boards(plan.indexes)
    backlog.begin(boards)
    in_smaller_blocks = 20 + 80 + 320 + 1280 + 5120
    backlog.take(in_smaller_blocks + 1)
    assert next(boards) == (in_smaller_blocks + 20_000,)


def test_a_copy_of_a_board_waits_for_a_later_round_and_its_batch_names_the_original():
    plan = plan_of(repeat=2, a=5)
    pool = ScriptedPool(width=1)
    [records] = play(plan, pool, backlogs_for(plan), copies=Copies([[1, 2]]))
    assert [record.layout_index for record in records] == [0, 1, 3, 4, 0, 1, 3, 4, 2, 2]
    assert [batch.first_index_of_copy for batch in pool.batches] == [{1: 1}, {1: 1, 2: 1}]


# Withdrawal


def test_a_trial_of_each_suite_comes_first_and_other_batches_wait_for_the_outcome():
    plan = plan_of(a=20, b=20)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan, has_trials=True))
    assert pool.batches[0].numbers == [0, 20, 1, 2, 3]
    assert [batch.trial_count for batch in pool.batches[:2]] == [2, 0]
    assert pool.unfinished_at_each_submit[:5] == [0, 0, 1, 2, 3]


def test_other_batches_start_as_soon_as_the_trials_are_back_though_their_batch_goes_on():
    plan = plan_of(a=40)
    pool = ScriptedPool(width=4, part_size=1)
    play(plan, pool, backlogs_for(plan, has_trials=True))
    assert pool.unfinished_at_each_submit[:2] == [0, 1]


def test_one_controller_does_not_wait_for_the_trials_of_another():
    plan = plan_of(a=40)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan, 2, has_trials=True))
    assert [batch.controller.name for batch in pool.batches[:2]] == ["bot0", "bot1"]
    assert pool.unfinished_at_each_submit[:2] == [0, 1]


@pytest.mark.parametrize("script", [{"width": 1}, {"width": 8}, {"part_size": 1}, {"reach": 1}])
def test_a_controller_that_always_times_out_in_one_suite_plays_only_the_trials_there(script):
    plan = plan_of(repeat=2, hard=21, easy=10)
    pool = ScriptedPool(times_out=lambda game: game.suite == "hard", **script)
    [records] = play(plan, pool, backlogs_for(plan, has_trials=True))
    assert [index for index in pool.games_really_played if index < 21] == [0, 5, 10, 15, 20]
    assert Counter((record.suite, record.outcome, record.withdrawn) for record in records) == {
        ("hard", "timeout", False): 5,
        ("hard", "timeout", True): 37,
        ("easy", "won", False): 20,
    }


@pytest.mark.parametrize("finished_trial", [0, 5, 10, 15, 20])
def test_finishing_any_one_trial_keeps_a_controller_in_the_suite(finished_trial):
    plan = plan_of(a=21)
    pool = ScriptedPool(times_out=lambda game: game.layout_index != finished_trial)
    [records] = play(plan, pool, backlogs_for(plan, has_trials=True))
    assert not withdrawn_suites(records)
    assert sorted(pool.games_really_played) == list(range(21))


def test_a_resumed_run_goes_on_with_the_trials_that_are_not_stored():
    plan = plan_of(a=21)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.skip(stored(plan, [0, 5, 10], "timeout"))
    pool = ScriptedPool(times_out=always)
    play(plan, pool, [backlog])
    assert pool.games_really_played == [15, 20]


def test_a_trial_whose_game_is_stored_as_withdrawn_is_played_but_not_kept():
    plan = plan_of(a=21)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.skip([unplayed_timeout(game.id, game.layout) for game in plan.draw([0])])
    pool = ScriptedPool()
    [records] = play(plan, pool, [backlog])
    assert pool.games_really_played[0] == 0
    assert sorted(numbers_of(plan, records)) == list(range(1, 21))


def test_a_trial_that_its_batch_did_not_reach_is_played_even_if_no_other_game_is_left():
    plan = plan_of(a=5, b=5)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.skip(stored(plan, [1, 2, 3, 4, 6, 7, 8, 9], "timeout"))
    [records] = play(plan, ScriptedPool(reach=1), [backlog])
    assert numbers_of(plan, records) == [0, 5]


def test_a_trial_that_is_handed_out_twice_counts_once_among_the_games_left():
    plan = plan_of(a=10, b=10)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.begin(NO_COPIES.boards(plan.indexes))
    portion = backlog.take(2)
    backlog.receive(portion, stored(plan, [0]))
    backlog.finish(portion)
    assert (backlog.take(1).numbers, backlog.left) == ([10], 18)


def test_a_controller_with_every_game_stored_plays_no_trial():
    plan = plan_of(a=21).shard(2, 2)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.skip(stored(plan, planned_numbers(plan), "timeout"))
    pool = ScriptedPool()
    assert play(plan, pool, [backlog]) == [[]]
    assert not pool.batches


def test_a_shard_tries_its_own_layouts_first_and_keeps_no_game_of_another_shard():
    plan = plan_of(a=21).shard(2, 2)
    pool = ScriptedPool(times_out=always)
    [records] = play(plan, pool, backlogs_for(plan, has_trials=True))
    assert pool.games_really_played == [5, 15, 0, 10, 20]
    assert sorted(numbers_of(plan, records)) == list(range(1, 21, 2))


@pytest.mark.parametrize("seed", range(30))
def test_the_shards_of_a_run_together_give_the_records_of_the_whole_run(seed):
    rng = random.Random(seed)
    whole = plan_of(rng.choice([1, 2]), a=rng.randint(5, 25), b=rng.randint(3, 25))
    hanging = set(rng.sample(whole.indexes, round(0.9 * whole.layout_count)))

    def records_of(plan):
        pool = ScriptedPool(rng.choice([1, 4]), times_out=lambda game: game.layout_index in hanging, chaos=rng)
        return play(plan, pool, backlogs_for(plan, has_trials=True))[0]

    of_shards = [record for number in (1, 2, 3) for record in records_of(whole.shard(number, 3))]
    assert sorted(of_shards) == sorted(records_of(whole))
