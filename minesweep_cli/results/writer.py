"""Writes a results file so that a killed run loses nothing that it had handed over."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic

from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results import schema
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store, read_setup, reading, refuse_if_locked, require_sqlite

_CHECKPOINT_SECONDS = 1.0


class WriteLock:
    """The sole right to write a path. Taking it proves that the path can be written, and changes nothing there.

    The lock is a side file under SQLite's own locking: that works everywhere, ends with its process, and
    leaves the results free for readers.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        if os.path.exists(path) and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"{path}: is not a file that can be written; choose another --out")
        self._file = f"{os.path.realpath(path)}-lock"
        try:
            os.close(os.open(self._file, os.O_CREAT | os.O_WRONLY, 0o666))
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror}); choose another --out") from None
        self._lock = sqlite3.connect(self._file, timeout=0, isolation_level=None)
        try:
            self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error:
            self._lock.close()
            raise InputError(f"{path}: another run is writing it; wait for that, or choose another --out") from None

    @property
    def file_exists(self) -> bool:
        """An empty file does not count: `mktemp` makes those."""
        return self.path.exists() and self.path.stat().st_size > 0

    def close(self) -> None:
        self._lock.close()
        with suppress(OSError):
            os.unlink(self._file)


class Writer(Store):
    _checkpointed = 0.0

    @classmethod
    def create(cls, lock: WriteLock | None, setup: Setup) -> "Writer":
        """Replaces what is at the locked path. Without a lock, a temporary file that cannot outlive us."""
        path = lock.path if lock else None
        with _writing(path):
            if path:
                for suffix in ("", *schema.SIDE_FILES[:-1]):
                    Path(os.path.realpath(path) + suffix).unlink(missing_ok=True)
            db = sqlite3.connect(path.absolute() if path else "", isolation_level=None)
            with db:
                db.execute("BEGIN")
                for statement in schema.TABLES:
                    db.execute(statement)
                db.execute("INSERT INTO run VALUES (?)", (setup.to_json(),))
        return cls(db, path, setup)._in_wal_mode()

    @classmethod
    def reopen(cls, lock: WriteLock) -> "Writer":
        require_sqlite(lock.path)
        with reading(lock.path):
            db = sqlite3.connect(lock.path.absolute(), isolation_level=None)
            try:
                setup = read_setup(db, lock.path)
                with db:
                    db.execute("BEGIN")
                    schema.migrate(db)
                return cls(db, lock.path, setup)._in_wal_mode()
            except BaseException:
                db.close()
                raise

    def add(self, games: Mapping[int, list[GameRecord]]) -> None:
        """By controller, all or none. A game that is there already stays as it is."""
        columns, marks = ", ".join(schema.GAME_COLUMNS), ", ?" * len(schema.GAME_COLUMNS)
        with _writing(self.path):
            with self._db:
                self._db.execute("BEGIN")
                for controller, records in games.items():
                    insert = f"INSERT OR IGNORE INTO games (controller, {columns}) VALUES ({controller:d}{marks})"
                    self._db.executemany(insert, records)
            if self.path and monotonic() - self._checkpointed > _CHECKPOINT_SECONDS:
                self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")  # so that the file is whole without its log
                self._checkpointed = monotonic()

    def revise(self, setup: Setup) -> None:
        if setup != self.setup:
            with _writing(self.path):
                self._db.execute("UPDATE run SET setup = ?", (setup.to_json(),))
            self.setup = setup

    def close(self) -> None:
        with suppress(sqlite3.Error):  # a reader or a full disk: the log stays, and SQLite reads it later
            self._db.execute("PRAGMA busy_timeout = 200")
            self._db.execute("PRAGMA journal_mode = DELETE")
        super().close()

    def _in_wal_mode(self) -> "Writer":
        with _writing(self.path):
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        return self


@contextmanager
def _writing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        refuse_if_locked(error, path)
        if path is None:
            raise RunnerError(f"a temporary file cannot be written ({error}); make room, or set TMPDIR") from None
        raise RunnerError(
            f"{path}: cannot be written ({error}). It holds the games so far; make room, and go on with --resume"
        ) from None
