"""Decides which batch is played next."""

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import GameRecord
from minesweep_cli.referee.settings import Settings
from minesweep_cli.runner.job import Batch, Played
from minesweep_cli.runner.plan import Plan
from minesweep_cli.runner.pools import Pool
from minesweep_cli.runner.withdrawal import FIRST_GAMES, Withdrawal

_BATCH_SECONDS = 0.3
_MAX_BATCH = 2000


class Backlog:
    """The games that one controller still has to play."""

    def __init__(self, number: int, controller: ControllerSpec, plan: Plan) -> None:
        self.number = number
        self.controller = controller
        self.withdrawal = Withdrawal(plan)
        self.batch_size = FIRST_GAMES
        self._todo = [range(plan.games)] if plan.games else []
        self._plan = plan

    def ready(self) -> range:
        return self.withdrawal.playable(self._todo[0]) if self._todo else range(0)

    def take(self, numbers: range) -> None:
        rest = self._todo[0][len(numbers) :]
        self._todo[:1] = [rest] if rest else []

    def give_back(self, numbers: range) -> None:
        if numbers:
            self._todo = sorted([*self._todo, numbers], key=lambda part: part.start)

    def skip(self, records: list[GameRecord]) -> None:
        """Games that an earlier run has played. They come in order."""
        self.withdrawal.add(records)
        for record in records:
            rest, number = self._todo.pop(), self._plan.number_of(record.position, record.repeat)
            self._todo += filter(None, (range(rest.start, number), range(number + 1, rest.stop)))


class Scheduler:
    def __init__(self, plan: Plan, settings: Settings, pool: Pool) -> None:
        self._plan, self._settings, self._pool = plan, settings, pool

    def load(self, backlogs: Sequence[Backlog]) -> list[Played]:
        futures = [self._submit(backlog, range(0)) for backlog in backlogs]
        return [future.result() for future in futures]

    def play(self, backlogs: Sequence[Backlog]) -> Iterator[tuple[Backlog, Played]]:
        """Yields games as they finish. The controller that is furthest behind goes next, so all keep in step."""
        running: dict[Future[Played], tuple[Backlog, range]] = {}
        while True:
            while len(running) < self._pool.width and (waiting := [each for each in backlogs if each.ready()]):
                backlog = min(waiting, key=lambda each: each.ready().start)
                fair_share = -(-len(backlog.ready()) * len(waiting) // self._pool.width)  # spreads the last games
                numbers = backlog.ready()[: min(backlog.batch_size, fair_share)]
                backlog.take(numbers)
                running[self._submit(backlog, numbers)] = backlog, numbers
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                backlog, numbers = running.pop(future)
                played = future.result()
                records = played.records
                if played.rest:
                    running[played.rest] = backlog, numbers[len(records) :]
                else:
                    backlog.give_back(numbers[len(records) :])
                in_time = int(_BATCH_SECONDS * len(records) / max(played.seconds, 1e-6))
                backlog.batch_size = max(1, min(_MAX_BATCH, in_time))
                backlog.withdrawal.add(records)
                if records:
                    yield backlog, played

    def _submit(self, backlog: Backlog, numbers: range) -> Future[Played]:
        batch = Batch(
            controller=backlog.controller,
            settings=self._settings,
            plan=self._plan.part_for(numbers),
            numbers=numbers,
            withdrawn=backlog.withdrawal.withdrawn,
        )
        return self._pool.submit(batch)
