"""One run: checks all that it can, loads the controllers, plays, and tallies."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.suite import MAX_GAMES
from minesweep_cli.results.setup import Contender, Setup
from minesweep_cli.results.standings import Results, rank
from minesweep_cli.results.store import Store
from minesweep_cli.results.tally import Tally
from minesweep_cli.running.interrupts import uninterrupted
from minesweep_cli.running.options import Options, usable_cores
from minesweep_cli.tournament.entrants import name_entrants
from minesweep_cli.tournament.plan import choose_suites, make_plan, shortfall
from minesweep_cli.tournament.pools import InlinePool, LocalPool, Pool
from minesweep_cli.tournament.schedule import PROBATION, Lane, load_errors, play_lanes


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
        self._settings = options.settings()
        self._entrants = name_entrants(files)
        suites = choose_suites(options.sources, options.games, options.seed)
        self._plan = plan = make_plan(suites, options.repeat)
        if options.only:
            self._plan = plan.only(options.only)
        if (games := self._plan.games * len(files)) > MAX_GAMES:
            raise InputError(f"this run has {games:,} games and the limit is {MAX_GAMES:,}; lower --games")
        if notice := shortfall(suites, options.games):
            observer.notice(notice)
        self._setup = Setup(
            contenders=[Contender(entrant.name, _source(entrant.path)) for entrant in self._entrants],
            suites=list(dict.fromkeys(stretch.suite for stretch in plan.stretches)),
            layouts=len(plan.positions),
            repeat=plan.repeat,
            games=self._plan.games,
            settings=self._settings._asdict(),
            arguments=options.arguments(),
        )
        self._tallies = [Tally(self._setup) for _ in files]
        self._store: Store | None = None

    def play(self, *, all_must_load: bool) -> Results:
        """After Ctrl-C, the results so far."""
        with closing(self._open_pool()) as pool:
            lanes = self._load(pool, all_must_load)
            if self._options.per_game:
                self._store = self.enter_context(closing(Store()))
            self._observer.started(self._plan.games * len(lanes), 0)
            try:
                for lane, records in play_lanes(list(lanes), self._plan, self._settings, pool):
                    self._record(lanes[lane], records)
            except KeyboardInterrupt:
                self.interrupted = True
        return Results(self._setup, rank(self._setup, self._tallies), self._store)

    def _open_pool(self) -> Pool:
        if self._settings.isolation == "none":
            return InlinePool()
        cores = usable_cores()
        jobs = min(self._options.jobs or cores, self._plan.games * len(self._entrants))
        if jobs > cores:
            self._observer.notice(f"{jobs} jobs share {cores} cores, so times will be longer than they should.")
        return LocalPool(jobs)

    def _load(self, pool: Pool, all_must_load: bool) -> dict[Lane, int]:
        """A lane for each controller that loads, with its number."""
        lanes = {}
        contenders = self._setup.contenders
        for number, error in enumerate(load_errors(self._entrants, self._plan, self._settings, pool)):
            if not error:
                lanes[Lane(self._entrants[number], self._plan)] = number
                continue
            message = f"{_short(self._entrants[number].path)} does not load: {error}"
            if all_must_load:
                raise InputError(message)
            self._observer.notice(message)
            contenders[number] = contenders[number]._replace(load_error=error)
        return lanes

    def _record(self, number: int, records: list[GameRecord]) -> None:
        tally, name = self._tallies[number], self._entrants[number].name
        was_withdrawn = tally.withdrawn
        with uninterrupted():
            if self._store:
                self._store.add(number, records)
            tally.add(records)
        self._observer.played(name, records)
        if tally.withdrawn and not was_withdrawn:
            self._observer.notice(
                f"{name} is withdrawn: it timed out in each of its first {PROBATION} games. "
                "Its other games are scored as timeouts."
            )


def _source(file: Path) -> str:
    is_bundled = file in bundled.controllers().values() and not os.path.exists(file.parent.name)
    return file.parent.name if is_bundled else _short(file.parent)


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
