"""Reads a results file: one SQLite database that holds a run's setup, its suites and its games."""

import json
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from minesweep_cli import signatures
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import DamagedRecord, GameRecord
from minesweep_cli.results import schema
from minesweep_cli.results.setup import Setup, read_setup
from minesweep_cli.text import quoted

# These SQL conditions try, in this order, the ways in which a user can name a layout: `#3`, `NAME` and `SUITE/NAME`.
_LAYOUT_CONDITIONS = ("'#' || (position + 1) = :layout", "layout = :layout", "suite || '/' || layout = :layout")


class Store:
    """An opened results file. Its methods identify a controller by its number: its index in `setup.controllers`."""

    _checks_games = True  # Another program may have edited the file, so each game is checked as it is read.

    def __init__(self, db: sqlite3.Connection, path: Path | None, setup: Setup) -> None:
        self._db = db
        self.path = path  # A temporary store has no path.
        self.setup = setup

    @classmethod
    def open(cls, path: Path) -> "Store":
        """Open a results file for reading, even while a run writes to it. The file itself is never changed."""
        _require_sqlite(path)
        with reading(path), ExitStack() as on_failure:
            db = on_failure.enter_context(closing(_connect_to_read(path)))
            db.execute("BEGIN")  # From here on we see one state of the file, however it grows.
            _require_our_format(db, path)
            if schema.version_of(db) < schema.VERSION:
                from minesweep_cli.results.migration import migrated_copy  # It loads the YAML reader, which is slow.

                with closing(db):
                    db = on_failure.enter_context(closing(migrated_copy(db, path)))
            store = cls(db, path, read_setup(decoded(schema.read_setup(db))))
            on_failure.pop_all()
        return store

    def selection(self) -> str:
        """Return the JSON of the run's suites, or an empty string if the file holds no suites."""
        with reading(self.path):
            return schema.read_selection(self._db)

    def real_paths(self, stored: Iterable[str]) -> list[str]:
        """Return the real, absolute form of each path that is stored in the results file.

        A relative path is resolved against the folder that now holds the results file.
        """
        folder = os.path.dirname(os.path.realpath(self.path or ""))
        return [os.path.realpath(os.path.join(folder, path)) for path in stored]

    def games(self, controller: int, condition: str = "1", **values: object) -> Iterator[GameRecord]:
        """Yield a controller's games that meet an SQL condition, in the order of their layouts.

        `condition` must be our own SQL, never a user's text. `values` holds its named parameters.
        """
        for chunk in self.chunks(controller, condition, **values):
            yield from chunk

    def chunks(self, controller: int, condition: str = "1", **values: object) -> Iterator[list[GameRecord]]:
        """Yield the same games as `games`, in lists of a few hundred."""
        values |= {"controller": controller, **self._bounds()}
        condition = f"controller = :controller AND ({condition})"
        with reading(self.path):
            yield from schema.read_games(self._db, condition, values, checked=self._checks_games)

    def first(self, controller: int, condition: str = "1", **values: object) -> GameRecord | None:
        return next(self.games(controller, condition, **values), None)

    def games_on(self, controller: int, index: int) -> list[GameRecord]:
        """Return a controller's games on the layout with this index, one for each repeat."""
        return list(self.games(controller, "position = :index", index=index))

    def on_layouts(self, indexes: Container[int]) -> "Store":
        """Return a view of this store that yields only the games on these layouts. `count_games` still counts all."""
        return _OnLayouts(self, indexes)

    def count_games(self, condition: str = "1") -> Counter[int]:
        """Return how many of each controller's games meet an SQL condition."""
        query = f"SELECT controller, count(*) FROM games WHERE {condition} GROUP BY controller"
        with reading(self.path):
            return Counter(dict(self._db.execute(query, self._bounds())))

    def refuse_unsound_games(self) -> None:
        """Raise InputError if any stored game has an invalid value.

        A command must make this check before it writes to the file.
        """
        if self.count_games(f"({schema.IS_SOUND}) IS NOT 1"):
            raise damaged(self.path, schema.UNSOUND_GAME)

    def controller_named(self, name: str | None) -> int:
        """Return the number of the controller that reports show as `name`.

        `name` may be None if the file has only one controller, not counting earlier versions.
        """
        numbers = self.setup.numbers_by_label
        if name is None and len(self.setup.current) == 1:
            return self.setup.current[0]
        if name is None or name not in numbers:
            problem = "choose one with --controller" if name is None else f'there is no "{name}"'
            raise InputError(f"{self.path}: {problem}; its controllers are {', '.join(numbers)}")
        return numbers[name]

    def layout_named(self, name: str) -> int:
        """Return the index of the played layout that a user calls `NAME`, `SUITE/NAME` or `#N`."""
        for condition in _LAYOUT_CONDITIONS:
            for controller in range(len(self.setup.controllers)):
                if game := self.first(controller, condition, layout=name):
                    return game.layout_index
        raise InputError(f"{self.path}: holds no game on layout {quoted(name)}; give its name, or its number as '#3'")

    def narrowed(self, controller: str | None, layout: str | None) -> tuple["Store", list[int]]:
        """Return a view of the named layout, and the number of the named controller in a list.

        Without a layout's name, the view has all layouts. Without a controller's, the list has all the current ones.
        """
        numbers = self.setup.current if controller is None else [self.controller_named(controller)]
        return self if layout is None else self.on_layouts({self.layout_named(layout)}), numbers

    def already_checked(self) -> "Store":
        """Return a quicker view of this store, for reading again the games of which a report has just been made."""
        return _AlreadyChecked(self)

    def close(self) -> None:
        self._db.close()

    def _bounds(self) -> dict[str, object]:
        """Return the SQL parameters for `schema.IS_SOUND`, the condition that checks a stored game's values."""
        return {"layout_count": self.setup.layout_count, "repeat": self.setup.repeat}


class _AlreadyChecked(Store):
    """Reads the games of another store, whose connection it shares, without checking them again.

    It also counts them only once. Each comparison asks for the counts several times, which for the edits of a whole
    class would take far longer than judging them.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store._db, store.path, store.setup)
        self._checks_games = False
        self._counts: dict[str, Counter[int]] = {}

    def count_games(self, condition: str = "1") -> Counter[int]:
        if condition not in self._counts:
            self._counts[condition] = super().count_games(condition)
        return self._counts[condition]


class _OnLayouts(Store):
    """Reads the games of another store on some of its layouts. It shares that store's connection."""

    def __init__(self, store: Store, indexes: Container[int]) -> None:
        super().__init__(store._db, store.path, store.setup)
        self._store = store
        self._indexes = indexes

    def chunks(self, controller: int, condition: str = "1", **values: object) -> Iterator[list[GameRecord]]:
        for chunk in self._store.chunks(controller, condition, **values):
            if games := [game for game in chunk if game.layout_index in self._indexes]:
                yield games


def decoded(text: str) -> object:
    """Return the value of some JSON from a results file."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DamagedRecord(error) from None


def _require_sqlite(path: Path) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); give a file that --out wrote") from None
    if not signatures.is_sqlite(path):
        raise _not_ours(path)


def _require_our_format(db: sqlite3.Connection, path: Path) -> None:
    version = schema.version_of(db)
    if db.execute("PRAGMA application_id").fetchone()[0] != signatures.APPLICATION_ID or version < 1:
        raise _not_ours(path)
    if version > schema.VERSION:
        raise InputError(
            f"{path}: has format version {version}, newer than this minesweep's {schema.VERSION}; upgrade minesweep"
        )


def _connect_to_read(path: Path) -> sqlite3.Connection:
    """Open an SQLite connection to the file, read-only if possible, and otherwise in the first mode that works."""
    # After a kill, SQLite must first finish or undo what its journal holds, and for that it must write.
    ways = ["mode=ro", "mode=rw"]
    if not os.path.exists(f"{os.path.realpath(path)}-journal"):
        ways.append("immutable=1")  # This reads a file in a folder where SQLite may not create its side files.
    # SQLite takes no server's name in a URI, so the server of a Windows network path goes into the URI's path.
    uri = re.sub("^file://(?=[^/])", "file:////", path.absolute().as_uri())
    for way in ways:
        db = sqlite3.connect(f"{uri}?{way}", uri=True, isolation_level=None)
        try:
            schema.version_of(db)
        except sqlite3.Error as error:
            db.close()
            if not isinstance(error, sqlite3.OperationalError) or is_busy(error):
                raise
        else:
            return db
    raise InputError(f"{path}: a run was killed as it wrote; copy it with its -journal to a folder that can be written")


@contextmanager
def reading(path: Path | None) -> Iterator[None]:
    """Turn an SQLite error or an invalid stored value into an InputError that names the results file.

    If `path` is None, the store is temporary, and the original exception is raised.
    """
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
    """Tell whether an error means that another connection has locked the database."""
    return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


def refuse_if_locked(error: Exception, path: Path | None) -> None:
    if is_busy(error):
        raise InputError(f"{path}: another program has locked it; wait for that to finish") from None


def _not_ours(path: Path) -> InputError:
    return InputError(f"{path}: is not a minesweep results file; give a file that --out wrote")
