"""Relates the indexes of a run that updates have grown to those of a new run of the same layouts.

An update puts its layouts after the stored ones, whereas a new run keeps the layouts of each `--layouts` together.
Whatever could change a verdict goes by the new run's indexes, so that it does not depend on how the file grew.
"""

from collections.abc import Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple


class _Part(NamedTuple):
    """The layouts that one stage took from one `--layouts`."""

    grown: range  # These are their indexes in the run as it grew.
    new: range  # These are their indexes in a new run.


class Stages:
    def __init__(self, totals: Sequence[Sequence[int]]) -> None:
        """`totals` has a list for each stage, with the number of layouts that each `--layouts` had by then."""
        self._parts: list[_Part] = []
        starts = [0, *accumulate(totals[-1])] if totals else []
        index, before = 0, list[int]()
        for stage in totals:
            for start, (old, total) in zip(starts, zip_longest(before, stage, fillvalue=0), strict=False):
                self._parts.append(_Part(range(index, index + total - old), range(start + old, start + total)))
                index += total - old
            before = list(stage)

    def in_a_new_run(self, index: int) -> int:
        for grown, new in self._parts:
            if index in grown:
                return new[index - grown.start]
        return index

    def as_grown(self, index: int) -> int:
        """Return the index of the layout that a new run would have at this index."""
        for grown, new in self._parts:
            if index in new:
                return grown[index - new.start]
        return index
