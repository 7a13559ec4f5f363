"""Layout names, worked out without listing them: one entry may stand for 100 million."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.suite import Entry

_NUMBERED = re.compile(r"(?:(.*)-)?([1-9][0-9]{0,17})", re.DOTALL)


class Clash(NamedTuple):
    name: str
    first: int  # indexes of entries
    second: int


class Names:
    """The inverse of `Entry.layout_name`."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._positions = [0, *accumulate(entry.total for entry in entries)]
        self._written: dict[str, int] = {}
        self._generated: dict[str, int] = {}
        for at, entry in enumerate(entries):
            if entry.name is not None:
                self._table(entry).setdefault(entry.name, at)

    def find(self, name: str) -> tuple[Entry, int] | None:
        """The entry that holds the layout, and the layout's index in it."""
        found = (self._written[name], 0) if name in self._written else self._numbered(name)
        return (self._entries[found[0]], found[1]) if found else None

    def clashes(self) -> Iterator[Clash]:
        for at, entry in enumerate(self._entries):
            if entry.name is None:
                continue
            if (first := self._table(entry)[entry.name]) != at:
                yield Clash(entry.layout_name(0, 0), first, at)
            elif isinstance(entry.source, Layout) and (found := self._numbered(entry.name)):
                yield Clash(entry.name, *sorted((found[0], at)))

    def _table(self, entry: Entry) -> dict[str, int]:
        return self._written if isinstance(entry.source, Layout) else self._generated

    def _numbered(self, name: str) -> tuple[int, int] | None:
        """Look among the names that are made up: positions, and NAME-N."""
        parts = _NUMBERED.fullmatch(name)
        if not parts:
            return None
        index = int(parts[2]) - 1
        if parts[1] is not None:
            at = self._generated.get(parts[1])
            return (at, index) if at is not None and index < self._entries[at].total else None
        at = bisect_right(self._positions, index) - 1
        if at < len(self._entries) and self._entries[at].name is None:
            return at, index - self._positions[at]
        return None
