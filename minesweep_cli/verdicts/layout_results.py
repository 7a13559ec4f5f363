"""Stores one controller's results on each layout, so that a paired test can compare it with another controller.

The wins on a layout are stored compactly, usually in a single byte.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from copy import copy

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.setup import Setup
from minesweep_cli.verdicts.timing import LayoutTimes

_DIGITS = bytes.maketrans(b"\0\1", b"01")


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
        self.times = LayoutTimes(setup.layout_count, setup.shards)

    def add(self, records: Sequence[GameRecord]) -> None:
        for record in records:
            is_won = record.outcome == "won"
            self._marks[record.layout_index] += self._mark_of_a_game + 1 if is_won else self._mark_of_a_game
            if self._suite_at:
                self._suite_at[record.layout_index] = self._suite_numbers.get(record.suite, 0)
            if record.layout_index % self.times.step == 0:  # This test saves a call for most games of a long run.
                self.times.add(record.layout_index, record)

    def in_suite(self, suite: str) -> "LayoutResults":
        """Return these results as if the controller had played only one of the run's suites."""
        wanted = self._suite_numbers[suite]
        marks = [mark if number == wanted else 0 for mark, number in zip(self._marks, self._suite_at, strict=True)]
        part = copy(self)
        part._marks = array(self._marks.typecode, marks)
        part.times = self.times.only(lambda index: marks[index] > 0)
        return part

    def boards_by_win_rate(self) -> dict[float, int]:
        """Return, for each win rate, the finished boards on which the controller has that rate.

        A set of boards is one large integer, in which each board has a bit, so that two sets intersect quickly.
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
        return {win_rate: int(members.translate(_DIGITS), 2) for win_rate, members in boards.items()}


def _zeros(length: int, most: int) -> "array[int]":
    """Return an array of `length` zeros whose items can hold values up to `most`, in one byte each if possible."""
    return array("B" if most < 256 else "I", [0]) * length
