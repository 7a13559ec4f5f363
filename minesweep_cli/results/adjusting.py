"""`--adjust-luck`: scores stored games by the risks that they ran. `stats.luck` has the method."""

import os
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from sys import intern
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.stages import Stages
from minesweep_cli.results.store import Store, reading
from minesweep_cli.solver.risks import guesses_in
from minesweep_cli.stats.luck import Chances, Luck, Situation, situation

Progress = Callable[[int], None]  # hears of that many more games
_FOLDS = 10  # a layout is scored with the chances of the other nine tenths
_AT_A_TIME = 100


class Gamble(NamedTuple):
    """One game's guesses."""

    layout_index: int
    suite: str
    won: bool
    died: bool  # on the last of them
    risks: list[float]
    situations: list[Situation]

    def surprises(self) -> Iterator[tuple[Situation, float]]:
        last = len(self.risks) - 1
        return ((where, (self.died and at == last) - self.risks[at]) for at, where in enumerate(self.situations))

    def teach(self, chances: Chances) -> None:
        for where in self.situations[: len(self.situations) - self.died]:
            chances.add(where, self.won)


class Adjusted(NamedTuple):
    """One controller's adjusted scores on the layouts that it has finished."""

    scores: dict[int, float]  # by index
    suites: dict[int, str]
    luck: Luck


def _gamble(record: GameRecord) -> Gamble:
    guesses, died = guesses_in(record)
    board = record.rows, record.cols, len(record.mines)
    situations = [situation(board, risk, bits) for risk, bits in guesses]
    won = record.outcome == "won"
    return Gamble(record.layout_index, record.suite, won, died, [risk for risk, _ in guesses], situations)


def refuse_unless_uniform(is_uniform: bool, where: object) -> None:
    if not is_uniform:
        raise InputError(
            f"--adjust-luck: the layouts of {where} are not known to be uniform, as written and no-guess ones are not; "
            "play a generated suite, such as --layouts beginner, or leave the option out"
        )


def adjust(store: Store, controller: int, progress: Progress) -> Adjusted:
    everywhere, folds = Chances(), [Chances() for _ in range(_FOLDS)]
    adjusted, repeat = Adjusted({}, {}, Luck()), store.setup.repeat
    stages, fold_at = Stages(store.setup.stages), bytearray(store.setup.layouts)
    # Each guess's layout, situation and surprise, in arrays: a million games have several million.
    numbers: dict[Situation, int] = {}
    indexes, situations, surprises = array("l"), array("l"), array("d")
    for games in _by_layout(store, controller, progress):
        index = games[0].layout_index
        adjusted.scores[index] = sum(game.won for game in games) / repeat
        adjusted.suites[index] = intern(games[0].suite)
        copies = store.setup.copies.indexes_like(index)  # The copies of a board share their fold and their luck.
        fold_at[index] = min(map(stages.in_a_new_run, copies)) % _FOLDS
        for game in games:
            adjusted.luck.add(game.risks, game.died, repeat * len(copies))
            game.teach(everywhere)
            game.teach(folds[fold_at[index]])
            for where, surprise in game.surprises():
                indexes.append(index)
                situations.append(numbers.setdefault(where, len(numbers)))
                surprises.append(surprise / repeat)
    chances = [[everywhere.after(where, without=fold) for where in numbers] for fold in folds]
    for index, number, surprise in zip(indexes, situations, surprises, strict=True):
        adjusted.scores[index] += chances[fold_at[index]][number] * surprise
    return adjusted


class AdjustedInOrder:
    """For a sequential test: each of a controller's layouts is scored with the chances of earlier ones alone."""

    def __init__(self) -> None:
        self._chances = Chances()
        self.adjusted = Adjusted({}, {}, Luck())

    def score(self, records: Sequence[GameRecord]) -> float:
        games = list(map(_gamble, records))
        total = sum(
            game.won + sum(self._chances.after(where) * surprise for where, surprise in game.surprises())
            for game in games
        )
        for game in games:
            game.teach(self._chances)
            self.adjusted.luck.add(game.risks, game.died, len(games))
        self.adjusted.scores.update(dict.fromkeys((game.layout_index for game in games), total / len(games)))
        return total / len(games)


def _by_layout(store: Store, controller: int, progress: Progress) -> Iterator[list[Gamble]]:
    """The games of each finished layout."""
    layouts = (
        list(games) for _, games in groupby(_gambles(store, controller, progress), lambda game: game.layout_index)
    )
    return (games for games in layouts if len(games) == store.setup.repeat)


def _gambles(store: Store, controller: int, progress: Progress) -> Iterator[Gamble]:
    """In threads, which the kernel lets run side by side."""
    threads, waiting = min(8, os.cpu_count() or 1), deque[Future[list[Gamble]]]()
    pool = ThreadPoolExecutor(threads)

    def finished(leaving: int) -> Iterator[Gamble]:
        while len(waiting) > leaving:
            yield from (games := waiting.popleft().result())
            progress(len(games))

    try:
        with reading(store.path):
            for chunk in store.chunks(controller):
                for at in range(0, len(chunk), _AT_A_TIME):
                    waiting.append(pool.submit(list, map(_gamble, chunk[at : at + _AT_A_TIME])))
                yield from finished(threads)
            yield from finished(0)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
