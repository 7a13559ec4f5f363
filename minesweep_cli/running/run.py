"""One run: checks all that it can, loads the controllers, plays, tallies and stores."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.selection import choose_suites, shortfall
from minesweep_cli.layouts.suite import MAX_GAMES
from minesweep_cli.results.standings import Results, rank
from minesweep_cli.results.store import reading
from minesweep_cli.results.tally import Tally
from minesweep_cli.results.writer import Claim, Writer
from minesweep_cli.running.describing import describe, is_result, short
from minesweep_cli.running.in_order import InOrder
from minesweep_cli.running.interrupts import uninterrupted
from minesweep_cli.running.options import Options, usable_cores
from minesweep_cli.running.warnings import doubled_boards, exposures, missing_openings
from minesweep_cli.text import count
from minesweep_cli.tournament.batch import Played
from minesweep_cli.tournament.entrants import name_entrants
from minesweep_cli.tournament.plan import make_plan
from minesweep_cli.tournament.pools import InlinePool, LocalPool, Pool
from minesweep_cli.tournament.schedule import PROBATION, Lane, load_all, play_lanes


class Observer:
    """Hears how a run goes. This one keeps it to itself."""

    def notice(self, message: str) -> None: ...

    def started(self, games: int, done: int) -> None: ...

    def played(self, controller: str, records: list[GameRecord]) -> None: ...


class Run(ExitStack):
    """Use it in a `with` block: its results may read from a store that closes at the end."""

    def __init__(self, files: Sequence[Path], options: Options, observer: Observer) -> None:
        super().__init__()
        self.interrupted = False
        self._options = options
        self._observer = observer
        self._settings = options.settings(observer.notice)
        entrants = name_entrants(files)
        suites = choose_suites(options.sources, options.games, options.seed)
        plan = make_plan(suites, options.repeat)
        self._plan = plan = plan.only(options.only) if options.only else plan.shard(*options.shard_numbers)
        if (games := plan.games * len(files)) > MAX_GAMES:
            raise InputError(f"this run has {games:,} games and the limit is {MAX_GAMES:,}; lower --games")
        out = Path(options.out).absolute() if options.out else None
        notices = [
            *exposures(entrants, suites, out, self._settings),
            *missing_openings(entrants, suites),
            *doubled_boards(suites),
        ]
        for notice in filter(None, [shortfall(suites, options.games), *notices]):
            observer.notice(notice)
        self._setup = describe(entrants, plan, options, self._settings)
        self._lanes = [Lane(number, entrant, plan) for number, entrant in enumerate(entrants)]
        self._tallies = [Tally(self._setup) for _ in entrants]
        self._in_order = InOrder(plan, options.margin) if options.margin else None
        self._store: Writer | None = None

    def play(self, *, all_must_load: bool, keep_games: bool = False) -> Results:
        """After Ctrl-C, the results so far."""
        claim = self._claim()
        with closing(self._open_pool()) as pool:
            lanes = self._load(pool, all_must_load)
            if self._store:
                self._store.revise(self._setup)
            elif claim or keep_games:  # only now: a controller that does not load leaves an old file as it was
                self._store = self.enter_context(closing(Writer.create(claim, self._setup)))
            self._observer.started(self._plan.games * len(lanes), self._games_done())
            try:
                self._play_lanes(lanes, pool)
            except KeyboardInterrupt:
                self.interrupted = True
        return Results(self._setup, rank(self._setup, self._tallies), self._store)

    def _claim(self) -> Claim | None:
        if not self._options.out:
            return None
        path = Path(self._options.out)
        claim = self.enter_context(closing(Claim(path)))
        if claim.is_taken and not self._options.overwrite:
            if not self._options.resume:
                raise InputError(f"{path}: exists already; add --resume or --overwrite, or choose another --out")
            self._store = self.enter_context(closing(Writer.reopen(claim)))
            self._resume(self._store)
        return claim

    def _resume(self, store: Writer) -> None:
        if difference := store.setup.difference(self._setup):
            raise InputError(
                f"{store.path}: cannot resume, as {difference}; restore that, or start anew with --overwrite"
            )
        self._setup = self._setup._replace(hosts=store.setup.hosts)
        with reading(store.path):
            if self._in_order:
                for baseline, candidate in zip(store.chunks(0), store.chunks(1), strict=True):
                    self._in_order.add(0, baseline)
                    self._in_order.add(1, candidate)
            for lane in self._lanes:
                for records in store.chunks(lane.number):
                    self._tallies[lane.number].add(records)
                    lane.skip(records)
        self._observer.notice(f"Resuming {store.path}, which holds {count(self._games_done(), 'game')}.")

    def _open_pool(self) -> Pool:
        if self._settings.isolation == "none":
            return InlinePool()
        cores = usable_cores()
        jobs = max(1, min(self._options.jobs or cores, self._plan.games * len(self._lanes)))
        if self._options.cluster:
            from minesweep_cli.tournament.cluster import ClusterPool
            from minesweep_cli.tournament.parcels import pack

            parcels = ((lane.entrant, pack(lane.entrant, is_result)) for lane in self._lanes)
            return ClusterPool(self._options.cluster, jobs, parcels)
        if jobs > cores:
            self._observer.notice(f"{jobs} jobs share {cores} cores, so times will be longer than they should.")
        return LocalPool(jobs)

    def _load(self, pool: Pool, all_must_load: bool) -> list[Lane]:
        """The lanes of the controllers that load."""
        contenders = self._setup.contenders
        for lane, loaded in zip(self._lanes, load_all(self._lanes, self._plan, self._settings, pool), strict=True):
            self._note_host(loaded)
            if error := loaded.load_error:
                message = f"{short(lane.entrant.path)} does not load: {error}"
                if all_must_load or self._tallies[lane.number].total.games:
                    raise InputError(message)
                self._observer.notice(message)
                contenders[lane.number] = contenders[lane.number]._replace(load_error=error)
        return [lane for lane in self._lanes if not contenders[lane.number].load_error]

    def _play_lanes(self, lanes: list[Lane], pool: Pool) -> None:
        in_order, batches = self._in_order, play_lanes(lanes, self._plan, self._settings, pool)
        while not (in_order and in_order.decided) and (batch := next(batches, None)):
            lane, played = batch
            self._note_host(played)
            self._record(in_order.add(lane.number, played.records) if in_order else {lane.number: played.records})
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
        with uninterrupted():
            if self._store and games:
                self._store.add(games)
            for number, records in games.items():
                self._tallies[number].add(records)
        for number, records in games.items():
            name = self._setup.contenders[number].name
            self._observer.played(name, records)
            if number in playing and self._tallies[number].withdrawn:
                self._observer.notice(
                    f"{name} is withdrawn: it timed out in each of its first {PROBATION} games. "
                    "Its other games are scored as timeouts."
                )

    def _games_done(self) -> int:
        return sum(tally.total.games for tally in self._tallies)
