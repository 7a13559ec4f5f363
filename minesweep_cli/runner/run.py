"""One run: checks all that it can, loads the controllers, plays, tallies and stores."""

import signal
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from minesweep_cli.controllers.identity import EditWatch, identify
from minesweep_cli.controllers.spec import ControllerSpec, Identity
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.plan import make_plan
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.layouts.suite import MAX_GAMES
from minesweep_cli.results.comparison import Compared
from minesweep_cli.results.leaderboard import Results, rank
from minesweep_cli.results.store import Store, damaged
from minesweep_cli.results.tally import Tally
from minesweep_cli.results.writer import WriteLock, Writer
from minesweep_cli.runner import rights, secrets, updating
from minesweep_cli.runner.choosing_layouts import choose_layouts, layouts_file, refuse_agent_without_an_opening
from minesweep_cli.runner.describing import describe, with_secrets
from minesweep_cli.runner.in_order import InOrder
from minesweep_cli.runner.job import Played
from minesweep_cli.runner.options import Options, usable_cores
from minesweep_cli.runner.pools import Pool, open_pool
from minesweep_cli.runner.rehearsal import Processes
from minesweep_cli.runner.scheduler import Backlog, Scheduler
from minesweep_cli.runner.warnings import warnings_before
from minesweep_cli.runner.withdrawal import Withdrawal, announcement, trial_indexes
from minesweep_cli.stats.sequential import StoppingRule
from minesweep_cli.temporary import remove_abandoned
from minesweep_cli.text import count, short_path
from minesweep_cli.worker import sandbox


class Observer:
    """Hears how a run goes. This one keeps it to itself."""

    def notice(self, message: str) -> None: ...

    def started(self, games: int, done: int) -> None: ...

    def played(self, controller: str, records: list[GameRecord]) -> None: ...


class Run(ExitStack):
    """Use it in a `with` block: its results may read from a store that closes at the end."""

    def __init__(
        self,
        controllers: Sequence[ControllerSpec],
        options: Options,
        observer: Observer,
        *,
        is_tournament: bool = False,
        gives_marks: bool = False,
        keep_games: bool = False,
        history: bool = False,
        rehearses_long_games: bool = False,
        min_win_rate: float | None = None,
        stored_rival: tuple[int, Compared] | None = None,
    ) -> None:
        """A tournament goes on without a controller that does not load, and ranks all who are in its file.

        `gives_marks` says that the report is a grade, which needs the sandbox and boards that no one can look up.
        `stored_rival` makes it one half of a comparison: 0 if that is the baseline, and where its games are.
        """
        super().__init__()
        self.interrupted = False
        self.numbers = list(range(len(controllers)))  # of the controllers, in the results
        self._controllers, self._options, self._observer = controllers, options, observer
        self._is_tournament, self._keep_games, self._history = is_tournament, keep_games, history
        self._min_win_rate, self._stored_rival = min_win_rate, stored_rival
        self._settings = options.settings()
        self._gives_marks, self._rehearses_long_games = gives_marks, rehearses_long_games
        self._store: Writer | None = None
        self._is_contest = False
        self._dropped: dict[int, str] = {}  # For each controller, this SQL picks the stored games that it plays again.
        self._lacking: list[rights.Lacking] = []
        self._trials: dict[str, list[int]] = {}
        self._backlogs: list[Backlog] = []
        self._tallies: dict[int, Tally] = {}

    def play(self) -> Results:
        """After Ctrl-C, the results so far."""
        remove_abandoned()
        lock = self.enter_context(WriteLock(Path(self._options.out))) if self._options.out else None
        with ExitStack() as reading:
            stored = reading.enter_context(closing(Store.open(lock.path))) if lock and self._goes_on(lock) else None
            path = layouts_file(self._options)
            named = reading.enter_context(closing(Store.open(path))) if path else None
            selection = self._prepare(stored, named)
            self._take_in(stored)
            summary = self._summary_of(stored) if stored else ""
        self._backlogs = self._backlogs_to_load()
        if self._backlogs:
            self._require_rights()
        if summary:
            self._observer.notice(summary)
        with closing(self._open_pool()) as pool:
            scheduler = Scheduler(self._plan, self._setup.copies, pool, rehearses_long_games=self._rehearses_long_games)
            self._load(scheduler)
            if lock and lock.file_exists and self._options.overwrite and not self._backlogs:
                raise InputError(f"{lock.path}: is kept as it is, since no controller loads; mend one, and try again")
            # The file is opened only now, so that a controller that does not load leaves it as it was.
            self._open_store(lock, stored, selection)
            try:
                self._play(scheduler)
            except KeyboardInterrupt:
                self.interrupted = True
        return Results(self._setup, rank(self._setup, self._tallies), self._store)

    def _goes_on(self, lock: WriteLock) -> bool:
        if lock.file_exists and not (self._options.resume or self._options.update or self._options.overwrite):
            raise InputError(
                f"{lock.path}: exists already; add --update, --resume or --overwrite, or choose another --out"
            )
        return lock.file_exists and not self._options.overwrite

    def _prepare(self, stored: Store | None, named: Store | None) -> Selection:
        """Settle the plan, the controllers' files and the setup. `named` is the results file that --layouts names."""
        raised: dict[str, float] = {}
        if stored and self._options.retry_faults:
            self._options, raised = updating.without_raised_limits(stored, self._options)
            self._settings = self._options.settings()
        options, controllers = self._options, self._controllers
        rival = self._stored_rival[1].store if self._stored_rival else None
        stores = [store for store in (stored, named, rival) if store]
        # --only plays one game of an earlier run again, so it keeps the boards that the rest of the command names.
        for_marks = self._gives_marks or (not options.only and any(map(rights.is_collected, controllers)))
        has_agent = any(each.is_cs171_agent for each in controllers)
        selection = choose_layouts(
            options, stored=stored, named=named, rival=rival, for_marks=for_marks, has_agent=has_agent
        )
        plan = make_plan(selection, options.repeat)
        self._plan = plan = plan.only(options.only) if options.only else plan.shard(*options.shard_numbers)
        if (games := plan.games * len(controllers)) > MAX_GAMES:
            raise InputError(f"this run has {games:,} games and the limit is {MAX_GAMES:,}; lower --games")
        locations = [each.location for each in controllers] + secrets.stored_homes([stored] if stored else [])
        self._is_contest = self._is_tournament and rights.people_among(locations) > 1
        layout_files = secrets.find_layout_files(selection, stores)
        controllers = secrets.with_their_files(controllers, layout_files, stores, options, self._settings)
        watches = [EditWatch(each, it_may_write=self._settings.isolation != "sandbox") for each in controllers]
        if options.out or rival:
            controllers = [each._replace(identity=identify(each)) for each in controllers]
        self._controllers = controllers
        setup = describe(controllers, selection, plan, options, self._settings)._replace(for_marks=for_marks)
        self._setup = with_secrets(setup, layout_files, stores, options)
        updated = stored if options.update else None
        for store in filter(None, (updated, rival)):
            lacking = rights.Lacking.of(store, self._setup)
            self._lacking.append(lacking)
            self._setup = lacking.added_to(self._setup)
        if options.adjust_luck:
            from minesweep_cli.results.adjusting import refuse_unless_uniform

            refuse_unless_uniform(bool(self._setup.uniform), "this run")
        if rival:
            updating.refuse_other_settings(rival, self._setup, options)
            if rival.setup.boards_digest != self._setup.boards_digest:
                raise InputError(
                    f"{rival.path}: holds different layouts; "
                    "give the --layouts, --games, --seed and --first-click that it had"
                )
        if stored and options.update:
            self._setup, self.numbers = updating.updated(stored, self._setup, controllers, options, raised)
            self._dropped = updating.dropped_games(stored, self._setup, self.numbers, options)
        elif stored:
            self._setup, self.numbers = updating.resumed(stored, self._setup, controllers, self._observer.notice)
        known = {each.name for each in stored.setup.controllers} if stored else set()
        for number, controller in zip(self.numbers, controllers, strict=True):
            if controller.is_cs171_agent and self._setup.controllers[number].name not in known and not options.only:
                refuse_agent_without_an_opening(controller.name, selection, options)
        for notice in warnings_before(controllers, selection, options, is_contest=self._is_contest or for_marks):
            self._observer.notice(notice)
        old = rival or (None if options.update else stored)
        if warning := updating.old_course_rules(old, controllers):
            self._observer.notice(warning)
        self._watches = dict(zip(self.numbers, watches, strict=True))
        return selection

    def _take_in(self, stored: Store | None) -> None:
        """Makes the backlogs and the tallies, with any games that the file has."""
        setup, plan = self._setup, self._plan
        self._trials = trial_indexes(plan)
        backlogs = {
            number: self._new_backlog(number, controller)
            for number, controller in zip(self.numbers, self._controllers, strict=True)
        }
        names = {setup.controllers[number].name for number in (setup.current if self._is_tournament else backlogs)}
        shown = [
            n for n, each in enumerate(setup.controllers) if each.name in names and (self._history or not each.age)
        ]
        self._backlogs = list(backlogs.values())
        self._tallies = {number: Tally(setup, has_rivals=self._history or len(shown) > 1) for number in shown}
        if not stored:
            return
        for number in shown:
            condition = f"NOT ({self._dropped[number]})" if number in self._dropped else "1"
            for records in stored.chunks(number, condition):
                self._tallies[number].add(records)
                if number in backlogs:
                    if any(record.layout_index not in plan.indexes for record in records):
                        raise damaged(stored.path, "it holds games that its run did not plan")
                    backlogs[number].skip(records)

    def _new_backlog(self, number: int, controller: ControllerSpec) -> Backlog:
        row = self._setup.controllers[number]
        limits: dict[str, Any] = dict(row.raised_limits)
        no_withdrawal = limits.pop("no_withdrawal", self._options.no_withdrawal)
        # The controller travels with every batch, and a job has no use for its identity.
        playing = controller._replace(name=row.name, identity=Identity())
        withdrawal = Withdrawal({} if no_withdrawal else self._trials)
        backlog = Backlog(number, playing, self._settings._replace(**limits), self._plan, withdrawal)
        if row.carries_over:
            backlog.give_new_processes()
        return backlog

    def _backlogs_to_load(self) -> list[Backlog]:
        """Return the backlogs with games to play, and with them those whose stored games had no rehearsal."""
        wanted = [each for each in self._backlogs if each.left or not self._tallies[each.number].total.games]
        if not wanted or not self._options.update:
            return wanted
        rows = self._setup.controllers
        return [each for each in self._backlogs if each in wanted or rows[each.number].has_older_games]

    def _summary_of(self, stored: Store) -> str:
        """Return what the run keeps of the file that it goes on with, and what it will play."""
        if self._options.update:
            left = [each.left for each in self._backlogs]
            return "\n".join(updating.summary(stored, self._setup, self.numbers, left, self._options))
        held = sum(tally.total.games for tally in self._tallies.values())
        return f"Resuming {stored.path}, which holds {count(held, 'game')}."

    def _require_rights(self) -> None:
        """Before any controller's code runs, refuse what the user has not agreed to, and record the isolation."""
        for lacking in self._lacking:
            lacking.refuse()
        if not self._options.isolation and self._settings.isolation != "sandbox":
            obstacle = sandbox.unavailable()
            rights.refuse_strangers(
                self._controllers, is_contest=self._is_contest, gives_marks=self._gives_marks, obstacle=obstacle
            )
            self._observer.notice(f"No sandbox, as {obstacle}: controllers run with all your rights.")
        self._setup = self._setup.with_isolation(self._settings.isolation)

    def _open_pool(self) -> Pool:
        cores = usable_cores()
        jobs = max(1, min(self._options.jobs or cores, sum(each.left for each in self._backlogs)))
        if jobs > cores and not self._options.cluster and self._settings.isolation != "none":
            self._observer.notice(f"{jobs} jobs share {cores} cores, so times will be longer than they should.")
        return open_pool(self._options, jobs, [backlog.controller for backlog in self._backlogs])

    def _load(self, scheduler: Scheduler) -> None:
        """Load each controller that has games to play, and drop the backlog of any that fails to load."""
        wanted, self._backlogs = self._backlogs, []
        for backlog, loaded in zip(wanted, scheduler.load(wanted), strict=True):
            self._note_host(loaded)
            self._watches[backlog.number].refuse_edits()
            error = loaded.load_failure.detail if loaded.load_failure else ""
            self._setup = self._setup.with_controller(backlog.number, load_error=error)
            if not loaded.load_failure:
                if loaded.processes is Processes.NEW_AS_IT_CARRIES_OVER:
                    backlog = self._carries_over(backlog)
                elif loaded.processes is Processes.SHARED:
                    self._setup = self._setup.with_controller(backlog.number, shared_a_process=True)
                self._backlogs.append(backlog)
                continue
            controller = backlog.controller
            message = (
                f"{controller.source if controller.variant else short_path(controller.path)} does not load: {error}"
            )
            if (
                not self._is_tournament
                or self._tallies[backlog.number].total.games
                or loaded.load_failure.is_unknown_parameter
            ):
                raise InputError(message)
            self._observer.notice(message)

    def _carries_over(self, backlog: Backlog) -> Backlog:
        """Record that a controller needs new processes, and return its backlog.

        Stored games that shared a process are not what it would play. They become an earlier version's.
        """
        number, row = backlog.number, self._setup.controllers[backlog.number]
        self._observer.notice(
            f"{row.name} plays differently in a process that has played before, so each game gets a new one, which is "
            "slower. Keep a game's state out of classes, modules and static fields."
        )
        rival = self._stored_rival[1] if self._stored_rival else None
        if rival and rival.stored.shared_a_process and rival.stored.identity == row.identity:
            raise InputError(f"{rival.store.path}: the games of {rival.name} shared a process; play them anew")
        if not (row.shared_a_process and self._tallies[number].total.games):
            self._setup = self._setup.with_controller(number, carries_over=True, shared_a_process=False)
            return backlog
        if self._setup.format == 1:
            raise InputError(f"{self._options.out}: the games of {row.name} shared a process; --update plays them anew")
        self._observer.notice(f"Its stored games shared a process. They are kept as {row.name}~1, and played anew.")
        rows = updating.with_a_new_version(self._setup.controllers, row.without_games()._replace(carries_over=True))
        self._setup, new = self._setup._replace(controllers=rows), len(rows) - 1
        self.numbers[self.numbers.index(number)] = new
        self._watches[new] = self._watches[number]
        self._dropped.pop(number, None)
        self._tallies[new] = Tally(self._setup, has_rivals=self._history or len(self._tallies) > 1)
        if not self._history:
            del self._tallies[number]
        return self._new_backlog(new, backlog.controller)

    def _open_store(self, lock: WriteLock | None, stored: Store | None, selection: Selection) -> None:
        if stored:
            self._store = self.enter_context(closing(Writer(lock, stored.setup)))
            self._store.leave_write_ahead_mode()
            self._store.revise(
                self._setup,
                selection=selection.to_json() if self._options.update else "",
                dropping=self._dropped,
            )
        elif lock or self._keep_games or self._options.adjust_luck:
            self._store = self.enter_context(
                closing(Writer.create(lock, self._setup, selection.to_json() if lock else ""))
            )

    def _play(self, scheduler: Scheduler) -> None:
        planned = self._plan.games * len(self._backlogs)
        self._observer.started(planned, planned - sum(each.left for each in self._backlogs))
        for backlog in self._backlogs:
            backlog.begin(self._boards())
        roles: list[int | None] = list(self.numbers)  # the baseline's number and the candidate's; None for a stored one
        if self._stored_rival:
            roles.insert(self._stored_rival[0], None)
        sequential = self._sequential_test(roles)
        batches = scheduler.play(self._backlogs)
        while not (sequential and sequential.rule.is_done) and (batch := next(batches, None)):
            backlog, played = batch
            self._note_host(played)
            self._watches[backlog.number].refuse_edits()
            if sequential:
                released = zip(roles, sequential.add(roles.index(backlog.number), played.records), strict=True)
                self._record({number: games for number, games in released if games and number is not None})
            else:
                self._record({backlog.number: played.records})
        if sequential and sequential.rule.is_done:
            self._note_the_end_of_the_test()

    def _note_the_end_of_the_test(self) -> None:
        """Record where the sequential test stopped each controller, and by which settings this pair is judged."""
        assert self._store
        both = [self._setup.controllers[number] for number in self.numbers]
        if self._stored_rival:
            both.append(self._stored_rival[1].stored)
        test = {"margin": self._options.margin, "adjust_luck": self._options.adjust_luck}
        for number, row, rival in zip(self.numbers, both, reversed(both), strict=False):
            games = self._tallies[number].total.games
            self._setup = self._setup.with_controller(
                number,
                ended_at=games if games < self._plan.games else None,
                sequential_tests={**row.sequential_tests, rival.as_a_rival: test},
            )
        self._store.revise(self._setup)

    def _sequential_test(self, roles: list[int | None]) -> InOrder | None:
        if not (self._options.margin and self._store):
            return None
        both = [Compared(self._store, number, "") for number in roles if number is not None]
        if self._stored_rival:
            both.insert(*self._stored_rival)
        rule = StoppingRule(self._options.margin, self._min_win_rate, adjusted=self._options.adjust_luck)
        return InOrder(both, self._boards(), rule)

    def _boards(self) -> Iterator[Sequence[int]]:
        """Yield the indexes of each board in the order of play, without any that a stored rival has not finished."""
        rival = self._stored_rival[1] if self._stored_rival else None
        wanted: Collection[int] = self._plan.indexes
        if rival and not self._options.out:
            wanted = {index for index in rival.finished_indexes() if index in wanted}
        if self._options.margin:
            boards = (rival.store.setup if rival else self._setup).sequential_boards()
        else:
            boards = self._setup.copies.boards(self._plan.indexes)
        for board in boards:
            if indexes := [index for index in board if index in wanted]:
                yield indexes

    def _note_host(self, played: Played) -> None:
        if played.host and self._setup.hosts.get(played.host[0]) != played.host[1]:
            self._setup = self._setup.with_host(*played.host)
            if self._store:
                self._store.revise(self._setup)

    def _record(self, games: dict[int, list[GameRecord]]) -> None:
        withdrawn = {number: set(self._tallies[number].total.withdrawn_from) for number in games}
        with _uninterrupted():
            if self._store and games:
                self._store.add(games)
            for number, records in games.items():
                self._tallies[number].add(records)
        for number, records in games.items():
            name = self._setup.controllers[number].name
            self._observer.played(name, records)
            for suite in sorted(self._tallies[number].total.withdrawn_from - withdrawn[number]):
                self._observer.notice(announcement(name, suite))


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C must not land between storing a game and counting it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)
