"""Recognises files by their content: our results files, our reports, and copies of a layout file.

A controller must not be able to read such files, since many of them show where the mines are.
"""

import codecs
import hashlib
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

APPLICATION_ID = 0x4D535750  # The header of every results file holds this number, which spells "MSWP".
# A side file lies beside a results file, and has the same name with one of these endings.
JOURNALS = ("-wal", "-shm", "-journal")  # SQLite makes these side files.
LOCK = "-lock"
COPY = "-being-copied"
SIDE_FILES = (*JOURNALS, LOCK, COPY)
COLLECTED = ".collected.json"  # `collect` writes this file into each person's folder.
SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")  # A folder that holds one of these is a virtual environment.

_SQLITE = b"SQLite format 3\0"
_APPLICATION_ID_OFFSET = 68
_REPORT_BYTES = 8 * 1024  # A report is recognised by this many of its first bytes.
_WIDE_ENCODINGS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")  # PowerShell's `>` saves the first of these.
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


class _Mark(NamedTuple):
    """Holds the text pattern that identifies one kind of report by the start of its file.

    In `words`, "…" matches any text, and "<number>" matches a number. A space matches any amount of white space and
    table borders, including none.
    """

    kind: str
    words: str
    within: int = 0  # This many characters, such as a name, may come before the words.
    min_length: int = 0  # A text that is shorter than this does not have the mark.


# A file with one of these marks is no part of a controller, so a change here can change a stored controller's identity.
# tests/test_signatures.py checks this table against the real output of every format.
_MARKS = (
    _Mark("JSON", '{ "format": 1, "complete":'),
    _Mark("JSON with moves", '{ "format": 1, "verdict":'),
    _Mark("JSON with moves", '{ "format": 1, "losses":'),
    _Mark("JSON", '{ "format": 1, "layouts":'),
    _Mark("JSON", '{ "format": 1, "probabilities":'),
    _Mark("JSON with moves", '{ "format": 1, "controller":'),
    _Mark("JSON", '{ "format": 1, "submissions":'),
    _Mark("JSON", '{ "format": 1, "grades":'),
    _Mark("Gradescope", '{ "score": <number>, "output": "…"output_format": "text"'),
    # A long "output" pushes "output_format" beyond the bytes that are read.
    _Mark("Gradescope", '{ "score": <number>, "output": "', min_length=3000),
    _Mark("CSV", "name,rank,games,wins,"),
    _Mark("CSV", "name,suite,games,wins,"),
    _Mark("CSV", "controller,suite,layout,repeat,outcome,"),
    _Mark("CSV", "verdict,passed,complete,"),
    _Mark("CSV", "name,id,late,score,max_score,"),
    _Mark("JUnit", '<?xml …<testsuites …<testsuite name="minesweep'),
    _Mark("page", "<!DOCTYPE html>…Content-Security-Policy…default-src…; style-src…sha256-…; script-src"),
    _Mark("page", "<!doctype html>…Content-Security-Policy…default-src…; style-src…sha256-…; script-src"),
    _Mark("leaderboard", ": <number> layout…# controller games", within=2000),
    _Mark("leaderboard", ": <number> layout…# controller wins/games", within=2000),
    _Mark("leaderboard", ": <number> layout…wins/ …controller games rate interval moves ms ms losses", within=2000),
    _Mark("leaderboard", ": <number> layout…controller wins/games …rate 95% interval moves", within=2000),
    _Mark("comparison", " points of win rate on <number> layout…(95% interval…baseline:", within=1000),
    _Mark("comparison", " points of adjusted win rate on <number> layout…(95% interval…baseline:", within=1000),
    _Mark("marks", "Marks of <number> entrant…name id"),
    _Mark("check", "pass loads pass makes legal moves"),
    _Mark("check", "pass loads hint makes legal moves"),
    _Mark("explain", "Lost games, by their cause controller games lost blunder"),
    _Mark("explain", "risky forced other mines mines controller games blunder"),  # Earlier releases began like this.
    _Mark("explain", " kind of guess guesses points 95% interval meaning", within=2000),
    _Mark("explain", " never chose otherwise than …, so it loses nothing against it", within=1000),
    _Mark("blunders", "# minesweep explain …--format layouts"),
    _Mark("replay", ' on layout "…" start (', within=300),
    _Mark("replay", ' on layout "…" opened (', within=300),
    _Mark("replay", ' on layout "…" Before move <number>', within=300),
    _Mark("replay", ' on layout "…" 1 open (', within=300),
    _Mark("replay", ' on layout "…" 1 flag (', within=300),
    _Mark("replay", ' on layout "…", repeat <number>', within=300),
    _Mark("replay", ' on layout "…" …after 0 moves, <number> ignored', within=300),
    # The leaderboard of one controller on one layout ends with that game's board.
    _Mark("drawn game", ': 1 layout…controller games…Layout "…": …after <number> move', within=2000),
)
REPORT_KINDS = frozenset(mark.kind for mark in _MARKS)
# A report of one of these kinds draws the mines, or may name a click that hit one.
REPORTS_WITH_MINES = ("page", "blunders", "replay", "drawn game", "explain", "comparison", "JSON with moves", "JUnit")


def is_report(path: Path, kinds: Collection[str] = REPORT_KINDS) -> bool:
    """Tell whether a file looks like a minesweep report of one of these kinds, judging by its first bytes.

    By default, every kind of report counts.
    """
    for reading in _readings(head_of(path, _REPORT_BYTES)):
        text = _plain_words(reading)
        for mark, pattern in _mark_patterns():
            if mark.kind in kinds and len(text) >= mark.min_length and pattern.match(text):
                return True
    return False


def _readings(head: bytes) -> Iterator[str]:
    """Yield the first bytes of a file decoded as text, once for each encoding that a saved report may have.

    The encoding is never guessed, because a wrong guess could change a controller's identity: a report is not counted
    among a controller's files. Besides, every run checks every data file, so importing chardet to guess would slow the
    start of every run.
    """
    yield head.decode("utf-8", "replace")  # The marks are ASCII, so this reading serves for code pages too.
    if b"\0" not in head:  # In the wide encodings every ASCII character has a zero byte. This test saves time.
        return
    for encoding in _WIDE_ENCODINGS:
        with suppress(UnicodeDecodeError):
            # An incremental decoder accepts bytes that end in the middle of a character.
            yield codecs.getincrementaldecoder(encoding)().decode(head)


def _plain_words(text: str) -> str:
    """Strip the byte order mark, colour codes and table borders from a text, and collapse its white space."""
    without_colours = _COLOUR_CODE.sub("", text.lstrip("\ufeff"))
    return " ".join(without_colours.replace("|", " ").split())


@cache
def _mark_patterns() -> list[tuple[_Mark, re.Pattern[str]]]:
    """Pair each entry of `_MARKS` with its compiled regular expression, which matches the output of `_plain_words`."""
    patterns = []
    for mark in _MARKS:
        escaped = re.escape(mark.words).replace(r"\ ", " ?").replace("<number>", r"\d[\d,.]*")
        first, *later = escaped.split("…")
        # The atomic groups (?>...) never backtrack, so no file can make the search slow.
        source = f"(?>.{{0,{mark.within}}}?{first})" + "".join(f"(?>.*?{phrase})" for phrase in later)
        patterns.append((mark, re.compile(source)))
    return patterns


def is_sqlite(path: Path) -> bool:
    """Tell whether a file is an SQLite database, whether it is ours or not."""
    return head_of(path, len(_SQLITE)) == _SQLITE


def is_results_file(path: Path) -> bool:
    """Tell whether a file is an SQLite database that minesweep wrote."""
    header = head_of(path, _APPLICATION_ID_OFFSET + 4)
    return header.startswith(_SQLITE) and header[_APPLICATION_ID_OFFSET:] == APPLICATION_ID.to_bytes(4)


def belongs_to_results(path: Path) -> bool:
    """Tell whether a file is a results file, or one of the side files beside it, such as its lock or its journal.

    This also recognises the files of a run that has only just begun, whose results file is still missing or empty.
    """
    # A run that has only just begun has made its lock, but its results file is still missing or empty.
    for ending in SIDE_FILES:
        if path.name.endswith(ending):
            main = Path(str(path).removesuffix(ending))
            if is_results_file(main) or not head_of(main, 1):
                return True
    return is_results_file(path) or (os.path.exists(f"{path}{LOCK}") and not head_of(path, 1))


def is_environment(folder: Path) -> bool:
    """Tell whether a folder is a Python virtual environment or a conda environment."""
    return any(os.path.exists(folder / sign) for sign in SIGNS_OF_AN_ENVIRONMENT)


def fingerprint(path: Path) -> str:
    """Return an ordinary file's fingerprint, which is the string "SIZE:HASH".

    Fingerprints are stored in results files, so their format must not change.
    """
    return f"{path.stat().st_size}:{file_hash(path).hex()[:16]}"


def has_fingerprint(path: Path, fingerprints: frozenset[str]) -> bool:
    """Tell whether a file has one of these fingerprints. The file is hashed only if its size matches."""
    with suppress(OSError):
        return str(path.stat().st_size) in _sizes(fingerprints) and fingerprint(path) in fingerprints
    return False


@cache
def _sizes(fingerprints: frozenset[str]) -> set[str]:
    return {each.partition(":")[0] for each in fingerprints}


def file_hash(path: Path) -> bytes:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def head_of(path: Path, size: int) -> bytes:
    """Return the first `size` bytes of an ordinary file. Any other path, or an unreadable file, gives no bytes."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""
