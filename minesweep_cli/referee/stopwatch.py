"""Times a controller's answers in one game, and holds them to the limits for a move and for a game."""

from math import inf
from time import perf_counter

from minesweep_cli.game.outcome import Fault
from minesweep_cli.referee.settings import Clock

# The time that a busy machine takes from a controller is not charged to it. Suppose that a game is within a time limit
# only for that reason. If the machine took more than this share of the limit, the game counts as "held up", and is
# played again to get a fair time. If it took less, the late answer is simply accepted.
_HELD_UP_SHARE = 0.25


class Stopwatch:
    """Adds up the times of one game's answers.

    The kernel's `turns.h` has twins of `start` and `stop`, which use the same attributes. Change both or neither.
    """

    seconds = 0.0  # This is the total time of the answers so far.
    slowest = 0.0
    is_running = False
    _a_move_was_held_up = False
    # The next three attributes describe the latest answer.
    began = 0.0
    limit = 0.0
    stolen_before_move = 0.0

    def __init__(self, clock: Clock, move_limit: float, game_limit: float) -> None:
        self.clock = clock
        self.move_limit = move_limit
        self.game_limit = game_limit
        self.stolen_before_game = clock.stolen

    @property
    def was_held_up(self) -> bool:
        """Tell whether the machine's load made the controller late."""
        return self._a_move_was_held_up or (
            self.seconds > self.game_limit
            and self.clock.stolen - self.stolen_before_game > _HELD_UP_SHARE * self.game_limit
        )

    def start(self) -> None:
        """Start timing an answer, and set the deadline at which the watchdog ends the controller."""
        clock = self.clock
        self.stolen_before_move = stolen = clock.stolen
        left_of_game = self.game_limit - self.seconds + (stolen - self.stolen_before_game)
        self.limit = limit = left_of_game if left_of_game < self.move_limit else self.move_limit
        self.is_running = True
        self.began = began = perf_counter()
        clock.deadline = began - stolen + limit

    def stop(self) -> float:
        """Stop timing an answer, and return the time that it took."""
        # Clear the deadline before reading the clock: an answer that the watchdog cut off then also measures as late.
        self.clock.deadline = inf
        took = perf_counter() - self.began
        self.is_running = False
        self.seconds += took
        if took > self.slowest:
            self.slowest = took
        return took

    def judge_a_late_answer(self, took: float) -> None:
        """Raise Fault for an answer that took longer than its limit, unless the machine is to blame for that."""
        if not self.clock.enforced:
            return
        self.clock.catch_up()
        stolen_in_move = self.clock.stolen - self.stolen_before_move
        if took - stolen_in_move > self.limit:
            raise Fault("timeout")
        if stolen_in_move > _HELD_UP_SHARE * min(self.move_limit, self.game_limit):
            self._a_move_was_held_up = True

    def describe_the_limit(self) -> str:
        """Return the words for a timeout of the latest answer, which say which limit it passed."""
        if self.limit == self.move_limit:
            return f"no move within {self.move_limit:g} s (--move-timeout)"
        return f"the game took over {self.game_limit:g} s (--game-timeout)"
