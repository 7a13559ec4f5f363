"""Converts between a layout's index in a run that updates have grown, and its index in a new run of the same layouts.

An update puts its layouts after all the stored ones, whereas a new run keeps the layouts of each `--layouts` together.
Any calculation that could change a verdict uses the new run's indexes, so that the verdict does not depend on how the
results file grew.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple


class _Part(NamedTuple):
    """Holds the indexes of the layouts that one stage of the run took from one `--layouts`."""

    grown: range  # These are the layouts' indexes in the run as it grew.
    new: range  # These are the same layouts' indexes in a new run.


class Stages:
    """Converts layout indexes between a run that grew in stages and a new run of the same layouts.

    The first stage is the run as it began. Each `--update` that added layouts is a further stage.
    """

    def __init__(self, totals: Sequence[Sequence[int]]) -> None:
        """Work out both sets of indexes from the sizes of the stages.

        `totals[stage][n]` is the number of layouts that the run had from the nth `--layouts` option after that stage.
        """
        self._parts: list[_Part] = []
        # In a new run, the layouts of each `--layouts` begin at these indexes.
        new_starts = [0, *accumulate(totals[-1])] if totals else []
        totals_before: dict[int, int] = {}
        grown_start = 0
        for stage in totals:
            for source, (new_start, total) in enumerate(zip(new_starts, stage, strict=False)):
                new = range(new_start + totals_before.get(source, 0), new_start + total)
                self._parts.append(_Part(grown=range(grown_start, grown_start + len(new)), new=new))
                grown_start += len(new)
            totals_before = dict(enumerate(stage))

    def in_a_new_run(self, index: int) -> int:
        """Convert a layout's index in the run that updates have grown to its index in a new run."""
        for grown, new in self._parts:
            if index in grown:
                return new[index - grown.start]
        return index

    def as_grown(self, index: int) -> int:
        """Convert a layout's index in a new run to its index in the run that updates have grown."""
        for grown, new in self._parts:
            if index in new:
                return grown[index - new.start]
        return index
