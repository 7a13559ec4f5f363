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
_CONFIRMATIONS = 2  # A finding must recur this often, which is unlikely if it came from a controller's own chance.
# An unseeded controller gains two points for each game that ends better in a new process, and loses one for any other.
_POINTS_TO_CARRY_OVER, _POINTS_TO_SHARE = 7, -7


class Processes(Enum):
    """Says which processes a controller's games get, and why."""

    SHARED = auto()
    NEW_AS_IT_COSTS_LITTLE = auto()
    NEW_AS_IT_CARRIES_OVER = auto()


def rehearsal_indexes(plan: Plan, copies: Copies) -> list[int]:
    """Return indexes of different boards from all over the run, or none if the run is too small to rehearse."""
    first_of_each_suite: dict[str, int] = {}
    for placed in plan.entries:
        first_of_each_suite.setdefault(placed.suite, placed.first_index)
    spread = [int(step * _GOLDEN_RATIO % 1 * plan.layouts) for step in range(4 * _MOST_GAMES)]
    wanted = list(first_of_each_suite.values())[: _LEAST_GAMES // 2] + spread
    indexes = list(dict.fromkeys(map(copies.first_like, wanted)))[:_MOST_GAMES]
    boards = min(len(indexes), len(plan.indexes))
    is_too_small = boards < 2 or (boards <= _FEW_BOARDS and plan.games <= _FEW_GAMES)
    return [] if is_too_small else indexes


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
    def ending(self) -> int:
        """Return 2 for a win, 1 for a game that a move lost, and 0 for a fault."""
        return self.record.ended_on_a_move + (self.record.outcome == "won")


class _NotWorthFinishing(Exception):
    """New processes for the whole run cost less than the rest of the rehearsal would."""


class Rehearsal:
    def __init__(self, referee: Referee, starts_in_a_long_game: float) -> None:
        """The referee has loaded its controller, and played no game yet."""
        self._referee = referee
        self._start_seconds = referee.start_seconds
        self._long_game_seconds = starts_in_a_long_game * referee.start_seconds
        self._process_is_new = True
        self._takes: list[_Take] = []

    def decide(self, plan: Plan, numbers: Sequence[int]) -> Processes:
        """Rehearse those games of the plan. After a first timeout, begin again without that game's board."""
        game_timeout = self._referee.game_timeout
        try:
            found = self._attempt(plan.draw(numbers))
            last = self._takes[-1].record
            if found is Processes.NEW_AS_IT_COSTS_LITTLE and last.outcome == "timeout" and len(numbers) > 2:
                self._start_anew()
                self._takes.clear()
                return self._attempt(game for game in plan.draw(numbers) if game.id.layout_index != last.layout_index)
            return found
        finally:
            self._referee.game_timeout = game_timeout

    def _attempt(self, games: Iterable[PlannedGame]) -> Processes:
        try:
            return Processes.NEW_AS_IT_CARRIES_OVER if self._carries_over(games) else Processes.SHARED
        except _NotWorthFinishing:
            if self._has_faults_only_in_a_used_process():
                return Processes.NEW_AS_IT_CARRIES_OVER
            return Processes.NEW_AS_IT_COSTS_LITTLE

    def _carries_over(self, games: Iterable[PlannedGame]) -> bool:
        first = self._first_pass(games)
        second = self._again(_second_order(first))
        if _moves(first) == _moves(second):
            return False
        if all(_moves(self._again(takes)) == _moves(takes) for takes in [second, first] * _CONFIRMATIONS):
            return True
        return self._ends_better_in_new_processes(first, second)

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
                raise _NotWorthFinishing
            if len(takes) > 2 and all(take.record.outcome == "crash" for take in takes):
                raise _NotWorthFinishing  # Each crash costs a start anyway.
            if len(takes) >= _LEAST_GAMES and sum(seconds) > self._start_seconds / 8:
                break
        return takes

    def _ends_better_in_new_processes(self, first: Sequence[_Take], second: Sequence[_Take]) -> bool:
        """Judge an unseeded controller, which never plays the same moves twice, by how its games end.

        If it carries nothing over, it wins a game in a new process after losing it twice at most 15% of the time.
        """
        in_second = {take.game.id: take for take in second[1:]}
        # The games in the middle have a long past in both passes, so they come first.
        places = sorted(range(1, len(first)), key=lambda at: abs(at - len(first) / 2))
        has_won_alone = any(take.record.outcome == "won" for take in self._takes if take.was_first_in_its_process)
        points = 0 if has_won_alone else -2
        for take in (first[at] for at in places if first[at].game.id in in_second):
            best = max(take, in_second[take.game.id], key=lambda each: each.ending)
            is_better = best.record.outcome != "won" and self._again([take])[0].ending > best.ending
            points += 2 if is_better else -1
            if not _POINTS_TO_SHARE < points < _POINTS_TO_CARRY_OVER:
                break
        return points > _POINTS_TO_CARRY_OVER / 2  # Where the games ran out, less evidence has to do.

    def _has_faults_only_in_a_used_process(self) -> bool:
        """Tell whether earlier games are why a game was slow, as they are when they make it hang or stall."""
        in_its_process: list[_Take] = []
        ending_in_a_fault: list[_Take] = []
        for take in self._takes:
            in_its_process = [take] if take.was_first_in_its_process else [*in_its_process, take]
            if len(in_its_process) > 1 and not take.record.ended_on_a_move:
                ending_in_a_fault = ending_in_a_fault or in_its_process
        if not ending_in_a_fault:
            return False
        fault = ending_in_a_fault[-1].record
        for _ in range(_CONFIRMATIONS):
            alone = self._last_of(ending_in_a_fault[-1:])
            was_a_near_miss = fault.outcome == "timeout" and alone.seconds > fault.seconds / 4
            if not alone.ended_on_a_move or was_a_near_miss or self._last_of(ending_in_a_fault).ended_on_a_move:
                return False
        return True

    def _last_of(self, takes: Sequence[_Take]) -> GameRecord:
        """Play these games in a new process, whether or not they time out, and return the last."""
        self._start_anew()
        return [self._play(take.game) for take in takes][-1].record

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
            raise _NotWorthFinishing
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

    in_a_used_process = [take for take in first if not take.was_first_in_its_process]
    suspect = max(reversed(in_a_used_process or first), key=suspicion)
    return [suspect, *(take for take in reversed(first) if take is not suspect)]


def _moves(takes: Iterable[_Take]) -> dict[int, tuple[str, bytes]]:
    return {take.record.layout_index: (take.record.outcome, take.record.played) for take in takes}
