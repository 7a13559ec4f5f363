"""Decides whether a controller's games may share a process, by a rehearsal: a few games that do not count.

Every game must go as it would in a new process, but starting a process costs as much as a hundred quick games. So the
controller plays some layouts in one process, and then the same ones in another order in a second process. In these two
passes, each game comes after different games. If that changes no move, the controller carries no state from game to
game.
"""

from collections.abc import Iterable, Sequence
from enum import Enum, IntEnum, auto
from time import perf_counter
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.plan import Plan, PlannedGame
from minesweep_cli.referee.referee import Referee

# In a run with no more boards and games than this, new processes cost little more than a rehearsal.
_FEW_BOARDS = 5
_FEW_GAMES = 20
_LEAST_GAMES = 16
_MOST_GAMES = 50
# A pass plays more than _LEAST_GAMES only while it has taken less than this share of the time to start a process.
_NEGLIGIBLE_SHARE = 1 / 8
_FAR_LONGER = 25  # If a game lasts this many times as long as a process takes to start, a new process adds only 4%.
_GOLDEN_RATIO = 0.6180339887498949  # The fractional parts of its multiples spread evenly, however few are taken.
_CONFIRMATIONS = 2  # A finding must recur this often, which is unlikely if it came from a controller's own randomness.
# A controller with randomness that we cannot seed is judged by points. It gains two for each game that ends better in a
# new process, and loses one for any other game. The rehearsal ends when the points reach either of these totals.
_POINTS_TO_CARRY_OVER = 7
_POINTS_TO_SHARE = -7


class Processes(Enum):
    """Says whether a controller's games share processes or each get a new one, and why."""

    SHARED = auto()
    NEW_AS_IT_COSTS_LITTLE = auto()
    NEW_AS_IT_CARRIES_OVER = auto()


def rehearsal_indexes(plan: Plan, copies: Copies) -> list[int]:
    """Choose the layouts for a rehearsal, which tests whether a controller keeps state from one game to the next.

    Return the indexes of distinct boards that are spread through the run. Return an empty list if the run has so few
    games that the test is not worth its time.
    """
    first_of_each_suite: dict[str, int] = {}
    for placed in plan.entries:
        first_of_each_suite.setdefault(placed.suite, placed.first_index)
    # More candidates are drawn than a rehearsal can use, since some of them may be the same board.
    spread = [int(step * _GOLDEN_RATIO % 1 * plan.layout_count) for step in range(4 * _MOST_GAMES)]
    candidates = list(first_of_each_suite.values())[: _LEAST_GAMES // 2] + spread
    distinct = dict.fromkeys(map(copies.first_like, candidates))
    indexes = list(distinct)[:_MOST_GAMES]
    board_count = min(len(indexes), len(plan.indexes))
    is_too_small = board_count < 2 or (board_count <= _FEW_BOARDS and plan.games <= _FEW_GAMES)
    return [] if is_too_small else indexes


def starts_in_a_long_game(games: int, jobs: int) -> float:
    """Return how long a controller's games may last before a rehearsal costs more time than it can save.

    The result is a multiple of the time that it takes to start a process. A rehearsal costs time because it plays a few
    games twice. It can save time because, without it, each job must start a new process for each of its games.
    """
    break_even = games / jobs / (2 * _LEAST_GAMES)
    return max(2, min(_FAR_LONGER, break_even))


class _Ending(IntEnum):
    """Ranks the ways in which a game can end, from worst to best."""

    FAULT = 0
    LOST_BY_A_MOVE = 1
    WON = 2


class _Take(NamedTuple):
    """Holds the result of playing a game once in a rehearsal. A rehearsal plays the same game several times."""

    game: PlannedGame
    record: GameRecord
    seconds: float  # Unlike the record's time, this includes getting ready for the game.
    was_first_in_its_process: bool

    @property
    def ending(self) -> _Ending:
        if self.record.outcome == "won":
            return _Ending.WON
        return _Ending.LOST_BY_A_MOVE if self.record.ended_on_a_move else _Ending.FAULT


class _NotWorthFinishing(Exception):
    """Raised to stop testing a controller for leftover state, when it is cheaper to give each game a new process."""


class Rehearsal:
    """Plays games that do not count, to find out whether one controller carries state from game to game."""

    def __init__(self, referee: Referee, starts_in_a_long_game: float) -> None:
        """Prepare a rehearsal with a referee that has loaded its controller and has not yet played a game.

        A game counts as long if it lasts `starts_in_a_long_game` times as long as the controller took to start.
        """
        self._referee = referee
        self._start_seconds = referee.start_seconds
        self._long_game_seconds = starts_in_a_long_game * referee.start_seconds
        self._process_is_new = True
        self._takes: list[_Take] = []

    def decide(self, plan: Plan, numbers: Sequence[int]) -> Processes:
        """Rehearse the plan's games with these numbers, and decide whether the controller's games may share a process.

        If a timeout cuts the rehearsal short, the rehearsal is tried once more, without the board that timed out.
        """
        game_timeout = self._referee.game_timeout
        try:
            found = self._attempt(plan.draw(numbers))
            last = self._takes[-1].record
            if found is Processes.NEW_AS_IT_COSTS_LITTLE and last.outcome == "timeout" and len(numbers) > 2:
                self._end_process()
                self._takes.clear()
                return self._attempt(game for game in plan.draw(numbers) if game.id.layout_index != last.layout_index)
            return found
        finally:
            self._referee.game_timeout = game_timeout

    def _attempt(self, games: Iterable[PlannedGame]) -> Processes:
        """Rehearse these games, and decide whether the controller's games may share a process."""
        try:
            return Processes.NEW_AS_IT_CARRIES_OVER if self._carries_over(games) else Processes.SHARED
        except _NotWorthFinishing:
            if self._has_faults_only_in_a_used_process():
                return Processes.NEW_AS_IT_CARRIES_OVER
            return Processes.NEW_AS_IT_COSTS_LITTLE

    def _carries_over(self, games: Iterable[PlannedGame]) -> bool:
        """Play the games in two different orders, and tell whether earlier games change how the controller plays."""
        first_pass = self._first_pass(games)
        second_pass = self._replay(_order_of_second_pass(first_pass))
        if _moves(first_pass) == _moves(second_pass):
            return False
        # If each pass repeats itself exactly, the difference came from the order of the games and not from chance.
        passes = [second_pass, first_pass] * _CONFIRMATIONS
        if all(_moves(self._replay(takes)) == _moves(takes) for takes in passes):
            return True
        return self._ends_better_in_new_processes(first_pass, second_pass)

    def _first_pass(self, games: Iterable[PlannedGame]) -> list[_Take]:
        """Play the games in order, and stop once there are enough of them and more would take noticeable time.

        Raise _NotWorthFinishing if the games are slow, if any game times out, or if every game crashes.
        """
        takes: list[_Take] = []
        longest_pass = _LEAST_GAMES * self._long_game_seconds
        for game in games:
            takes.append(self._play_unless_it_times_out(game))
            seconds = [take.seconds for take in takes]
            # Nothing more is learned by waiting for a game that takes longer than a whole pass may.
            self._referee.game_timeout = min(self._referee.game_timeout, 2 * seconds[0] + longest_pass)
            long_games = [each for each in seconds if each > self._long_game_seconds]
            # A slow first game proves nothing, since many controllers set themselves up in their first move.
            if len(long_games) > max(1, len(takes) / 2) or sum(seconds[1:]) > longest_pass:
                raise _NotWorthFinishing
            if len(takes) > 2 and all(take.record.outcome == "crash" for take in takes):
                raise _NotWorthFinishing  # Each crash costs a new process anyway.
            if len(takes) >= _LEAST_GAMES and sum(seconds) > self._start_seconds * _NEGLIGIBLE_SHARE:
                break
        return takes

    def _ends_better_in_new_processes(self, first_pass: Sequence[_Take], second_pass: Sequence[_Take]) -> bool:
        """Tell whether the controller's games end better in a new process than they did in both passes.

        This is the test for an unseeded controller, which never plays the same moves twice. If it carries nothing over,
        the chance that it loses a game in both passes and then wins that game in a new process is at most 15%.
        """
        has_won_in_a_new_process = any(
            take.ending is _Ending.WON for take in self._takes if take.was_first_in_its_process
        )
        points = 0 if has_won_in_a_new_process else -2
        for best in _better_take_of_each_game(first_pass, second_pass):
            if best.ending is not _Ending.WON and self._replay([best])[0].ending > best.ending:
                points += 2
            else:
                points -= 1
            if points <= _POINTS_TO_SHARE or points >= _POINTS_TO_CARRY_OVER:
                break
        # If the games ran out before the points reached either total, more than half the upper total is enough.
        return points > _POINTS_TO_CARRY_OVER / 2

    def _has_faults_only_in_a_used_process(self) -> bool:
        """Tell whether a game that hung, stalled or crashed does so only after other games in the same process."""
        takes = _up_to_a_fault_in_a_used_process(self._takes)
        if not takes:
            return False
        fault = takes[-1].record
        for _ in range(_CONFIRMATIONS):
            alone = self._last_record_of_replay(takes[-1:])
            almost_timed_out_alone = fault.outcome == "timeout" and alone.seconds > fault.seconds / 4
            if not alone.ended_on_a_move or almost_timed_out_alone:
                return False
            after_the_other_games = self._last_record_of_replay(takes)
            if after_the_other_games.ended_on_a_move:
                return False
        return True

    def _last_record_of_replay(self, takes: Sequence[_Take]) -> GameRecord:
        """Play these games again in a new process, even if some time out, and return the record of the last game."""
        self._end_process()
        replayed = [self._play(take.game) for take in takes]
        return replayed[-1].record

    def _replay(self, takes: Sequence[_Take]) -> list[_Take]:
        """Play these games again, in this order, in a new process. Raise _NotWorthFinishing if one times out."""
        self._end_process()
        return [self._play_unless_it_times_out(take.game) for take in takes]

    def _end_process(self) -> None:
        """End the controller's process, so that the next game is played in a new one."""
        self._referee.close()
        self._process_is_new = True

    def _play_unless_it_times_out(self, game: PlannedGame) -> _Take:
        """Play the game, and raise _NotWorthFinishing if it ends in a timeout."""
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


def _order_of_second_pass(first_pass: Sequence[_Take]) -> list[_Take]:
    """Return the games in reverse order, except that the game most likely harmed by leftover state is put first.

    The first game in a process may set up state that later games reuse, such as a table for its board's size. A game is
    sure to be free of such state only if it is played first.
    """
    opening = first_pass[0].record

    def suspicion(take: _Take) -> tuple[int, bool]:
        """Return a sort key that is higher for a game that leftover state is more likely to have harmed.

        A worse ending counts most. Ties go to a board whose size differs from that of the pass's first board.
        """
        has_another_size = (take.record.rows, take.record.cols) != (opening.rows, opening.cols)
        return -take.ending, has_another_size

    in_a_used_process = [take for take in first_pass if not take.was_first_in_its_process]
    suspect = max(reversed(in_a_used_process or first_pass), key=suspicion)
    others = [take for take in reversed(first_pass) if take is not suspect]
    return [suspect, *others]


def _better_take_of_each_game(first_pass: Sequence[_Take], second_pass: Sequence[_Take]) -> list[_Take]:
    """For each game that was played in both passes, return whichever of its two results is better.

    A game that came first in either pass is skipped. Games from the middle of the first pass are listed first, because
    they followed many other games in both passes.
    """
    second_takes = {take.game.id: take for take in second_pass[1:]}
    middle = len(first_pass) / 2
    better_takes = []
    for place in sorted(range(1, len(first_pass)), key=lambda place: abs(place - middle)):
        take = first_pass[place]
        if take.game.id in second_takes:
            better_takes.append(max(take, second_takes[take.game.id], key=lambda each: each.ending))
    return better_takes


def _up_to_a_fault_in_a_used_process(takes: Iterable[_Take]) -> list[_Take]:
    """Find the first game that ended in a fault and was not the first game of its process.

    Return that process's games up to and including the faulty one, or an empty list if there is no such game.
    """
    in_this_process: list[_Take] = []
    for take in takes:
        if take.was_first_in_its_process:
            in_this_process = []
        in_this_process.append(take)
        if len(in_this_process) > 1 and take.ending is _Ending.FAULT:
            return in_this_process
    return []


def _moves(takes: Iterable[_Take]) -> dict[int, tuple[str, bytes]]:
    """Return the outcome and the moves of each game, by the index of its layout."""
    return {take.record.layout_index: (take.record.outcome, take.record.played) for take in takes}
