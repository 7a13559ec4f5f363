"""A suite: named layouts in order, the generated ones not yet drawn."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator

MAX_GAMES = 100_000_000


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

    @property
    def total(self) -> int:
        return sum(entry.total for entry in self.entries)

    def layouts(self) -> Iterator[tuple[str, Layout]]:
        position = 0
        for entry in self.entries:
            for index in range(entry.total):
                yield entry.layout_name(index, position), draw(entry.source, index)
            position += entry.total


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
