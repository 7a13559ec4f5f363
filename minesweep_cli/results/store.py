"""Reads a results file: one SQLite database that holds a run's setup and its games."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import DamagedRecord, GameRecord
from minesweep_cli.results import schema
from minesweep_cli.results.setup import Setup

# A row that is not sound comes without its outcome.
_SELECTED = ", ".join(
    f"CASE WHEN {schema.SOUND_GAME} THEN outcome END" if column == "outcome" else column
    for column in schema.GAME_COLUMNS
)


class Store:
    def __init__(self, db: sqlite3.Connection, path: Path | None, setup: Setup) -> None:
        self._db = db
        self.path = path  # None for a temporary one
        self.setup = setup

    @classmethod
    def open(cls, path: Path) -> "Store":
        """For reading, which a run in progress allows."""
        require_sqlite(path)
        with reading(path):
            db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, isolation_level=None)
            try:
                try:
                    db.execute("PRAGMA user_version")
                except sqlite3.OperationalError:  # a killed run's file, where its log cannot be reopened
                    db.close()
                    db = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True, isolation_level=None)
                db.execute("BEGIN")  # one view of the file, however it grows
                return cls(db, path, read_setup(db, path))
            except BaseException:
                db.close()
                raise

    def games(self, controller: int) -> Iterator[GameRecord]:
        for chunk in self.chunks(controller):
            yield from chunk

    def chunks(self, controller: int, condition: str = "1", **values: object) -> Iterator[list[GameRecord]]:
        """A controller's games in layout order, a few at a time. `condition` is SQL of ours, with named `values`."""
        query = (
            f"SELECT {_SELECTED} FROM games WHERE controller = :controller AND {condition} ORDER BY position, repeat"
        )
        with reading(self.path):
            known = {"controller": controller, "layouts": self.setup.layouts, "repeat": self.setup.repeat}
            cursor = self._db.execute(query, known | values)
            while rows := cursor.fetchmany(500):
                records = list(map(GameRecord._make, rows))
                if not all(record.outcome for record in records):
                    raise DamagedRecord("a game has a value that makes no sense")
                yield records

    def first(self, controller: int, condition: str = "1", **values: object) -> GameRecord | None:
        return next((chunk[0] for chunk in self.chunks(controller, condition, **values)), None)

    def games_by_shard(self) -> Counter[int]:
        query = "SELECT position % ? AS shard, count(*) FROM games GROUP BY shard"
        return Counter(dict(self._db.execute(query, (self.setup.shards,))))

    def controller_named(self, name: str | None) -> int:
        """Its number. A file with one controller needs no name."""
        names = [controller.name for controller in self.setup.controllers]
        if name is None and len(names) == 1:
            return 0
        if name not in names:
            problem = "choose one with --controller" if name is None else f'there is no "{name}"'
            raise InputError(f"{self.path}: {problem}; its controllers are {', '.join(names)}")
        return names.index(name)

    def close(self) -> None:
        self._db.close()


def require_sqlite(path: Path) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); give a file that --out wrote") from None
    if not schema.is_sqlite(path):
        raise _foreign(path)


def read_setup(db: sqlite3.Connection, path: Path) -> Setup:
    application, version = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    if application != schema.APPLICATION_ID or version < 1:
        raise _foreign(path)
    if version > schema.VERSION:
        raise InputError(
            f"{path}: has format version {version}, newer than this minesweep's {schema.VERSION}; upgrade minesweep"
        )
    try:
        [(text,)] = db.execute("SELECT CAST(ifnull(setup, '') AS TEXT) FROM run")
        return Setup.from_json(text)
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None


@contextmanager
def reading(path: Path | None) -> Iterator[None]:
    """Turns SQLite's errors, and games that cannot be played again, into a message about the file."""
    try:
        yield
    except (sqlite3.Error, DamagedRecord) as error:
        if path is None:
            raise
        refuse_if_locked(error, path)
        raise damaged(path, error) from None


def damaged(path: Path | None, cause: object) -> InputError:
    return InputError(f"{path}: is damaged ({cause}); restore a copy, or play the run again")


def refuse_if_locked(error: Exception, path: Path | None) -> None:
    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
        raise InputError(f"{path}: another program has locked it; wait for that to finish") from None


def _foreign(path: Path) -> InputError:
    return InputError(f"{path}: is not a minesweep results file; give a file that --out wrote")
