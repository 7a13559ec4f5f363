"""One run: checks all that it can, loads the controllers, plays, tallies and stores."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from minesweep_cli import __version__
from minesweep_cli.controllers.files import identified
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.finding import choose_suites, shortfall
from minesweep_cli.layouts.suite import MAX_GAMES
from minesweep_cli.referee.settings import Settings
from minesweep_cli.results.leaderboard import Results, rank
from minesweep_cli.results.schema import belongs_to_results
from minesweep_cli.results.setup import Setup, StoredController
from minesweep_cli.results.store import damaged
from minesweep_cli.results.tally import Tally
from minesweep_cli.results.writer import WriteLock, Writer
from minesweep_cli.runner.in_order import InOrder
from minesweep_cli.runner.job import Played
from minesweep_cli.runner.options import Options, usable_cores
from minesweep_cli.runner.plan import Plan, make_plan
from minesweep_cli.runner.pools import Pool, open_pool
from minesweep_cli.runner.scheduler import Backlog, Scheduler
from minesweep_cli.runner.warnings import doubled_boards, exposures, missing_openings
from minesweep_cli.runner.withdrawal import announcement
from minesweep_cli.text import count, short_path


class Observer:
    """Hears how a run goes. This one keeps it to itself."""

    def notice(self, message: str) -> None: ...

    def started(self, games: int, done: int) -> None: ...

    def played(self, controller: str, records: list[GameRecord]) -> None: ...


class Run(ExitStack):
    """Use it in a `with` block: its results may read from a store that closes at the end."""

    def __init__(self, controllers: Sequence[ControllerSpec], options: Options, observer: Observer) -> None:
        super().__init__()
        self.interrupted = False
        self._options = options
        self._observer = observer
        self._settings = options.settings(observer.notice)
        suites = choose_suites(options.sources, options.games, options.seed)
        plan = make_plan(suites, options.repeat)
        self._plan = plan = plan.only(options.only) if options.only else plan.shard(*options.shard_numbers)
        if (games := plan.games * len(controllers)) > MAX_GAMES:
            raise InputError(f"this run has {games:,} games and the limit is {MAX_GAMES:,}; lower --games")
        out = Path(options.out).absolute() if options.out else None
        notices = [
            *exposures(controllers, suites, out, self._settings),
            *missing_openings(controllers, suites),
            *doubled_boards(suites),
        ]
        for notice in filter(None, [shortfall(suites, options.games), *notices]):
            observer.notice(notice)
        if out:
            controllers = [identified(each, belongs_to_results) for each in controllers]
        self._setup = _describe(controllers, plan, options, self._settings)
        self._backlogs = [Backlog(number, controller, plan) for number, controller in enumerate(controllers)]
        self._tallies = [Tally(self._setup) for _ in controllers]
        self._in_order = InOrder(plan, options.margin) if options.margin else None
        self._store: Writer | None = None

    def play(self, *, all_must_load: bool, keep_games: bool = False) -> Results:
        """After Ctrl-C, the results so far."""
        lock = self._lock_out_file()
        with closing(self._open_pool()) as pool:
            scheduler = Scheduler(self._plan, self._settings, pool)
            backlogs = self._load(scheduler, all_must_load)
            if self._store:
                self._store.revise(self._setup)
            elif lock or keep_games:  # only now: a controller that does not load leaves an old file as it was
                self._store = self.enter_context(closing(Writer.create(lock, self._setup)))
            self._observer.started(self._plan.games * len(backlogs), self._games_done())
            try:
                self._play_all(backlogs, scheduler)
            except KeyboardInterrupt:
                self.interrupted = True
        return Results(self._setup, rank(self._setup, self._tallies), self._store)

    def _lock_out_file(self) -> WriteLock | None:
        if not self._options.out:
            return None
        path = Path(self._options.out)
        lock = self.enter_context(closing(WriteLock(path)))
        if lock.file_exists and not self._options.overwrite:
            if not self._options.resume:
                raise InputError(f"{path}: exists already; add --resume or --overwrite, or choose another --out")
            self._store = self.enter_context(closing(Writer.reopen(lock)))
            self._resume(self._store)
        return lock

    def _resume(self, store: Writer) -> None:
        if difference := store.setup.difference(self._setup):
            raise InputError(
                f"{store.path}: cannot resume, as {difference}; restore that, or start anew with --overwrite"
            )
        self._setup = self._setup._replace(hosts=store.setup.hosts)
        if self._in_order:
            for baseline, candidate in zip(store.chunks(0), store.chunks(1), strict=False):
                self._in_order.add(0, baseline)
                self._in_order.add(1, candidate)
        for backlog in self._backlogs:
            for records in store.chunks(backlog.number):
                if any(record.position not in self._plan.positions for record in records):
                    raise damaged(store.path, "it holds games that its run did not plan")
                self._tallies[backlog.number].add(records)
                backlog.skip(records)
        self._observer.notice(f"Resuming {store.path}, which holds {count(self._games_done(), 'game')}.")

    def _open_pool(self) -> Pool:
        cores = usable_cores()
        jobs = max(1, min(self._options.jobs or cores, self._plan.games * len(self._backlogs)))
        if jobs > cores and not self._options.cluster and self._settings.isolation != "none":
            self._observer.notice(f"{jobs} jobs share {cores} cores, so times will be longer than they should.")
        return open_pool(self._options, jobs, [backlog.controller for backlog in self._backlogs])

    def _load(self, scheduler: Scheduler, all_must_load: bool) -> list[Backlog]:
        """The backlogs of the controllers that load."""
        controllers = self._setup.controllers
        for backlog, loaded in zip(self._backlogs, scheduler.load(self._backlogs), strict=True):
            self._note_host(loaded)
            if error := loaded.load_error:
                message = f"{short_path(backlog.controller.path)} does not load: {error}"
                if all_must_load or self._tallies[backlog.number].total.games:
                    raise InputError(message)
                self._observer.notice(message)
                controllers[backlog.number] = controllers[backlog.number]._replace(load_error=error)
        return [backlog for backlog in self._backlogs if not controllers[backlog.number].load_error]

    def _play_all(self, backlogs: list[Backlog], scheduler: Scheduler) -> None:
        in_order, batches = self._in_order, scheduler.play(backlogs)
        while not (in_order and in_order.decided) and (batch := next(batches, None)):
            backlog, played = batch
            self._note_host(played)
            self._record(in_order.add(backlog.number, played.records) if in_order else {backlog.number: played.records})
        if in_order and self._store:
            self._setup = self._setup._replace(games=in_order.games)
            self._store.revise(self._setup)

    def _note_host(self, played: Played) -> None:
        if played.host and played.host[0] not in self._setup.hosts:
            self._setup = self._setup._replace(hosts=self._setup.hosts | dict([played.host]))
            if self._store:
                self._store.revise(self._setup)

    def _record(self, games: dict[int, list[GameRecord]]) -> None:
        playing = [number for number in games if not self._tallies[number].withdrawn]
        with _uninterrupted():
            if self._store and games:
                self._store.add(games)
            for number, records in games.items():
                self._tallies[number].add(records)
        for number, records in games.items():
            name = self._setup.controllers[number].name
            self._observer.played(name, records)
            if number in playing and self._tallies[number].withdrawn:
                self._observer.notice(announcement(name))

    def _games_done(self) -> int:
        return sum(tally.total.games for tally in self._tallies)


def _describe(controllers: Sequence[ControllerSpec], plan: Plan, options: Options, settings: Settings) -> Setup:
    decisive = settings._asdict() | {"repeat": plan.repeat, "only": options.only, "margin": options.margin}
    decisive |= {"allow_read": list(options.allow_read), "env": list(options.env)}  # a value may be a secret
    shard, shards = options.shard_numbers
    decisive["shard"] = f"{shard}/{shards}" if shards > 1 else None
    del decisive["output_cap"]
    boards, names = plan.digests() if options.out else ("", "")
    return Setup(
        controllers=[StoredController(name=each.name, source=each.source, digest=each.digest) for each in controllers],
        suites=list(dict.fromkeys(placed.suite for placed in plan.entries)),
        layouts=plan.layouts,
        repeat=plan.repeat,
        games=plan.games,
        boards_digest=boards,
        names_digest=names,
        settings=decisive,
        arguments=options.arguments(),
        version=__version__,
        hosts={},
        shards=shards,
    )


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
