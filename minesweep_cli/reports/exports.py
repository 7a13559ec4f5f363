"""Knows our own reports when it meets them in a controller's folder, where they are no part of its identity."""

import re
from contextlib import suppress
from pathlib import Path

_TITLE = r".{1,2000}?: [\d,]+ layouts?"
_STARTS = (
    r'\{ ?"format": ?1, ?"(complete|verdict|losses|layouts|probabilities|controller)":',
    r'\{ ?"score": ?\d+, ?"output": ?".*?"output_format"|\{ ?"format": ?1, ?"submissions":',
    r"name,(rank|suite),games,|controller,suite,layout,repeat,outcome,|verdict,passed,complete,",
    r'<\?xml [^>]*> ?<testsuites [^>]*> ?<testsuite name="minesweep',
    r'<!DOCTYPE html> <html lang="en"> <head> <meta charset="utf-8"> <meta http-equiv="Content-Security-Policy"',
    rf"{_TITLE}.{{0,200}}?# .{{0,20}}controller\b",  # a leaderboard, as a table or in Markdown
    r".{0,1000}? points of win rate on [\d,]+ layouts? \(95% interval",  # a comparison, likewise
    r"risky forced other mines mines controller games blunder",  # explain
    r"# minesweep explain .{1,1000}? --format layouts",
    r'.{1,300}? on layout ".{1,300}?"(, repeat \d+)? (start \(|opened \(|Before move |1 (open|flag) \()',  # replay
)


def is_report(path: Path) -> bool:
    """An empty file counts too: `tee` is about to fill it."""
    with suppress(OSError), path.open("rb") as file:
        head = file.read(8192)
        # PowerShell's redirection saves UTF-16, and Windows adds a mark and carriage returns.
        text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode(errors="replace")
        text = " ".join(re.sub(r"\x1b\[[\d;]*m", "", text).split())
        return not head or any(re.match(start, text) for start in _STARTS)
    return False
