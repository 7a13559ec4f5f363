"""Reads a results file: one SQLite database that holds a run's setup and its games."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from minesweep_cli import signatures
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import DamagedRecord, GameRecord
from minesweep_cli.game.rules import game_after, layout_of
from minesweep_cli.layouts.copies import Copies, board_key
from minesweep_cli.results import schema
from minesweep_cli.results.hiding import without_its_board
from minesweep_cli.results.setup import Setup


class Store:
    def __init__(self, db: sqlite3.Connection, path: Path | None, setup: Setup) -> None:
        self._db = db
        self.path = path  # None for a temporary one
        self.setup = setup
        self.hides_boards = False  # once set, its games come without mines, moves, paths and output

    @classmethod
    def open(cls, path: Path) -> "Store":
        """For reading, which a run in progress allows."""
        _require_sqlite(path)
        with reading(path):
            db = _connect_to_read(path)
            try:
                db.execute("BEGIN")  # one view of the file, however it grows
                store = cls(db, path, _read_setup(db, path))
                if store.setup.format == 2:
                    from minesweep_cli.results.version_2 import completed_from_suites  # It loads the YAML reader.

                    store.setup = completed_from_suites(store.setup, store.selection(), path)
                elif store.setup.format == 1:
                    store.setup = store.setup._replace(copies=store._copies_among_its_games())
                return store
            except BaseException:
                db.close()
                raise

    def _copies_among_its_games(self) -> Copies:
        """Version 1 holds no suites, so its copies are found by their mines, wherever no first click moved those."""
        boards: dict[int, int] = {}
        for number in range(len(self.setup.controllers)):
            for chunk in self.chunks(number, "first_click = 'any' AND repeat = 1"):
                boards |= {game.layout_index: hash(board_key(layout_of(game))) for game in chunk}
        return Copies.among(sorted(boards.items()))

    def selection(self) -> str:
        """Its suites, as `layouts.selection` wrote them. Version 1 has none."""
        if self.setup.format == 1:
            return ""
        with reading(self.path):
            rows = self._db.execute("SELECT CAST(selection AS BLOB), sha256 FROM suites").fetchall()
        if len(rows) != 1 or sha256(rows[0][0]).hexdigest() != rows[0][1]:
            raise damaged(self.path, "its suites are not as they were written")
        return str(rows[0][0], "utf-8")

    def real_paths(self, stored: Iterable[str]) -> list[str]:
        """Return where stored paths lead today. A relative one is taken from the folder of this file."""
        folder = os.path.dirname(os.path.realpath(self.path or ""))
        return [os.path.realpath(os.path.join(folder, path)) for path in stored]

    def games(self, controller: int) -> Iterator[GameRecord]:
        for chunk in self.chunks(controller):
            yield from chunk

    def chunks(self, controller: int, condition: str = "1", **values: object) -> Iterator[list[GameRecord]]:
        """A controller's games in layout order, a few at a time. `condition` is SQL of ours, with named `values`."""
        query = f"SELECT {schema.selected_game(self.setup.format)} FROM games WHERE controller = :controller"
        query += f" AND {condition} ORDER BY position, repeat"
        with reading(self.path):
            known = {"controller": controller, "layouts": self.setup.layouts, "repeat": self.setup.repeat}
            cursor = self._db.execute(query, known | values)
            while rows := cursor.fetchmany(500):
                records = list(map(GameRecord._make, rows))
                if not all(record.outcome for record in records):
                    raise DamagedRecord("a game has a value that makes no sense")
                records = [_with_cleared(record) if record.cleared is None else record for record in records]
                yield list(map(without_its_board, records)) if self.hides_boards else records

    def first(self, controller: int, condition: str = "1", **values: object) -> GameRecord | None:
        return next((chunk[0] for chunk in self.chunks(controller, condition, **values)), None)

    def games_on(self, controller: int, index: int) -> list[GameRecord]:
        return [game for chunk in self.chunks(controller, "position = :at", at=index) for game in chunk]

    def count_games(self, condition: str = "1") -> Counter[int]:
        """By controller."""
        with reading(self.path):
            query = f"SELECT controller, count(*) FROM games WHERE {condition} GROUP BY controller"
            return Counter(dict(self._db.execute(query)))

    def is_uniform(self) -> bool:
        """Version 1 cannot tell a uniform board with a `start` from a no-guess or written one."""
        return not self.count_games("first_click = 'any'") if self.setup.uniform is None else self.setup.uniform

    def controller_named(self, name: str | None) -> int:
        """Its number. A file with one controller needs no name, whatever earlier versions it has."""
        labels = [controller.label for controller in self.setup.controllers]
        if name is None and len(self.setup.current) == 1:
            return self.setup.current[0]
        if name not in labels:
            problem = "choose one with --controller" if name is None else f'there is no "{name}"'
            raise InputError(f"{self.path}: {problem}; its controllers are {', '.join(labels)}")
        return labels.index(name)

    def close(self) -> None:
        self._db.close()


def _with_cleared(record: GameRecord) -> GameRecord:
    """Work out `cleared` for a game of an older version, which did not store it or counted it otherwise."""
    return record._replace(cleared=1.0 if record.outcome == "won" else game_after(record).cleared)


def _uri(path: Path) -> str:
    """SQLite takes no server's name in a URI, so that of a UNC path goes into the path."""
    return re.sub("^file://(?=[^/])", "file:////", path.absolute().as_uri())


def _connect_to_read(path: Path) -> sqlite3.Connection:
    """After a kill, SQLite must first replay or undo what its journal holds, and for that it must write."""
    ways = ["mode=ro", "mode=rw"] + ["immutable=1"] * (not os.path.exists(f"{os.path.realpath(path)}-journal"))
    for way in ways:
        db = sqlite3.connect(f"{_uri(path)}?{way}", uri=True, isolation_level=None)
        try:
            db.execute("PRAGMA user_version")
            break
        except sqlite3.Error as error:
            db.close()
            if not isinstance(error, sqlite3.OperationalError) or is_busy(error):
                raise
    else:
        raise InputError(
            f"{path}: a run was killed as it wrote; copy it with its -journal to a folder that can be written"
        )
    return db


def _require_sqlite(path: Path) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); give a file that --out wrote") from None
    if not signatures.is_sqlite(path):
        raise _foreign(path)


def _read_setup(db: sqlite3.Connection, path: Path) -> Setup:
    application, version = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    if application != signatures.APPLICATION_ID or version < 1:
        raise _foreign(path)
    if version > schema.VERSION:
        raise InputError(
            f"{path}: has format version {version}, newer than this minesweep's {schema.VERSION}; upgrade minesweep"
        )
    try:
        [(text, edited)] = db.execute(
            f"SELECT CAST(ifnull(setup, '') AS TEXT), {'edited' if version > 1 else 0} FROM run"
        )
        if edited:
            raise ValueError("its games were edited by another program")
        return Setup.from_json(text, version)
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


def is_busy(error: Exception) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


def refuse_if_locked(error: Exception, path: Path | None) -> None:
    if is_busy(error):
        raise InputError(f"{path}: another program has locked it; wait for that to finish") from None


def _foreign(path: Path) -> InputError:
    return InputError(f"{path}: is not a minesweep results file; give a file that --out wrote")
