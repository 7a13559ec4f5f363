"""Reads a controller's source files as text, and finds what they import. None of their code runs."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path

from minesweep_cli.parsing.decoding import to_text

_IMPORT = re.compile(
    r"""
      \bfrom\ +([\w.]+)\ +import\b                # from NAME import
    | \bimport\ +([\w.,\ ]+)                      # import NAME, NAME
    | import(?:_module|__)\(\ *["']([\w.]+)       # import_module("NAME") and __import__("NAME")
    """,
    re.VERBOSE,
)
_COMMENTS = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|/\*.*?\*/|(?://|#)[^\n]*', re.DOTALL)


def source_text(path: Path) -> str:
    """Return the text of a source file in any language, or "" if the path is not a readable, ordinary file."""
    if not os.path.isfile(path):
        return ""
    try:
        data = path.read_bytes()
    except OSError:
        return ""
    try:
        return decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        # Python refuses a file in UTF-16 or in an undeclared code page, but a controller that was saved so still plays.
        return to_text(data)


def text_to_compile(data: bytes) -> str:
    """Return the text of a C#, Java or C++ source file."""
    # Entries of the 2019 contest come in CP949, the Korean code page, which chardet takes for Windows-1252.
    for encoding in ("utf-8-sig", "cp949"):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return to_text(data)


def without_comments(source: str) -> str:
    """Return a source in Python, Java or C++ without its comments, its docstrings and its preprocessor's lines."""
    return _COMMENTS.sub("", source)


def imported_names(files: Iterable[Path]) -> list[str]:
    """Return the top-level modules that Python files seem to import. The files are searched, and not parsed."""
    names = []
    for file in files:
        for groups in _IMPORT.findall(source_text(file)):
            for item in "".join(groups).split(","):  # Only one group of a match is not empty.
                # Both "os.path" and "os as system" name the module os.
                names.append(re.split(r"[. ]", item.strip())[0])
    return [name for name in dict.fromkeys(names) if name.isidentifier()]
