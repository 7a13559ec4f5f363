"""Implements a job, which is a helper process that plays batches of games.

Games are played in a process of their own so that no other work of ours disturbs the timing of a controller's moves.

The runner, which is the process of the command, writes each `Batch` to the job's standard input, and reads a `Played`
or an exception from its standard output. If a slow game holds a batch up, the job sends the games that it has already
finished ahead of the rest, as a list of records. Our own code is at both ends of these pipes, so they can safely use
pickle.

A job lives as long as its standard input is open. When the runner dies, even by SIGKILL, that pipe closes, and the job
ends its workers, which are the processes that hold the controllers, and then itself.
"""

import gc
import os
import pickle
import queue
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from platform import node
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn
from zlib import crc32

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.game.record import GameRecord, LoadFailure, batch_number
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.referee import processes, worker_process
from minesweep_cli.referee.match import Match
from minesweep_cli.referee.referee import Referee
from minesweep_cli.referee.settings import Isolation, Settings
from minesweep_cli.runner.finished_games import FinishedGames
from minesweep_cli.runner.rehearsal import Processes, Rehearsal
from minesweep_cli.runner.withdrawal import unplayed_timeout
from minesweep_cli.worker import sandbox
from minesweep_cli.worker.wire import write_all

if TYPE_CHECKING:
    from concurrent.futures import Future

REPORT_SECONDS = 0.5  # A job sends its finished games this often, so that a killed run loses little.
MAX_WORKERS = 6  # A job keeps this many controllers loaded.
# If a run has more controllers than a job keeps loaded, each batch plays for this many times as long as its controller
# took to start.
_PLAY_PER_START = 10
_SECONDS_TO_SET_UP = 0.0005  # A job sets up as many games at once as it can in this time.
_EXIT_SECONDS = 0.5  # An idle job needs no longer than this to close its workers in good order.
_STANDARD_INPUT = 0
_STANDARD_OUTPUT = 1
# Increase this when the way of timing a game changes. Older games then count as played on another machine, so their
# times are not compared with new times when a leaderboard tests which controller is quicker.
_CLOCK_VERSION = 2


class Batch(NamedTuple):
    """Describes some games of one controller, for a job process to play. Playing a batch twice does no harm."""

    controller: ControllerSpec
    settings: Settings
    plan: Plan
    # These are the games' numbers in the plan. Without any, the job loads the controller and plays only `rehearsal`.
    numbers: Sequence[int]
    # The games with these numbers do not count. They show whether the controller's games may share a process.
    rehearsal: Sequence[int] = ()
    # A rehearsal is given up if its games last this many times as long as the controller takes to start.
    starts_in_a_long_game: float = 0.0
    # Where several layouts of the run are the same board, this maps the index of each to the index of the first.
    first_index_of_copy: Mapping[int, int] = {}
    # The first games of the batch, this many, are trials: they decide whether a controller that keeps timing out is
    # withdrawn from a suite. If any trial times out, the batch ends after the trials.
    trial_count: int = 0
    # Games in these suites are scored as timeouts without being played.
    withdrawn_suites: frozenset[str] = frozenset()
    # A crowded run has more controllers than a job keeps loaded, so this one may have to start anew for each batch.
    is_crowded: bool = False
    # This random number is the same for all the batches of one command.
    run_id: int = 0


class Host(NamedTuple):
    """Holds the name of the machine that played a batch, and the protections with which it confines a controller."""

    name: str
    protections: list[str]


class Played(NamedTuple):
    """Holds a job's answer to a batch: the games that it played, or what it found when it loaded the controller."""

    records: list[GameRecord]  # The records are in the batch's order. A batch may end before all its games are played.
    seconds: float
    load_failure: LoadFailure | None = None
    host: Host | None = None
    processes: Processes | None = None  # This is what a rehearsal found.
    rest: "Future[Played] | None" = None  # If the batch is still being played, its further games come from this future.

    def __reduce__(self) -> tuple[Any, ...]:
        """Have `pickle` write the records as plain tuples, which takes it less than half the time."""
        return _unpickle_played, (list(map(tuple, self.records)), *self[1:])


def _unpickle_played(rows: list[tuple[Any, ...]], *other_fields: Any) -> Played:
    return Played(list(map(GameRecord._make, rows)), *other_fields)


class Job:
    """Plays batches, one at a time, and keeps the last few controllers loaded for their next batches."""

    def __init__(self) -> None:
        # The referee that was used longest ago comes first.
        self._referees: dict[tuple[ControllerSpec, Settings], Referee] = {}
        self.finished = FinishedGames()

    def play(self, batch: Batch) -> Played:
        """Play the batch's games, stopping early if the time for the batch runs out.

        If the batch has no games, only load the controller and play any rehearsal games, which do not count.
        """
        referee = self._referee_for(batch.controller, batch.settings)
        host = _this_host(batch.settings.isolation)
        began = time.perf_counter()
        referee.resume()
        try:
            if not batch.numbers:
                return _load(batch, referee)._replace(host=host)
            self._play_games(batch, referee)
        finally:
            referee.pause()
        return Played(records=self.finished.take(), seconds=time.perf_counter() - began, host=host)

    def close(self) -> None:
        """End the process of every controller that is still loaded."""
        while self._referees:
            _, referee = self._referees.popitem()
            referee.close()

    def _play_games(self, batch: Batch, referee: Referee) -> None:
        """Play the batch's games in order, and stop early if its time is up or if one of its trials timed out."""
        machine = crc32(node().encode(), _CLOCK_VERSION)
        number_of_batch = batch_number(machine, batch.run_id, int.from_bytes(os.urandom(3)))
        began = time.perf_counter()
        allowed_seconds = REPORT_SECONDS
        is_starting = batch.is_crowded and not referee.is_loaded
        trial_timed_out = False
        matches = (referee.set_up(game, number_of_batch) for game in batch.plan.draw(batch.numbers))
        for played_count, match in enumerate(self._in_groups(matches), 1):
            game_id = match.planned.id
            if game_id.suite in batch.withdrawn_suites:
                match.special_record = unplayed_timeout(game_id, match.planned.layout)
            else:
                referee.play_match(match, _recurring_board(batch, game_id.layout_index))
            self.finished.add(match)
            seconds = time.perf_counter() - began
            if is_starting and referee.is_loaded:
                # The first game counts as part of the start, as many controllers set themselves up in their first move.
                is_starting = False
                allowed_seconds += _PLAY_PER_START * seconds
            if played_count <= batch.trial_count and match.record().outcome == "timeout":
                trial_timed_out = True
            if seconds > allowed_seconds or (trial_timed_out and played_count == batch.trial_count):
                break

    def _in_groups(self, matches: Iterator[Match]) -> Iterator[Match]:
        """Yield the same matches, but set them up in groups, and make the records of each group once it is played.

        `referee/match.py` says why. The groups are limited by time, so large or slow boards still come one by one.
        """
        while True:
            group = []
            end = time.perf_counter() + _SECONDS_TO_SET_UP
            for match in matches:
                group.append(match)
                if time.perf_counter() > end:
                    break
            if not group:
                return
            yield from group
            self.finished.make_records()

    def _referee_for(self, controller: ControllerSpec, settings: Settings) -> Referee:
        """Return the controller's referee, creating it if necessary.

        If the job then has more than MAX_WORKERS referees, close the least recently used referee.
        """
        key = controller, settings
        referee = self._referees.pop(key) if key in self._referees else Referee(controller, settings)
        self._referees[key] = referee
        if len(self._referees) > MAX_WORKERS:
            used_longest_ago = next(iter(self._referees))
            self._referees.pop(used_longest_ago).close()
        return referee


def _recurring_board(batch: Batch, index: int) -> int | None:
    """Return a number that identifies the board at this index, or None if the controller plays that board only once.

    The referee uses the number to make sure that no process sees a board twice.
    """
    if index in batch.first_index_of_copy:
        return batch.first_index_of_copy[index]
    return index if batch.plan.repeat > 1 else None


def _load(batch: Batch, referee: Referee) -> Played:
    """Load the batch's controller, and play the batch's rehearsal if it has one."""
    failure = referee.load()
    if failure or not batch.rehearsal:
        return Played(records=[], seconds=0.0, load_failure=failure)
    has_spare_boards = batch.plan.is_uniform
    plan = batch.plan.with_other_boards() if has_spare_boards else batch.plan
    needed = Rehearsal(referee, batch.starts_in_a_long_game).decide(plan, batch.rehearsal)
    # The process that played the rehearsal may also play real games, but only if the controller keeps no state between
    # games, and the rehearsal used none of the real boards.
    if needed is not Processes.SHARED or not has_spare_boards:
        referee.close()
    return Played(records=[], seconds=0.0, processes=needed)


def _this_host(isolation: Isolation) -> Host:
    """Return this machine's name, and the protections that it gives at this level of isolation."""
    protections = []
    if isolation != "none":
        protections.append("separate-process")
        if sys.platform in ("linux", "win32"):
            protections.append("memory-limit")
    if isolation == "sandbox":
        protections += sandbox.protections()
    return Host(node(), protections)


def main() -> NoReturn:
    """Run this process as a job: play each batch from standard input, until the runner closes that pipe."""
    processes.adopt_orphans()
    batches: queue.SimpleQueue[Batch | None] = queue.SimpleQueue()
    threading.Thread(target=_receive_batches, args=(batches,), daemon=True).start()
    job = Job()
    gc.freeze()  # A full garbage collection in the middle of a move would be charged to the controller's clock.
    threading.Thread(target=_send_games_before_a_slow_one, args=(job.finished,), daemon=True).start()
    while (batch := batches.get()) is not None:
        result = _result_or_error(job, batch)
        with job.finished.lock:
            _send(result)
    job.close()
    _exit()


def _send_games_before_a_slow_one(finished: FinishedGames) -> NoReturn:
    """Send the job's finished games to the runner whenever a slow game has kept them waiting for REPORT_SECONDS."""
    while True:
        with finished.lock:
            were_waiting, times_taken = bool(finished), finished.times_taken
        time.sleep(REPORT_SECONDS)
        with finished.lock:
            if were_waiting and finished.times_taken == times_taken:
                _send(finished.take())


def _send(result: Played | list[GameRecord] | Exception) -> None:
    """Send the result to the runner, or end the job if the runner is gone."""
    try:
        write_all(_STANDARD_OUTPUT, pickle.dumps(result))
    except OSError:
        _exit()


def _result_or_error(job: Job, batch: Batch) -> Played | Exception:
    """Play the batch. If that fails, return the exception that the runner should raise."""
    try:
        return job.play(batch)
    except (InputError, RunnerError, OSError) as error:
        return error
    except Exception:
        return RunnerError(f"this is a bug in minesweep, not in a bot\n{traceback.format_exc()}")


def _receive_batches(batches: queue.SimpleQueue[Batch | None]) -> NoReturn:
    """Put each batch from standard input on the queue. When that pipe closes, put None there and end the job."""
    try:
        # A forked job's `sys.stdin` is the runner's, which may be missing or hold data that was read ahead.
        with open(_STANDARD_INPUT, "rb", closefd=False) as pipe:
            while True:
                batches.put(pickle.load(pipe))
    finally:
        batches.put(None)
        time.sleep(_EXIT_SECONDS)  # An idle job exits by itself within this time, and a busy one is cut short.
        _exit()


def _exit() -> NoReturn:
    """Kill every controller's process, and end this process at once."""
    worker_process.kill_all()
    os._exit(0)
