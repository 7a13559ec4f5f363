"""Keeps controllers' times on a sample of layouts, for the test of whether one is clearly faster than another."""

from array import array
from collections.abc import Callable
from copy import copy
from math import exp, gcd
from typing import Literal, NamedTuple

from minesweep_cli.game.record import GameRecord, machine_of, run_of
from minesweep_cli.stats.standings import time_lead, typical_log_ratio
from minesweep_cli.verdicts.pairs import Pair
from minesweep_cli.verdicts.score import BINS_PER_E, time_bin

_MOST_TIMED_LAYOUTS = 1000


class Timing(NamedTuple):
    """Says whether a comparison's candidate is clearly faster or slower than its baseline."""

    verdict: Literal["faster", "slower", "inconclusive"]
    speed: float | None  # The candidate is typically this many times as fast. None means that no times can be compared.


UNTIMED = Timing("inconclusive", None)


class LayoutTimes:
    """Holds the times of one controller's won games on every Nth layout.

    A layout is identified by its place, from 0 to below `layout_count`. Two controllers whose times are compared must
    give each layout the same place.
    """

    def __init__(self, layout_count: int, shards: int = 1) -> None:
        # This is the N. It is odd, so that two kinds of layout which alternate are both timed. It shares no factor with
        # the number of shards, so that every shard has timed layouts.
        self.step = layout_count // _MOST_TIMED_LAYOUTS + 1
        while gcd(self.step, 2 * shards) > 1:
            self.step += 1
        timed_layouts = layout_count // self.step + 1
        self._wins = array("I", [0]) * timed_layouts
        # For each timed layout, this is the sum of `time_bin` over its won games.
        self._sums_of_time_bins = array("q", [0]) * timed_layouts
        # Each is the batch in which the first game on that layout was played.
        self._batches = array("q", [0]) * timed_layouts

    def add(self, place: int, record: GameRecord) -> None:
        """Count a game on the layout at this place, if that layout is one of the timed ones."""
        slot, remainder = divmod(place, self.step)
        if remainder:
            return
        if record.outcome == "won":
            self._wins[slot] += 1
            self._sums_of_time_bins[slot] += time_bin(record.seconds)
        if record.repeat == 1:
            self._batches[slot] = record.batch

    def only(self, is_wanted: Callable[[int], bool]) -> "LayoutTimes":
        """Return the times on just those layouts whose places `is_wanted` accepts."""
        part = copy(self)
        wanted = [wins if wins and is_wanted(slot * self.step) else 0 for slot, wins in enumerate(self._wins)]
        part._wins = array("I", wanted)
        return part

    def against(self, rival: "LayoutTimes") -> list[tuple[float, int, int]]:
        """Compare this controller's times with the rival's, on each timed layout that both won on the same machine.

        Return one tuple for each such layout, in the form that the test `time_lead` takes. A tuple holds the logarithm
        of the rival's time divided by this controller's time, then the number of the batch in which this controller
        played the layout, and then the number of the rival's batch.
        """
        times = []
        for slot, (our_wins, their_wins) in enumerate(zip(self._wins, rival._wins, strict=True)):
            our_batch, their_batch = self._batches[slot], rival._batches[slot]
            if not our_wins or not their_wins or machine_of(our_batch) != machine_of(their_batch):
                continue
            if run_of(our_batch) != run_of(their_batch):
                # A machine's speed drifts from one command to the next, so each whole command counts as one batch.
                our_batch, their_batch = run_of(our_batch), run_of(their_batch)
            bins = rival._sums_of_time_bins[slot] / their_wins - self._sums_of_time_bins[slot] / our_wins
            times.append((bins / BINS_PER_E, our_batch, their_batch))
        return times


class ComparedTimes:
    """Collects the times of a comparison's baseline and candidate, board by board, and then judges them."""

    def __init__(self, most_boards: int) -> None:
        """Begin with no times. No more than `most_boards` boards will be added."""
        self._baseline = LayoutTimes(most_boards)
        self._candidate = LayoutTimes(most_boards)
        self._boards = 0

    def add(self, pair: Pair) -> None:
        for game in pair.baseline:
            self._baseline.add(self._boards, game)
        for game in pair.candidate:
            self._candidate.add(self._boards, game)
        self._boards += 1

    def timing(self) -> Timing:
        times = self._candidate.against(self._baseline)
        if not times:
            return UNTIMED
        lead = time_lead(times)
        speed = exp(typical_log_ratio(times))
        if not lead:
            return Timing("inconclusive", speed)
        return Timing("faster" if lead > 0 else "slower", speed)
