"""Reads a controller's source files as text, and finds what they import. None of their code runs."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_IMPORT = re.compile(r"""(?:\bfrom +(?=\w[\w.]* +import)|\bimport +|import(?:_module|__)\( *["'])([\w., ]+)""")


def source_text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes().replace(b"\0", b"").decode(errors="replace")  # UTF-16 too
    return ""


def imported_names(files: Iterable[Path]) -> list[str]:
    """Return the top-level modules that Python files seem to import, found without parsing the files."""
    lists = (found for file in files for found in _IMPORT.findall(source_text(file)))
    names = (re.split(r"[. ]", item.strip())[0] for found in lists for item in found.split(","))
    return [name for name in dict.fromkeys(names) if name.isidentifier()]
