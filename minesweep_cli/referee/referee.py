"""The referee: plays one controller's games, one at a time, by the rules and the clock."""

from collections.abc import Callable
from hashlib import blake2b
from math import inf
from platform import node
from time import perf_counter

from minesweep_cli.controllers.files import hint_on_left_out
from minesweep_cli.controllers.spec import COURSE_INTERFACES, ControllerSpec
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.packing import unpack_move
from minesweep_cli.game.record import Fault, GameRecord, LoadFailure
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import PlannedGame
from minesweep_cli.referee.confinement import with_advice
from minesweep_cli.referee.connection import Connection, connect
from minesweep_cli.referee.fault_parts import FaultReader
from minesweep_cli.referee.machine import is_overloaded
from minesweep_cli.referee.settings import Settings
from minesweep_cli.referee.worker_process import last_output
from minesweep_cli.worker.adapters.uci import SHELLS
from minesweep_cli.worker.loading import UNKNOWN_PARAMETER

_MAX_REPLAYS = 3
_MAX_BOARDS_SEEN = 50_000  # A new worker then takes over, so that the referee's memory does not grow with the run.
_GAMES_PER_WORKER = {"uci_cpp": 500}  # like the course's shell, our host never frees an agent
_HELD_UP = 0.25  # of a limit; an answer that the machine made late by less is just taken


class Referee:
    """Keeps a controller loaded from game to game, and starts it anew after a crash or a timeout."""

    def __init__(self, controller: ControllerSpec, settings: Settings) -> None:
        self._controller = controller
        self._settings = settings
        self._connection: Connection | None = None
        self._seconds = self._slowest = 0.0  # of the game at play
        self._held_up = False  # whether the machine made an answer in it late
        self._worker_lost = False
        self._games = 0
        self._faults = FaultReader(controller)
        self._boards_seen: set[int] = set()  # The present worker has played these, of the boards that come up again.
        self.start_seconds = 0.0  # This is how long the latest worker took to start and to load the controller.
        self.game_timeout = settings.game_timeout  # A rehearsal lowers this for a while.

    def load(self) -> LoadFailure | None:
        """Load the controller, and return the failure if it does not load."""
        try:
            self._connected(playing=False)
        except Fault as fault:
            printed = self._connection.take_output().strip() if self._connection else ""
            self.close()
            detail = fault.detail or fault.outcome
            explained = "Its last output" in detail or "It was at" in detail
            detail = self._advised(detail if explained else detail + last_output(printed))
            return LoadFailure(detail, detail.partition("\nIts last output:")[0], detail.startswith(UNKNOWN_PARAMETER))
        return None

    def play(self, planned: PlannedGame, batch: int, board: int | None = None) -> GameRecord:
        """Play a game. `board` identifies a board that the run plays more than once, which no worker may see twice.

        A game that the machine held up is played to its end, and then again for its time. The first outcome stands,
        so no controller can gain by a second try.
        """
        if board in self._boards_seen or len(self._boards_seen) >= _MAX_BOARDS_SEEN:
            self.close()
        record = self._play_once(planned, batch)
        replays, self._worker_lost = int(self._worker_lost), False
        while self._held_up and record.outcome != "timeout":
            self.close()  # a new worker has never seen this board
            if replays >= _MAX_REPLAYS:
                if not is_overloaded():
                    break
                raise RunnerError(
                    f"{node()} is too loaded to judge {self._controller.name}: the machine held up one game "
                    f"{replays + 1} times. Stop other work or lower --jobs; with --out, --resume goes on"
                )
            replays += 1
            if (again := self._play_once(planned, batch)).outcome == record.outcome:
                record = again
        if board is not None and self.is_loaded:
            self._boards_seen.add(board)
        return record._replace(replays=replays) if replays else record

    @property
    def is_loaded(self) -> bool:
        return self._connection is not None

    def _play_once(self, planned: PlannedGame, batch: int) -> GameRecord:
        game_id, layout, bot_seed_key = planned
        if layout.opened and self._controller.interface in SHELLS:
            # A CS171 agent can hear of one cell alone. Were the others open, it would be blamed for not using them.
            layout = layout._replace(start=layout.given[0], opened=())
        floods_win = self._controller.interface not in COURSE_INTERFACES
        game = Game(layout, floods_win=floods_win, max_ignored=self._settings.max_ignored)
        self._seconds = self._slowest = 0.0
        self._held_up = False
        detail, parts = "", None
        try:
            if not game.outcome:
                connection = self._connected(playing=True)
                seed = bot_seed(self._settings.bot_seed, bot_seed_key, game_id.repeat)
                # A CS171 agent's constructor takes the start. No other controller learns of it off the clock.
                start = layout.start if self._controller.interface in SHELLS else None
                self._within_load_timeout(
                    connection, lambda: connection.new_game(layout.rows, layout.cols, len(layout.mines), start, seed)
                )
                self._take_turns(connection, game)
        except Fault as fault:
            game.outcome, detail = fault.outcome, self._advised(fault.detail)
            parts = self._faults.parts_of(fault)
        output = self._connection.take_output() if self._connection else ""
        if game.outcome == "stalled":  # what it printed may be the only clue
            detail += last_output(output)
        self._games += 1
        is_full = not self._games % _GAMES_PER_WORKER.get(self._controller.interface, inf)
        if self._settings.fresh_process or is_full or game.outcome in ("crash", "timeout"):
            self.close()
        record = game.record(
            game_id, batch=batch, seconds=self._seconds, slowest_answer=self._slowest, detail=detail, output=output
        )
        return record._replace(**parts._asdict()) if parts else record

    def pause(self) -> None:
        if self._connection:
            self._connection.pause()

    def resume(self) -> None:
        if self._connection and self._connection.was_killed_in_its_pause():
            self.close()
            self._worker_lost = True
        if self._connection:
            self._connection.resume()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
            self._boards_seen.clear()

    def _advised(self, detail: str) -> str:
        if hint := hint_on_left_out(self._controller, detail):
            return f"{detail}\n{hint}"
        return with_advice(detail) if self._settings.isolation == "sandbox" else detail

    def _connected(self, *, playing: bool) -> Connection:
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
        """Start-up has its own limit, and is never charged to a move."""
        limit, clock = self._settings.load_timeout, connection.clock
        clock.allow(limit)
        deadline = clock.deadline
        try:
            step()
            clock.deadline = inf
            if perf_counter() - clock.stolen > deadline and clock.enforced:
                now = perf_counter()
                clock.catch_up()
                if now - clock.stolen > deadline:
                    raise Fault("timeout", "")
        except Fault as fault:
            clock.deadline = inf
            raise _naming_the_limit(fault, f"not ready within {limit:g} s (--load-timeout)") from None

    def _take_turns(self, connection: Connection, game: Game) -> None:
        clock, prepare, answer, play = connection.clock, connection.prepare, connection.answer, game.play
        move_limit, game_limit = self._settings.move_timeout, self.game_timeout
        seconds = slowest = 0.0
        stolen_before_game = clock.stolen
        try:
            while not game.outcome:
                prepare(game.changes)
                limit, stolen = move_limit, clock.stolen
                if seconds + move_limit >= game_limit:
                    limit = min(limit, game_limit - seconds + stolen - stolen_before_game)
                began = perf_counter()
                clock.deadline = began - stolen + limit
                try:
                    moves = answer()
                finally:
                    # Clear the deadline before reading the clock: an answer that the watchdog cut off then also
                    # measures as late.
                    clock.deadline = inf
                    took = perf_counter() - began
                    seconds += took
                    if took > slowest:
                        slowest = took
                if took > limit and clock.enforced:
                    clock.catch_up()
                    if took - (clock.stolen - stolen) > limit:
                        raise Fault("timeout", "")
                    self._held_up |= clock.stolen - stolen > _HELD_UP * min(move_limit, game_limit)
                play(moves)
        except Fault as fault:
            if limit == move_limit:
                raise _naming_the_limit(fault, f"no move within {move_limit:g} s (--move-timeout)") from None
            raise _naming_the_limit(fault, f"the game took over {game_limit:g} s (--game-timeout)") from None
        finally:
            self._seconds, self._slowest = seconds, slowest
        self._held_up |= seconds > game_limit and clock.stolen - stolen_before_game > _HELD_UP * game_limit
        if game.outcome == "stalled":
            raise _stall(game, moves[-1])


def bot_seed(run_seed: int, layout_key: int, repeat: int) -> int:
    """31 bits, which every language's generator takes. The mines have no part in it."""
    key = b"%d %d %d" % (run_seed, layout_key, repeat)
    return int.from_bytes(blake2b(key, digest_size=4).digest()) >> 1


def _naming_the_limit(fault: Fault, limit: str) -> Fault:
    return Fault("timeout", limit + fault.detail, our_words=limit) if fault.outcome == "timeout" else fault


def _stall(game: Game, move: int) -> Fault:
    last = "off the board" if move < 0 else f"{unpack_move(move, game.layout.cols)}, on an open or flagged cell"
    ignored = f"{game.stall_limit:,} moves in a row were ignored"
    return Fault("stalled", f"{ignored}; the last was {last}", our_words=ignored)
