"""The format of a results file. A released version never changes: a change needs a new one, and a migration."""

import sqlite3
from collections.abc import Callable

from minesweep_cli.game.layout import MAX_SIDE
from minesweep_cli.game.record import NOT_PLAYED, OUTCOMES
from minesweep_cli.signatures import APPLICATION_ID

_VERSION_1 = (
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
    "PRAGMA user_version = 1",
)
# In these games of version 2, `cleared` includes what the referee opened. A null value is worked out from the moves.
_CLEARED_COUNTS_THE_OPENING = "(start IS NOT NULL OR length(opened) > 0)"


def _to_version_2(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE games ADD COLUMN batch INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE games ADD COLUMN replays INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE games ADD COLUMN opened BLOB NOT NULL DEFAULT x''")
    db.execute("ALTER TABLE games ADD COLUMN cleared REAL")  # null in a game of version 1
    db.execute("CREATE TABLE suites (selection TEXT NOT NULL, sha256 TEXT NOT NULL)")
    # We only ever insert and delete games, so this notices an edit at no cost to a run.
    db.execute("ALTER TABLE run ADD COLUMN edited INTEGER NOT NULL DEFAULT 0")
    db.execute("CREATE TRIGGER note_edit AFTER UPDATE ON games BEGIN UPDATE run SET edited = 1; END")


def _to_version_3(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE games ADD COLUMN our_words TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE games ADD COLUMN exception TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE games ADD COLUMN frames TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE games ADD COLUMN bug TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE games ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0")
    db.execute(f"UPDATE games SET withdrawn = 1 WHERE {NEVER_PLAYED}")
    db.execute(f"UPDATE games SET cleared = NULL WHERE {_CLEARED_COUNTS_THE_OPENING}")
    db.execute("UPDATE run SET edited = 0")  # The trigger took the statement above for an edit by another program.


# The first takes a file from version 1 to 2, and so on. A new file is made as version 1 and goes through them too.
MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = (_to_version_2, _to_version_3)
VERSION = 1 + len(MIGRATIONS)

# The column for each field of a GameRecord, in the record's order. A field may be renamed; a column may not.
GAME_COLUMNS = (
    *("position", "repeat", "suite", "layout", "outcome", "moves", "ignored", "seconds", "detail", "output"),
    *("slowest_answer", "rows", "cols", "start", "first_click", "mines", "played", "batch", "replays"),
    *("opened", "cleared", "our_words", "exception", "frames", "bug", "withdrawn"),
)
_COLUMNS_IN_VERSION = {1: 17, 2: 21, 3: 26}
# An older file is read with these values in place of the columns that it lacks.
_STAND_INS = {
    "batch": "0",
    "replays": "0",
    "opened": "x''",
    "cleared": "NULL",
    "our_words": "''",
    "exception": "''",
    "frames": "''",
    "bug": "''",
    "withdrawn": f"outcome = 'timeout' AND detail LIKE '{NOT_PLAYED}%'",
}
# The games that `--retry-faults` plays again. Withdrawn ones are among the timeouts.
FAULTED = "outcome IN ('timeout', 'crash')"
NEVER_PLAYED = f"outcome = 'timeout' AND detail LIKE '{NOT_PLAYED}%'"
# SQLite stores any value in any column, so this is asked of every row that is read. In SQLite's order, numbers come
# before all text and text before all blobs, which makes a range a test of type too.
_SOUND_GAME = f"""
    position BETWEEN 0 AND :layouts - 1 AND repeat BETWEEN 1 AND :repeat AND outcome IN {OUTCOMES}
    AND rows BETWEEN 1 AND {MAX_SIDE} AND cols BETWEEN 1 AND {MAX_SIDE}
    AND ignored BETWEEN 0 AND 1e18 AND seconds BETWEEN 0 AND 1e18 AND slowest_answer BETWEEN 0 AND 1e18
    AND typeof(position + repeat + rows + cols + ignored + ifnull(start, 0)) = 'integer' AND ifnull(start, 0) < ''
    AND suite < x'' AND layout < x'' AND detail < x'' AND output < x'' AND first_click < x''
    AND mines >= x'' AND length(mines) % 4 = 0 AND played >= x'' AND length(played) = 4 * moves
"""
_SOUND_IN_VERSION_2 = """
    AND typeof(batch) = 'integer' AND typeof(replays) = 'integer'
    AND opened >= x'' AND length(opened) % 4 = 0 AND ifnull(cleared, 0) BETWEEN 0 AND 1
"""
_SOUND_IN_VERSION_3 = "AND our_words < x'' AND exception < x'' AND frames < x''"


def game_columns(version: int) -> tuple[str, ...]:
    return GAME_COLUMNS[: _COLUMNS_IN_VERSION[version]]


def selected_game(version: int) -> str:
    """SQL for the fields of a GameRecord. A row that is not sound comes without its outcome."""
    stored = game_columns(version)
    sound = "".join((_SOUND_GAME, _SOUND_IN_VERSION_2, _SOUND_IN_VERSION_3)[:version])
    derived = {"outcome": f"CASE WHEN {sound} THEN outcome END"}
    if version == 2:
        derived["cleared"] = f"CASE WHEN NOT {_CLEARED_COUNTS_THE_OPENING} THEN cleared END"
    fields = [derived.get(column, column) for column in stored]
    lacking = [_STAND_INS[column] for column in GAME_COLUMNS[len(stored) :]]
    return ", ".join(fields + lacking)


def create(db: sqlite3.Connection, version: int) -> None:
    for statement in _VERSION_1:
        db.execute(statement)
    migrate(db, version)


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Call it inside a transaction."""
    found = db.execute("PRAGMA user_version").fetchone()[0]
    for step, migration in enumerate(MIGRATIONS[found - 1 : version - 1], found + 1):
        migration(db)
        db.execute(f"PRAGMA user_version = {step}")
