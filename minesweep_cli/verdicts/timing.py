"""Keeps controllers' times on a sample of layouts, for the test of whether one is clearly faster than another."""

from collections.abc import Callable
from copy import copy
from math import exp
from typing import Literal, NamedTuple

from minesweep_cli.game.record import GameRecord, machine_of, run_of
from minesweep_cli.stats.standings import time_lead, typical_log_ratio
from minesweep_cli.verdicts.pairs import Pair, SharedLayouts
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

    def __init__(self, layout_count: int) -> None:
        # This is the N. It is odd, so that two kinds of layout which alternate are both timed.
        self.step = (layout_count // _MOST_TIMED_LAYOUTS + 1) | 1
        timed_layouts = layout_count // self.step + 1
        self._wins = [0] * timed_layouts
        # For each timed layout, this is the sum of `time_bin` over its won games.
        self._sums_of_time_bins = [0] * timed_layouts
        self._batches = [0] * timed_layouts  # Each is the batch in which the first game on that layout was played.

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
        part._wins = [wins if wins and is_wanted(slot * self.step) else 0 for slot, wins in enumerate(self._wins)]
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

    def __init__(self, shared: SharedLayouts, counted: frozenset[int] | None, layout_count: int) -> None:
        """Begin with no times. `layout_count` is the number of layouts in the baseline's run.

        If a sequential test judges the comparison, `counted` holds the indexes of the layouts that it took.
        """
        # If only some layouts are compared, the sample is drawn from those. They may be a tiny part of the run.
        self._baselines_places: dict[int, int] | None = None
        self._candidates_places: dict[int, int] | None = None
        if counted is not None or not shared.have_the_same_plan:
            indexes = sorted(shared.matches if counted is None else counted)
            self._baselines_places = {index: place for place, index in enumerate(indexes)}
            self._candidates_places = {shared.candidates_index(index): place for place, index in enumerate(indexes)}
            layout_count = len(indexes)
        self._baseline = LayoutTimes(layout_count)
        self._candidate = LayoutTimes(layout_count)

    def add(self, pair: Pair) -> None:
        _add_games(self._baseline, pair.baseline, self._baselines_places)
        _add_games(self._candidate, pair.candidate, self._candidates_places)

    def timing(self) -> Timing:
        times = self._candidate.against(self._baseline)
        if not times:
            return UNTIMED
        lead = time_lead(times)
        speed = exp(typical_log_ratio(times))
        if not lead:
            return Timing("inconclusive", speed)
        return Timing("faster" if lead > 0 else "slower", speed)


def _add_games(times: LayoutTimes, games: list[GameRecord], places: dict[int, int] | None) -> None:
    """Add games to one side's times. `places` maps a layout's index to its place; None means that they are equal."""
    for game in games:
        if places is None:
            times.add(game.layout_index, game)
        elif game.layout_index in places:
            times.add(places[game.layout_index], game)
