"""Plays one controller's games, one at a time, by the referee's clock."""

from collections.abc import Callable
from hashlib import blake2b
from math import inf
from platform import node
from time import perf_counter
from typing import NamedTuple

from minesweep_cli.errors import RunnerError
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import pack, unpack_move
from minesweep_cli.game.record import WITHDRAWN, Fault, GameRecord
from minesweep_cli.game.rules import Game
from minesweep_cli.referee import launch
from minesweep_cli.referee.access import with_advice
from minesweep_cli.referee.output import last_output
from minesweep_cli.referee.seat import Seat
from minesweep_cli.referee.settings import Entrant, Settings


class GameId(NamedTuple):
    position: int
    repeat: int
    suite: str
    layout: str


class Player:
    """Keeps a controller seated from game to game, and seats it anew after a fault."""

    def __init__(self, entrant: Entrant, settings: Settings) -> None:
        self._entrant = entrant
        self._settings = settings
        self._seat: Seat | None = None
        self._seconds = self._slowest = 0.0

    def load_error(self) -> str:
        """Why the controller does not load, or nothing."""
        try:
            self._seated(playing=False)
        except Fault as fault:
            printed = self._seat.take_output().strip() if self._seat else ""
            self.close()
            detail = fault.detail or fault.outcome
            told = "Its last output" in detail or "It was at" in detail
            return self._advised(detail if told else detail + last_output(printed))
        return ""

    def play(self, game_id: GameId, layout: Layout) -> GameRecord:
        game = Game(layout)
        self._seconds = self._slowest = 0.0
        detail = ""
        try:
            if not game.outcome:
                seat = self._seated(playing=True)
                seed = bot_seed(self._settings.bot_seed, game_id)
                self._loading(
                    seat,
                    lambda: seat.new_game(layout.rows, layout.cols, len(layout.mines), layout.start, seed),
                )
                self._take_turns(seat, game)
        except Fault as fault:
            game.outcome, detail = fault.outcome, self._advised(fault.detail)
        output = self._seat.take_output() if self._seat else ""
        if game.outcome == "stalled":  # what it printed may be the only clue
            detail += last_output(output)
        if self._settings.fresh_process or game.outcome in ("crash", "timeout"):
            self.close()
        return _record(game_id, game, self._seconds, detail, output, self._slowest)

    def pause(self) -> None:
        if self._seat:
            self._seat.pause()

    def resume(self) -> None:
        if self._seat:
            self._seat.resume()

    def close(self) -> None:
        if self._seat:
            self._seat.close()
            self._seat = None

    def _advised(self, detail: str) -> str:
        return with_advice(detail) if self._settings.isolation == "sandbox" else detail

    def _seated(self, *, playing: bool) -> Seat:
        if not self._seat:
            try:
                self._seat = launch.seat(self._entrant, self._settings)
            except Fault as fault:
                if playing:  # it has loaded before and has not run yet, so this machine lacks something
                    raise RunnerError(f"{self._entrant.name} cannot start on {node()}: {fault.detail}") from None
                raise
            self._loading(self._seat, self._seat.load)
        return self._seat

    def _loading(self, seat: Seat, step: Callable[[], None]) -> None:
        """Start-up has its own limit, and is never charged to a move."""
        limit = self._settings.load_timeout
        deadline = seat.clock.deadline = perf_counter() + limit
        try:
            step()
            seat.clock.deadline = inf
            if perf_counter() > deadline and seat.clock.enforced:
                raise Fault("timeout", "")
        except Fault as fault:
            seat.clock.deadline = inf
            raise _naming_the_limit(fault, f"not ready within {limit:g} s (--load-timeout)") from None

    def _take_turns(self, seat: Seat, game: Game) -> None:
        clock, answer, play = seat.clock, seat.answer, game.play
        move_limit, game_limit = self._settings.move_timeout, self._settings.game_timeout
        seconds = slowest = 0.0
        try:
            while not game.outcome:
                limit = move_limit if seconds + move_limit < game_limit else game_limit - seconds
                began = perf_counter()
                clock.deadline = began + limit
                try:
                    moves = answer(game.changes)
                finally:
                    clock.deadline = inf  # first, so that whatever the watchdog killed is late here too
                    took = perf_counter() - began
                    seconds += took
                    if took > slowest:
                        slowest = took
                if took > limit and clock.enforced:
                    raise Fault("timeout", "")
                play(moves)
        except Fault as fault:
            if limit == move_limit:
                raise _naming_the_limit(fault, f"no move within {move_limit:g} s (--move-timeout)") from None
            raise _naming_the_limit(fault, f"the game took over {game_limit:g} s (--game-timeout)") from None
        finally:
            self._seconds, self._slowest = seconds, slowest
        if game.outcome == "stalled":
            raise _stall(game, moves[-1])


def bot_seed(run_seed: int, game_id: GameId) -> int:
    """31 bits, which every language's generator takes. The mines have no part in it."""
    key = b"%d %d %d" % (run_seed, game_id.position, game_id.repeat)
    return int.from_bytes(blake2b(key, digest_size=4).digest()) >> 1


def forfeit(game_id: GameId, layout: Layout) -> GameRecord:
    game = Game(layout)
    game.outcome = "timeout"
    return _record(game_id, game, 0.0, WITHDRAWN, "", 0.0)


def _naming_the_limit(fault: Fault, limit: str) -> Fault:
    return Fault("timeout", limit + fault.detail) if fault.outcome == "timeout" else fault


def _stall(game: Game, move: int) -> Fault:
    last = "off the board" if move < 0 else f"{unpack_move(move, game.layout.cols)}, on an open or flagged cell"
    return Fault("stalled", f"{game.stall_limit:,} moves in a row were ignored; the last was {last}")


def _record(game_id: GameId, game: Game, seconds: float, detail: str, output: str, slowest: float) -> GameRecord:
    assert game.outcome
    layout = game.layout
    return GameRecord(
        *game_id, game.outcome, len(game.played), game.ignored, seconds, detail, output, slowest,
        layout.rows, layout.cols, layout.start, layout.first_click, pack(game.mines), pack(game.played),
    )  # fmt: skip
