"""Pairs the games of two controllers, board by board. Their games may be in the same results file or in two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from minesweep_cli.game.packing import unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import kept_clear_in
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_controller import StoredController


class Contender(NamedTuple):
    """Identifies one of the two controllers in a comparison, and reads its games from the store that holds them."""

    store: Store
    number: int
    name: str  # The comparison shows the controller under this name.

    @property
    def controller(self) -> StoredController:
        return self.store.setup.controllers[self.number]

    @property
    def planned_layouts(self) -> int:
        return self.store.setup.games // self.store.setup.repeat

    def games_on(self, index: int) -> list[GameRecord]:
        return self.store.games_on(self.number, index)

    def finished_layouts(self) -> Iterator[list[GameRecord]]:
        """Yield the games on each layout on which the controller has played every repeat, in the layouts' order."""
        for _, group in groupby(self.store.games(self.number), lambda game: game.layout_index):
            games = list(group)
            if len(games) == self.store.setup.repeat:
                yield games


class GamePair(NamedTuple):
    """Holds two controllers' games on the same board, of which one is a win and the other a loss."""

    baseline: GameRecord
    candidate: GameRecord


class Pair(NamedTuple):
    """Holds both controllers' games on one board, including every repeat and every layout that has the same board."""

    baseline: list[GameRecord]
    candidate: list[GameRecord]

    @property
    def layout_name(self) -> str:
        return self.candidate[0].layout_name

    @property
    def win_rates(self) -> tuple[float, float]:
        return _win_rate(self.baseline), _win_rate(self.candidate)

    @property
    def gain(self) -> float:
        """Return the candidate's win rate on this board, less the baseline's."""
        return _win_rate(self.candidate) - _win_rate(self.baseline)

    def win_and_loss(self) -> GamePair:
        """Return the first win of the controller that did better on this board, and the first loss of the other."""
        if self.gain > 0:
            return GamePair(_first_loss(self.baseline), _first_win(self.candidate))
        return GamePair(_first_win(self.baseline), _first_loss(self.candidate))


class SharedLayouts:
    """Finds the layouts that both compared controllers have finished, and reads their games on those layouts.

    Each layout is identified by its index in the baseline's run.
    """

    def __init__(self, baseline: Contender, candidate: Contender) -> None:
        self._baseline = baseline
        self._candidate = candidate
        self.have_the_same_plan = baseline.store.setup.boards_digest == candidate.store.setup.boards_digest
        # If the plans differ, this maps the baseline's index of each shared layout to the candidate's.
        self.matches = {} if self.have_the_same_plan else _match_by_mines(baseline, candidate)

    def candidates_index(self, index: int) -> int:
        """Convert a layout's index in the baseline's run to its index in the candidate's run.

        Return -1 if the candidate's run does not have that layout.
        """
        return index if self.have_the_same_plan else self.matches.get(index, -1)

    def layouts(self) -> Iterator[Pair]:
        """Yield both controllers' games on each shared layout, in order.

        Layouts that are copies of the same board are not merged: each gives its own Pair.
        """
        if not self.have_the_same_plan:
            for index in self.matches:
                yield self.pair_on([index])
            return
        theirs = self._candidate.finished_layouts()
        their_games = next(theirs, None)
        for games in self._baseline.finished_layouts():
            while their_games and their_games[0].layout_index < games[0].layout_index:
                their_games = next(theirs, None)
            if their_games and their_games[0].layout_index == games[0].layout_index:
                yield Pair(games, their_games)

    def boards(self, only: frozenset[int] | None = None) -> Iterator[Pair]:
        """Yield both controllers' games on each shared board. Layouts that are copies of one board give a single Pair.

        If `only` is given, a board is skipped unless one of its layouts has an index in that set.
        """
        copies = self._baseline.store.setup.copies
        copied_boards_done = set()
        for pair in self.layouts():
            index = pair.baseline[0].layout_index
            if only is not None and index not in only:
                continue
            if index not in copies:
                yield pair
            elif copies.first_like(index) not in copied_boards_done:
                copied_boards_done.add(copies.first_like(index))
                yield self.pair_on(copies.indexes_like(index))

    def pair_on(self, indexes: Sequence[int]) -> Pair:
        """Return the games on the layouts with these indexes. Skip a layout unless both controllers finished it."""
        pair = Pair([], [])
        for index in indexes:
            ours, theirs = self._baseline.games_on(index), self._candidate.games_on(self.candidates_index(index))
            if len(ours) == self._baseline.store.setup.repeat and len(theirs) == self._candidate.store.setup.repeat:
                pair.baseline.extend(ours)
                pair.candidate.extend(theirs)
        return pair


def _win_rate(games: Iterable[GameRecord]) -> float:
    won = [game.outcome == "won" for game in games]
    return sum(won) / len(won)


def _first_win(games: Iterable[GameRecord]) -> GameRecord:
    return next(game for game in games if game.outcome == "won")


def _first_loss(games: Iterable[GameRecord]) -> GameRecord:
    return next(game for game in games if game.outcome != "won")


def _match_by_mines(baseline: Contender, candidate: Contender) -> dict[int, int]:
    """Find the boards that two different runs share, and map the baseline's index of each to the candidate's."""
    unmatched: dict[int, list[int]] = {}
    for games in candidate.finished_layouts():
        unmatched.setdefault(_rough_key(games[0]), []).append(games[0].layout_index)
    matches = {}
    for games in baseline.finished_layouts():
        indexes = unmatched.get(_rough_key(games[0]), [])
        for index in indexes:
            if _is_same_board(games[0], candidate.games_on(index)[0]):
                matches[games[0].layout_index] = index
                indexes.remove(index)
                break
    return matches


def _rough_key(game: GameRecord) -> int:
    """Return a hash that is the same for any two games on the same board.

    Different boards within a run seldom share a hash, but a match is not proof that two boards are the same.
    """
    shape = game.rows, game.cols, game.start, game.opened, game.first_click, len(game.mines)
    if game.first_click == "any":
        return hash((shape, frozenset(unpack(game.mines))))
    # A protected first click moves mines, so the number at the end of the layout's name must stand in for them.
    return hash((shape, re.findall(r"\d*$", game.layout_name)[0]))


def _is_same_board(first: GameRecord, second: GameRecord) -> bool:
    if first.first_click == "any":
        return set(unpack(first.mines)) == set(unpack(second.mines))
    # A game's mines are the first cells of the board's random order, apart from those that its first click kept clear.
    clear = kept_clear_in(first) | kept_clear_in(second)
    first_mines = [cell for cell in unpack(first.mines) if cell not in clear]
    second_mines = [cell for cell in unpack(second.mines) if cell not in clear]
    return all(one == other for one, other in zip(first_mines, second_mines, strict=False))
