"""Keeps track of the games that one controller still has to play, and of the order in which it plays them.

A game is known here by its number in the plan. A trial is one of the few games that decide whether a controller that
keeps timing out is withdrawn from a suite. `withdrawal.py` chooses the trials and makes that decision.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.referee.settings import Settings
from minesweep_cli.runner.withdrawal import Withdrawal

# Boards are played in blocks, and each block has this many times as many boards as the one before, up to a limit.
_BLOCK_GROWTH = 4
_BOARDS_IN_FIRST_BLOCK = 20
_MOST_BOARDS_IN_BLOCK = 20_000


@dataclass(slots=True)
class Portion:
    """Holds the games that were taken from a backlog for one batch, and counts how many have been played."""

    numbers: list[int]
    trial_count: int  # This many of the games, at the front, are trials.
    withdrawn_suites: frozenset[str]  # Games in these suites are scored as timeouts without being played.
    played_count: int = 0  # A batch plays its games in order, so the played games are the first ones.


class Backlog:
    """Holds the games that one controller still has to play.

    Call `skip` for any stored games, and then `begin`. After that, each batch needs one call of `take`, a call of
    `receive` whenever some of its games come back, and one call of `finish`.
    """

    def __init__(
        self, number: int, controller: ControllerSpec, settings: Settings, plan: Plan, withdrawal: Withdrawal
    ) -> None:
        self.number = number  # The results know the controller by this number.
        self.controller = controller
        self.settings = settings
        self.left = plan.games  # This many games are neither stored nor handed out.
        self._plan = plan
        self._withdrawal = withdrawal
        self._stored = bytearray()  # This has a bit for each game of the run, or is empty if no game is stored.
        self._coming: Iterator[int] = iter(())  # This yields the games in their order of play.
        self._returned: deque[int] = deque()  # A batch ended before it reached these games, so they go next.
        self._taken_as_trials: set[int] = set()  # These games went ahead, and are passed over when their turn comes.
        self._unfinished_batches = 0

    def skip(self, records: list[GameRecord]) -> None:
        """Leave out these games, which an earlier run has played and stored."""
        self._withdrawal.add(records)
        if not self._stored:
            self._stored = bytearray(self._plan.layout_count * self._plan.repeat // 8 + 1)
        for record in records:
            byte, bit = divmod(self._number_of(record), 8)
            self._stored[byte] |= 1 << bit
        self.left -= len(records)

    def begin(self, boards: Iterator[Sequence[int]]) -> None:
        """Set the order in which the games are played.

        Each item of `boards` stands for one board, and holds the indexes of all the layouts that have that board.
        """
        self._coming = _in_rounds(boards, self._plan.repeat)
        if self._stored:
            self._coming = (number for number in self._coming if not self._is_stored(number))

    def give_new_processes(self) -> None:
        """Make the controller play each of its games in a new process."""
        self.settings = self.settings._replace(fresh_process=True)

    @property
    def is_ready(self) -> bool:
        """Tell whether the controller has games that can be handed out now."""
        if self._withdrawal.is_decided:
            return self.left > 0
        if self._unfinished_batches:
            return False  # All other games wait for the outcome of the trials in that batch.
        # Once trials have begun, they go on until the decision: `left` omits a trial that its batch did not reach.
        return self.left > 0 or bool(self._taken_as_trials)

    def take(self, size: int) -> Portion | None:
        """Take the games for one batch, or return None if it turns out that no game is left.

        The batch begins with every trial that is due. A trial is a game that decides whether a controller that times
        out is withdrawn from a suite. Other games follow, until there are `size` in all.
        """
        trials = self._take_trials()
        others = self._take_in_turn(size - len(trials))
        if not trials and not others:
            self.left = 0  # The count was too high if `begin` was given only some of the plan's boards.
            return None
        self._unfinished_batches += 1
        return Portion(trials + others, trial_count=len(trials), withdrawn_suites=self._withdrawal.suites)

    def receive(self, portion: Portion, records: list[GameRecord]) -> list[GameRecord]:
        """Note that the next games of the portion have been played, and return the records that the run should keep.

        A trial's record is dropped if its layout belongs to another shard, or if that game is stored already.
        """
        self._withdrawal.add(records)
        has_trials = portion.played_count < portion.trial_count
        portion.played_count += len(records)
        if has_trials:
            return [record for record in records if self._is_wanted(self._number_of(record))]
        return records

    def finish(self, portion: Portion) -> None:
        """Note that the portion's batch has ended, and put back the games that it did not reach.

        Trials are not put back, since a trial stays due until it has been played.
        """
        self._unfinished_batches -= 1
        unplayed = portion.numbers[max(portion.played_count, portion.trial_count) :]
        self._returned.extendleft(reversed(unplayed))
        self.left += len(unplayed)

    def _take_trials(self) -> list[int]:
        """Take the next trial game of each suite from which the controller may yet be withdrawn for timing out."""
        trials = [self._plan.number_of(index, repeat=1) for index in self._withdrawal.next_trials()]
        for number in trials:
            if number not in self._taken_as_trials and self._is_wanted(number):
                self.left -= 1
        self._taken_as_trials.update(trials)
        return trials

    def _take_in_turn(self, count: int) -> list[int]:
        """Take the next `count` games in the order of play, or as many as there are."""
        numbers: list[int] = []
        while len(numbers) < count:
            room = count - len(numbers)
            if self._returned:
                candidates = [self._returned.popleft() for _ in range(min(room, len(self._returned)))]
            else:
                candidates = list(islice(self._coming, room))
            if not candidates:
                break
            numbers += [number for number in candidates if number not in self._taken_as_trials]
        self.left -= len(numbers)
        return numbers

    def _is_wanted(self, number: int) -> bool:
        """Tell whether the run needs a record of this game: the game is in the run's shard, and is not stored."""
        return self._plan.index_of(number) in self._plan.indexes and not self._is_stored(number)

    def _is_stored(self, number: int) -> bool:
        if not self._stored:
            return False
        byte, bit = divmod(number, 8)
        return bool(self._stored[byte] & (1 << bit))

    def _number_of(self, record: GameRecord) -> int:
        return self._plan.number_of(record.layout_index, record.repeat)


def _in_rounds(boards: Iterator[Sequence[int]], repeat: int) -> Iterator[int]:
    """Yield the numbers of all games on these boards, in an order that keeps the games on one board far apart.

    No process may see a board twice, so a repeat or a copy of a board needs a new process. To need few processes, a
    whole block of boards is played once, then once more, and so on. The first blocks are small, so that a run which
    stops early has finished some boards.
    """
    block_size = _BOARDS_IN_FIRST_BLOCK
    while block := list(islice(boards, block_size)):
        rounds_played = 0
        while block:
            # A board's first layout is played `repeat` times, then its next copy, if it has one, and so on.
            copy, earlier_repeats = divmod(rounds_played, repeat)
            for indexes in block:
                yield indexes[copy] * repeat + earlier_repeats  # This is `Plan.number_of`, written out for speed.
            rounds_played += 1
            block = [indexes for indexes in block if rounds_played < len(indexes) * repeat]
        block_size = min(_MOST_BOARDS_IN_BLOCK, block_size * _BLOCK_GROWTH)
