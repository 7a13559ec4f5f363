"""A candidate against a baseline, layout by layout."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.store import Store
from minesweep_cli.results.tally import Score
from minesweep_cli.stats.paired import ALPHA, PairedTest
from minesweep_cli.stats.sequential import SequentialTest, Verdict


class Compared(NamedTuple):
    """The baseline or the candidate, and where its games are."""

    store: Store
    controller: int
    name: str


class Pair(NamedTuple):
    """Both controllers' games on one layout."""

    baseline: list[GameRecord]
    candidate: list[GameRecord]

    @property
    def layout(self) -> str:
        return self.candidate[0].layout

    @property
    def gain(self) -> float:
        return _win_rate(self.candidate) - _win_rate(self.baseline)


class Comparison:
    """Differences are the candidate's figure less the baseline's."""

    def __init__(
        self,
        baseline: Compared,
        candidate: Compared,
        *,
        margin: float | None,
        max_slowdown: float | None,
        min_win_rate: float | None,
    ) -> None:
        """With a `margin` it is sequential, and reads no further than it must."""
        if baseline.store.setup.boards_digest != candidate.store.setup.boards_digest:
            raise InputError(
                f"{baseline.store.path} and {candidate.store.path} hold different layouts; "
                "play both with the same --layouts, --games and --seed"
            )
        self.baseline, self.candidate = baseline, candidate
        self.margin, self.max_slowdown, self.min_win_rate = margin, max_slowdown, min_win_rate
        self.paired = PairedTest()
        self.scores = [Score(compared.store.setup.repeat) for compared in (baseline, candidate)]
        self._test = SequentialTest(margin) if margin else None
        self.both_won = 0
        effort = {True: [0.0] * 4, False: [0.0] * 4}  # by whether both won: moves and seconds of each
        for pair in self._pairs():
            both_won = _win_rate(pair.baseline) == _win_rate(pair.candidate) == 1
            self.both_won += both_won
            for index, games in enumerate(pair):
                self.scores[index].add(games)
                effort[both_won][index] += sum(game.moves for game in games) / len(games)
                effort[both_won][index + 2] += sum(game.seconds for game in games) / len(games)
            self.paired.add(pair.gain)
            if self._test and self._test.add(pair.gain):
                break
        # A lost game is short, so effort is compared where both won, if there is such a layout.
        means = [total / (self.both_won or self.paired.layouts or 1) for total in effort[bool(self.both_won)]]
        self.moves, self.seconds = (means[0], means[1]), (means[2], means[3])

    @property
    def verdict(self) -> Verdict:
        if self._test:
            return self._test.verdict or "inconclusive"
        if self.paired.p_value >= ALPHA:
            return "inconclusive"
        return "better" if self.paired.difference > 0 else "worse"

    @property
    def within_margin(self) -> bool:
        return bool(self._test and self._test.verdict == "inconclusive")

    @property
    def decided_early(self) -> bool:
        return bool(self._test and self._test.verdict)

    @property
    def unfinished(self) -> int:
        """The planned layouts that are not played by both."""
        setups = (self.baseline.store.setup, self.candidate.store.setup)
        return 0 if self.decided_early else max(each.games // each.repeat for each in setups) - self.paired.layouts

    @property
    def slowdown(self) -> float | None:
        return self.seconds[1] / self.seconds[0] if self.seconds[0] else None

    @property
    def too_slow(self) -> bool:
        return bool(self.max_slowdown and self.slowdown and self.slowdown > self.max_slowdown)

    @property
    def passed(self) -> bool:
        return self.verdict != "worse" and not self.too_slow and self.scores[1].reaches(self.min_win_rate)

    def differing(self) -> Iterator[Pair]:
        """The layouts that one controller won more often, in order."""
        counted = zip(range(self.paired.layouts), self._pairs(), strict=False)
        return (pair for _, pair in counted if pair.gain)

    def _pairs(self) -> Iterator[Pair]:
        """The layouts that both have finished."""
        theirs = _by_layout(self.candidate)
        other = next(theirs, None)
        for games in _by_layout(self.baseline):
            while other and other[0].position < games[0].position:
                other = next(theirs, None)
            if other and other[0].position == games[0].position:
                yield Pair(games, other)


def _by_layout(compared: Compared) -> Iterator[list[GameRecord]]:
    layouts = (list(games) for _, games in groupby(compared.store.games(compared.controller), attrgetter("position")))
    return (games for games in layouts if len(games) == compared.store.setup.repeat)


def _win_rate(games: Iterable[GameRecord]) -> float:
    won = [game.outcome == "won" for game in games]
    return sum(won) / len(won)
