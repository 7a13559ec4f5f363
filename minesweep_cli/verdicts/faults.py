"""Sorts a controller's faults into kinds, so that a report shows each bug once."""

from collections.abc import Iterable
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord

_MOST_KINDS = 50  # Past this many kinds, further faults are told apart only by their outcome.
_KINDS_SHOWN = 5


class FaultKind(NamedTuple):
    """Counts the games that a controller lost through one bug, and holds the first of them."""

    first: GameRecord
    games: int


class Faults(NamedTuple):
    """Holds one controller's faults, sorted into kinds."""

    kinds: tuple[FaultKind, ...]

    def commonest(self) -> tuple[list[FaultKind], int]:
        """Return the few kinds of fault that cost the most games, and the number of games lost to all other kinds."""
        kinds = sorted(self.kinds, key=lambda kind: (-kind.games, kind.first))
        return kinds[:_KINDS_SHOWN], sum(kind.games for kind in kinds[_KINDS_SHOWN:])


class FaultCounter:
    """Counts the faults among some games, and then gives their `Faults`."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[str, str | None], FaultKind] = {}

    def add(self, records: Iterable[GameRecord]) -> None:
        for record in records:
            if record.detail and record.outcome != "won":
                is_known = (record.outcome, record.bug) in self._kinds
                has_room = len(self._kinds) < _MOST_KINDS
                self.add_kind(FaultKind(record, 1), record.bug if is_known or has_room else None)

    def add_kind(self, kind: FaultKind, bug: str | None) -> None:
        """Count a group of faults, merging it with any earlier group that has the same outcome and `bug`."""
        key = kind.first.outcome, bug
        if known := self._kinds.get(key):
            kind = FaultKind(min(known.first, kind.first), known.games + kind.games)
        self._kinds[key] = kind

    def faults(self) -> Faults:
        return Faults(tuple(self._kinds.values()))
