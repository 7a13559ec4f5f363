"""Holds back a sequential comparison's games until both controllers have finished every earlier layout.

Short games finish first, and lost games are short: a test fed in finishing order would be biased.
"""

from collections.abc import Iterator, Sequence

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.comparison import Compared, Feeder, Pair
from minesweep_cli.stats.sequential import StoppingRule


class InOrder:
    def __init__(self, both: Sequence[Compared], boards: Iterator[Sequence[int]], rule: StoppingRule) -> None:
        """`boards` yields the indexes of each board. Stored games count in their turn, as new ones do."""
        self.rule, self._feeder = rule, Feeder(rule)
        self._both, self._boards = both, boards
        self._has_stored = [each.store.first(each.controller) is not None for each in both]
        self._held: list[dict[int, list[GameRecord]]] = [{}, {}]
        self._advance()
        self._release()

    def add(self, role: int, records: list[GameRecord]) -> list[list[GameRecord]]:
        """`role` is 0 for the baseline. Gives each one's games that now count; those past the verdict never do."""
        for record in records:
            self._held[role].setdefault(record.layout_index, []).append(record)
        return self._release()

    def _release(self) -> list[list[GameRecord]]:
        released: list[list[GameRecord]] = [[], []]
        while not self.rule.is_done and self._board:
            new = [[game for index in self._board for game in held.get(index, [])] for held in self._held]
            pair = Pair(self._stored[0] + new[0], self._stored[1] + new[1])
            wanted = [each.store.setup.repeat * len(self._board) for each in self._both]
            if len(pair.baseline) < wanted[0] or len(pair.candidate) < wanted[1]:
                break
            self._feeder.add(pair)
            for games, held in zip(released, self._held, strict=True):
                for index in self._board:
                    games += held.pop(index, [])
            self._advance()
        return released

    def _advance(self) -> None:
        self._board: Sequence[int] = next(self._boards, ())
        self._stored = [
            each.games_on_all(self._board) if has_stored else []
            for each, has_stored in zip(self._both, self._has_stored, strict=True)
        ]
