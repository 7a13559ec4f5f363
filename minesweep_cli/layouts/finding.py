"""What a `--layouts` value stands for: a file, a folder or a bundled name.

In a folder, a stray file must not stop a run, and a damaged board must not drop out of it.
"""

import os
import re
from itertools import groupby
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.reading import (
    MBF_SUFFIXES,
    YAML_SUFFIXES,
    LayoutFile,
    read_data,
    read_file,
    read_text,
    text_or_none,
)
from minesweep_cli.layouts.suite import Entry, Names, Suite
from minesweep_cli.parsing.decoding import read_bytes
from minesweep_cli.text import count, natural_order, one_line

_LAYOUT_SUFFIXES = (*YAML_SUFFIXES, *MBF_SUFFIXES, ".mine")
_NEVER_A_LAYOUT = re.compile(
    r"\..*|.*(?:~|\.bak|\.orig|-lock)|minesweeper_controller\..*|thumbs\.db|desktop\.ini"
    r"|(?:readme|licen[cs]e)(?:\.(?!ya?ml$).*)?",
    re.IGNORECASE | re.DOTALL,
)
# Stricter than for a file that is named outright, since notes and reports have keys too.
_SUITE_KEY = re.compile(r"^(?:(?:layouts|grid|generate): *(?:[\[{|>#]|$)|mines: *\[)", re.MULTILINE)
_HEAD = 2**18  # holds the largest MBF board


def find_suites(source: str, board_format: str | None = None) -> list[Suite]:
    path = Path(source)
    is_folder = os.path.isdir(source)
    if is_folder:
        if files := read_folder(path, board_format):
            return _gathered(path, files)
    elif _may_be_a_file(source):
        return [read_file(path, board_format).suite]
    known = bundled.suites()
    if source.lower() in known:
        bundled_file = known[source.lower()]
        return [read_text(bundled_file.read_text(encoding="utf-8"), bundled_file).suite]
    if is_folder:
        raise InputError(
            f"{one_line(source)}: this folder holds no layouts (subfolders are not read); name one that does"
        )
    raise InputError(
        f"{one_line(source) or repr(source)}: no such file, folder or bundled suite; "
        f"the bundled suites are {', '.join(known)}"
    )


def _may_be_a_file(source: str) -> bool:
    try:
        os.stat(source)
    except PermissionError:
        return True  # reading it gives the right message
    except (OSError, ValueError):
        return False
    return True


def _gathered(folder: Path, files: list[LayoutFile]) -> list[Suite]:
    singles = iter(_named_apart([file.suite for file in files if file.single]))
    name = os.path.basename(os.path.abspath(folder)) or str(folder)
    suites: list[Suite] = []
    for single, run in groupby(files, key=lambda file: file.single):
        if single:
            paths = tuple(file.suite.path for file in run)
            suites.append(Suite(name, tuple(next(singles) for _ in paths), folder, paths))
        else:
            suites.extend(file.suite for file in run)
    return suites


def _named_apart(singles: list[Suite]) -> list[Entry]:
    """Layouts whose names clash take their files' stems, and then the whole names, which cannot clash."""
    entries = [suite.entries[0] for suite in singles]
    fallbacks = [[suite.path.name, suite.path.stem] for suite in singles]
    while clashing := {at for clash in Names(entries).clashes() for at in (clash.first, clash.second)}:
        for at in clashing:
            if fallbacks[at]:
                entries[at] = entries[at]._replace(name=fallbacks[at].pop())
    return entries


def read_folder(folder: Path, board_format: str | None = None) -> list[LayoutFile]:
    """The layout files, in natural order."""
    if board_format:
        return [read_file(path, board_format) for path in _candidates(folder) if os.path.isfile(path)]
    files = {path: _read_if_layout(path) for path in _candidates(folder)}
    others = [path for path, file in files.items() if file is None]
    if others and len(others) < len(files):
        series = {_series(path): path for path, file in files.items() if file}
        for path in others:
            if sibling := series.get(_series(path)):
                files[path] = _read_unsure(path, f"it is numbered like {one_line(sibling.name)}")
        _report(folder, [path.name for path in others if files[path] is None])
    return [file for file in files.values() if file]


def _candidates(folder: Path) -> list[Path]:
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}); check its rights") from None
    paths = (folder / name for name in names if not _NEVER_A_LAYOUT.fullmatch(name))
    files = (path for path in paths if not os.path.isdir(path))
    return sorted(files, key=lambda path: (natural_order(path.stem), path.name))


def _read_if_layout(path: Path) -> LayoutFile | None:
    if path.suffix.lower() in _LAYOUT_SUFFIXES:
        return read_file(path)
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        return None
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD)  # a results file may be far over the limit for layouts
    except OSError:
        return None
    if head.startswith(b"SQLite format 3\0"):
        return None
    from minesweep_cli.layouts.formats.recognition import recognise

    text = text_or_none(head)
    is_suite = text and path.suffix.lower() not in (".md", ".rst") and _SUITE_KEY.search(text)
    if not is_suite and not recognise(head, text):
        return None
    return _read_unsure(path, "it looks like one", head if len(head) < _HEAD else None)


def _read_unsure(path: Path, reason: str, data: bytes | None = None) -> LayoutFile:
    try:
        if data is None and os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{path}: this is not a regular file")
        return read_data(read_bytes(path) if data is None else data, path)
    except InputError as error:
        advice = f"It was taken for a layout because {reason}. If it is none, move it out of the folder."
        raise InputError(f"{error}\n{advice}") from None


def _series(path: Path) -> tuple[str, ...]:
    """What `world7.txt` shares with `world12.txt`."""
    return tuple(re.split("[0-9]+", path.name))


def _report(folder: Path, names: list[str]) -> None:
    if not names:
        return
    import logging  # slow to import; with no handler set, it prints a warning on standard error

    listed = ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
    notice = f"{folder}: passed over {count(len(names), 'file')} with no layout to be seen: {listed}"
    logging.getLogger(__name__).warning(one_line(notice))
