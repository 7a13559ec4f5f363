"""Decides which batch is played next."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from math import inf

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.referee.settings import Settings
from minesweep_cli.runner.job import MAX_WORKERS, Batch, Played
from minesweep_cli.runner.pools import Pool
from minesweep_cli.runner.rehearsal import Processes, rehearsal_indexes, starts_in_a_long_game
from minesweep_cli.runner.withdrawal import Withdrawal

_BATCH_SECONDS = 0.3
_FIRST_BATCH, _MAX_BATCH = 5, 2000
_FIRST_CROWDED_BATCH, _MAX_CROWDED_BATCH = 1000, 20_000
_FIRST_BLOCK, _BLOCK_GROWTH, _MAX_BLOCK = 20, 4, 20_000  # These count boards.
_MIN_BATCHES = 8  # for each of a few controllers, since the test of their times counts batches


class Backlog:
    """The games that one controller still has to play."""

    def __init__(
        self, number: int, controller: ControllerSpec, settings: Settings, plan: Plan, withdrawal: Withdrawal
    ) -> None:
        self.number = number  # in the results
        self.controller = controller
        self.settings = settings
        self.withdrawal = withdrawal
        self.left = plan.games
        self.batch_size = 0  # none is known yet
        self.on_trial = False  # a batch with trials is at play, and all else waits for it
        self._plan = plan
        self._stored = bytearray()  # a bit for each game
        self._tried: set[int] = set()  # trials that were taken before their turn
        self._returned: deque[int] = deque()
        self._coming: Iterator[int] = iter(())

    def skip(self, records: list[GameRecord]) -> None:
        """Games that an earlier run has played."""
        self.withdrawal.add(records)
        self._stored = self._stored or bytearray(self._plan.layouts * self._plan.repeat // 8 + 1)
        for record in records:
            byte, bit = divmod(self._plan.number_of(record.layout_index, record.repeat), 8)
            self._stored[byte] |= 1 << bit
        self.left -= len(records)

    def begin(self, boards: Iterator[Sequence[int]]) -> None:
        """`boards` yields the indexes of each board, in the order of play."""
        numbers = _in_rounds(boards, self._plan.repeat)
        self._coming = (n for n in numbers if not self._is_stored(n)) if self._stored else numbers

    def give_new_processes(self) -> None:
        self.settings = self.settings._replace(fresh_process=True)

    def is_wanted(self, record: GameRecord) -> bool:
        """False for a trial on another shard's layout, or on one whose game is stored as withdrawn."""
        return self._lacks(self._plan.number_of(record.layout_index, record.repeat))

    def take(self, size: int) -> tuple[list[int], list[int]]:
        """The trials that are due, and other games up to `size` in all."""
        trials = [self._plan.number_of(index, 1) for index in self.withdrawal.next_trials()]
        self.left -= sum(self._lacks(number) for number in trials if number not in self._tried)
        self._tried.update(trials)
        others: list[int] = []
        while len(trials) + len(others) < size:
            room = size - len(trials) - len(others)
            taken = [self._returned.popleft() for _ in range(min(room, len(self._returned)))]
            if not (taken := taken or list(islice(self._coming, room))):
                self.left = len(others)
                break
            others += [number for number in taken if number not in self._tried]
        self.left -= len(others)
        return trials, others

    def give_back(self, numbers: list[int]) -> None:
        """Games that a batch did not reach. Its trials come again by themselves."""
        others = [number for number in numbers if number not in self._tried]
        self._returned = deque(others + list(self._returned))
        self.left += len(others)

    @property
    def is_ready(self) -> bool:
        return not self.on_trial and (self.left > 0 or bool(self._tried and self.withdrawal.next_trials()))

    def _lacks(self, number: int) -> bool:
        return number // self._plan.repeat in self._plan.indexes and not (self._stored and self._is_stored(number))

    def _is_stored(self, number: int) -> bool:
        return bool(self._stored[number // 8] >> number % 8 & 1)


def _in_rounds(boards: Iterator[Sequence[int]], repeat: int) -> Iterator[int]:
    """Yield the numbers of the games on these boards, so that the games on one board lie far apart.

    A process never sees a board twice, so each round over a block of boards needs new processes. The blocks begin
    small, so that a run which stops early has finished some boards.
    """
    size = _FIRST_BLOCK
    while block := list(islice(boards, size)):
        turn = 0
        while block:
            copy, step = divmod(turn, repeat)
            yield from (indexes[copy] * repeat + step for indexes in block)
            turn += 1
            block = [indexes for indexes in block if turn < len(indexes) * repeat]
        size = min(_MAX_BLOCK, size * _BLOCK_GROWTH)


class Scheduler:
    def __init__(self, plan: Plan, copies: Copies, pool: Pool, *, rehearses_long_games: bool = False) -> None:
        self._rehearses_long_games = rehearses_long_games
        self._plan, self._copies, self._pool = plan, copies, pool
        self._run = int.from_bytes(os.urandom(2))

    def load(self, backlogs: Sequence[Backlog]) -> list[Played]:
        """Load each controller, and settle whether its games share processes or each get a new one."""
        rehearsal = [self._plan.number_of(index, 1) for index in rehearsal_indexes(self._plan, self._copies)]
        if not rehearsal:
            for backlog in backlogs:
                backlog.give_new_processes()
        jobs_for_each = max(1, self._pool.width // 2 // max(1, len(backlogs)))
        if len(backlogs) == 1 and jobs_for_each > 1 and not backlogs[0].settings.fresh_process:
            results = [self._load_on_every_job(backlogs[0], rehearsal, jobs_for_each)]
        else:
            futures = [self._submit_load(backlog, rehearsal, jobs_for_each) for backlog in backlogs]
            results = [future.result() for future in futures]
        for backlog, loaded in zip(backlogs, results, strict=True):
            if loaded.processes is not Processes.SHARED:
                backlog.give_new_processes()
        return results

    def _load_on_every_job(self, backlog: Backlog, rehearsal: list[int], jobs: int) -> Played:
        """Let the other jobs start their workers while one job rehearses, which hides most of that time."""
        first = self._submit_load(backlog, [], jobs).result()  # This comes alone, as it may build the controller.
        if first.load_failure:
            return first
        rehearsed = self._submit_load(backlog, rehearsal, jobs)
        for _ in range(jobs - 1):
            self._submit_load(backlog, [], jobs)  # If this fails, that job's first batch fails in the same way.
        return rehearsed.result()

    def _submit_load(self, backlog: Backlog, rehearsal: list[int], jobs: int) -> Future[Played]:
        numbers = [] if backlog.settings.fresh_process else rehearsal
        batch = Batch(
            controller=backlog.controller,
            settings=backlog.settings,
            plan=self._plan.part_for(numbers),
            numbers=[],
            rehearsal=numbers,
            starts_in_a_long_game=inf if self._rehearses_long_games else starts_in_a_long_game(self._plan.games, jobs),
        )
        return self._pool.submit(batch)

    def play(self, backlogs: Sequence[Backlog]) -> Iterator[tuple[Backlog, Played]]:
        """Yields games as they finish. The controller that is furthest behind goes next, so all keep in step."""
        crowded = sum(each.left > 0 for each in backlogs) > MAX_WORKERS
        running: dict[Future[Played], tuple[Backlog, Batch, int]] = {}  # with how many of its games have come
        while True:
            while len(running) < self._pool.width and (waiting := [each for each in backlogs if each.is_ready]):
                backlog = max(waiting, key=lambda each: each.left)
                size = backlog.batch_size or (_FIRST_CROWDED_BATCH if crowded else _FIRST_BATCH)
                # So that the last games are spread over the jobs, too.
                size = min(size, -(-backlog.left * len(waiting) // self._pool.width))
                if len(backlogs) > 1 and not crowded:
                    size = min(size, -(-self._plan.games // _MIN_BATCHES))
                if batch := self._batch(backlog, size, crowded):
                    running[self._pool.submit(batch)] = backlog, batch, 0
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                backlog, batch, before = running.pop(future)
                played = future.result()
                done = before + len(played.records)
                backlog.withdrawal.add(played.records)
                if played.rest:
                    running[played.rest] = backlog, batch, done
                else:
                    backlog.give_back(list(batch.numbers[done:]))
                    backlog.batch_size = _next_size(batch, done, played.seconds)
                if before < batch.trials:
                    backlog.on_trial = bool(played.rest and backlog.withdrawal.next_trials())
                    played = played._replace(records=list(filter(backlog.is_wanted, played.records)))
                elif batch.trials and not played.rest:
                    backlog.on_trial = False
                if played.records:
                    yield backlog, played

    def _batch(self, backlog: Backlog, size: int, crowded: bool) -> Batch | None:
        trials, others = backlog.take(size)
        if not trials and not others:
            return None
        backlog.on_trial = bool(trials)
        indexes = [number // self._plan.repeat for number in trials + others] if self._copies else []
        return Batch(
            controller=backlog.controller,
            settings=backlog.settings,
            plan=self._plan.part_for(trials + others),
            numbers=trials + others,
            copied={each: self._copies.first_like(each) for each in indexes if each in self._copies},
            trials=len(trials),
            withdrawn=backlog.withdrawal.suites,
            crowded=crowded,
            run=self._run,
        )


def _next_size(batch: Batch, done: int, seconds: float) -> int:
    if batch.crowded:  # the job ends such a batch when it has played long enough, so it should not run out before
        return min(_MAX_CROWDED_BATCH, max(_FIRST_BATCH, done * (4 if done == len(batch.numbers) else 2)))
    return max(1, min(_MAX_BATCH, int(_BATCH_SECONDS * done / max(seconds, 1e-6))))
