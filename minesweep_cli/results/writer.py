"""Writes a results file, so that a killed run loses nothing that it had handed over and the one file holds it all.

It uses SQLite's rollback journal. A write-ahead log would keep games in a second file for as long as anybody reads, and
SQLite's notes on it say that it does not work over a network file system.
"""

import os
import shutil
import sqlite3
import struct
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from minesweep_cli import signatures
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results import schema
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store, is_busy, refuse_if_locked

_WAIT_FOR_READERS = 1.0
_LOCKED_BYTE = 2**30 + 4096  # past the bytes that SQLite locks


class WriteLock(ExitStack):
    """The sole right to write a path. Taking it proves that the path can be written, and changes nothing there.

    The lock is a side file under SQLite's own locking: that works everywhere, ends with its process, and leaves the
    results free for readers. A hard link has side files of its own, so on Linux the file itself is locked too.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.real_path = path, os.path.realpath(path)
        if os.path.exists(path) and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"{path}: is not a file that can be written; choose another --out")
        if self.file_exists and not signatures.is_results_file(path):
            raise InputError(f"{path}: is not a minesweep results file, and is never replaced; choose another --out")
        side = self.real_path + signatures.LOCK
        try:
            os.close(os.open(side, os.O_CREAT | os.O_WRONLY, 0o666))
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror}); choose another --out") from None
        with ExitStack() as undo:
            try:
                found = os.stat(side)
                lock = undo.enter_context(closing(sqlite3.connect(side, timeout=0, isolation_level=None)))
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
                if not os.path.samestat(found, os.stat(side)):  # its last holder removed it just now
                    raise self._in_use()
            except (sqlite3.Error, FileNotFoundError):
                raise self._in_use() from None
            undo.callback(_remove_lock, side, lock)
            self.lock_the_file(self.real_path)
            self.enter_context(undo.pop_all())

    @property
    def file_exists(self) -> bool:
        """An empty file does not count: `mktemp` makes those."""
        return self.path.exists() and self.path.stat().st_size > 0

    def lock_the_file(self, file: str) -> None:
        if sys.platform == "linux" and os.path.exists(file):
            import fcntl

            # A lock of the open file, and not of the process, which SQLite would undo with its own.
            fd, one_byte = os.open(file, os.O_RDWR), struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, _LOCKED_BYTE, 1, 0)
            try:
                fcntl.fcntl(fd, fcntl.F_OFD_SETLK, one_byte)
            except OSError as error:
                os.close(fd)
                if isinstance(error, BlockingIOError | PermissionError):  # else this file system has no such locks
                    raise self._in_use() from None
            else:
                self.callback(os.close, fd)

    def _in_use(self) -> InputError:
        return InputError(f"{self.path}: another run is writing it; wait for that, or choose another --out")


class Writer(Store):
    def __init__(self, lock: WriteLock | None, setup: Setup) -> None:
        """Opens the locked file, which has this `setup`. Without a lock, a temporary file that cannot outlive us."""
        self._lock = lock
        with _writing(lock.path if lock else None):
            super().__init__(_connect(lock.real_path if lock else ""), lock.path if lock else None, setup)

    @classmethod
    def create(cls, lock: WriteLock | None, setup: Setup, selection: str) -> "Writer":
        """Replaces what is at the locked path."""
        if lock:
            with _writing(lock.path):
                _remove(lock.real_path, ("", *signatures.JOURNALS))
                Path(lock.real_path).touch()
                lock.lock_the_file(lock.real_path)
        with ExitStack() as undo:
            writer = undo.enter_context(closing(cls(lock, setup)))
            with writer._transaction() as db:
                schema.create(db, setup.format)
                db.execute("INSERT INTO run (setup) VALUES (?)", (setup.to_json(),))
                _write_selection(db, selection)
            undo.pop_all()
        return writer

    def add(self, games: Mapping[int, list[GameRecord]]) -> None:
        """By controller, all or none. A game that is there already stays as it is."""
        columns = schema.game_columns(self.setup.format)
        with self._transaction() as db:
            for controller, records in games.items():
                rows = records if columns == schema.GAME_COLUMNS else [each[: len(columns)] for each in records]
                values = f"{controller:d}{', ?' * len(columns)}"
                db.executemany(
                    f"INSERT OR IGNORE INTO games (controller, {', '.join(columns)}) VALUES ({values})", rows
                )

    def revise(self, setup: Setup, *, selection: str = "", dropping: Mapping[int, str] | None = None) -> None:
        """Store a new setup in one transaction with any migration, so that the file is the old one or the new one.

        `dropping` has an SQL condition for each controller of which some games are to be deleted.
        """
        if setup != self.setup or selection:
            with self._transaction() as db:
                schema.migrate(db, setup.format)
                db.execute("UPDATE run SET setup = ?", (setup.to_json(),))
                _write_selection(db, selection)
                for controller, condition in (dropping or {}).items():
                    db.execute(f"DELETE FROM games WHERE controller = ? AND {condition}", (controller,))
            self.setup = setup

    def leave_write_ahead_mode(self) -> None:
        """A killed run of version 1 leaves its file in that mode."""
        with _writing(self.path):
            try:
                self._db.execute("PRAGMA journal_mode = DELETE")
            except sqlite3.OperationalError as error:
                self._leave_to_readers(error)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with _writing(self.path):
            try:
                self._db.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                self._leave_to_readers(error)
                self._db.execute("BEGIN EXCLUSIVE")
            with self._db:
                yield self._db

    def _leave_to_readers(self, error: sqlite3.OperationalError) -> None:
        """A reader may keep the file for ever. A copy takes its name, and the reader keeps the old one."""
        if not is_busy(error) or not self._lock:
            raise error
        self._db.executescript("BEGIN IMMEDIATE; ROLLBACK")  # fails if it is a writer who has the file
        path = self._lock.real_path
        _remove(path + signatures.COPY, ("", *signatures.JOURNALS))
        try:
            with closing(_connect(path + signatures.COPY)) as copy:
                self._db.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            shutil.copymode(path, path + signatures.COPY)
            self._lock.lock_the_file(path + signatures.COPY)
            self._db.close()
            os.replace(path + signatures.COPY, path)
        except PermissionError:  # Windows replaces no open file
            raise error from None
        finally:
            _remove(path + signatures.COPY, ("", *signatures.JOURNALS))
        _remove(path, signatures.JOURNALS)
        self._db = _connect(path)


def _connect(path: str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_WAIT_FOR_READERS, isolation_level=None)


def _write_selection(db: sqlite3.Connection, selection: str) -> None:
    if selection:
        db.execute("DELETE FROM suites")
        db.execute("INSERT INTO suites VALUES (?, ?)", (selection, sha256(selection.encode()).hexdigest()))


def _remove(path: str, suffixes: Iterable[str]) -> None:
    for suffix in suffixes:
        Path(path + suffix).unlink(missing_ok=True)


def _remove_lock(side: str, lock: sqlite3.Connection) -> None:
    if sys.platform == "win32":  # it removes no open file; elsewhere it must go while it is still held
        lock.close()
    with suppress(OSError):
        os.unlink(side)


@contextmanager
def _writing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        refuse_if_locked(error, path)
        if path is None:
            raise RunnerError(f"a temporary file cannot be written ({error}); make room, or set TMPDIR") from None
        raise RunnerError(
            f"{path}: cannot be written ({error}). It holds the games so far; make room, and --resume or --update"
        ) from None
