"""Scores stored games with the luck of their guesses taken out, for `--adjust-luck`. `stats/luck.py` has the method."""

import os
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from sys import intern
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.stages import Stages
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store, reading
from minesweep_cli.solver.risks import guesses_in
from minesweep_cli.stats.luck import Chances, Luck, Mean, Situation, situation
from minesweep_cli.verdicts.progress import Advance
from minesweep_cli.verdicts.tally import Tally

_FOLDS = 10  # The layouts are dealt into this many folds. Each is scored with the chances learned from the other folds.
_GAMES_IN_A_TASK = 100
_MOST_THREADS = 8


class Adjusted(NamedTuple):
    """Holds one controller's score on each layout that it has finished, adjusted to remove the luck of its guesses."""

    scores: dict[int, float]  # This holds the score on each layout, by its index.
    suites: dict[int, str]  # This names the suite of each layout, by its index.
    luck: Luck


class _Gamble(NamedTuple):
    """The guesses that a controller made in one game."""

    layout_index: int
    suite: str
    won: bool
    died: bool  # The last guess hit a mine.
    risks: list[float]
    situations: list[Situation]

    @classmethod
    def of(cls, record: GameRecord) -> "_Gamble":
        guesses, died = guesses_in(record)
        board = record.rows, record.cols, len(record.mines)
        return cls(
            layout_index=record.layout_index,
            suite=record.suite,
            won=record.outcome == "won",
            died=died,
            risks=[risk for risk, _ in guesses],
            situations=[situation(board, risk, bits) for risk, bits in guesses],
        )

    def surprises(self) -> Iterator[tuple[Situation, float]]:
        """Yield each guess's situation and its surprise, which is the number of mines hit (1 or 0) minus the risk."""
        for number, (where, risk) in enumerate(zip(self.situations, self.risks, strict=True), 1):
            was_fatal = self.died and number == len(self.risks)
            yield where, 1 - risk if was_fatal else -risk

    def teach(self, chances: Chances) -> None:
        """Record in `chances`, for each guess that the controller survived, whether the controller won the game."""
        survived = self.situations[:-1] if self.died else self.situations
        for where in survived:
            chances.add(where, self.won)


def refuse_unless_uniform(setup: Setup, path: Path | None) -> None:
    """Refuse a run whose boards are not uniformly random, since the solver's risks are not the true ones there."""
    if not setup.uniform:
        raise InputError(
            f"--adjust-luck: the layouts of {path or 'this run'} are not known to be uniform, as written and no-guess "
            "ones are not; play a generated suite, such as --layouts beginner, or leave the option out"
        )


def with_luck_out(tally: Tally, store: Store, number: int, advance: Advance) -> Tally:
    """Return a controller's tally with luck-adjusted win rates added beside the actual ones."""
    adjusted, copies = adjust(store, number, advance), store.setup.copies
    scores_by_suite: dict[str, dict[int, float]] = {suite: {} for suite in tally.suites}
    for index, score in adjusted.scores.items():
        scores_by_suite.setdefault(adjusted.suites[index], {})[index] = score
    total = replace(
        tally.total,
        adjusted=Mean.of(copies.means(adjusted.scores).values()),
        is_too_lucky=adjusted.luck.is_beyond_chance,
    )
    by_suite = {
        suite: replace(score, adjusted=Mean.of(copies.means(scores_by_suite[suite]).values()))
        for suite, score in tally.by_suite.items()
    }
    return replace(tally, total=total, by_suite=by_suite, adjusted=scores_by_suite)


def adjust(store: Store, number: int, advance: Advance) -> Adjusted:
    """Return the scores of the controller with this number, adjusted to remove the luck of its guesses."""
    setup = store.setup
    adjusted = Adjusted({}, {}, Luck())
    stages = Stages(setup.stages)
    chances_in_all = Chances()
    chances_in_fold = [Chances() for _ in range(_FOLDS)]
    fold_at = bytearray(setup.layout_count)
    # The chances are known only after the last game, so each guess waits in these arrays. There may be millions.
    guess_layouts, guess_situations, guess_surprises = array("l"), array("l"), array("d")
    situation_numbers: dict[Situation, int] = {}

    for games in _finished_layouts(store, number, advance):
        index = games[0].layout_index
        adjusted.scores[index] = sum(game.won for game in games) / setup.repeat
        adjusted.suites[index] = intern(games[0].suite)
        copies = setup.copies.indexes_like(index)  # The copies of a board share their fold and their luck.
        fold_at[index] = min(map(stages.in_a_new_run, copies)) % _FOLDS
        for game in games:
            adjusted.luck.add(game.risks, game.died, setup.repeat * len(copies))
            game.teach(chances_in_all)
            game.teach(chances_in_fold[fold_at[index]])
            for where, surprise in game.surprises():
                guess_layouts.append(index)
                guess_situations.append(situation_numbers.setdefault(where, len(situation_numbers)))
                guess_surprises.append(surprise / setup.repeat)

    chances_for_fold = []
    for fold in chances_in_fold:
        chances_for_fold.append([chances_in_all.after(where, without=fold) for where in situation_numbers])
    for index, situation_number, surprise in zip(guess_layouts, guess_situations, guess_surprises, strict=True):
        adjusted.scores[index] += chances_for_fold[fold_at[index]][situation_number] * surprise
    return adjusted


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
        games = [_Gamble.of(record) for record in records]
        total = 0.0
        for game in games:
            total += game.won + sum(self._chances.after(where) * surprise for where, surprise in game.surprises())
        score = total / len(games)
        for game in games:
            game.teach(self._chances)
            self.adjusted.luck.add(game.risks, game.died, len(games))
            self.adjusted.scores[game.layout_index] = score
        return score


def _finished_layouts(store: Store, number: int, advance: Advance) -> Iterator[list[_Gamble]]:
    """Yield a list for each layout on which the controller has played every repeat, with the guesses of each game."""
    for _, group in groupby(_gambles(store, number, advance), lambda game: game.layout_index):
        games = list(group)
        if len(games) == store.setup.repeat:
            yield games


def _gambles(store: Store, number: int, advance: Advance) -> Iterator[_Gamble]:
    """Yield the guesses in each of a controller's games, in order. Threads help, as the C kernel releases the GIL."""
    threads = min(_MOST_THREADS, os.cpu_count() or 1)
    tasks: deque[Future[list[_Gamble]]] = deque()
    pool = ThreadPoolExecutor(threads)

    def oldest_result() -> list[_Gamble]:
        games = tasks.popleft().result()
        advance(len(games))
        return games

    try:
        with reading(store.path):
            for chunk in store.chunks(number):
                for start in range(0, len(chunk), _GAMES_IN_A_TASK):
                    tasks.append(pool.submit(list, map(_Gamble.of, chunk[start : start + _GAMES_IN_A_TASK])))
                while len(tasks) > threads:
                    yield from oldest_result()
            while tasks:
                yield from oldest_result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
