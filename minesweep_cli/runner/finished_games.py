"""Holds the games that a job has finished, until they are sent to the runner."""

import threading
from collections import deque

from minesweep_cli.game.record import GameRecord
from minesweep_cli.referee.match import Match


class FinishedGames:
    """Collects finished games in order. One thread adds them, and any thread may take them."""

    def __init__(self) -> None:
        # A thread holds this lock while it takes and sends games, so that they reach the runner in order.
        self.lock = threading.RLock()
        self.times_taken = 0
        self._records: list[GameRecord] = []
        self._unrecorded: deque[Match] = deque()  # These games follow those in `_records`.

    def __bool__(self) -> bool:
        return bool(self._records or self._unrecorded)

    def add(self, match: Match) -> None:
        self._unrecorded.append(match)

    def make_records(self) -> None:
        """Replace each match with its record, which needs far less memory."""
        with self.lock:
            while self._unrecorded:
                self._records.append(self._unrecorded.popleft().record())

    def take(self) -> list[GameRecord]:
        """Remove all the games, and return their records."""
        with self.lock:
            self.make_records()
            records, self._records = self._records, []
            self.times_taken += 1
            return records
