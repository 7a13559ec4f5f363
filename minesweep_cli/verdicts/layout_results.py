"""Stores one controller's results on each layout, so that a paired test can compare it with another controller.

The wins on a layout are stored compactly, usually in a single byte.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from copy import copy

from minesweep_cli.game.record import GameRecord, machine_of, run_of
from minesweep_cli.results.setup import Setup
from minesweep_cli.verdicts.score import BINS_PER_E, time_bin

_MOST_TIMED_LAYOUTS = 1000


class LayoutResults:
    """Holds one controller's number of wins on every layout, and its times on a sample of the layouts.

    Only `add` changes these results, and it is called only while the controller's games are being counted.
    """

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        # Each layout has one integer, its "mark", that holds two counts: games played * `_mark_of_a_game` + games won.
        self._mark_of_a_game = setup.repeat + 1
        self._marks = _zeros(setup.layout_count, most=setup.repeat * (self._mark_of_a_game + 1))
        self._suite_numbers = {suite: number for number, suite in enumerate(setup.suites)}
        self._suite_at = _zeros(setup.layout_count if len(setup.suites) > 1 else 0, most=len(setup.suites))
        # Times are kept for every Nth layout. N is odd, so that two kinds of layout which alternate are both timed.
        self._timed_step = (setup.layout_count // _MOST_TIMED_LAYOUTS + 1) | 1
        timed_layouts = setup.layout_count // self._timed_step + 1
        # For each timed layout, this is the sum of `time_bin` over its won games.
        self._sums_of_time_bins = [0] * timed_layouts
        self._batches = [0] * timed_layouts  # Each is the batch in which the first game on that layout was played.

    def add(self, records: Sequence[GameRecord]) -> None:
        for record in records:
            is_won = record.outcome == "won"
            self._marks[record.layout_index] += self._mark_of_a_game + 1 if is_won else self._mark_of_a_game
            if self._suite_at:
                self._suite_at[record.layout_index] = self._suite_numbers.get(record.suite, 0)
            if record.layout_index % self._timed_step == 0:
                slot = record.layout_index // self._timed_step
                if is_won:
                    self._sums_of_time_bins[slot] += time_bin(record.seconds)
                if record.repeat == 1:
                    self._batches[slot] = record.batch

    def in_suite(self, suite: str) -> "LayoutResults":
        """Return these results as if the controller had played only one of the run's suites."""
        wanted = self._suite_numbers[suite]
        marks = [mark if number == wanted else 0 for mark, number in zip(self._marks, self._suite_at, strict=True)]
        part = copy(self)
        part._marks = array(self._marks.typecode, marks)
        return part

    def boards_by_win_rate(self) -> dict[float, int]:
        """Return, for each win rate, the finished boards on which the controller has that rate.

        A set of boards is one large integer, in which each board has a byte, so that two sets intersect quickly.
        """
        repeat = self._setup.repeat
        finished = repeat * self._mark_of_a_game  # This is the mark of a layout on which every game was lost.
        marks = self._marks[:]
        rates_of_copied_boards = {}
        for group in self._setup.copy_groups:
            wins = [marks[index] - finished for index in group if marks[index] >= finished]
            if wins:
                rates_of_copied_boards[group[0]] = sum(wins) / (len(wins) * repeat)
            for index in group:
                marks[index] = 0
        boards: dict[float, bytearray] = defaultdict(lambda: bytearray(len(marks)))
        for mark in set(marks):
            if mark >= finished:
                boards[(mark - finished) / repeat] = bytearray(map(mark.__eq__, marks))
        for index, win_rate in rates_of_copied_boards.items():
            boards[win_rate][index] = 1
        return {win_rate: int.from_bytes(members) for win_rate, members in boards.items()}

    def times_against(self, rival: "LayoutResults") -> list[tuple[float, int, int]]:
        """Compare this controller's times with the rival's, on each timed layout that both won on the same machine.

        Return one tuple for each such layout, in the form that the test `time_lead` takes. A tuple holds the logarithm
        of the rival's time divided by this controller's time, then the number of the batch in which this controller
        played the layout, and then the number of the rival's batch.
        """
        times = []
        for slot, index in enumerate(range(0, len(self._marks), self._timed_step)):
            our_wins = self._marks[index] % self._mark_of_a_game
            their_wins = rival._marks[index] % self._mark_of_a_game
            our_batch, their_batch = self._batches[slot], rival._batches[slot]
            if not our_wins or not their_wins or machine_of(our_batch) != machine_of(their_batch):
                continue
            if run_of(our_batch) != run_of(their_batch):
                # A machine's speed drifts from one command to the next, so each whole command counts as one batch.
                our_batch, their_batch = run_of(our_batch), run_of(their_batch)
            bins = rival._sums_of_time_bins[slot] / their_wins - self._sums_of_time_bins[slot] / our_wins
            times.append((bins / BINS_PER_E, our_batch, their_batch))
        return times


def _zeros(length: int, most: int) -> "array[int]":
    """Return an array of `length` zeros whose items can hold values up to `most`, in one byte each if possible."""
    return array("B" if most < 256 else "I", [0]) * length
