"""A suite: named layouts in order, the generated ones not yet drawn."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator

MAX_GAMES = 100_000_000
# Boards are public if anyone can look them up, secret if their seed cannot be guessed, and else private.
Secrecy = Literal["public", "private", "secret"]
_NUMBERED = re.compile(r"(?:(.*)-)?([1-9][0-9]{0,17})", re.DOTALL)


class Entry(NamedTuple):
    """One item of a suite: a written layout, or `total` generated ones."""

    name: str | None
    source: Layout | Generator
    total: int = 1
    where: str = ""  # its file and line, if drawing it may fail

    def layout_name(self, index: int, first_position: int) -> str:
        """The name of layout `index`, for an entry that has `first_position` layouts before it."""
        if self.name is None:
            return str(first_position + index + 1)
        return self.name if isinstance(self.source, Layout) else f"{self.name}-{index + 1}"


def draw(source: Layout | Generator, index: int) -> Layout:
    return source if isinstance(source, Layout) else source.layout(index)


class Suite(NamedTuple):
    name: str
    entries: tuple[Entry, ...]
    path: Path  # the file or folder that it came from
    files: tuple[Path, ...] = ()  # If `path` is a folder, these are the files in it that hold the layouts.

    @property
    def total(self) -> int:
        return sum(entry.total for entry in self.entries)

    def layouts(self) -> Iterator[tuple[str, Layout]]:
        position = 0
        for entry in self.entries:
            for index in range(entry.total):
                yield entry.layout_name(index, position), draw(entry.source, index)
            position += entry.total


def strictest(levels: Iterable[Secrecy]) -> Secrecy:
    return max(levels, key=get_args(Secrecy).index)


def refuse_hopeless(suites: Iterable[Suite]) -> None:
    """Draw one no-guess board of each shape, so that a hopeless one fails before any work, and with its line."""
    tried = set()
    for suite in suites:
        for _, source, _, where in suite.entries:
            if isinstance(source, Generator) and source.no_guess and (shape := source._replace(seed=0)) not in tried:
                tried.add(shape)
                try:
                    source.layout(0)
                except InputError as error:
                    raise InputError(f"{where}: {error}") from None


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
