"""The files that make up a controller, and their hash."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from minesweep_cli.referee.settings import Entrant
from minesweep_cli.tournament.finding import own_folders

_BY_PRODUCTS = (".pyc", ".log", ".prof", ".md", ".html")
_REPORT_STARTS = (b'{\n  "format": 1,\n  "complete"', b'{\n  "format": 1,\n  "verdict"', b"name,rank,games,")


def files_of(entrant: Entrant, is_ours: Callable[[Path], bool]) -> dict[str, Path]:
    """By relative name. It leaves out hidden files, by-products, and what the runner writes (`is_ours`)."""
    root = entrant.path.parent
    folders = [(root, [entrant.path.name])] if entrant.shares_folder else own_folders(root)
    found = {
        (folder / name).relative_to(root).as_posix(): folder / name
        for folder, names in folders
        for name in names
        if not name.startswith(".") and not name.lower().endswith(_BY_PRODUCTS)
    }
    return {
        name: path
        for name, path in sorted(found.items())
        if entrant.owns(path) and os.access(path, os.R_OK) and not is_ours(path) and not _is_our_output(path)
    }


def digest(files: dict[str, Path]) -> str:
    whole = hashlib.sha256()
    for name, path in files.items():
        with path.open("rb") as file:
            whole.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def _is_our_output(path: Path) -> bool:
    """As in `minesweep run --controller . > report.json`."""
    with suppress(OSError), path.open("rb") as file:
        is_report = file.read(40).startswith(_REPORT_STARTS)
        return is_report or any(os.path.samestat(path.stat(), os.fstat(fd)) for fd in (1, 2))
    return False
