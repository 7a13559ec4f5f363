"""Decides whether a controller's games may share a process, by a few games that do not count.

A game must be what a new process would play, but starting a process costs as much as a hundred quick games. So the
controller plays some layouts in one process, and then the same ones in another order in a second process. Every game
has a different past in the two, and if that changes no move, the controller carries nothing over from game to game.
"""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from time import perf_counter
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.plan import Plan, PlannedGame
from minesweep_cli.referee.referee import Referee

_FEW_BOARDS, _FEW_GAMES = 5, 20  # In a run this small, new processes cost little more than a rehearsal.
_LEAST_GAMES, _MOST_GAMES = 16, 50  # A controller plays more than the least only if that takes next to no time.
_FAR_LONGER = 25  # If a game lasts this many starts, a new process adds 4% to it.
_GOLDEN_RATIO = 0.6180339887498949  # Its multiples spread evenly, however few of them are taken.
_CONFIRMATIONS = 2  # Each plays both orders again, which an unseeded controller is unlikely to repeat exactly.


class Processes(Enum):
    """Says which processes a controller's games get, and why."""

    SHARED = auto()
    NEW_AS_IT_COSTS_LITTLE = auto()
    NEW_AS_IT_CARRIES_OVER = auto()


def rehearsal_positions(plan: Plan, copies: Copies) -> list[int]:
    """Return positions of different boards from all over the run, or none if the run is too small to rehearse."""
    first_of_each_suite: dict[str, int] = {}
    for placed in plan.entries:
        first_of_each_suite.setdefault(placed.suite, placed.position)
    spread = [int(step * _GOLDEN_RATIO % 1 * plan.layouts) for step in range(4 * _MOST_GAMES)]
    wanted = list(first_of_each_suite.values())[: _LEAST_GAMES // 2] + spread
    positions = list(dict.fromkeys(map(copies.first_like, wanted)))[:_MOST_GAMES]
    boards = min(len(positions), len(plan.positions))
    is_too_small = boards < 2 or (boards <= _FEW_BOARDS and plan.games <= _FEW_GAMES)
    return [] if is_too_small else positions


def starts_in_a_long_game(games: int, jobs: int) -> float:
    """Return how many starts of a process a game must last, for new processes to cost less than a whole rehearsal."""
    return max(2, min(_FAR_LONGER, games / jobs / (2 * _LEAST_GAMES)))


class _Take(NamedTuple):
    """One playing of one game in a rehearsal."""

    game: PlannedGame
    record: GameRecord
    seconds: float  # Unlike the record's time, this includes getting ready for the game.
    was_first_in_its_process: bool

    @property
    def progress(self) -> tuple[bool, float]:
        return self.record.ended_on_a_move, self.record.cleared


class _TooSlow(Exception):
    """The games take so long that new processes cost less than the rest of the rehearsal."""


class Rehearsal:
    def __init__(self, referee: Referee, start_seconds: float, long_game_seconds: float) -> None:
        """The referee's controller has just loaded, which took `start_seconds`."""
        self._referee, self._start_seconds, self._long_game_seconds = referee, start_seconds, long_game_seconds
        self._process_is_new = True
        self._takes: list[_Take] = []

    def decide(self, games: Iterable[PlannedGame]) -> Processes:
        game_timeout = self._referee.game_timeout
        try:
            return Processes.NEW_AS_IT_CARRIES_OVER if self._carries_over(games) else Processes.SHARED
        except _TooSlow:
            if self._a_new_process_avoids_its_fault():
                return Processes.NEW_AS_IT_CARRIES_OVER
            return Processes.NEW_AS_IT_COSTS_LITTLE
        finally:
            self._referee.game_timeout = game_timeout

    def _carries_over(self, games: Iterable[PlannedGame]) -> bool:
        first = self._first_pass(games)
        second = self._again(_second_order(first))
        if _moves(first) == _moves(second):
            return False
        if all(_moves(self._again(takes)) == _moves(takes) for takes in [second, first] * _CONFIRMATIONS):
            return True
        return self._gets_further_in_new_processes(first, second)

    def _first_pass(self, games: Iterable[PlannedGame]) -> list[_Take]:
        takes, longest_pass = [], _LEAST_GAMES * self._long_game_seconds
        for game in games:
            takes.append(self._play_in_time(game))
            seconds = [take.seconds for take in takes]
            # Nothing more is learned by waiting for a game that takes longer than a whole pass may.
            self._referee.game_timeout = min(self._referee.game_timeout, 2 * seconds[0] + longest_pass)
            long_games = sum(each > self._long_game_seconds for each in seconds)
            # The first game alone proves nothing, since many controllers set themselves up in their first move.
            if long_games > max(1, len(takes) / 2) or sum(seconds[1:]) > longest_pass:
                raise _TooSlow
            if len(takes) > 2 and all(take.record.outcome == "crash" for take in takes):
                raise _TooSlow  # Each crash costs a start anyway.
            if len(takes) >= _LEAST_GAMES and sum(seconds) > self._start_seconds / 4:
                break
        return takes

    def _gets_further_in_new_processes(self, first: Sequence[_Take], second: Sequence[_Take]) -> bool:
        """Judge an unseeded controller, which never plays the same moves twice, by how far it gets.

        If it carries nothing over, a game in a new process beats both earlier ones at most once in three times. The
        chance that such games lead by six before they trail by two is then about 1%.
        """
        # Each further game costs a start, so the few games that were first in their process must already stand out.
        new = sorted(take.progress for take in self._takes if take.was_first_in_its_process)
        used = sorted(take.progress for take in self._takes if not take.was_first_in_its_process)
        if not used or new[len(new) // 2] <= used[len(used) * 3 // 4]:
            return False
        in_second = {take.game.id: take for take in second[1:]}
        lead = 0
        for take in first[1:]:
            if other := in_second.get(take.game.id):
                [alone] = self._again([take])
                lead += 1 if alone.progress > max(take.progress, other.progress) else -1
                if lead in (-2, 6):
                    break
        return lead > 2

    def _a_new_process_avoids_its_fault(self) -> bool:
        """Tell whether a used process is why the games were slow, as it is when it makes them hang or stall."""
        faults = [take for take in self._takes if not take.was_first_in_its_process and not take.record.ended_on_a_move]
        if not faults:
            return False
        self._start_anew()
        used, new = faults[-1].record, self._play(faults[-1].game).record
        was_a_near_miss = used.outcome == "timeout" and new.seconds > used.seconds / 4
        return new.ended_on_a_move and not was_a_near_miss

    def _again(self, takes: Sequence[_Take]) -> list[_Take]:
        """Play these games in this order in a new process."""
        self._start_anew()
        return [self._play_in_time(take.game) for take in takes]

    def _start_anew(self) -> None:
        self._referee.close()
        self._process_is_new = True

    def _play_in_time(self, game: PlannedGame) -> _Take:
        take = self._play(game)
        if take.record.outcome == "timeout":
            raise _TooSlow
        return take

    def _play(self, game: PlannedGame) -> _Take:
        began = perf_counter()
        record = self._referee.play(game, batch=0)
        take = _Take(game, record, perf_counter() - began, was_first_in_its_process=self._process_is_new)
        self._process_is_new = not self._referee.is_loaded
        self._takes.append(take)
        return take


def _second_order(first: Sequence[_Take]) -> list[_Take]:
    """Return the games backwards, but beginning with the one that its past is most likely to have spoiled.

    Some state is stuck from the first game on, such as a table of that game's size. Only a first game escapes it.
    """

    def suspicion(take: _Take) -> tuple[bool, bool, bool]:
        has_another_size = (take.record.rows, take.record.cols) != (first[0].record.rows, first[0].record.cols)
        return not take.record.ended_on_a_move, take.record.outcome != "won", has_another_size

    suspect = max(reversed(first[1:]), key=suspicion)
    return [suspect, *(take for take in reversed(first) if take is not suspect)]


def _moves(takes: Iterable[_Take]) -> dict[int, tuple[str, bytes]]:
    return {take.record.position: (take.record.outcome, take.record.played) for take in takes}
