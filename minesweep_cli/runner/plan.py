"""The games of a run, numbered in layout order. A board is drawn only when its game is played."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import GameId
from minesweep_cli.layouts.suite import Entry, Suite, draw


class PlanEntry(NamedTuple):
    """An entry of a suite, at its place in the run."""

    position: int  # of its first layout, in the run
    offset: int  # of its first layout, in its suite
    suite: str
    prefix: str  # for its layouts' names, where several suites could share one
    entry: Entry

    def name_at(self, position: int) -> str:
        return self.prefix + self.entry.layout_name(position - self.position, self.offset)


class Plan(NamedTuple):
    """Game number `n` is repeat `n % repeat + 1` of the layout at `positions[n // repeat]`."""

    entries: Sequence[PlanEntry]
    positions: range
    repeat: int

    @property
    def games(self) -> int:
        return len(self.positions) * self.repeat

    @property
    def layouts(self) -> int:
        """In the whole run."""
        return self.entries[-1].position + self.entries[-1].entry.total

    def digests(self) -> tuple[str, str]:
        """Of the boards, and of their names. Results files hold these, so their form must not change."""
        boards, names = sha256(), sha256()
        for placed in self.entries:
            source = placed.entry.source
            if isinstance(source, Layout):
                board: list[object] = [sorted(source.mines)]
            else:
                first_click = source.first_click if source.start is None else None
                board = [source.mines, source.seed, first_click, source.no_guess, placed.entry.total]
            boards.update(ascii([source.rows, source.cols, source.start, *board]).encode())
            names.update(ascii([placed.suite, placed.name_at(placed.position)]).encode())
        return boards.hexdigest(), names.hexdigest()

    def entry_at(self, position: int) -> PlanEntry:
        return self.entries[self._find(position)]

    def number_of(self, position: int, repeat: int) -> int:
        return self.positions.index(position) * self.repeat + repeat - 1

    def draw(self, numbers: range) -> Iterator[tuple[GameId, Layout]]:
        drawn = end = -1
        for number in numbers:
            position = self.positions[number // self.repeat]
            if position >= end:
                placed = self.entry_at(position)
                end = placed.position + placed.entry.total
            if position != drawn:
                drawn, layout = position, draw(placed.entry.source, position - placed.position)
            yield GameId(position, number % self.repeat + 1, placed.suite, placed.name_at(position)), layout

    def part_for(self, numbers: range) -> "Plan":
        """The same plan, holding only what those games need."""
        if not numbers:
            return self._replace(entries=[])
        first, last = (self._find(self.positions[n // self.repeat]) for n in (numbers[0], numbers[-1]))
        return self._replace(entries=self.entries[first : last + 1])

    def shard(self, number: int, shards: int) -> "Plan":
        """Every Nth layout, so that each shard gets its share of the slow ones."""
        return self._replace(positions=self.positions[number - 1 :: shards])

    def only(self, wanted: str) -> "Plan":
        """One layout, by its name or as `#N`. It keeps its position, and so its seeds."""
        if wanted.startswith("#") and wanted[1:].isdecimal() and int(wanted[1:]) - 1 in self.positions:
            position = int(wanted[1:]) - 1
        else:
            position = next((p for p in self._named_like(wanted) if self.entry_at(p).name_at(p) == wanted), -1)
        if position not in self.positions:
            first = self.entries[0].name_at(0)
            raise InputError(f'--only: this run has no layout "{wanted}"; give a name, as "{first}", or "#1"')
        return self._replace(positions=range(position, position + 1))

    def _named_like(self, wanted: str) -> Iterator[int]:
        digits = wanted[len(wanted.rstrip("0123456789")) :][-12:]
        for placed in self.entries:
            for index in (0, int(digits or 0) - 1, int(digits or 0) - 1 - placed.offset):
                if 0 <= index < placed.entry.total:
                    yield placed.position + index

    def _find(self, position: int) -> int:
        return bisect_right(self.entries, position, key=lambda placed: placed.position) - 1


def make_plan(suites: Sequence[Suite], repeat: int) -> Plan:
    labels = _suite_labels(suites)
    several = len(set(labels)) > 1
    uses = Counter(entry.name for suite in suites for entry in suite.entries)
    entries, position = [], 0
    for suite, label in zip(suites, labels, strict=True):
        offset = 0
        for entry in suite.entries:
            shared = entry.name is None or uses[entry.name] > 1
            entries.append(PlanEntry(position, offset, label, f"{label}/" if several and shared else "", entry))
            position += entry.total
            offset += entry.total
    return Plan(entries, range(position), repeat)


def _suite_labels(suites: Sequence[Suite]) -> list[str]:
    """Suites of one name from different files are numbered."""
    paths: dict[str, list[object]] = {}
    labels = []
    for suite in suites:
        same_name = paths.setdefault(suite.name, [])
        if suite.path not in same_name:
            same_name.append(suite.path)
        number = same_name.index(suite.path) + 1
        labels.append(suite.name if number == 1 else f"{suite.name}#{number}")
    return labels
