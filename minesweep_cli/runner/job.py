"""A job: a process of ours that plays batches, so that nothing else competes with a referee's clock.

It lives as long as its standard input is open. When the runner dies, even by SIGKILL, that pipe closes, and the job
ends its workers and itself. Both ends of the pipe are ours, so they speak pickle.
"""

import gc
import os
import pickle
import queue
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Mapping, Sequence
from platform import node
from typing import TYPE_CHECKING, NamedTuple, NoReturn
from zlib import crc32

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.game.record import GameRecord, LoadFailure, batch_number
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.referee import processes, worker_process
from minesweep_cli.referee.referee import Referee
from minesweep_cli.referee.settings import Isolation, Settings
from minesweep_cli.runner.rehearsal import Processes, Rehearsal
from minesweep_cli.runner.withdrawal import unplayed_timeout
from minesweep_cli.worker import sandbox
from minesweep_cli.worker.wire import write_all

if TYPE_CHECKING:
    from concurrent.futures import Future

REPORT_SECONDS = 0.5  # a job sends its finished games this often, so that a killed run loses little
MAX_WORKERS = 6
_PLAY_PER_START = 10  # where starting a controller is not paid once for all, it plays this many times as long
_EXIT_SECONDS = 0.5
# Raise this when the way of timing a game changes. Older games then count as another machine's, which keeps their
# times out of the test for a lead.
_CLOCK_VERSION = 1


class Batch(NamedTuple):
    """One controller on some games. It is safe to play twice."""

    controller: ControllerSpec
    settings: Settings
    plan: Plan
    numbers: Sequence[int]  # If this is empty, the batch loads the controller, and plays any rehearsal.
    rehearsal: Sequence[int] = ()  # These games do not count. They show whether the others may share a process.
    starts_in_a_long_game: float = 0.0  # A rehearsal ends at once if its games last this many starts of a process.
    copied: Mapping[int, int] = {}  # This maps the index of each copy to the first index of its board.
    trials: int = 0  # the first games, which decide on withdrawal: if one times out, the batch ends after them
    withdrawn: frozenset[str] = frozenset()  # the suites whose games are scored without being played
    crowded: bool = False  # there are more controllers than a job keeps workers, so this one may not stay loaded
    run: int = 0  # the same for all that one command plays


class Played(NamedTuple):
    records: list[GameRecord]  # of the batch's first games, perhaps not of all
    seconds: float
    load_failure: LoadFailure | None = None
    host: tuple[str, list[str]] | None = None  # the machine's name, and its protections
    processes: Processes | None = None  # This is what a rehearsal found.
    rest: "Future[Played] | None" = None  # set while a slow game of this batch is still at play


class Job:
    """Plays batches, one at a time, and keeps the workers of the last few controllers."""

    def __init__(self) -> None:
        self._referees: dict[tuple[ControllerSpec, Settings], Referee] = {}
        self._finished: deque[GameRecord] = deque()
        self.sending = threading.RLock()  # held while finished games are taken and sent, so that they go in order

    def play(self, batch: Batch) -> Played:
        referee, host = self._referee(batch.controller, batch.settings), _host(batch.settings.isolation)
        began = time.perf_counter()
        referee.resume()
        try:
            if not batch.numbers:
                return _load(batch, referee)._replace(host=host)
            self._play_games(batch, referee)
        finally:
            referee.pause()
        return Played(records=self.take_finished(), seconds=time.perf_counter() - began, host=host)

    def _play_games(self, batch: Batch, referee: Referee) -> None:
        number = batch_number(crc32(node().encode(), _CLOCK_VERSION), batch.run, int.from_bytes(os.urandom(3)))
        began, seconds = time.perf_counter(), REPORT_SECONDS
        starting, trial_timed_out = batch.crowded and not referee.is_loaded, False
        for played, game in enumerate(batch.plan.draw(batch.numbers), 1):
            if game.id.suite in batch.withdrawn:
                record = unplayed_timeout(game.id, game.layout)
            else:
                index = game.id.layout_index
                board = batch.copied.get(index, index if batch.plan.repeat > 1 else None)
                record = referee.play(game, number, board)
            self._finished.append(record)
            if starting and referee.is_loaded:  # a first game counts as starting: many bots set up in their first move
                starting, seconds = False, seconds + _PLAY_PER_START * (time.perf_counter() - began)
            trial_timed_out |= played <= batch.trials and record.outcome == "timeout"
            if (trial_timed_out and played == batch.trials) or time.perf_counter() - began > seconds:
                break

    def oldest_finished(self) -> GameRecord | None:
        with self.sending:
            return self._finished[0] if self._finished else None

    def take_finished(self) -> list[GameRecord]:
        """The games of the current batch that nobody has taken yet. Another thread may call it."""
        with self.sending:
            return [self._finished.popleft() for _ in range(len(self._finished))]

    def close(self) -> None:
        while self._referees:
            self._referees.popitem()[1].close()

    def _referee(self, controller: ControllerSpec, settings: Settings) -> Referee:
        key = controller, settings
        self._referees[key] = self._referees.pop(key) if key in self._referees else Referee(controller, settings)
        if len(self._referees) > MAX_WORKERS:
            self._referees.pop(next(iter(self._referees))).close()
        return self._referees[key]


def _load(batch: Batch, referee: Referee) -> Played:
    failure = referee.load()
    if failure or not batch.rehearsal:
        return Played(records=[], seconds=0.0, load_failure=failure)
    rehearsal = Rehearsal(referee, batch.starts_in_a_long_game)
    plan = batch.plan.with_other_boards() if batch.plan.is_uniform else batch.plan
    needed = rehearsal.decide(plan, batch.rehearsal)
    if needed is not Processes.SHARED or not plan.is_uniform:  # A worker that has seen the run's own boards must go.
        referee.close()
    return Played(records=[], seconds=0.0, processes=needed)


def _host(isolation: Isolation) -> tuple[str, list[str]]:
    protections = (
        [] if isolation == "none" else ["separate-process"] + ["memory-limit"] * (sys.platform in ("linux", "win32"))
    )
    return node(), protections + (sandbox.protections() if isolation == "sandbox" else [])


def main() -> NoReturn:
    processes.adopt_orphans()
    batches: queue.SimpleQueue[Batch | None] = queue.SimpleQueue()
    threading.Thread(target=_receive_batches, args=(batches,), daemon=True).start()
    job = Job()
    gc.freeze()  # a full collection in mid-move would be on the controller's clock
    threading.Thread(target=_send_games_before_a_slow_one, args=(job,), daemon=True).start()
    while (batch := batches.get()) is not None:
        result = _play(job, batch)
        with job.sending:
            _send(result)
    job.close()
    _exit()


def _send_games_before_a_slow_one(job: Job) -> NoReturn:
    while True:
        waiting = job.oldest_finished()
        time.sleep(REPORT_SECONDS)
        with job.sending:
            if waiting and job.oldest_finished() is waiting:
                _send(job.take_finished())


def _send(result: object) -> None:
    try:
        write_all(1, pickle.dumps(result))
    except OSError:
        _exit()


def _play(job: Job, batch: Batch) -> Played | Exception:
    try:
        return job.play(batch)
    except (InputError, RunnerError, OSError) as error:
        return error
    except Exception:
        return RunnerError(f"this is a bug in minesweep, not in a bot\n{traceback.format_exc()}")


def _receive_batches(batches: queue.SimpleQueue[Batch | None]) -> NoReturn:
    try:
        while True:
            batches.put(pickle.load(sys.stdin.buffer))
    finally:
        batches.put(None)
        time.sleep(_EXIT_SECONDS)  # enough for an idle job to close its workers in good order; a busy one is cut short
        _exit()


def _exit() -> NoReturn:
    worker_process.kill_all()
    os._exit(0)
