"""Recognises files by their content: our results files and reports, and the copies of a layout file."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

APPLICATION_ID = 0x4D535750  # The header of every results file holds this number, which spells "MSWP".
JOURNALS = ("-wal", "-shm", "-journal")  # SQLite adds these endings to name the files that it keeps beside ours.
LOCK, COPY = "-lock", "-being-copied"
SIDE_FILES = (*JOURNALS, LOCK, COPY)
COLLECTED = ".collected.json"  # `collect` writes this file into each person's folder.
SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")  # A folder that holds one of these is a virtual environment.

_SQLITE = b"SQLite format 3\0"
_REPORT_BYTES = 8 * 1024
_REPORT_STARTS = {
    "JSON": r'\{ ?"format": ?1, ?"(complete|verdict|losses|layouts|probabilities|controller|submissions)":',
    "Gradescope": r'\{ ?"score": ?\d+, ?"output": ?"(.*?"output_format": ?"text"|.{3000})',
    "CSV": r"name,(rank|suite),games,wins,|controller,suite,layout,repeat,outcome,|verdict,passed,complete,",
    "JUnit": r'<\?xml [^>]*> ?<testsuites [^>]*> ?<testsuite name="minesweep',
    "page": r"(?i:<!DOCTYPE html>).{0,200}?Content-Security-Policy.{0,40}?; style-src .{1,6}sha256-",
    "leaderboard": r".{1,2000}?: [\d,]+ layouts?.{0,200}?# .{0,20}controller\b",
    "comparison": r".{0,1000}? points of (adjusted )?win rate on [\d,]+ layouts? \(95% interval.*?baseline:",
    "check": r"pass loads (pass|hint) makes legal moves",
    "explain": r"risky forced other mines mines controller games blunder",
    "blunders": r"# minesweep explain .{1,1000}? --format layouts",
    "replay": r'.{1,300}? on layout ".{1,300}?"(, repeat \d+)? (start \(|opened \(|Before move |1 (open|flag) \()',
}
REPORTS_WITH_MINES = ("page", "blunders", "replay")


def is_sqlite(path: Path) -> bool:
    return head_of(path, len(_SQLITE)) == _SQLITE


def is_results_file(path: Path) -> bool:
    header = head_of(path, 72)
    return header.startswith(_SQLITE) and header[68:] == APPLICATION_ID.to_bytes(4)


def belongs_to_results(path: Path) -> bool:
    """Tell whether a file is a results file or a side file of one, even if its run has only just begun."""
    for ending in SIDE_FILES:
        if path.name.endswith(ending):
            main = Path(str(path).removesuffix(ending))
            if is_results_file(main) or not head_of(main, 1):
                return True
    return is_results_file(path) or (os.path.exists(f"{path}{LOCK}") and not head_of(path, 1))


def is_report(path: Path, kinds: Iterable[str] = _REPORT_STARTS) -> bool:
    """Tell whether a file begins as one of our reports does. By default, every kind of report counts."""
    # PowerShell's redirection saves UTF-16, and Windows adds a byte order mark and carriage returns.
    head = head_of(path, _REPORT_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    without_colour = re.sub(r"\x1b\[[\d;]*m", "", head.decode(errors="replace"))
    text = " ".join(without_colour.split())
    return any(re.match(_REPORT_STARTS[kind], text) for kind in kinds)


def fingerprint(path: Path) -> str:
    """Return the size and a hash of an ordinary file. Results files hold these, so their form must not change."""
    return f"{path.stat().st_size}:{file_hash(path).hex()[:16]}"


def has_fingerprint(path: Path, fingerprints: frozenset[str]) -> bool:
    """Tell whether a file has one of these fingerprints. It is hashed only if its size matches."""
    with suppress(OSError):
        return str(path.stat().st_size) in _sizes(fingerprints) and fingerprint(path) in fingerprints
    return False


@cache
def _sizes(fingerprints: frozenset[str]) -> set[str]:
    return {each.partition(":")[0] for each in fingerprints}


def file_hash(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def head_of(path: Path, size: int) -> bytes:
    """Return the first bytes of an ordinary file, or none if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""
