"""Ranks the controllers of a run."""

from collections.abc import Iterator, Sequence
from itertools import combinations, compress, product, zip_longest
from math import inf
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.setup import Contender, Setup
from minesweep_cli.results.statistics import Duel, holm
from minesweep_cli.results.store import Store, reading
from minesweep_cli.results.tally import Score, Tally


class Standing(NamedTuple):
    rank: int
    number: int  # its place in `Setup.contenders`
    contender: Contender
    tally: Tally
    duels: dict[int, Duel]  # by each rival's number; this controller is the first of each
    beats: set[int]  # the rivals whom it leads by more than chance, with all pairs tested at once
    too_close: bool  # to the next in rank


class Results(NamedTuple):
    setup: Setup
    standings: list[Standing]
    store: Store | None  # there when single games are wanted
    min_win_rate: float | None = None

    @property
    def unplayed(self) -> int:
        playing = [row for row in self.standings if not row.contender.load_error]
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
        for number, contender in enumerate(self.setup.contenders):
            for record in self.store.games(number):
                yield contender.name, record


def rank(setup: Setup, tallies: Sequence[Tally]) -> list[Standing]:
    """By win rate, then by time: where no guess is needed, good controllers all win."""

    def merit(number: int) -> tuple[bool, float, float]:
        score = tallies[number].total
        return bool(setup.contenders[number].load_error), -score.win_rate, score.won_seconds(0.5) or inf

    order = sorted(range(len(tallies)), key=merit)
    duels = _duels(tallies)
    pairs = [(first, second) for first in duels for second in duels[first] if first < second]
    beats: dict[int, set[int]] = {number: set() for number in order}
    for first, second in compress(pairs, holm([duels[first][second].p_value for first, second in pairs])):
        winner, loser = (second, first) if duels[first][second].difference > 0 else (first, second)
        beats[winner].add(loser)
    return [
        Standing(place, n, setup.contenders[n], tallies[n], duels[n], beats[n], below in duels[n].keys() - beats[n])
        for place, (n, below) in enumerate(zip_longest(order, order[1:]), 1)
    ]


def load(store: Store) -> Results:
    setup = store.setup
    with reading(store.path):
        tallies = [Tally(setup) for _ in setup.contenders]
        for number, tally in enumerate(tallies):
            for records in store.chunks(number):
                tally.add(records)
        return Results(setup, rank(setup, tallies), store)


def _duels(tallies: Sequence[Tally]) -> dict[int, dict[int, Duel]]:
    duels: dict[int, dict[int, Duel]] = {number: {} for number in range(len(tallies))}
    playing = [(number, tally.layouts_by_win_rate()) for number, tally in enumerate(tallies) if tally.total.games]
    for (first, ours), (second, theirs) in combinations(playing, 2):
        duels[first][second], duels[second][first] = duel, mirrored = Duel(), Duel()
        for (our_rate, our_layouts), (their_rate, their_layouts) in product(ours.items(), theirs.items()):
            shared = (our_layouts & their_layouts).bit_count()
            duel.add(their_rate - our_rate, shared)
            mirrored.add(our_rate - their_rate, shared)
    return duels
