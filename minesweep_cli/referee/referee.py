"""Plays one controller's games, one at a time, and holds the controller to the rules and the time limits."""

import sys
from collections.abc import Callable
from math import inf
from platform import node
from time import perf_counter
from typing import TypeVarTuple

from minesweep_cli.controllers.files import hint_on_left_out
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import unpack_move
from minesweep_cli.game.record import GameRecord, LoadFailure
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import PlannedGame
from minesweep_cli.referee.confinement import advice_on_the_sandbox
from minesweep_cli.referee.connection import Connection, connect
from minesweep_cli.referee.fault_parts import FaultRecorder
from minesweep_cli.referee.machine import is_overloaded
from minesweep_cli.referee.match import Match
from minesweep_cli.referee.output import last_lines
from minesweep_cli.referee.settings import Settings
from minesweep_cli.referee.stopwatch import Stopwatch

_Arguments = TypeVarTuple("_Arguments")

_MAX_REPLAYS = 3
# A worker is replaced once it has played this many of the boards that recur in the run. The referee remembers each of
# them, so its memory would otherwise grow with the run.
_MAX_BOARDS_SEEN = 50_000


class Referee:
    """Plays a controller's games. It keeps the controller loaded, and starts it again after a crash or a timeout."""

    def __init__(self, controller: ControllerSpec, settings: Settings) -> None:
        self._controller = controller
        self._settings = settings
        self._connection: Connection | None = None
        self._faults = FaultRecorder(controller)
        # A C++ bot's program starts itself again for each game, which it cannot do on Windows.
        must_be_restarted = controller.interface.language == "cpp" and sys.platform == "win32"
        self._needs_new_workers = settings.fresh_process or must_be_restarted
        # The present worker has played these boards. Only boards that the run plays more than once are listed.
        self._boards_seen: set[int] = set()
        self._worker_was_killed = False  # Somebody else killed the worker while it was paused.
        self.start_seconds = 0.0  # This is how long the latest worker took to start and to load the controller.
        self.game_timeout = settings.game_timeout  # The runner lowers this limit for games that do not count.

    @property
    def is_loaded(self) -> bool:
        return self._connection is not None

    def load(self) -> LoadFailure | None:
        """Load the controller, and return the failure if it does not load."""
        try:
            self._connected(playing=False)
        except Fault as fault:
            output = self._take_output()
            self.close()
            return self._load_failure(fault, output)
        return None

    def set_up(self, planned: PlannedGame, batch: int) -> Match:
        """Return a match for `play_match`. The controller is not involved yet."""
        return Match(planned, batch, self._controller.interface, self._settings)

    def play(self, planned: PlannedGame, batch: int) -> GameRecord:
        """Play a game on a board that the present worker has not seen, and return its record."""
        match = self.set_up(planned, batch)
        self.play_match(match)
        return match.record()

    def play_match(self, match: Match, board: int | None = None) -> None:
        """Play a match to its end.

        `board` is a number that identifies the board. It is given only if the run plays that board more than once, and
        lets the referee make sure that no worker sees the same board twice.
        """
        if board in self._boards_seen or len(self._boards_seen) >= _MAX_BOARDS_SEEN:
            self.close()
        self._play_once(match)
        if match.was_held_up or self._worker_was_killed:
            match.special_record = self._record_after_replays(match)
        if board is not None and self.is_loaded:
            self._boards_seen.add(board)

    def pause(self) -> None:
        """Stop the controller from running while another controller plays."""
        if self._connection:
            self._connection.pause()

    def resume(self) -> None:
        """Let a paused controller run again. If somebody has killed its worker, the next game starts a new one."""
        if self._connection and self._connection.was_killed_in_its_pause():
            self.close()
            self._worker_was_killed = True
        if self._connection:
            self._connection.resume()

    def close(self) -> None:
        """End the controller's worker. The next game starts a new one."""
        if self._connection:
            self._connection.close()
            self._connection = None
            self._boards_seen.clear()

    def _record_after_replays(self, match: Match) -> GameRecord:
        """Return the record of a match in which the machine was at fault.

        If a busy or sleeping machine delayed the game, it is played again to get a fair time. The first outcome stands,
        so no controller can gain by a second try.
        """
        record = match.record()
        replays = 1 if self._worker_was_killed else 0
        self._worker_was_killed = False
        while match.was_held_up and record.outcome != "timeout":
            self.close()  # The replay needs a worker that has never seen this board.
            if replays >= _MAX_REPLAYS:
                if not is_overloaded():
                    break
                raise RunnerError(
                    f"{node()} is too loaded to judge {self._controller.name}: the machine held up one game "
                    f"{replays + 1} times. Stop other work or lower --jobs; a run with --out can go on with --resume"
                )
            replays += 1
            match = self.set_up(match.planned, match.batch)
            self._play_once(match)
            if match.game.outcome == record.outcome:
                record = match.record()
        return record._replace(replays=replays)

    def _play_once(self, match: Match) -> None:
        try:
            if not match.game.outcome:  # The cells that are open from the start may already have won the game.
                connection = self._connection or self._connected(playing=True)
                self._within_load_timeout(connection, connection.new_game, match.briefing, match.seed)
                self._take_turns(connection, match)
        except Fault as fault:
            match.game.outcome = fault.outcome
            self._finish(match)
            self._add_advice(fault)
            if fault.outcome == "stalled":  # What the controller printed may be the only clue to why it stalled.
                fault.last_output = last_lines(match.output)
            match.special_record = self._faults.with_fault(match.record(), fault)
        else:
            self._finish(match)

    def _finish(self, match: Match) -> None:
        """Collect the output of a game that has ended, and end the worker if it may not play another."""
        match.output = self._take_output()
        if self._needs_new_workers or match.game.outcome in ("crash", "timeout"):
            self.close()

    def _take_output(self) -> str:
        return self._connection.take_output() if self._connection else ""

    def _load_failure(self, fault: Fault, output: str) -> LoadFailure:
        """Describe a fault that happened as the controller loaded. `output` is what it printed until then."""
        if not fault.message:
            fault.message = fault.outcome
        if not fault.last_output and not fault.trace.is_from_a_signal:
            fault.last_output = last_lines(output)
        self._add_advice(fault)
        # The advice may have been drawn from the output, so the reason leaves out both.
        reason = fault.message_and_trace if fault.last_output else fault.detail
        # An unknown parameter ends a whole tournament, so a worker's claim of one counts only if the user gave any.
        is_unknown_parameter = fault.kind == "unknown_parameter" and bool(self._controller.parameters)
        return LoadFailure(fault.detail, reason, is_unknown_parameter, lacks_a_tool=fault.kind == "missing_tool")

    def _add_advice(self, fault: Fault) -> None:
        """Add advice to the fault if its likely cause is a file that we hid, or something that the sandbox refused."""
        if hint := hint_on_left_out(self._controller, fault.detail):
            fault.advice.append(hint)
        elif self._settings.isolation == "sandbox" and (advice := advice_on_the_sandbox(fault)):
            fault.advice.append(advice)

    def _connected(self, *, playing: bool) -> Connection:
        """Return the connection to the controller. If there is none, start a worker and load the controller."""
        if not self._connection:
            began = perf_counter()
            try:
                self._connection = connect(self._controller, self._settings)
            except Fault as fault:
                # Every controller loads once before the games begin, perhaps on another machine. None of its code
                # has run here yet, so a failure now is this machine's fault, and not a lost game.
                if playing:
                    raise RunnerError(f"{self._controller.name} cannot start on {node()}: {fault.detail}") from None
                raise
            self._within_load_timeout(self._connection, self._connection.load)
            self.start_seconds = perf_counter() - began
        return self._connection

    def _within_load_timeout(
        self, connection: Connection, step: Callable[[*_Arguments], None], *arguments: *_Arguments
    ) -> None:
        """Run a step of the controller's start-up, which has its own time limit and is never charged to a move."""
        limit = self._settings.load_timeout
        clock = connection.clock
        clock.allow(limit)
        deadline = clock.deadline
        try:
            step(*arguments)
            clock.deadline = inf
            if perf_counter() - clock.stolen > deadline and clock.enforced:
                now = perf_counter()
                clock.catch_up()
                if now - clock.stolen > deadline:
                    raise Fault("timeout")
        except Fault as fault:
            clock.deadline = inf
            _name_the_limit(fault, f"not ready within {limit:g} s (--load-timeout)")
            raise

    def _take_turns(self, connection: Connection, match: Match) -> None:
        """Ask for moves and apply them until the game ends. Raise Fault if the controller fails, is late or stalls."""
        game = match.game
        stopwatch = Stopwatch(connection.clock, self._settings.move_timeout, self.game_timeout)
        try:
            while not game.outcome:
                connection.take_ordinary_turns(game, stopwatch)
                if game.outcome:
                    break
                if not stopwatch.is_running:
                    connection.prepare(game.changes)
                    stopwatch.start()
                try:
                    moves = connection.answer()
                finally:
                    took = stopwatch.stop()
                if took > stopwatch.limit:
                    stopwatch.judge_a_late_answer(took)
                game.play(moves)
        except Fault as fault:
            _name_the_limit(fault, stopwatch.describe_the_limit())
            raise
        finally:
            match.seconds = stopwatch.seconds
            match.slowest_answer = stopwatch.slowest
            match.was_held_up = stopwatch.was_held_up
        if game.outcome == "stalled":
            raise _stall(game, moves[-1])


def _name_the_limit(fault: Fault, words: str) -> None:
    """If the fault is a timeout, set its message to `words`, which say which time limit was exceeded.

    The code that raised the fault did not know which limit applied.
    """
    if fault.outcome == "timeout":
        fault.message = words
        fault.our_words = words


def _stall(game: Game, last_move: int) -> Fault:
    """Return the fault of a controller whose moves were ignored too many times in a row."""
    ignored = f"{game.stall_limit:,} moves in a row were ignored"
    if last_move < 0:
        last = "off the board"
    else:
        last = f"{unpack_move(last_move, game.layout.cols)}, on an open or flagged cell"
    return Fault("stalled", f"{ignored}; the last was {last}", our_words=ignored)
