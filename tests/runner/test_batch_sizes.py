"""Tests how many games the scheduler puts in each batch."""

import pytest
from scheduling import NO_COPIES, ScriptedPool, backlogs_for, plan_of, play, stored

from minesweep_cli.runner import scheduler
from minesweep_cli.runner.backlog import Portion
from minesweep_cli.runner.batch_sizes import BatchSizes
from minesweep_cli.runner.job import MAX_WORKERS
from minesweep_cli.runner.scheduler import Scheduler


@pytest.mark.parametrize(("game_seconds", "size"), [(1 / 128, 38), (2, 1), (0, 2000)])
def test_after_a_first_batch_of_five_games_a_batch_lasts_three_tenths_of_a_second(game_seconds, size):
    plan = plan_of(a=2 * size + 5)
    pool = ScriptedPool(width=1, game_seconds=game_seconds)
    play(plan, pool, backlogs_for(plan))
    assert pool.sizes == [5, size, size]


@pytest.mark.parametrize("script", [{"reach": 2}, {"part_size": 2}])
def test_the_pace_is_taken_from_all_the_games_that_a_batch_really_played(script):
    plan = plan_of(a=60)
    pool = ScriptedPool(width=1, game_seconds=1 / 64, **script)
    play(plan, pool, backlogs_for(plan))
    assert pool.sizes[:3] == [5, 19, 19]


def test_the_last_games_are_spread_over_the_pool():
    plan = plan_of(a=8)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan))
    assert pool.sizes == [2, 2, 1, 1, 1, 1]


def test_a_controller_with_a_rival_plays_at_least_eight_batches():
    plan = plan_of(a=100)
    pool = ScriptedPool(width=1, game_seconds=0)
    play(plan, pool, backlogs_for(plan, 2))
    assert max(pool.sizes) == 13


@pytest.mark.parametrize(("controllers", "is_crowded"), [(MAX_WORKERS, False), (MAX_WORKERS + 1, True)])
def test_a_run_is_crowded_if_a_job_cannot_keep_all_its_controllers_loaded(controllers, is_crowded):
    plan = plan_of(a=40)
    pool = ScriptedPool()
    play(plan, pool, backlogs_for(plan, controllers))
    assert {batch.is_crowded for batch in pool.batches} == {is_crowded}
    assert pool.sizes[0] == (40 if is_crowded else 5)


def test_a_controller_with_no_games_left_does_not_make_a_run_crowded():
    plan = plan_of(a=10)
    backlogs = backlogs_for(plan, MAX_WORKERS + 1)
    backlogs[0].skip(stored(plan, range(10)))
    pool = ScriptedPool()
    play(plan, pool, backlogs)
    assert not any(batch.is_crowded for batch in pool.batches)


def test_even_a_crowded_batch_has_a_largest_size():
    backlogs = backlogs_for(plan_of(a=10**6), MAX_WORKERS + 1)
    sizes = BatchSizes(backlogs, 10**6)
    portion = Portion(list(range(16_000)), trial_count=0, withdrawn_suites=frozenset(), played_count=16_000)
    sizes.learn(backlogs[0], portion, seconds=1)
    assert sizes.next_size(backlogs[0], ready_count=1, pool_width=1) == 20_000


@pytest.mark.parametrize(("reach", "sizes"), [(None, [1000, 4000]), (300, [1000, 600]), (1, [1000, 5])])
def test_a_crowded_batch_has_more_games_than_its_time_allows(monkeypatch, reach, sizes):
    plan = plan_of(a=10_000)
    backlogs = backlogs_for(plan, MAX_WORKERS + 1)
    for backlog in backlogs:
        backlog.begin(NO_COPIES.boards(plan.indexes))
    pool = ScriptedPool(width=1, reach=reach)
    monkeypatch.setattr(scheduler, "wait", pool.wait)
    for _ in Scheduler(plan, NO_COPIES, pool).play(backlogs):
        if len(pool.batches) > len(backlogs):
            break
    assert [pool.sizes[0], pool.sizes[-1]] == sizes
