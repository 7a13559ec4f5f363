"""Plays one controller's games, one at a time, and holds the controller to the rules and the time limits."""

from collections.abc import Callable
from hashlib import blake2b
from math import inf
from platform import node
from time import perf_counter

from minesweep_cli.controllers.files import hint_on_left_out
from minesweep_cli.controllers.spec import COURSE_INTERFACES, ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import unpack_move
from minesweep_cli.game.record import GameId, GameRecord, LoadFailure
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import PlannedGame
from minesweep_cli.referee.confinement import SANDBOX_ADVICE, may_be_the_sandboxes_doing
from minesweep_cli.referee.connection import Connection, connect
from minesweep_cli.referee.fault_parts import FaultRecorder
from minesweep_cli.referee.machine import is_overloaded
from minesweep_cli.referee.output import last_lines
from minesweep_cli.referee.settings import Settings
from minesweep_cli.referee.stopwatch import Stopwatch
from minesweep_cli.worker.adapters.uci import SHELLS

_MAX_REPLAYS = 3
# A worker is replaced once it has played this many of the boards that recur in the run. The referee remembers each of
# them, so its memory would otherwise grow with the run.
_MAX_BOARDS_SEEN = 50_000
# Our host program for C++ agents never frees an agent, just like the course's own, so it is restarted now and then.
_GAMES_PER_WORKER = {"uci_cpp": 500}


class Referee:
    """Plays a controller's games. It keeps the controller loaded, and starts it again after a crash or a timeout."""

    def __init__(self, controller: ControllerSpec, settings: Settings) -> None:
        self._controller = controller
        self._settings = settings
        self._connection: Connection | None = None
        self._faults = FaultRecorder(controller)
        self._games_played = 0
        # The present worker has played these boards. Only boards that the run plays more than once are listed.
        self._boards_seen: set[int] = set()
        self._worker_was_killed = False  # Somebody else killed the worker while it was paused.
        # The next three attributes describe the latest game.
        self._seconds = 0.0
        self._slowest_answer = 0.0
        self._was_held_up = False  # The machine's load made the controller late.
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

    def play(self, planned: PlannedGame, batch: int, board: int | None = None) -> GameRecord:
        """Play a game, and return its record.

        `board` is a number that identifies the board. It is given only if the run plays that board more than once, and
        lets the referee make sure that no worker sees the same board twice.

        If a busy or sleeping machine delays the game, the game is finished and then played again to get a fair time.
        The first outcome stands, so no controller can gain by a second try.
        """
        if board in self._boards_seen or len(self._boards_seen) >= _MAX_BOARDS_SEEN:
            self.close()
        record = self._play_once(planned, batch)
        replays = 1 if self._worker_was_killed else 0
        self._worker_was_killed = False
        while self._was_held_up and record.outcome != "timeout":
            self.close()  # The replay needs a worker that has never seen this board.
            if replays >= _MAX_REPLAYS:
                if not is_overloaded():
                    break
                raise RunnerError(
                    f"{node()} is too loaded to judge {self._controller.name}: the machine held up one game "
                    f"{replays + 1} times. Stop other work or lower --jobs; with --out, --resume goes on"
                )
            replays += 1
            replayed = self._play_once(planned, batch)
            if replayed.outcome == record.outcome:
                record = replayed
        if board is not None and self.is_loaded:
            self._boards_seen.add(board)
        return record._replace(replays=replays) if replays else record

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

    def _play_once(self, planned: PlannedGame, batch: int) -> GameRecord:
        game_id, layout, bot_seed_key = planned
        game = self._new_game(layout)
        self._seconds = 0.0
        self._slowest_answer = 0.0
        self._was_held_up = False
        try:
            if not game.outcome:  # The cells that are open from the start may already have won the game.
                self._play_to_the_end(game, bot_seed(self._settings.bot_seed, bot_seed_key, game_id.repeat))
        except Fault as fault:
            game.outcome = fault.outcome
            record = self._finish(game, game_id, batch)
            self._add_advice(fault)
            if fault.outcome == "stalled":  # What the controller printed may be the only clue to why it stalled.
                fault.last_output = last_lines(record.output)
            return self._faults.with_fault(record, fault)
        return self._finish(game, game_id, batch)

    def _new_game(self, layout: Layout) -> Game:
        interface = self._controller.interface
        if layout.opened and interface in SHELLS:
            # An agent of the CS171 course can be told of only one open cell. If the others were open too, it would be
            # blamed for not using them.
            layout = layout._replace(start=layout.given[0], opened=())
        return Game(layout, floods_win=interface not in COURSE_INTERFACES, max_ignored=self._settings.max_ignored)

    def _play_to_the_end(self, game: Game, seed: int) -> None:
        """Have the controller play until the game has an outcome. Raise Fault if the controller fails."""
        briefing = game.layout.briefing()
        if self._controller.interface in SHELLS:
            briefing = briefing._replace(start=game.layout.start)
        connection = self._connected(playing=True)
        self._within_load_timeout(connection, lambda: connection.new_game(briefing, seed))
        self._take_turns(connection, game)

    def _finish(self, game: Game, game_id: GameId, batch: int) -> GameRecord:
        """Return the record of a game that has ended, and end the worker if it may not play another."""
        output = self._take_output()
        self._games_played += 1
        if self._needs_a_new_worker(game):
            self.close()
        return game.record(
            game_id, batch=batch, seconds=self._seconds, slowest_answer=self._slowest_answer, output=output
        )

    def _needs_a_new_worker(self, game: Game) -> bool:
        """Tell whether the worker must be ended after this game."""
        if self._settings.fresh_process or game.outcome in ("crash", "timeout"):
            return True
        most_games = _GAMES_PER_WORKER.get(self._controller.interface)
        return most_games is not None and self._games_played % most_games == 0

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
        elif self._settings.isolation == "sandbox" and may_be_the_sandboxes_doing(fault):
            fault.advice.append(SANDBOX_ADVICE)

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

    def _within_load_timeout(self, connection: Connection, step: Callable[[], None]) -> None:
        """Run a step of the controller's start-up, which has its own time limit and is never charged to a move."""
        limit = self._settings.load_timeout
        clock = connection.clock
        clock.allow(limit)
        deadline = clock.deadline
        try:
            step()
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

    def _take_turns(self, connection: Connection, game: Game) -> None:
        """Ask for moves and apply them until the game ends. Raise Fault if the controller fails, is late or stalls."""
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
            self._seconds = stopwatch.seconds
            self._slowest_answer = stopwatch.slowest
            self._was_held_up = stopwatch.was_held_up
        if game.outcome == "stalled":
            raise _stall(game, moves[-1])


def bot_seed(run_seed: int, layout_key: int, repeat: int) -> int:
    """Return the seed of a controller's random numbers for one game.

    The seed has 31 bits, which every language's generator accepts. It is not derived from the mines.
    """
    key = b"%d %d %d" % (run_seed, layout_key, repeat)
    return int.from_bytes(blake2b(key, digest_size=4).digest()) >> 1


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
