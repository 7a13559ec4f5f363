"""Defines a suite, which is a named list of layouts, and the rules by which its layouts get their names."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.text import count

MAX_GAMES = 100_000_000
MIN_SEED = -(2**63)
MAX_SEED = 2**64 - 1
# Boards are public if anyone can look them up, secret if their seed cannot be guessed, and otherwise private.
Secrecy = Literal["public", "private", "secret"]
_NUMBERED_NAME = re.compile(r"(?:(?P<entry_name>.*)-)?(?P<number>[1-9][0-9]{0,17})", re.DOTALL)


class Entry(NamedTuple):
    """One item of a suite: either a layout that is written out, or a generator of `total` layouts."""

    name: str | None
    source: Layout | Generator
    total: int = 1
    # Drawing a no-guess layout may fail. For such an entry, this is the file and line that the error names.
    where: str = ""

    def layout_name(self, index: int, layouts_before: int) -> str:
        """Return the name of the layout at `index` in this entry.

        `layouts_before` is the number of layouts that come before the entry in its suite. The layouts of an unnamed
        entry are named by their numbers in the suite, from 1. Those of a named generator are NAME-1, NAME-2 and so on.
        """
        if self.name is None:
            return str(layouts_before + index + 1)
        return self.name if isinstance(self.source, Layout) else f"{self.name}-{index + 1}"


def draw(source: Layout | Generator, index: int) -> Layout:
    """Return the generator's layout at this index. If the source is a layout already, return the source itself."""
    return source if isinstance(source, Layout) else source.layout(index)


class Suite(NamedTuple):
    """A named list of layouts. Generated layouts are drawn only when they are asked for."""

    name: str
    entries: tuple[Entry, ...]
    # This is the file or folder from which the suite was read.
    path: Path
    # If `path` is a folder, these are the files in it that hold the layouts.
    files: tuple[Path, ...] = ()

    @property
    def total(self) -> int:
        """The number of layouts in the suite."""
        return sum(entry.total for entry in self.entries)

    def entries_with_offsets(self) -> Iterator[tuple[Entry, int]]:
        """Yield each entry, with the number of layouts that come before it in the suite."""
        layouts_before = 0
        for entry in self.entries:
            yield entry, layouts_before
            layouts_before += entry.total

    def layouts(self) -> Iterator[tuple[str, Layout]]:
        """Yield each layout of the suite in order, as a pair of its name and the layout."""
        for entry, layouts_before in self.entries_with_offsets():
            for index in range(entry.total):
                yield entry.layout_name(index, layouts_before), draw(entry.source, index)


def strictest(levels: Iterable[Secrecy]) -> Secrecy:
    """Return the most secret of these levels of secrecy."""
    return max(levels, key=get_args(Secrecy).index)


def crowding(generator: Generator) -> str | None:
    """Return an error message if the generator's mines do not fit on its board, and None if they fit."""
    most = generator.most_mines()
    if generator.mines <= most:
        return None
    has_opening = generator.start is not None or generator.first_click == "opening"
    kept_clear = "an opening" if has_opening else "a safe cell"
    return (
        f"a {generator.rows}×{generator.cols} board with {kept_clear} holds "
        f"at most {count(most, 'mine')}, not {generator.mines:,}; use fewer mines or a larger board"
    )


def refuse_hopeless(suites: Iterable[Suite]) -> None:
    """Raise InputError if an entry asks for no-guess boards that are too rare to find.

    One board is drawn for each size, mine count and start. So the error comes before any game, and names its line.
    """
    tried = set()
    for suite in suites:
        for entry in suite.entries:
            if not isinstance(entry.source, Generator) or not entry.source.no_guess:
                continue
            without_seed = entry.source._replace(seed=0)
            if without_seed in tried:
                continue
            tried.add(without_seed)
            try:
                entry.source.layout(0)
            except InputError as error:
                raise InputError(f"{entry.where}: {error}") from None


class Clash(NamedTuple):
    """Records that two layouts have the same name. `first` and `second` are the indexes of their suite entries."""

    name: str
    first: int
    second: int


class _Address(NamedTuple):
    """Where a layout is in a suite: the index of its entry, and its own index within that entry."""

    entry_index: int
    layout_index: int


class Names:
    """Looks up a suite's layouts by name, without listing the names, of which there may be millions."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._layouts_before = [0, *accumulate(entry.total for entry in entries)]
        # Both tables map a name to the index of the first entry that has it.
        self._written: dict[str, int] = {}
        self._generated: dict[str, int] = {}
        for entry_index, entry in enumerate(entries):
            if entry.name is not None:
                self._table_for(entry).setdefault(entry.name, entry_index)

    def find(self, layout_name: str) -> Layout | None:
        """Return the layout of this name, or None if there is none."""
        if layout_name in self._written:
            return draw(self._entries[self._written[layout_name]].source, 0)
        address = self._find_numbered(layout_name)
        if address is None:
            return None
        return draw(self._entries[address.entry_index].source, address.layout_index)

    def clashes(self) -> Iterator[Clash]:
        """Yield a Clash wherever a layout of a named entry has the same name as a layout of another entry."""
        for entry_index, entry in enumerate(self._entries):
            if entry.name is None:
                continue
            first = self._table_for(entry)[entry.name]
            if first != entry_index:
                yield Clash(entry.layout_name(0, 0), first, entry_index)
            elif isinstance(entry.source, Layout):
                other = self._find_numbered(entry.name)
                if other is not None:
                    yield Clash(entry.name, *sorted((other.entry_index, entry_index)))

    def _table_for(self, entry: Entry) -> dict[str, int]:
        return self._written if isinstance(entry.source, Layout) else self._generated

    def _find_numbered(self, layout_name: str) -> _Address | None:
        """Find a layout by a name that we made up for it: a bare number such as "7", or NAME-7 for a generator."""
        parts = _NUMBERED_NAME.fullmatch(layout_name)
        if not parts:
            return None
        index = int(parts["number"]) - 1
        if parts["entry_name"] is not None:
            entry_index = self._generated.get(parts["entry_name"])
            if entry_index is not None and index < self._entries[entry_index].total:
                return _Address(entry_index, index)
            return None
        entry_index = bisect_right(self._layouts_before, index) - 1
        if entry_index < len(self._entries) and self._entries[entry_index].name is None:
            return _Address(entry_index, index - self._layouts_before[entry_index])
        return None
