"""Finds the layouts of a run that are the same board. They count as repeats of one layout, and so as evidence once."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from math import fsum
from typing import TYPE_CHECKING

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import draw

if TYPE_CHECKING:
    from minesweep_cli.layouts.plan import PlanEntry

MAX_COPIES = 1_000_000  # A run keeps each copy's index in memory.


class Copies:
    """Knows which indexes of a run hold the same board."""

    def __init__(self, groups: Iterable[Sequence[int]] = ()) -> None:
        """Each group lists the indexes of one board that stands in the run more than once, in rising order."""
        self.groups = list(groups)
        self._group_at = {index: group for group in self.groups for index in group}

    @classmethod
    def among(cls, boards: Iterable[tuple[int, Hashable]]) -> "Copies":
        """Group the indexes that have equal keys. The pairs of an index and a key come in rising order."""
        indexes: dict[Hashable, list[int]] = {}
        for index, key in boards:
            indexes.setdefault(key, []).append(index)
        return cls(group for group in indexes.values() if len(group) > 1)

    def __bool__(self) -> bool:
        return bool(self.groups)

    def __contains__(self, index: int) -> bool:
        return index in self._group_at

    def indexes_like(self, index: int) -> Sequence[int]:
        """Return every index that holds the board at this index, itself included."""
        return self._group_at.get(index) or (index,)

    def first_like(self, index: int) -> int:
        return self.indexes_like(index)[0]

    def boards(self, indexes: Iterable[int]) -> Iterator[Sequence[int]]:
        """Yield all the indexes of each board once, when the first of them comes."""
        yielded = set()
        for index in indexes:
            group = self._group_at.get(index)
            if not group:
                yield (index,)
            elif group[0] not in yielded:
                yielded.add(group[0])
                yield group

    def means(self, scores: Mapping[int, float]) -> dict[int, float]:
        """Return one score for each board, at its first index: the mean of the scores at its indexes."""
        means = {index: score for index, score in scores.items() if index not in self}
        for group in self.groups:
            if known := [scores[index] for index in group if index in scores]:
                means[group[0]] = fsum(known) / len(known)
        return means


def board_key(layout: Layout) -> Hashable:
    """Return a value that is equal for layouts with the same mines and the same cells open at the start."""
    return layout.rows, layout.cols, frozenset(layout.mines), frozenset(layout.given)


def find_copies(entries: Sequence["PlanEntry"]) -> Copies:
    return Copies.among(_possible_copies(entries))


def generated_copies(entries: Sequence["PlanEntry"]) -> int:
    """Return how many generated layouts repeat an earlier one, without drawing or listing them."""
    generated = [placed for placed in entries if isinstance(placed.entry.source, Generator)]
    longest: dict[Hashable, int] = {}
    for placed in generated:
        stream = _stream(placed.entry.source)
        longest[stream] = max(longest.get(stream, 0), placed.skipped + placed.entry.total)
    return sum(placed.entry.total for placed in generated) - sum(longest.values())


def _possible_copies(entries: Sequence["PlanEntry"]) -> Iterator[tuple[int, Hashable]]:
    """Yield the index and a key of each layout that may have a copy."""
    written = Counter(_size(placed.entry.source) for placed in entries if isinstance(placed.entry.source, Layout))
    shared = _shared_lengths(entries)
    for placed in entries:
        source = placed.entry.source
        if isinstance(source, Layout):
            yield placed.first_index, board_key(source)
            continue
        # `layouts generate` and `layouts import` write out a generator's first boards, so only those are drawn here.
        drawn, stream = written[_size(source)], _stream(source)
        for index, number in zip(placed.indexes, range(placed.skipped, max(drawn, shared[stream])), strict=False):
            yield index, board_key(draw(source, number)) if number < drawn else (stream, number)


def _shared_lengths(entries: Sequence["PlanEntry"]) -> Counter[Hashable]:
    """Return, for each stream of boards, how many of its first boards more than one entry draws."""
    longest, shared = Counter[Hashable](), Counter[Hashable]()
    for placed in entries:
        if isinstance(placed.entry.source, Generator):
            stream, end = _stream(placed.entry.source), placed.skipped + placed.entry.total
            if placed.skipped < longest[stream]:
                shared[stream] = max(shared[stream], min(end, longest[stream]))
            longest[stream] = max(longest[stream], end)
    return shared


def _stream(source: Layout | Generator) -> Hashable:
    """Return a value that is equal for generators which draw the same boards, whatever their first click moves."""
    return source._replace(first_click="any")


def _size(source: Layout | Generator) -> Hashable:
    mines = len(source.mines) if isinstance(source, Layout) else source.mines
    return source.rows, source.cols, mines, source.start
