"""Finds copies: layouts of a run that are the same board.

Copies count as repeats of one layout, so that the statistics take their board as one piece of evidence. A layout is
known here by its index, which is its place in the run.
"""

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
    """Records which layouts of a run are the same board. An instance is falsy if all the run's boards differ."""

    def __init__(self, groups: Iterable[Sequence[int]] = ()) -> None:
        """Record the groups of copies. Each group lists, in ascending order, the indexes of identical layouts."""
        self.groups = list(groups)
        self._group_at = {index: group for group in self.groups for index in group}

    @classmethod
    def among(cls, boards: Iterable[tuple[int, Hashable]]) -> "Copies":
        """Find which of the given layouts are the same board.

        Each item of `boards` is a layout's index and a key for its board. Equal boards must have equal keys, and the
        items must be in ascending order of index.
        """
        indexes: dict[Hashable, list[int]] = {}
        for index, key in boards:
            indexes.setdefault(key, []).append(index)
        return cls(group for group in indexes.values() if len(group) > 1)

    def __bool__(self) -> bool:
        return bool(self.groups)

    def __contains__(self, index: int) -> bool:
        """Tell whether another layout of the run has the same board as the layout with this index."""
        return index in self._group_at

    def indexes_like(self, index: int) -> Sequence[int]:
        """Return the indexes of all layouts that have the same board as the layout at `index`, including `index`."""
        return self._group_at.get(index, (index,))

    def first_like(self, index: int) -> int:
        """Return the index of the run's first layout with the same board as the layout at this index."""
        return self.indexes_like(index)[0]

    def boards(self, indexes: Iterable[int]) -> Iterator[Sequence[int]]:
        """Yield one group for each distinct board among the layouts at `indexes`, in order of first appearance.

        A group holds the indexes of all the run's layouts that have that board.
        """
        yielded = set()
        for index in indexes:
            group = self._group_at.get(index)
            if not group:
                yield (index,)
            elif group[0] not in yielded:
                yielded.add(group[0])
                yield group

    def means(self, scores: Mapping[int, float]) -> dict[int, float]:
        """Average the scores of layouts that are the same board.

        `scores` is keyed by layout index. The result is keyed by the index of each board's first layout.
        """
        means = {index: score for index, score in scores.items() if index not in self}
        for group in self.groups:
            known = [scores[index] for index in group if index in scores]
            if known:
                means[group[0]] = fsum(known) / len(known)
        return means


def board_key(layout: Layout) -> Hashable:
    """Return a value that is equal for layouts with the same mines and the same cells open at the start."""
    return layout.rows, layout.cols, frozenset(layout.mines), frozenset(layout.given)


def find_copies(entries: Sequence["PlanEntry"]) -> Copies:
    """Return which layouts of a plan with these entries are the same board."""
    return Copies.among(_possible_copies(entries))


def generated_copies(entries: Sequence["PlanEntry"]) -> int:
    """Return how many generated layouts are copies of an earlier one, without drawing or listing any layout."""
    generated = [placed for placed in entries if isinstance(placed.entry.source, Generator)]
    different_boards = Counter[Hashable]()
    for placed in generated:
        stream = _stream(placed.entry.source)
        different_boards[stream] = max(different_boards[stream], placed.skipped + placed.entry.total)
    return sum(placed.entry.total for placed in generated) - different_boards.total()


def _possible_copies(entries: Sequence["PlanEntry"]) -> Iterator[tuple[int, Hashable]]:
    """Yield the index of each layout that may have a copy, with a key that is equal for equal boards."""
    written_counts = Counter(_shape(each.entry.source) for each in entries if isinstance(each.entry.source, Layout))
    shared_counts = _shared_counts(entries)
    for placed in entries:
        source = placed.entry.source
        if isinstance(source, Layout):
            yield placed.first_index, board_key(source)
            continue
        # A written layout may be a copy of a generated one, since `layouts generate` and `layouts import` write out a
        # generator's first boards. To find such copies, draw as many of this generator's first boards as the run has
        # written layouts of the same shape.
        count_to_draw = written_counts[_shape(source)]
        stream = _stream(source)
        numbers_in_stream = range(placed.skipped, max(count_to_draw, shared_counts[stream]))
        for index, number in zip(placed.indexes, numbers_in_stream, strict=False):
            if number < count_to_draw:
                yield index, board_key(draw(source, number))
            else:
                yield index, (stream, number)


def _shared_counts(entries: Sequence["PlanEntry"]) -> Counter[Hashable]:
    """For each series of generated boards, count how many of its first boards are used by more than one entry."""
    used = Counter[Hashable]()
    shared = Counter[Hashable]()
    for placed in entries:
        if isinstance(placed.entry.source, Generator):
            stream = _stream(placed.entry.source)
            end = placed.skipped + placed.entry.total
            if placed.skipped < used[stream]:
                shared[stream] = max(shared[stream], min(end, used[stream]))
            used[stream] = max(used[stream], end)
    return shared


def _stream(source: Layout | Generator) -> Hashable:
    """Return a key for the series of boards that a generator draws. The key ignores the first-click rule."""
    return source._replace(first_click="any")


def _shape(source: Layout | Generator) -> Hashable:
    """Return a value that is equal for boards with the same size, number of mines and starting cell."""
    mine_count = len(source.mines) if isinstance(source, Layout) else source.mines
    return source.rows, source.cols, mine_count, source.start
