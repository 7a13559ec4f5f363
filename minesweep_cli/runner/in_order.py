"""Holds back a comparison's games until both controllers have finished every earlier layout.

Short games finish first, and lost games are short: a test fed in finishing order would be biased.
"""

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.comparison import Pair
from minesweep_cli.runner.plan import Plan
from minesweep_cli.stats.sequential import SequentialTest


class InOrder:
    def __init__(self, plan: Plan, margin: float) -> None:
        self.games = 0  # released for each controller
        self._plan = plan
        self._test = SequentialTest(margin)
        self._held: list[dict[int, GameRecord]] = [{}, {}]

    @property
    def decided(self) -> bool:
        return self._test.verdict is not None

    def add(self, controller: int, records: list[GameRecord]) -> dict[int, list[GameRecord]]:
        """The games that now count, by controller. Those past the verdict never do."""
        self._held[controller].update((self._plan.number_of(game.position, game.repeat), game) for game in records)
        released: dict[int, list[GameRecord]] = {}
        while not self.decided:
            numbers = range(self.games, self.games + self._plan.repeat)
            if not all(number in held for held in self._held for number in numbers):
                break
            pair = Pair(*([held.pop(number) for number in numbers] for held in self._held))
            self._test.add(pair.gain)
            self.games = numbers.stop
            for number, games in enumerate(pair):
                released.setdefault(number, []).extend(games)
        return released
