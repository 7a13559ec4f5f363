"""Ranks the controllers of a run."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.setup import Contender, Setup
from minesweep_cli.results.store import Store
from minesweep_cli.results.tally import Tally


class Standing(NamedTuple):
    rank: int
    number: int  # its place in `Setup.contenders`
    contender: Contender
    tally: Tally


class Results(NamedTuple):
    setup: Setup
    standings: list[Standing]
    store: Store | None  # there when single games are wanted

    @property
    def unplayed(self) -> int:
        playing = [row for row in self.standings if not row.contender.load_error]
        return sum(self.setup.games - row.tally.total.games for row in playing)

    def games(self) -> Iterator[tuple[str, GameRecord]]:
        """By controller as they were entered, which no timing can change, then in layout order."""
        assert self.store
        for number, contender in enumerate(self.setup.contenders):
            for record in self.store.games(number):
                yield contender.name, record


def rank(setup: Setup, tallies: Sequence[Tally]) -> list[Standing]:
    """By win rate, then by time: where no guess is needed, good controllers all win."""

    def merit(number: int) -> tuple[bool, float, float]:
        score = tallies[number].total
        return bool(setup.contenders[number].load_error), -score.win_rate, score.won_seconds(0.5) or inf

    order = sorted(range(len(tallies)), key=merit)
    return [Standing(place, n, setup.contenders[n], tallies[n]) for place, n in enumerate(order, 1)]
