"""Decides which batch is played next, and who is withdrawn."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from minesweep_cli.game.record import GameRecord
from minesweep_cli.referee.settings import Entrant, Settings
from minesweep_cli.tournament.batch import Batch, Played
from minesweep_cli.tournament.plan import Plan
from minesweep_cli.tournament.pools import Pool

PROBATION = 5  # a controller that times out in each of its first games, this many, is withdrawn
_BATCH_SECONDS = 0.3
_MAX_BATCH = 2000


class Lane:
    """The games that one controller still has to play."""

    def __init__(self, number: int, entrant: Entrant, plan: Plan) -> None:
        self.number = number
        self.entrant = entrant
        self.todo = [range(plan.games)] if plan.games else []
        self.batch_size = PROBATION
        self._plan = plan
        self._early_timeouts = 0
        self._passed = False

    @property
    def withdrawn(self) -> bool:
        return self._early_timeouts == PROBATION < self._plan.games

    def ready(self) -> range:
        """Later games wait for the verdict on the first ones, so that it is the same at any `--jobs`."""
        if not self.todo:
            return range(0)
        numbers = self.todo[0]
        return numbers if self._passed or self.withdrawn else numbers[: max(0, PROBATION - numbers.start)]

    def take(self, numbers: range) -> None:
        rest = self.todo[0][len(numbers) :]
        self.todo[:1] = [rest] if rest else []

    def give_back(self, numbers: range) -> None:
        if numbers:
            self.todo = sorted([*self.todo, numbers], key=lambda part: part.start)

    def skip(self, records: list[GameRecord]) -> None:
        """Games that an earlier run has played. They come in order."""
        self.note(records)
        for record in records:
            rest, number = self.todo.pop(), self._plan.number_of(record.position, record.repeat)
            self.todo += filter(None, (range(rest.start, number), range(number + 1, rest.stop)))

    def note(self, records: Iterable[GameRecord]) -> None:
        for record in records:
            if self._passed or self._plan.number_of(record.position, record.repeat) >= PROBATION:
                return
            if record.outcome == "timeout":
                self._early_timeouts += 1
            else:
                self._passed = True


def load_all(lanes: Sequence[Lane], plan: Plan, settings: Settings, pool: Pool) -> list[Played]:
    nothing = range(0)
    futures = [pool.submit(Batch(lane.entrant, settings, plan.part_for(nothing), nothing)) for lane in lanes]
    return [future.result() for future in futures]


def play_lanes(lanes: Sequence[Lane], plan: Plan, settings: Settings, pool: Pool) -> Iterator[tuple[Lane, Played]]:
    """Yield games as they finish. The controller that is furthest behind goes next, so all keep in step."""
    flying: dict[Future[Played], tuple[Lane, range]] = {}
    while True:
        while len(flying) < pool.width and (waiting := [lane for lane in lanes if lane.ready()]):
            lane = min(waiting, key=lambda lane: lane.ready().start)
            fair_share = -(-len(lane.ready()) * len(waiting) // pool.width)  # the last games are spread out
            numbers = lane.ready()[: min(lane.batch_size, fair_share)]
            lane.take(numbers)
            batch = Batch(lane.entrant, settings, plan.part_for(numbers), numbers, lane.withdrawn)
            flying[pool.submit(batch)] = lane, numbers
        if not flying:
            return
        for future in wait(flying, return_when=FIRST_COMPLETED).done:
            lane, numbers = flying.pop(future)
            played = future.result()
            records, seconds, rest = played.records, played.seconds, played.rest
            if rest:
                flying[rest] = lane, numbers[len(records) :]
            else:
                lane.give_back(numbers[len(records) :])
            lane.batch_size = max(1, min(_MAX_BATCH, int(_BATCH_SECONDS * len(records) / max(seconds, 1e-6))))
            lane.note(records)
            if records:
                yield lane, played
