"""The format of a results file. Version 1 is released: a change needs a new version and a migration."""

from pathlib import Path

APPLICATION_ID = 0x4D535750  # "MSWP"
VERSION = 1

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
SIDE_FILES = ("-wal", "-shm", "-journal", "-lock")


def is_sqlite(path: Path) -> bool:
    return _header(path).startswith(b"SQLite format 3\0")


def is_results_file(path: Path) -> bool:
    return is_sqlite(path) and _header(path)[68:72] == APPLICATION_ID.to_bytes(4)


def _header(path: Path) -> bytes:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(72)
    except OSError:
        pass
    return b""
