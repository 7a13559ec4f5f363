"""Holds back a sequential comparison's games until both controllers have finished every earlier layout.

Short games finish first, and lost games are short: a test fed in finishing order would be biased.
"""

from collections.abc import Iterator, Sequence

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.comparison import Compared, Feeder, Pair
from minesweep_cli.stats.sequential import StoppingRule


class InOrder:
    def __init__(self, both: Sequence[Compared], positions: Iterator[int], rule: StoppingRule) -> None:
        """The games that their stores hold already count in their turn, as new ones do."""
        self.rule, self._feeder = rule, Feeder(rule)
        self._both, self._positions = both, positions
        self._has_stored = [each.store.first(each.controller) is not None for each in both]
        self._held: list[dict[int, list[GameRecord]]] = [{}, {}]
        self._advance()
        self._release()

    def add(self, role: int, records: list[GameRecord]) -> list[list[GameRecord]]:
        """`role` is 0 for the baseline. Gives each one's games that now count; those past the verdict never do."""
        for record in records:
            self._held[role].setdefault(record.position, []).append(record)
        return self._release()

    def _release(self) -> list[list[GameRecord]]:
        released: list[list[GameRecord]] = [[], []]
        while not self.rule.is_done and (position := self._position) is not None:
            pair = Pair(
                *(stored + held.get(position, []) for stored, held in zip(self._stored, self._held, strict=True))
            )
            if any(len(games) < each.store.setup.repeat for games, each in zip(pair, self._both, strict=True)):
                break
            self._feeder.add(pair)
            for games, held in zip(released, self._held, strict=True):
                games += held.pop(position, [])
            self._advance()
        return released

    def _advance(self) -> None:
        self._position = position = next(self._positions, None)
        self._stored = [
            each.games_on(position) if has_stored and position is not None else []
            for each, has_stored in zip(self._both, self._has_stored, strict=True)
        ]
