"""Gives the scheduler a scripted pool, which starts no process and makes up the result of each game."""

from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.plan import Plan, PlanEntry
from minesweep_cli.layouts.suite import Entry
from minesweep_cli.referee.settings import Settings
from minesweep_cli.runner import scheduler
from minesweep_cli.runner.backlog import Backlog
from minesweep_cli.runner.job import Played
from minesweep_cli.runner.scheduler import Scheduler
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


def play(plan, pool, backlogs, *, copies=NO_COPIES, boards=None):
    """Play a plan on a scripted pool, and return the records of each controller."""
    if boards is None:
        boards = [[index for index in board if index in plan.indexes] for board in copies.boards(plan.indexes)]
    for backlog in backlogs:
        backlog.begin(iter(boards))
    records = [[] for _ in backlogs]
    with patch.object(scheduler, "wait", pool.wait):
        for backlog, played in Scheduler(plan, copies, pool).play(backlogs):
            assert played.records
            records[backlog.number] += played.records
    assert [backlog.left for backlog in backlogs] == [0] * len(backlogs)
    return records
