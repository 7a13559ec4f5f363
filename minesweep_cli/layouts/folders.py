"""Reads the layout files of a folder into suites.

A folder needs care: a stray file in it must not stop a run, and a damaged board must not be skipped in silence.
"""

import os
import re
from itertools import groupby
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.reading import MBF_SUFFIXES, YAML_SUFFIXES, LayoutFile, read_data, read_file, text_or_none
from minesweep_cli.layouts.suite import Entry, Names, Suite
from minesweep_cli.parsing.decoding import read_bytes
from minesweep_cli.text import count, listed, natural_order, one_line

_LAYOUT_SUFFIXES = (*YAML_SUFFIXES, *MBF_SUFFIXES, ".mine")
_NEVER_A_LAYOUT = re.compile(
    r"\..*|.*(?:~|\.bak|\.orig|-lock)|minesweeper_controller\..*|thumbs\.db|desktop\.ini"
    r"|(?:readme|licen[cs]e)(?:\.(?!ya?ml$).*)?",
    re.IGNORECASE | re.DOTALL,
)
# A file in a folder is taken for a YAML suite only if it has one of these keys, since notes and reports have keys too.
_SUITE_KEY = re.compile(r"^(?:(?:layouts|grid|generate): *(?:[\[{|>#]|$)|mines: *\[)", re.MULTILINE)
# This much of a file is read to see whether it is a layout file. The largest MBF board fits.
_HEAD_BYTES = 2**18


def suites_in(folder: Path, board_format: str | None) -> list[Suite]:
    """Return a folder's suites in order. The list is empty if the folder holds no layouts.

    Consecutive files that each hold a single layout are joined into one suite, which is named after the folder.
    """
    files = _read_folder(folder, board_format)
    single_entries = iter(_with_distinct_names([file.suite for file in files if file.single]))
    folder_name = os.path.basename(os.path.abspath(folder)) or str(folder)
    suites: list[Suite] = []
    for is_single, neighbours in groupby(files, key=lambda file: file.single):
        if is_single:
            paths = tuple(file.suite.path for file in neighbours)
            entries = tuple(next(single_entries) for _ in paths)
            suites.append(Suite(folder_name, entries, folder, paths))
        else:
            suites.extend(file.suite for file in neighbours)
    return suites


def _with_distinct_names(singles: list[Suite]) -> list[Entry]:
    """Return the entries of these single-entry suites, renamed so that no two layouts have the same name.

    An entry whose name clashes is renamed to its file's stem. If it still clashes, it is renamed to the file's whole
    name. Raise InputError if even that leaves a clash.
    """
    entries = [suite.entries[0] for suite in singles]
    untried_names = [[suite.path.stem, suite.path.name] for suite in singles]
    while clashes := list(Names(entries).clashes()):
        clashing = {clash.first for clash in clashes} | {clash.second for clash in clashes}
        renamable = [index for index in clashing if untried_names[index]]
        if not renamable:
            clash = clashes[0]
            files = f"{singles[clash.first].path} and {singles[clash.second].path}"
            raise InputError(f'{files} both give a layout named "{clash.name}"; rename one of the files')
        for index in renamable:
            entries[index] = entries[index]._replace(name=untried_names[index].pop(0))
    return entries


def _read_folder(folder: Path, board_format: str | None) -> list[LayoutFile]:
    """Read the layout files of a folder, in natural order, and warn of the other files in it."""
    if board_format:
        return [read_file(path, board_format) for path in _candidates(folder) if os.path.isfile(path)]
    files = {path: _read_if_layout(path) for path in _candidates(folder)}
    unrecognised = [path for path, file in files.items() if file is None]
    if unrecognised and len(unrecognised) < len(files):
        # If world12.txt is a layout, then an unrecognised world7.txt is probably a damaged one.
        series = {_name_without_digits(path): path for path, file in files.items() if file}
        for path in unrecognised:
            if sibling := series.get(_name_without_digits(path)):
                files[path] = _read_probable_layout(path, f"it is numbered like {one_line(sibling.name)}")
        _warn_of_skipped(folder, [path.name for path in unrecognised if files[path] is None])
    return [file for file in files.values() if file]


def _candidates(folder: Path) -> list[Path]:
    """Return the files of a folder, except those whose names rule them out as layouts.

    The files are in natural order, so w2 comes before w10.
    """
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}); check its rights") from None
    paths = (folder / name for name in names if not _NEVER_A_LAYOUT.fullmatch(name))
    files = (path for path in paths if not os.path.isdir(path))
    return sorted(files, key=lambda path: (natural_order(path.stem), path.name))


def _read_if_layout(path: Path) -> LayoutFile | None:
    """Read a file if its suffix or its content marks it as a layout file. Return None for any other file."""
    if path.suffix.lower() in _LAYOUT_SUFFIXES:
        return read_file(path)
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        return None
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)  # An unrelated file may be far over the size limit of layout files.
    except OSError:
        return None
    if head.startswith(b"SQLite format 3\0"):
        return None
    from minesweep_cli.layouts.formats.recognition import recognise

    text = text_or_none(head)
    is_prose = path.suffix.lower() in (".md", ".rst")
    is_suite = text is not None and not is_prose and _SUITE_KEY.search(text) is not None
    if not is_suite and not recognise(head, text):
        return None
    whole_content = head if len(head) < _HEAD_BYTES else None
    return _read_probable_layout(path, "it looks like one", whole_content)


def _read_probable_layout(path: Path, reason: str, data: bytes | None = None) -> LayoutFile:
    """Read a file that is only presumed to hold a layout.

    If reading fails, the error message includes `reason`, which says why the file was taken for a layout. `data` is the
    file's content, if the caller has read all of it already.
    """
    try:
        if data is None:
            if os.path.exists(path) and not os.path.isfile(path):
                raise InputError(f"{path}: this is not a regular file")
            data = read_bytes(path)
        return read_data(data, path)
    except InputError as error:
        advice = f"It was taken for a layout because {reason}. If it is not one, move it out of the folder."
        raise InputError(f"{error}\n{advice}") from None


def _name_without_digits(path: Path) -> tuple[str, ...]:
    """Return the parts of a file's name around its numbers. They are the same for world7.txt and world12.txt."""
    return tuple(re.split("[0-9]+", path.name))


def _warn_of_skipped(folder: Path, names: list[str]) -> None:
    """Log one warning about the folder's files that were skipped because no layout was recognised in them."""
    if not names:
        return
    import logging  # The import is slow. With no handler set, logging prints a warning on standard error.

    notice = f"{folder}: passed over {count(len(names), 'file')} without a layout: {listed(names, 5)}"
    logging.getLogger(__name__).warning(one_line(notice))
