"""These tests give the scheduler a scripted pool, which starts no process and makes up the result of each game."""

import random
from collections import Counter
from concurrent.futures import Future
from math import inf
from pathlib import Path
from types import SimpleNamespace

import pytest

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import LoadFailure
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.plan import Plan, PlanEntry
from minesweep_cli.layouts.suite import Entry
from minesweep_cli.referee.settings import Settings
from minesweep_cli.runner import scheduler
from minesweep_cli.runner.backlog import Portion
from minesweep_cli.runner.batch_sizes import BatchSizes
from minesweep_cli.runner.job import MAX_WORKERS, Played
from minesweep_cli.runner.rehearsal import Processes
from minesweep_cli.runner.scheduler import Backlog, Scheduler
from minesweep_cli.runner.withdrawal import Withdrawal, trial_indexes, unplayed_timeout

NO_COPIES = Copies()


def plan_of(repeat=1, **layout_counts):
    """Return a plan with a generated suite for each keyword, which gives the suite's name and number of layouts."""
    entries = []
    index = 0
    for seed, (suite, count) in enumerate(layout_counts.items()):
        entry = Entry(None, Generator(2, 2, 1, seed), count)
        entries.append(PlanEntry(first_index=index, offset=0, suite=suite, prefix="", entry=entry))
        index += count
    return Plan(entries, range(index), repeat)


def record_of(planned, outcome="won"):
    game = Game(planned.layout)
    game.outcome = outcome
    return game.record(planned.id)


def stored(plan, numbers, outcome="won"):
    return [record_of(game, outcome) for game in plan.draw(numbers)]


def backlogs_for(plan, count=1, *, has_trials=False):
    trials = trial_indexes(plan) if has_trials else {}
    controllers = [ControllerSpec(f"bot{number}", Path("bot.py"), "bot.py") for number in range(count)]
    return [Backlog(number, each, Settings(), plan, Withdrawal(trials)) for number, each in enumerate(controllers)]


def never(game_id):
    return False


def always(game_id):
    return True


class ScriptedPool:
    """Answers each batch as a job would, but holds the answer back until the scheduler waits for one.

    `times_out` tells from a game's id whether the game is a timeout. A batch ends after at most `reach` games, and its
    games come back `part_size` at a time. Given a random generator as `chaos`, the pool also cuts batches short, splits
    them and finishes them in a random way.
    """

    def __init__(self, width=2, *, times_out=never, game_seconds=0.01, reach=None, part_size=None, chaos=None):
        self.width = width
        self.batches = []
        self.games_really_played = []
        self.unfinished_at_each_submit = []
        self._times_out = times_out
        self._game_seconds = game_seconds
        self._reach = reach
        self._part_size = part_size
        self._chaos = chaos
        self._answers = {}

    @property
    def sizes(self):
        return [len(batch.numbers) for batch in self.batches]

    def submit(self, batch):
        assert batch.numbers and len(self._answers) < self.width
        assert len(self.batches) < 5000, "the scheduler does not come to an end"
        self.batches.append(batch)
        self.unfinished_at_each_submit.append(len(self._answers))
        records = self._play(batch)
        return self._future_for(records, seconds=len(records) * self._game_seconds)

    def wait(self, futures, return_when):
        """Stand in for `concurrent.futures.wait`: finish the oldest of the futures, or a random one."""
        assert set(futures) == set(self._answers)
        future = self._chaos.choice(list(self._answers)) if self._chaos else next(iter(self._answers))
        records, seconds = self._answers.pop(future)
        part_size = self._chaos.choice([None, 1, 2, 7]) if self._chaos else self._part_size
        if part_size and part_size <= len(records):
            rest = self._future_for(records[part_size:], seconds)
            future.set_result(Played(records[:part_size], seconds=0.5, rest=rest))
        else:
            future.set_result(Played(records, seconds))
        return SimpleNamespace(done=[future])

    def _future_for(self, records, seconds):
        future = Future()
        self._answers[future] = records, seconds
        return future

    def _play(self, batch):
        reach = self._chaos.choice([None, None, 1, 3]) if self._chaos else self._reach
        records = []
        for game in batch.plan.draw(batch.numbers[:reach]):
            if game.id.suite in batch.withdrawn_suites:
                records.append(unplayed_timeout(game.id, game.layout))
            else:
                records.append(record_of(game, "timeout" if self._times_out(game.id) else "won"))
                self.games_really_played.append(game.id.layout_index)
            if len(records) == batch.trial_count and any(record.outcome == "timeout" for record in records):
                break
        return records


@pytest.fixture
def play(monkeypatch):
    """Return a function that plays a plan on a scripted pool, and returns the records of each controller."""

    def play(plan, pool, backlogs, *, copies=NO_COPIES, boards=None):
        monkeypatch.setattr(scheduler, "wait", pool.wait)
        if boards is None:
            boards = [[index for index in board if index in plan.indexes] for board in copies.boards(plan.indexes)]
        for backlog in backlogs:
            backlog.begin(iter(boards))
        records = [[] for _ in backlogs]
        for backlog, played in Scheduler(plan, copies, pool).play(backlogs):
            assert played.records
            records[backlog.number] += played.records
        assert [backlog.left for backlog in backlogs] == [0] * len(backlogs)
        return records

    return play


def numbers_of(plan, records):
    return [plan.number_of(record.layout_index, record.repeat) for record in records]


def planned_numbers(plan):
    return [index * plan.repeat + step for index in plan.indexes for step in range(plan.repeat)]


def withdrawn_suites(records):
    return {record.suite for record in records if record.withdrawn}


# Every game is played once.


@pytest.mark.parametrize("seed", range(150))
def test_each_game_that_is_not_stored_comes_back_exactly_once(play, seed):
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
def test_games_keep_their_order_when_batches_end_early_or_come_in_parts(play, script):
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


def test_stored_games_are_not_handed_out(play):
    plan = plan_of(repeat=2, a=8)
    [backlog] = backlogs_for(plan)
    backlog.skip(stored(plan, [0, 7]))
    backlog.skip(stored(plan, [8, 15]))
    assert backlog.left == 12
    pool = ScriptedPool()
    play(plan, pool, [backlog])
    handed_out = [number for batch in pool.batches for number in batch.numbers]
    assert sorted(handed_out) == [1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14]


def test_only_the_boards_that_the_backlog_begins_with_are_played(play):
    plan = plan_of(a=30)
    [records] = play(plan, ScriptedPool(), backlogs_for(plan), boards=[[7], [3], [20]])
    assert numbers_of(plan, records) == [7, 3, 20]


@pytest.mark.parametrize("width", [1, 4])
def test_trials_on_boards_that_were_left_out_cost_no_other_game(play, width):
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


def test_the_controller_that_is_furthest_behind_goes_next(play):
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


def test_the_pool_is_kept_full(play):
    plan = plan_of(a=500)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan))
    assert pool.unfinished_at_each_submit[:8] == [0, 1, 2, 3, 3, 3, 3, 3]


def test_repeats_are_played_in_rounds_over_growing_blocks_of_boards(play):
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


def test_a_copy_of_a_board_waits_for_a_later_round_and_its_batch_names_the_original(play):
    plan = plan_of(repeat=2, a=5)
    pool = ScriptedPool(width=1)
    [records] = play(plan, pool, backlogs_for(plan), copies=Copies([[1, 2]]))
    assert [record.layout_index for record in records] == [0, 1, 3, 4, 0, 1, 3, 4, 2, 2]
    assert [batch.first_index_of_copy for batch in pool.batches] == [{1: 1}, {1: 1, 2: 1}]


# Withdrawal


def test_a_trial_of_each_suite_comes_first_and_other_batches_wait_for_the_outcome(play):
    plan = plan_of(a=20, b=20)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan, has_trials=True))
    assert pool.batches[0].numbers == [0, 20, 1, 2, 3]
    assert [batch.trial_count for batch in pool.batches[:2]] == [2, 0]
    assert pool.unfinished_at_each_submit[:5] == [0, 0, 1, 2, 3]


def test_other_batches_start_as_soon_as_the_trials_are_back_though_their_batch_goes_on(play):
    plan = plan_of(a=40)
    pool = ScriptedPool(width=4, part_size=1)
    play(plan, pool, backlogs_for(plan, has_trials=True))
    assert pool.unfinished_at_each_submit[:2] == [0, 1]


def test_one_controller_does_not_wait_for_the_trials_of_another(play):
    plan = plan_of(a=40)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan, 2, has_trials=True))
    assert [batch.controller.name for batch in pool.batches[:2]] == ["bot0", "bot1"]
    assert pool.unfinished_at_each_submit[:2] == [0, 1]


@pytest.mark.parametrize("script", [{"width": 1}, {"width": 8}, {"part_size": 1}, {"reach": 1}])
def test_a_controller_that_always_times_out_in_one_suite_plays_only_the_trials_there(play, script):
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
def test_finishing_any_one_trial_keeps_a_controller_in_the_suite(play, finished_trial):
    plan = plan_of(a=21)
    pool = ScriptedPool(times_out=lambda game: game.layout_index != finished_trial)
    [records] = play(plan, pool, backlogs_for(plan, has_trials=True))
    assert not withdrawn_suites(records)
    assert sorted(pool.games_really_played) == list(range(21))


def test_a_resumed_run_goes_on_with_the_trials_that_are_not_stored(play):
    plan = plan_of(a=21)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.skip(stored(plan, [0, 5, 10], "timeout"))
    pool = ScriptedPool(times_out=always)
    play(plan, pool, [backlog])
    assert pool.games_really_played == [15, 20]


def test_a_trial_whose_game_is_stored_as_withdrawn_is_played_but_not_kept(play):
    plan = plan_of(a=21)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.skip([unplayed_timeout(game.id, game.layout) for game in plan.draw([0])])
    pool = ScriptedPool()
    [records] = play(plan, pool, [backlog])
    assert pool.games_really_played[0] == 0
    assert sorted(numbers_of(plan, records)) == list(range(1, 21))


def test_a_trial_that_its_batch_did_not_reach_is_played_even_if_no_other_game_is_left(play):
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


def test_a_controller_with_every_game_stored_plays_no_trial(play):
    plan = plan_of(a=21).shard(2, 2)
    [backlog] = backlogs_for(plan, has_trials=True)
    backlog.skip(stored(plan, planned_numbers(plan), "timeout"))
    pool = ScriptedPool()
    assert play(plan, pool, [backlog]) == [[]]
    assert not pool.batches


def test_a_shard_tries_its_own_layouts_first_and_keeps_no_game_of_another_shard(play):
    plan = plan_of(a=21).shard(2, 2)
    pool = ScriptedPool(times_out=always)
    [records] = play(plan, pool, backlogs_for(plan, has_trials=True))
    assert pool.games_really_played == [5, 15, 0, 10, 20]
    assert sorted(numbers_of(plan, records)) == list(range(1, 21, 2))


@pytest.mark.parametrize("seed", range(30))
def test_the_shards_of_a_run_together_give_the_records_of_the_whole_run(play, seed):
    rng = random.Random(seed)
    whole = plan_of(rng.choice([1, 2]), a=rng.randint(5, 25), b=rng.randint(3, 25))
    hanging = set(rng.sample(whole.indexes, round(0.9 * whole.layout_count)))

    def records_of(plan):
        pool = ScriptedPool(rng.choice([1, 4]), times_out=lambda game: game.layout_index in hanging, chaos=rng)
        return play(plan, pool, backlogs_for(plan, has_trials=True))[0]

    of_shards = [record for number in (1, 2, 3) for record in records_of(whole.shard(number, 3))]
    assert sorted(of_shards) == sorted(records_of(whole))


# The sizes of batches


@pytest.mark.parametrize(("game_seconds", "size"), [(1 / 128, 38), (2, 1), (0, 2000)])
def test_after_a_first_batch_of_five_games_a_batch_lasts_three_tenths_of_a_second(play, game_seconds, size):
    plan = plan_of(a=2 * size + 5)
    pool = ScriptedPool(width=1, game_seconds=game_seconds)
    play(plan, pool, backlogs_for(plan))
    assert pool.sizes == [5, size, size]


@pytest.mark.parametrize("script", [{"reach": 2}, {"part_size": 2}])
def test_the_pace_is_taken_from_all_the_games_that_a_batch_really_played(play, script):
    plan = plan_of(a=60)
    pool = ScriptedPool(width=1, game_seconds=1 / 64, **script)
    play(plan, pool, backlogs_for(plan))
    assert pool.sizes[:3] == [5, 19, 19]


def test_the_last_games_are_spread_over_the_pool(play):
    plan = plan_of(a=8)
    pool = ScriptedPool(width=4)
    play(plan, pool, backlogs_for(plan))
    assert pool.sizes == [2, 2, 1, 1, 1, 1]


def test_a_controller_with_a_rival_plays_at_least_eight_batches(play):
    plan = plan_of(a=100)
    pool = ScriptedPool(width=1, game_seconds=0)
    play(plan, pool, backlogs_for(plan, 2))
    assert max(pool.sizes) == 13


@pytest.mark.parametrize(("controllers", "is_crowded"), [(MAX_WORKERS, False), (MAX_WORKERS + 1, True)])
def test_a_run_is_crowded_if_a_job_cannot_keep_all_its_controllers_loaded(play, controllers, is_crowded):
    plan = plan_of(a=40)
    pool = ScriptedPool()
    play(plan, pool, backlogs_for(plan, controllers))
    assert {batch.is_crowded for batch in pool.batches} == {is_crowded}
    assert pool.sizes[0] == (40 if is_crowded else 5)


def test_a_controller_with_no_games_left_does_not_make_a_run_crowded(play):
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


# Loading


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
