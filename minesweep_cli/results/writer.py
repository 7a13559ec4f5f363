"""Writes a results file.

If a run is killed, it loses no game that it had stored. The results file alone holds every stored game.

The file uses SQLite's rollback journal. A write-ahead log would keep games in a second file for as long as anybody
reads, and it does not work over a network file system.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from operator import itemgetter
from pathlib import Path

from minesweep_cli import signatures
from minesweep_cli.errors import RunnerError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results import schema
from minesweep_cli.results.lock import LockedFile
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store, is_busy, refuse_if_locked

_SECONDS_FOR_READERS = 1.0
_WITH_JOURNALS = ("", *signatures.JOURNALS)
# A game that is stored without its board gets these SQL values in these columns.
_WITHOUT_BOARDS = {"mines": "x''", "played": "x''", "opened": "x''", "start": "NULL", "output": "''"}
# These columns have these SQL values in most games.
_USUALLY_BLANK = {
    **dict.fromkeys(("detail", "output", "our_words", "exception", "frames", "bug"), "''"),
    **dict.fromkeys(("replays", "checks_flags", "withdrawn"), "0"),
    "opened": "x''",
}


class Writer(Store):
    """A results file that is open for writing as well as reading. Make a Writer with `create` or `reopen`."""

    # Each stored game was either played by this command, or checked before the file was reopened.
    _checks_games = False

    def __init__(self, file: LockedFile | None, setup: Setup) -> None:
        self._file = file
        path = file.path if file else None
        with _writing(path):
            # For an empty path, SQLite makes a temporary database, which stays in memory while it is small and is
            # deleted when it is closed.
            super().__init__(_connect(file.real_path if file else ""), path, setup)

    @classmethod
    def create(cls, file: LockedFile | None, setup: Setup, selection: str) -> "Writer":
        """Replace the file with a results file that has no games yet. Without a file, make a temporary store."""
        if file:
            with _writing(file.path):
                _remove(file.real_path, _WITH_JOURNALS)
                Path(file.real_path).touch()
        with ExitStack() as on_failure:
            writer = on_failure.enter_context(closing(cls(file, setup)))
            with writer._transaction() as db:
                schema.create_tables(db)
                schema.write_setup(db, setup.to_json())
                schema.write_selection(db, selection)
            on_failure.pop_all()
        return writer

    @classmethod
    def reopen(cls, file: LockedFile, setup: Setup, selection: str, dropped: Mapping[int, str]) -> "Writer":
        """Give an existing results file a new setup and new suites, and delete the games that are to be played again.

        `dropped` has an SQL condition for each controller that loses games. All of this is one transaction, together
        with the migration of an older file, so a kill leaves either the old file or the new one.
        """
        with ExitStack() as on_failure:
            writer = on_failure.enter_context(closing(cls(file, setup)))
            writer._use_the_rollback_journal()
            with writer._transaction() as db:
                if schema.version_of(db) < schema.VERSION:
                    from minesweep_cli.results.migration import migrate

                    migrate(db, file.path)
                schema.write_setup(db, setup.to_json())
                schema.write_selection(db, selection)
                for controller, condition in dropped.items():
                    db.execute(f"DELETE FROM games WHERE controller = ? AND {condition}", (controller,))
            on_failure.pop_all()
        return writer

    def add(self, games: Mapping[int, Sequence[GameRecord]], *, with_boards: bool = True) -> None:
        """Store games in one transaction. `games` maps each controller's number to its game records.

        A game that is stored already stays as it is. If `with_boards` is false, each game's board, moves and printed
        output are left out. They are most of a game's size, and a temporary store may not need them.
        """
        columns = ", ".join(schema.GAME_COLUMNS)
        with self._transaction() as db:
            for controller, records in games.items():
                left_out = _blank_columns(records) | ({} if with_boards else _WITHOUT_BOARDS)
                values = ", ".join(left_out.get(column, "?") for column in schema.GAME_COLUMNS)
                kept = [place for place, column in enumerate(schema.GAME_COLUMNS) if column not in left_out]
                statement = f"INSERT OR IGNORE INTO games (controller, {columns}) VALUES ({controller:d}, {values})"
                db.executemany(statement, map(itemgetter(*kept), records))

    def revise(self, setup: Setup) -> None:
        """Replace the stored setup."""
        if setup is not self.setup:
            with self._transaction() as db:
                schema.write_setup(db, setup.to_json())
            self.setup = setup

    def _use_the_rollback_journal(self) -> None:
        """Take the file out of write-ahead mode, if it is in it."""
        with _writing(self.path):
            try:
                self._db.execute("PRAGMA journal_mode = DELETE")
            except sqlite3.OperationalError as error:
                self._go_on_in_a_copy(error)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with _writing(self.path):
            try:
                self._db.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                self._go_on_in_a_copy(error)
                self._db.execute("BEGIN EXCLUSIVE")
            with self._db:
                yield self._db

    def _go_on_in_a_copy(self, error: sqlite3.OperationalError) -> None:
        """If the error is due to a reader's lock on the results file, replace the file with a copy and write to that.

        The reader keeps the old file. Waiting would not help, since a reader may hold its lock for ever.
        """
        if not is_busy(error) or not self._file:
            raise error
        self._db.executescript("BEGIN IMMEDIATE; ROLLBACK")  # This fails if a writer holds the file.
        path = self._file.real_path
        copy_path = path + signatures.COPY
        _remove(copy_path, _WITH_JOURNALS)
        try:
            with closing(_connect(copy_path)) as copy:
                self._db.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            shutil.copymode(path, copy_path)
            self._db.close()
            os.replace(copy_path, path)
        except PermissionError:  # Windows does not replace an open file.
            raise error from None
        finally:
            _remove(copy_path, _WITH_JOURNALS)
        _remove(path, signatures.JOURNALS)
        self._db = _connect(path)


def _blank_columns(records: Sequence[GameRecord]) -> dict[str, str]:
    """Return the SQL value of each column that is blank in all these games.

    Writing such a value into the statement is faster than passing it for each game.
    """
    return {
        column: blank
        for column, blank in _USUALLY_BLANK.items()
        if not any(map(itemgetter(schema.GAME_COLUMNS.index(column)), records))
    }


def _connect(path: str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_SECONDS_FOR_READERS, isolation_level=None)


def _remove(path: str, endings: Iterable[str]) -> None:
    for ending in endings:
        Path(path + ending).unlink(missing_ok=True)


@contextmanager
def _writing(path: Path | None) -> Iterator[None]:
    """Turn an SQLite or operating system error into an error that tells the user why the file cannot be written."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        refuse_if_locked(error, path)
        if path is None:
            raise RunnerError(f"a temporary file cannot be written ({error}); make room, or set TMPDIR") from None
        raise RunnerError(
            f"{path}: cannot be written ({error}). It holds the games so far; make room, and --resume or --update"
        ) from None
