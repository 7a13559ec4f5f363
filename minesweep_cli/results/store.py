"""Games in SQLite, so that listing them takes no memory."""

import sqlite3
from collections.abc import Iterator

from minesweep_cli.game.record import GameRecord

_COLUMNS = ", ".join(GameRecord._fields)


class Store:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a temporary file that cannot outlive us
        self._db.execute(f"CREATE TABLE games (controller, {_COLUMNS}, UNIQUE (controller, position, repeat))")

    def add(self, controller: int, records: list[GameRecord]) -> None:
        marks = ", ?" * len(GameRecord._fields)
        self._db.executemany(f"INSERT INTO games VALUES ({controller:d}{marks})", records)

    def games(self, controller: int) -> Iterator[GameRecord]:
        query = f"SELECT {_COLUMNS} FROM games WHERE controller = ? ORDER BY position, repeat"
        return map(GameRecord._make, self._db.execute(query, (controller,)))

    def close(self) -> None:
        self._db.close()
