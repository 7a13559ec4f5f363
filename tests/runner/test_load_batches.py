"""Tests how the scheduler loads and rehearses controllers before their games."""

from concurrent.futures import Future
from math import inf

import pytest
from scheduling import NO_COPIES, backlogs_for, plan_of

from minesweep_cli.game.record import LoadFailure
from minesweep_cli.runner.job import Played
from minesweep_cli.runner.rehearsal import Processes
from minesweep_cli.runner.scheduler import Scheduler


class LoadingPool:
    """Answers at once each batch that loads a controller. `findings` gives each rehearsal's result, by controller."""

    def __init__(self, jobs=1, **findings):
        self.width = 2 * jobs
        self.batches = []
        self._findings = findings

    def submit(self, batch):
        assert not batch.numbers
        self.batches.append(batch)
        finding = self._findings.get(batch.controller.name, Processes.SHARED)
        future = Future()
        if isinstance(finding, LoadFailure):
            future.set_result(Played([], 0, load_failure=finding))
        else:
            future.set_result(Played([], 0, processes=finding if batch.rehearsal else None))
        return future


def test_only_a_controller_whose_rehearsal_allows_it_shares_processes():
    plan = plan_of(a=100)
    backlogs = backlogs_for(plan, 3)
    pool = LoadingPool(bot0=Processes.NEW_AS_IT_CARRIES_OVER, bot2=Processes.NEW_AS_IT_COSTS_LITTLE)
    results = Scheduler(plan, NO_COPIES, pool).load(backlogs)
    assert [loaded.processes for loaded in results] == [
        Processes.NEW_AS_IT_CARRIES_OVER,
        Processes.SHARED,
        Processes.NEW_AS_IT_COSTS_LITTLE,
    ]
    assert [backlog.settings.fresh_process for backlog in backlogs] == [True, False, True]


def test_a_small_run_loads_its_controller_once_and_does_not_rehearse():
    plan = plan_of(a=5)
    pool = LoadingPool(jobs=4)
    Scheduler(plan, NO_COPIES, pool).load(backlogs_for(plan))
    assert [(batch.rehearsal, batch.settings.fresh_process) for batch in pool.batches] == [([], True)]


def test_a_controller_that_gets_new_processes_anyway_does_not_rehearse():
    plan = plan_of(a=100)
    backlogs = backlogs_for(plan, 2)
    backlogs[0].give_new_processes()
    pool = LoadingPool()
    Scheduler(plan, NO_COPIES, pool).load(backlogs)
    assert [bool(batch.rehearsal) for batch in pool.batches] == [False, True]


def test_a_lone_controller_loads_on_the_other_jobs_while_one_job_rehearses():
    plan = plan_of(a=100)
    pool = LoadingPool(jobs=3)
    [loaded] = Scheduler(plan, NO_COPIES, pool).load(backlogs_for(plan))
    assert loaded.processes is Processes.SHARED
    assert [bool(batch.rehearsal) for batch in pool.batches] == [False, True, False, False]


def test_a_controller_that_does_not_load_is_tried_once():
    plan = plan_of(a=100)
    failure = LoadFailure("it has a syntax error", "it has a syntax error")
    pool = LoadingPool(jobs=3, bot0=failure)
    [loaded] = Scheduler(plan, NO_COPIES, pool).load(backlogs_for(plan))
    assert (loaded.load_failure, len(pool.batches)) == (failure, 1)


@pytest.mark.parametrize(("rehearses_long_games", "starts"), [(False, 5), (True, inf)])
def test_a_rehearsal_is_told_how_long_a_game_may_be(rehearses_long_games, starts):
    plan = plan_of(a=320)
    pool = LoadingPool(jobs=4)
    Scheduler(plan, NO_COPIES, pool, rehearses_long_games=rehearses_long_games).load(backlogs_for(plan, 2))
    assert [batch.starts_in_a_long_game for batch in pool.batches] == [starts, starts]


def test_loading_no_controller_submits_nothing():
    assert Scheduler(plan_of(a=100), NO_COPIES, LoadingPool()).load([]) == []
