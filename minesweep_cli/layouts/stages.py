"""Relates the positions of a run that updates have grown to those of a new run of the same layouts.

An update puts its layouts after the stored ones, whereas a new run keeps the layouts of each `--layouts` together.
Whatever could change a verdict goes by the new run's positions, so that it does not depend on how the file grew.
"""

from collections.abc import Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple


class _Part(NamedTuple):
    """The layouts that one stage took from one `--layouts`."""

    grown: range  # These are their positions in the run as it grew.
    new: range  # These are their positions in a new run.


class Stages:
    def __init__(self, totals: Sequence[Sequence[int]]) -> None:
        """`totals` has a list for each stage, with the number of layouts that each `--layouts` had by then."""
        self._parts: list[_Part] = []
        starts = [0, *accumulate(totals[-1])] if totals else []
        position, before = 0, list[int]()
        for stage in totals:
            for start, (old, total) in zip(starts, zip_longest(before, stage, fillvalue=0), strict=False):
                self._parts.append(_Part(range(position, position + total - old), range(start + old, start + total)))
                position += total - old
            before = list(stage)

    def in_a_new_run(self, position: int) -> int:
        for grown, new in self._parts:
            if position in grown:
                return new[position - grown.start]
        return position

    def as_grown(self, position: int) -> int:
        """Return the position of the layout that a new run would have at this position."""
        for grown, new in self._parts:
            if position in new:
                return grown[position - new.start]
        return position
