"""Ranks the controllers of a run."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import inf
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.setup import Setup, StoredController
from minesweep_cli.results.store import Store
from minesweep_cli.results.tally import Score, Tally
from minesweep_cli.stats.paired import PairedTest
from minesweep_cli.stats.standings import pair_all, real_leads


class Standing(NamedTuple):
    rank: int
    number: int  # its place in `Setup.controllers`
    controller: StoredController
    tally: Tally
    pairings: dict[int, PairedTest]  # by each rival's number; this controller is the first of each
    beats: set[int]  # the rivals whom it leads by more than chance, with all pairs tested at once
    too_close: bool  # to the next in rank


class Results(NamedTuple):
    setup: Setup
    standings: list[Standing]
    store: Store | None  # there when single games are wanted
    min_win_rate: float | None = None

    @property
    def unplayed(self) -> int:
        playing = [row for row in self.standings if not row.controller.load_error]
        return sum(self.setup.games - row.tally.total.games for row in playing)

    def by_suite(self) -> Iterator[tuple[str, list[tuple[Standing, Score]]]]:
        """Each of several suites, with the scores of those who played in it."""
        for suite in self.setup.suites:
            scores = [
                (row, score) for row in self.standings if (score := row.tally.by_suite.get(suite)) and score.games
            ]
            if scores:
                yield suite, scores

    def games(self) -> Iterator[tuple[str, GameRecord]]:
        """By controller as they were entered, which no timing can change, then in layout order."""
        assert self.store
        for number, controller in enumerate(self.setup.controllers):
            for record in self.store.games(number):
                yield controller.name, record


def rank(setup: Setup, tallies: Sequence[Tally]) -> list[Standing]:
    """By win rate, then by time: where no guess is needed, good controllers all win."""

    def merit(number: int) -> tuple[bool, float, float]:
        score = tallies[number].total
        return bool(setup.controllers[number].load_error), -score.win_rate, score.won_seconds(0.5) or inf

    order = sorted(range(len(tallies)), key=merit)
    pairings = pair_all({n: tally.layouts_by_win_rate() for n, tally in enumerate(tallies) if tally.total.games})
    leads = real_leads(pairings)
    return [
        Standing(
            rank=place,
            number=number,
            controller=setup.controllers[number],
            tally=tallies[number],
            pairings=(rivals := pairings.get(number, {})),
            beats={rival for rival in rivals if (number, rival) in leads},
            too_close=below in rivals and (number, below) not in leads,
        )
        for place, (number, below) in enumerate(zip_longest(order, order[1:]), 1)
    ]


def load(store: Store) -> Results:
    tallies = [Tally(store.setup) for _ in store.setup.controllers]
    for number, tally in enumerate(tallies):
        for records in store.chunks(number):
            tally.add(records)
    return Results(store.setup, rank(store.setup, tallies), store)
