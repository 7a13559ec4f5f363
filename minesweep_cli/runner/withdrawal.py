"""A controller that only hangs would cost a whole timeout in every game, so it is withdrawn after its first few."""

from collections.abc import Iterable

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import WITHDRAWN, GameId, GameRecord
from minesweep_cli.game.rules import Game
from minesweep_cli.runner.plan import Plan

FIRST_GAMES = 5


class Withdrawal:
    """Watches one controller's first games."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._timeouts = 0
        self._stays = False

    @property
    def withdrawn(self) -> bool:
        return self._timeouts == FIRST_GAMES < self._plan.games

    def playable(self, numbers: range) -> range:
        """Later games wait for the decision, so that it is the same at any `--jobs`."""
        return numbers if self._stays or self.withdrawn else numbers[: max(0, FIRST_GAMES - numbers.start)]

    def add(self, records: Iterable[GameRecord]) -> None:
        for record in records:
            if self._stays or self._plan.number_of(record.position, record.repeat) >= FIRST_GAMES:
                return
            if record.outcome == "timeout":
                self._timeouts += 1
            else:
                self._stays = True


def unplayed_timeout(game_id: GameId, layout: Layout) -> GameRecord:
    game = Game(layout)
    game.outcome = "timeout"
    return game.record(game_id, detail=WITHDRAWN)


def announcement(name: str) -> str:
    return (
        f"{name} is withdrawn: it timed out in each of its first {FIRST_GAMES} games. "
        "Its other games are scored as timeouts."
    )
