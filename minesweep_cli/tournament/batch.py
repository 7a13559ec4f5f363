"""The unit of work: one controller on a range of games. It is safe to play twice."""

import sys
from collections import deque
from collections.abc import Iterator
from platform import node
from threading import RLock
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.suite import draw
from minesweep_cli.referee.player import GameId, Player, forfeit
from minesweep_cli.referee.settings import Entrant, Isolation, Settings
from minesweep_cli.tournament.plan import Plan
from minesweep_cli.worker import sandbox

if TYPE_CHECKING:
    from concurrent.futures import Future

_MAX_SECONDS = 0.5  # then a batch hands in what it has, so that little is ever unsaved
_SEATED = 6  # controllers whose processes a referee keeps


class Batch(NamedTuple):
    entrant: Entrant
    settings: Settings
    plan: Plan
    numbers: range  # when empty, the batch only loads the controller
    withdrawn: bool = False

    def deals(self) -> Iterator[tuple[GameId, Layout]]:
        plan, drawn, end = self.plan, -1, -1
        for number in self.numbers:
            position = plan.positions[number // plan.repeat]
            if position >= end:
                stretch = plan.stretch_at(position)
                end = stretch.position + stretch.entry.total
            if position != drawn:
                drawn, layout = position, draw(stretch.entry.source, position - stretch.position)
            yield GameId(position, number % plan.repeat + 1, stretch.suite, stretch.name_at(position)), layout


class Played(NamedTuple):
    records: list[GameRecord]  # of the batch's first games, perhaps not of all
    seconds: float
    load_error: str = ""
    host: tuple[str, list[str]] | None = None  # its name and its protections
    rest: "Future[Played] | None" = None  # the batch is still at play: one of its games is taking long


class Referee:
    """Plays batches, one at a time, and keeps the last few controllers loaded."""

    def __init__(self) -> None:
        self._players: dict[tuple[Entrant, Settings], Player] = {}
        self._finished: deque[GameRecord] = deque()
        self.handover = RLock()

    def play(self, batch: Batch) -> Played:
        player = self._player(batch.entrant, batch.settings)
        began = perf_counter()
        player.resume()
        try:
            if not batch.numbers:
                return Played([], 0.0, player.load_error(), _host(batch.settings.isolation))
            play = forfeit if batch.withdrawn else player.play
            for game_id, layout in batch.deals():
                self._finished.append(play(game_id, layout))
                if perf_counter() - began > _MAX_SECONDS:
                    break
        finally:
            player.pause()
        return Played(self.take_finished(), perf_counter() - began, host=_host(batch.settings.isolation))

    def oldest_finished(self) -> GameRecord | None:
        with self.handover:
            return self._finished[0] if self._finished else None

    def take_finished(self) -> list[GameRecord]:
        """The games of the current batch that nobody has taken yet. Another thread may call it."""
        with self.handover:
            return [self._finished.popleft() for _ in range(len(self._finished))]

    def close(self) -> None:
        while self._players:
            self._players.popitem()[1].close()

    def _player(self, entrant: Entrant, settings: Settings) -> Player:
        key = entrant, settings
        self._players[key] = self._players.pop(key) if key in self._players else Player(entrant, settings)
        if len(self._players) > _SEATED:
            self._players.pop(next(iter(self._players))).close()
        return self._players[key]


def _host(isolation: Isolation) -> tuple[str, list[str]]:
    protections = [] if isolation == "none" else ["separate-process"] + ["memory-limit"] * (sys.platform == "linux")
    return node(), protections + (sandbox.protections() if isolation == "sandbox" else [])
