"""Defines the tables of a results file in the current format. `migration.py` handles the older versions."""

import sqlite3
from collections.abc import Iterator
from hashlib import sha256

from minesweep_cli.game.layout import MAX_SIDE
from minesweep_cli.game.outcome import OUTCOMES
from minesweep_cli.game.record import DamagedRecord, GameRecord
from minesweep_cli.signatures import APPLICATION_ID

VERSION = 3  # A released version never changes. A change needs a new number, and a step in `migration.py`.

# We only ever insert and delete games, so this trigger notices another program's edit at no cost to a run.
NOTE_EDITS = "CREATE TRIGGER note_edit AFTER UPDATE ON games BEGIN UPDATE run SET edited = 1; END"
_TABLES = (
    "CREATE TABLE run (setup TEXT NOT NULL, edited INTEGER NOT NULL DEFAULT 0)",
    "CREATE TABLE suites (selection TEXT NOT NULL, sha256 TEXT NOT NULL)",
    """CREATE TABLE games (
        controller INTEGER NOT NULL, position INTEGER NOT NULL, repeat INTEGER NOT NULL,
        suite TEXT NOT NULL, layout TEXT NOT NULL,
        outcome TEXT NOT NULL, moves INTEGER NOT NULL, ignored INTEGER NOT NULL, seconds REAL NOT NULL,
        detail TEXT NOT NULL, output TEXT NOT NULL, slowest_answer REAL NOT NULL,
        rows INTEGER NOT NULL, cols INTEGER NOT NULL, start INTEGER, first_click TEXT NOT NULL,
        mines BLOB NOT NULL, played BLOB NOT NULL,
        batch INTEGER NOT NULL, replays INTEGER NOT NULL, opened BLOB NOT NULL, cleared REAL NOT NULL,
        checks_flags INTEGER NOT NULL,
        our_words TEXT NOT NULL, exception TEXT NOT NULL, frames TEXT NOT NULL, bug TEXT NOT NULL,
        withdrawn INTEGER NOT NULL,
        PRIMARY KEY (controller, position, repeat)
    ) WITHOUT ROWID""",
)

# These are the columns for the fields of a GameRecord, in the record's order. Users may query a results file, so a
# column keeps its name when its field is renamed: `position` holds the layout's index, and `layout` its name.
GAME_COLUMNS = (
    *("position", "repeat", "suite", "layout", "outcome", "moves", "ignored", "seconds", "detail", "output"),
    *("slowest_answer", "rows", "cols", "start", "first_click", "mines", "played", "batch", "replays"),
    *("opened", "cleared", "checks_flags", "our_words", "exception", "frames", "bug", "withdrawn"),
)
# This SQL condition picks the games that `--retry-faults` plays again. Withdrawn games are among the timeouts.
FAULTED = "outcome IN ('timeout', 'crash')"

# SQLite stores any value in any column, so each row that is read must meet this condition. SQLite sorts numbers before
# all text, and text before all blobs. So `< x''` also tests for text, and `>= x''` for a blob.
IS_SOUND = f"""
    position BETWEEN 0 AND :layout_count - 1 AND repeat BETWEEN 1 AND :repeat AND outcome IN {OUTCOMES}
    AND rows BETWEEN 1 AND {MAX_SIDE} AND cols BETWEEN 1 AND {MAX_SIDE}
    AND ignored BETWEEN 0 AND 1e18 AND seconds BETWEEN 0 AND 1e18 AND slowest_answer BETWEEN 0 AND 1e18
    AND typeof(position + repeat + rows + cols + ignored + ifnull(start, 0)) = 'integer' AND ifnull(start, 0) < ''
    AND suite < x'' AND layout < x'' AND detail < x'' AND output < x'' AND first_click < x''
    AND mines >= x'' AND length(mines) % 4 = 0 AND played >= x'' AND length(played) = 4 * moves
    AND typeof(batch) = 'integer' AND typeof(replays) = 'integer'
    AND opened >= x'' AND length(opened) % 4 = 0 AND ifnull(cleared, -1) BETWEEN 0 AND 1 AND checks_flags IN (0, 1)
    AND our_words < x'' AND exception < x'' AND frames < x'' AND bug < x'' AND withdrawn IN (0, 1)
"""
UNSOUND_GAME = "a game has a value that makes no sense"
_ROWS_AT_A_TIME = 500


def create_tables(db: sqlite3.Connection) -> None:
    for statement in (*_TABLES, NOTE_EDITS):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {VERSION}")


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def read_games(
    db: sqlite3.Connection, condition: str, values: dict[str, object], *, checked: bool = True
) -> Iterator[list[GameRecord]]:
    """Yield the games that meet an SQL condition, a few hundred at a time and in the order of their layouts.

    `values` holds the condition's named parameters. If `checked` is true, each game is validated with the SQL condition
    `IS_SOUND`, and `values` must hold the parameters of `IS_SOUND` too.
    """
    columns = list(GAME_COLUMNS)
    if checked:  # A row that fails IS_SOUND is then returned with NULL as its outcome.
        columns[columns.index("outcome")] = f"CASE WHEN {IS_SOUND} THEN outcome END"
    cursor = db.execute(f"SELECT {', '.join(columns)} FROM games WHERE {condition} ORDER BY position, repeat", values)
    while rows := cursor.fetchmany(_ROWS_AT_A_TIME):
        records = list(map(GameRecord._make, rows))
        if checked and not all(record.outcome for record in records):
            raise DamagedRecord(UNSOUND_GAME)
        yield records


def read_selection(db: sqlite3.Connection) -> str:
    """Return the JSON of the run's suites. It is empty in a file that began as version 1, which held no suites."""
    rows = db.execute("SELECT CAST(selection AS BLOB), sha256 FROM suites").fetchall()
    if len(rows) != 1 or sha256(rows[0][0] or b"").hexdigest() != rows[0][1]:
        raise DamagedRecord("its suites are not as they were written")
    return str(rows[0][0] or b"", "utf-8")


def write_selection(db: sqlite3.Connection, selection: str) -> None:
    db.execute("DELETE FROM suites")
    db.execute("INSERT INTO suites VALUES (?, ?)", (selection, sha256(selection.encode()).hexdigest()))


def read_setup(db: sqlite3.Connection) -> str:
    """Return the JSON of the run's setup."""
    rows = db.execute("SELECT CAST(ifnull(setup, '') AS TEXT), edited FROM run").fetchall()
    if len(rows) != 1:
        raise DamagedRecord("it does not hold exactly one setup")
    [(setup, was_edited)] = rows
    if was_edited:
        raise DamagedRecord("its games were edited by another program")
    return str(setup)


def write_setup(db: sqlite3.Connection, setup: str) -> None:
    db.execute("DELETE FROM run")
    db.execute("INSERT INTO run (setup) VALUES (?)", (setup,))
