"""Scores stored games with the luck of their guesses taken out, for `--adjust-luck`. `stats/luck.py` has the method."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from sys import intern
from typing import NamedTuple

from minesweep_cli.analysis.gambles import Gamble, Scores
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.stages import Stages
from minesweep_cli.referee.cores import usable_cores
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store, reading
from minesweep_cli.stats.luck import FOLDS, Chances, FoldedChances, Luck, Mean
from minesweep_cli.stats.pairings import AdjustedScores
from minesweep_cli.verdicts.progress import Advance
from minesweep_cli.verdicts.tally import Tally

_GAMES_IN_A_TASK = 100
_MOST_THREADS = 8


class Adjusted(NamedTuple):
    """Holds one controller's score on each layout that it has finished, adjusted to remove the luck of its guesses."""

    scores: dict[int, float]  # This holds the score on each layout, by its index.
    suites: dict[int, str]  # This names the suite of each layout, by its index.
    luck: Luck


def refuse_unless_uniform(setup: Setup, path: Path | None) -> None:
    """Refuse a run whose boards are not uniformly random, since the solver's risks are not the true ones there."""
    if not setup.uniform:
        raise InputError(
            f"--adjust-luck: the layouts of {path or 'this run'} are not known to be uniformly random; "
            "play a generated suite, such as --layouts beginner, or leave the option out"
        )


def with_luck_out(tally: Tally, store: Store, number: int, advance: Advance) -> Tally:
    """Return a controller's tally with luck-adjusted win rates added beside the actual ones."""
    adjusted, copies = adjust(store, number, advance), store.setup.copies
    scores_by_suite: dict[str, dict[int, float]] = {suite: {} for suite in tally.suites}
    for index, score in adjusted.scores.items():
        scores_by_suite.setdefault(adjusted.suites[index], {})[index] = score
    boards = copies.means(adjusted.scores)
    boards_by_suite = {suite: copies.means(scores_by_suite[suite]) for suite in tally.by_suite}
    total = replace(tally.total, adjusted=Mean.of(boards.values()), is_too_lucky=adjusted.luck.is_beyond_chance)
    by_suite = {
        suite: replace(score, adjusted=Mean.of(boards_by_suite[suite].values()))
        for suite, score in tally.by_suite.items()
    }
    return replace(
        tally,
        total=total,
        by_suite=by_suite,
        adjusted=AdjustedScores.of(boards),
        adjusted_by_suite={suite: AdjustedScores.of(scores) for suite, scores in boards_by_suite.items()},
    )


def adjust(store: Store, number: int, advance: Advance) -> Adjusted:
    """Return the scores of the controller with this number, adjusted to remove the luck of its guesses."""
    adjustment = Adjustment(store.setup)
    for _, group in groupby(_gambles(store, number, advance), lambda pair: pair[0].layout_index):
        records, games = zip(*group, strict=True)
        if len(games) == store.setup.repeat:
            adjustment.add(records[0], games)
    return adjustment.adjusted()


class Adjustment:
    """Takes in one controller's games, layout by layout, and then scores all of them with their luck taken out."""

    def __init__(self, setup: Setup) -> None:
        self.chances = FoldedChances()
        self._setup = setup
        self._stages = Stages(setup.stages)
        self._scores = Scores()
        self._suites: dict[int, str] = {}
        self._luck = Luck()

    def fold_of(self, index: int) -> int:
        """Return the fold of the layout with this index. The copies of a board share their fold."""
        return min(map(self._stages.in_a_new_run, self._setup.copies.indexes_like(index))) % FOLDS

    def add(self, record: GameRecord, games: Sequence[Gamble]) -> None:
        """Take in all the repeats on the layout of `record`."""
        index = record.layout_index
        fold = self.fold_of(index)
        self._suites[index] = intern(record.suite)
        games_on_the_board = len(games) * len(self._setup.copies.indexes_like(index))
        for game in games:
            self._luck.add(game.risks, game.died, games_on_the_board)
            self._scores.add(index, fold, game, weight=1 / len(games))
            if self._setup.uniform:  # Elsewhere the risks are not the true ones, so the luck must stay in.
                game.teach(*self.chances.learners(fold))

    @property
    def is_too_lucky(self) -> bool:
        """Tell whether the controller avoided far more mines than luck can explain, where the risks are known."""
        return self._setup.uniform and self._luck.is_beyond_chance

    def adjusted(self) -> Adjusted:
        return Adjusted(self._scores.adjusted(self.chances), self._suites, self._luck)


class AdjustedInOrder:
    """Computes one controller's luck-adjusted score on one board after another, for a sequential test.

    The adjustment needs the controller's chances of winning after a guess. For each board, these chances are estimated
    from the earlier boards alone.
    """

    def __init__(self) -> None:
        self._chances = Chances()
        self.adjusted = Adjusted({}, {}, Luck())

    def score(self, records: Sequence[GameRecord]) -> float:
        """Return the mean luck-adjusted score of these games, which are the games on the next board.

        The games are then added to the estimated chances of winning, which are used to score later boards.
        """
        games = [Gamble.of(record) for record in records]
        total = 0.0
        for game in games:
            total += game.won + sum(self._chances.after(where) * surprise for where, surprise in game.surprises())
        score = total / len(games)
        for record, game in zip(records, games, strict=True):
            game.teach(self._chances)
            self.adjusted.luck.add(game.risks, game.died, len(games))
            self.adjusted.scores[record.layout_index] = score
        return score


def _gambles(store: Store, number: int, advance: Advance) -> Iterator[tuple[GameRecord, Gamble]]:
    """Yield each of a controller's games with its guesses, in order. Threads help, as the C kernel releases the GIL."""
    threads = min(_MOST_THREADS, usable_cores())
    tasks: deque[Future[list[tuple[GameRecord, Gamble]]]] = deque()
    pool = ThreadPoolExecutor(threads)

    def with_guesses(records: list[GameRecord]) -> list[tuple[GameRecord, Gamble]]:
        return [(record, Gamble.of(record)) for record in records]

    def oldest_result() -> list[tuple[GameRecord, Gamble]]:
        games = tasks.popleft().result()
        advance(len(games))
        return games

    try:
        with reading(store.path):
            for chunk in store.chunks(number):
                for start in range(0, len(chunk), _GAMES_IN_A_TASK):
                    tasks.append(pool.submit(with_guesses, chunk[start : start + _GAMES_IN_A_TASK]))
                while len(tasks) > threads:
                    yield from oldest_result()
            while tasks:
                yield from oldest_result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
