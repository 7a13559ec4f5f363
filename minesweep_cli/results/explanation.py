"""Why a controller lost, and how lucky it was."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.store import Store, reading
from minesweep_cli.solver.review import Click, clicks


class Loss(NamedTuple):
    game: GameRecord
    fatal: Click | None  # None: no mine was hit, or the position was past the solver's budget

    @property
    def cause(self) -> str:
        return self.fatal.cause if self.fatal else self.game.outcome


class Explanation:
    """Its totals are complete once `losses` has run to its end."""

    def __init__(self, store: Store, controller: int) -> None:
        self.name = store.setup.contenders[controller].name
        self.games = 0
        self.causes = Counter[str]()
        self.mines_hit = 0
        self.mines_expected = 0.0  # the sum of the risks that it took, in won games too
        self._variance = 0.0
        self._store, self._controller = store, controller

    @property
    def luck(self) -> float:
        return self.mines_expected - self.mines_hit

    @property
    def usual_luck(self) -> float:
        """One standard deviation."""
        return sqrt(self._variance)

    def losses(self) -> Iterator[Loss]:
        for game in self._store.games(self._controller):
            self.games += 1
            click = None
            with reading(self._store.path):
                for click in clicks(game):
                    if click:
                        self.mines_expected += click.risk
                        self._variance += click.risk * (1 - click.risk)
            if game.outcome != "won":
                loss = Loss(game, click if game.outcome == "mine" else None)
                self.causes[loss.cause] += 1
                self.mines_hit += bool(loss.fatal)
                yield loss
