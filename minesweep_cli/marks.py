"""Recognises the files that minesweep itself writes: results files, reports, and the record of `collect`."""

import re
from contextlib import suppress
from pathlib import Path

APPLICATION_ID = 0x4D535750  # The header of every results file holds this number, which spells "MSWP".
JOURNALS = ("-wal", "-shm", "-journal")  # SQLite adds these endings to name the files that it keeps beside ours.
LOCK, COPY = "-lock", "-being-copied"
SIDE_FILES = (*JOURNALS, LOCK, COPY)
COLLECTED = ".collected.json"  # `collect` writes this file into each person's folder.

_REPORT_BYTES = 64 * 1024
_REPORT_STARTS = {
    "JSON": r'\{ ?"format": ?1, ?"(complete|verdict|losses|layouts|probabilities|controller|submissions)":',
    "Gradescope": r'\{ ?"score": ?\d+, ?"output": ?".*?", ?"output_format": ?"text", ?"tests":',
    "CSV": r"name,(rank|suite),games,wins,|controller,suite,layout,repeat,outcome,|verdict,passed,complete,",
    "JUnit": r'<\?xml [^>]*> ?<testsuites [^>]*> ?<testsuite name="minesweep',
    "page": r"(?i:<!DOCTYPE html>).{0,200}?Content-Security-Policy.{0,40}?; style-src .{1,6}sha256-",
    "leaderboard": r".{1,2000}?: [\d,]+ layouts?.{0,200}?# .{0,20}controller\b",
    "comparison": r".{0,1000}? points of (adjusted )?win rate on [\d,]+ layouts? \(95% interval.*?baseline:",
    "explain": r"risky forced other mines mines controller games blunder",
    "blunders": r"# minesweep explain .{1,1000}? --format layouts",
    "replay": r'.{1,300}? on layout ".{1,300}?"(, repeat \d+)? (start \(|opened \(|Before move |1 (open|flag) \()',
}


def is_sqlite(path: Path) -> bool:
    return head_of(path, 16) == b"SQLite format 3\0"


def is_results_file(path: Path) -> bool:
    return is_sqlite(path) and head_of(path, 72)[68:] == APPLICATION_ID.to_bytes(4)


def belongs_to_results(path: Path) -> bool:
    """Tell whether a file is a results file, or one of the side files of a results file."""
    for ending in SIDE_FILES:
        if path.name.endswith(ending) and is_results_file(Path(str(path).removesuffix(ending))):
            return True
    return is_results_file(path)


def is_report(path: Path) -> bool:
    """Tell whether a file begins as one of our reports does, in any format."""
    # PowerShell's redirection saves UTF-16, and Windows adds a byte order mark and carriage returns.
    head = head_of(path, _REPORT_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    without_colour = re.sub(r"\x1b\[[\d;]*m", "", head.decode(errors="replace"))
    text = " ".join(without_colour.split())
    return any(re.match(start, text) for start in _REPORT_STARTS.values())


def head_of(path: Path, size: int) -> bytes:
    """Return the first bytes of an ordinary file, or none if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""
