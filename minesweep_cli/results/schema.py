"""The format of a results file. Version 1 is released: a change needs a new version and a migration."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from minesweep_cli.game.layout import MAX_SIDE
from minesweep_cli.game.record import OUTCOMES

APPLICATION_ID = 0x4D535750  # "MSWP"

# The first takes a file from version 1 to 2, and so on. `Writer` runs those that a file lacks, in one transaction.
MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = ()
VERSION = 1 + len(MIGRATIONS)

TABLES = (
    "CREATE TABLE run (setup TEXT NOT NULL)",
    """CREATE TABLE games (
        controller INTEGER NOT NULL, position INTEGER NOT NULL, repeat INTEGER NOT NULL,
        suite TEXT NOT NULL, layout TEXT NOT NULL,
        outcome TEXT NOT NULL, moves INTEGER NOT NULL, ignored INTEGER NOT NULL, seconds REAL NOT NULL,
        detail TEXT NOT NULL, output TEXT NOT NULL, slowest_answer REAL NOT NULL,
        rows INTEGER NOT NULL, cols INTEGER NOT NULL, start INTEGER, first_click TEXT NOT NULL,
        mines BLOB NOT NULL, played BLOB NOT NULL,
        PRIMARY KEY (controller, position, repeat)
    ) WITHOUT ROWID""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
# The column for each field of a GameRecord, in the record's order. A field may be renamed; a column may not.
GAME_COLUMNS = (
    *("position", "repeat", "suite", "layout", "outcome", "moves", "ignored", "seconds", "detail", "output"),
    *("slowest_answer", "rows", "cols", "start", "first_click", "mines", "played"),
)
# SQLite stores any value in any column, so this is asked of every row that is read. In SQLite's order, numbers come
# before all text and text before all blobs, which makes a range a test of type too.
SOUND_GAME = f"""
    position BETWEEN 0 AND :layouts - 1 AND repeat BETWEEN 1 AND :repeat AND outcome IN {OUTCOMES}
    AND rows BETWEEN 1 AND {MAX_SIDE} AND cols BETWEEN 1 AND {MAX_SIDE}
    AND ignored BETWEEN 0 AND 1e18 AND seconds BETWEEN 0 AND 1e18 AND slowest_answer BETWEEN 0 AND 1e18
    AND typeof(position + repeat + rows + cols + ignored + ifnull(start, 0)) = 'integer' AND ifnull(start, 0) < ''
    AND suite < x'' AND layout < x'' AND detail < x'' AND output < x'' AND first_click < x''
    AND mines >= x'' AND length(mines) % 4 = 0 AND played >= x'' AND length(played) = 4 * moves
"""
SIDE_FILES = ("-wal", "-shm", "-journal", "-lock")


def is_sqlite(path: Path) -> bool:
    return _header(path).startswith(b"SQLite format 3\0")


def belongs_to_results(path: Path) -> bool:
    """Whether it is a results file, or one of those that SQLite keeps beside it."""
    return path.name.endswith(SIDE_FILES) or (is_sqlite(path) and _header(path)[68:72] == APPLICATION_ID.to_bytes(4))


def migrate(db: sqlite3.Connection) -> None:
    """To this version. Call it inside a transaction."""
    version = db.execute("PRAGMA user_version").fetchone()[0]
    for step, migration in enumerate(MIGRATIONS[version - 1 :], version + 1):
        migration(db)
        db.execute(f"PRAGMA user_version = {step}")


def _header(path: Path) -> bytes:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(72)
    except OSError:
        pass
    return b""
