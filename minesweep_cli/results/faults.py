"""Sorts a controller's faults into kinds, so that one bug is shown once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.hiding import without_its_board

_MAX_KINDS = 50
_SHOWN = 5


@dataclass(slots=True)
class FaultKind:
    first: GameRecord
    games: int = 0


class Faults:
    def __init__(self) -> None:
        self._kinds: dict[tuple[str, ...], FaultKind] = {}

    def add(self, records: Iterable[GameRecord]) -> None:
        for record in records:
            if record.detail and record.outcome != "won":
                key = _key(record)
                if key not in self._kinds and len(self._kinds) >= _MAX_KINDS:
                    key = (record.outcome,)
                kind = self._kinds.setdefault(key, FaultKind(record))
                kind.first = min(kind.first, record)
                kind.games += 1

    def commonest(self) -> tuple[list[FaultKind], int]:
        """The kinds worth showing, and the games lost to the others."""
        kinds = sorted(self._kinds.values(), key=lambda kind: (-kind.games, kind.first))
        return kinds[:_SHOWN], sum(kind.games for kind in kinds[_SHOWN:])

    def hide_boards(self) -> None:
        """Hide each kind's board, and join the kinds that then read alike."""
        hidden: dict[tuple[str, ...], FaultKind] = {}
        for kind in self._kinds.values():
            first = without_its_board(kind.first)
            joined = hidden.setdefault((first.outcome, first.detail), FaultKind(first))
            joined.first = min(joined.first, first)
            joined.games += kind.games
        self._kinds = hidden


def _key(record: GameRecord) -> tuple[str, ...]:
    """One bug gives many messages: an exception is known by its type and its place, the rest without numbers."""
    places = re.findall(r'^  File ".*", line \d+', record.detail, re.MULTILINE)
    if record.outcome == "crash" and places and not record.reason.startswith("MemoryError"):
        return record.outcome, record.reason.partition(":")[0], places[-1]
    return record.outcome, re.sub(r"-?\d+|True|False", "", record.reason)
