"""Plays the games of a `PreparedRun`, and writes them to a store. This is the second step of a run."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.referee.cores import usable_cores
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_selection import selection_to_json
from minesweep_cli.results.writer import Writer
from minesweep_cli.runner.comparing import SequentialPlay, boards_in_order
from minesweep_cli.runner.loading import Loaded, load_controllers
from minesweep_cli.runner.pools import Pool, open_pool
from minesweep_cli.runner.prepared import PreparedRun
from minesweep_cli.runner.scheduler import Scheduler
from minesweep_cli.runner.withdrawal import announcement


class Observer:
    """Receives a run's notices and progress. This base class ignores them."""

    def notice(self, message: str) -> None: ...

    def started(self, games: int, done: int) -> None: ...

    def played(self, controller: str, records: list[GameRecord]) -> None: ...


class PlayedRun(NamedTuple):
    """A run that has ended, and the store that holds its games."""

    store: Store
    numbers: list[int]  # These are the numbers in the store of the controllers that the command named, in its order.
    was_interrupted: bool  # Ctrl-C ended the run. The store holds the games so far.


def play(run: PreparedRun, observer: Observer, resources: ExitStack) -> PlayedRun:
    """Play the run. Its store stays open until `resources` closes."""
    for notice in run.notices:
        observer.notice(notice)
    with closing(_open_pool(run, observer)) as pool:
        scheduler = Scheduler(run.plan, run.setup.copies, pool, rehearses_long_games=run.purpose.is_check)
        loaded = load_controllers(run, scheduler, observer.notice)
        # The file is opened only now, so that a controller that does not load leaves it as it was.
        store = resources.enter_context(closing(_open_store(run, loaded)))
        numbers = [entrant.number for entrant in loaded.entrants]
        try:
            _play_games(run, loaded, scheduler, store, observer)
        except KeyboardInterrupt:
            return PlayedRun(store, numbers, was_interrupted=True)
    return PlayedRun(store, numbers, was_interrupted=False)


def _open_pool(run: PreparedRun, observer: Observer) -> Pool:
    loading = [entrant for entrant in run.entrants if entrant.must_load]
    games = sum(run.plan.games - entrant.stored_games for entrant in loading)
    cores = usable_cores()
    jobs = max(1, min(run.options.jobs or cores, games))
    if jobs > cores and not run.options.cluster and run.settings.isolation != "none":
        observer.notice(f"{jobs} jobs share {cores} cores, so times will be longer than they should.")
    return open_pool(run.options, jobs, [entrant.controller for entrant in loading])


def _open_store(run: PreparedRun, loaded: Loaded) -> Writer:
    if not run.file:
        return Writer.create(None, loaded.setup, selection="")
    selection = selection_to_json(run.selection)
    if run.continues_the_file:
        # Loading may have turned a stored controller into an earlier version. Such a version keeps all its games.
        dropped = {number: games for number, games in run.dropped.items() if not loaded.setup.controllers[number].age}
        return Writer.reopen(run.file, loaded.setup, selection, dropped)
    if run.file.existed and not loaded.backlogs:
        raise InputError(f"{run.file.path}: is kept as it is, since no controller loads; mend one, and try again")
    return Writer.create(run.file, loaded.setup, selection)


def _play_games(run: PreparedRun, loaded: Loaded, scheduler: Scheduler, store: Writer, observer: Observer) -> None:
    recorder = _Recorder(run, store, observer)
    for backlog in loaded.backlogs:
        for records in store.chunks(backlog.number):
            backlog.skip(records)
            recorder.note_withdrawals(backlog.number, records)
        backlog.begin(boards_in_order(run))
    planned = run.plan.games * len(loaded.backlogs)
    observer.started(planned, done=planned - sum(backlog.left for backlog in loaded.backlogs))

    watches = {entrant.number: entrant.watch for entrant in loaded.entrants}
    sequential = SequentialPlay(run, store, list(watches)) if run.options.margin else None
    if not (sequential and sequential.is_done):  # The stored games alone may have decided a sequential test.
        for backlog, played in scheduler.play(loaded.backlogs):
            watches[backlog.number].refuse_edits()
            if played.host:
                store.revise(store.setup.with_host(*played.host))
            if not sequential:
                recorder.record({backlog.number: played.records})
                continue
            recorder.record(sequential.games_that_count(backlog.number, played.records))
            if sequential.is_done:
                break
    if sequential and sequential.is_done:
        store.revise(sequential.with_its_end(store.setup))


class _Recorder:
    """Stores finished games, and tells the observer of them."""

    def __init__(self, run: PreparedRun, store: Writer, observer: Observer) -> None:
        self._store = store
        self._observer = observer
        self._withdrawals: set[tuple[int, str]] = set()  # Each is a controller's number and a suite.
        # A temporary store keeps the boards only if the report will read them. The report on a single layout does,
        # because it draws the board.
        options = run.options
        is_judged = options.adjust_luck or options.max_blunders is not None
        self._keeps_boards = bool(run.file or run.purpose.needs_boards or is_judged or len(run.plan.indexes) == 1)

    def record(self, games: Mapping[int, list[GameRecord]]) -> None:
        """Store these games, which are keyed by controller number. Either all of them are stored, or none is."""
        if not games:
            return
        self._store.add(games, with_boards=self._keeps_boards)
        for number, records in games.items():
            name = self._store.setup.controllers[number].name
            self._observer.played(name, records)
            for suite in self.note_withdrawals(number, records):
                self._observer.notice(announcement(name, suite))

    def note_withdrawals(self, number: int, records: Sequence[GameRecord]) -> list[str]:
        """Return the suites from which the controller has newly been withdrawn, according to these game records.

        A suite that an earlier call returned for the same controller is not returned again.
        """
        new = {(number, record.suite) for record in records if record.withdrawn} - self._withdrawals
        self._withdrawals |= new
        return sorted(suite for _, suite in new)
