"""Reads one layout file, in YAML or in another program's format, into a suite."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.entries import BOARD_KEYS, SETTING_KEYS, Fields, Settings, read_entry
from minesweep_cli.layouts.suite import MAX_GAMES, Entry, Names, Suite
from minesweep_cli.parsing.decoding import decode, read_bytes
from minesweep_cli.parsing.yaml_tree import Mapping, Node, parse
from minesweep_cli.parsing.yaml_values import Reader, describe
from minesweep_cli.text import quoted

MAX_NAME = 1000
YAML_SUFFIXES = (".yaml", ".yml")
MBF_SUFFIXES = (".mbf", ".abf")

_LAYOUT_KEYS = ("name", *SETTING_KEYS, *BOARD_KEYS, "no_guess", "opened")
# This matches a "key:" outside a comment. Of all the formats, only YAML has one.
_YAML_KEY = re.compile(r"""^[^#\n]*?[A-Za-z]["']? ?:""", re.MULTILINE)


class LayoutFile(NamedTuple):
    """Holds the suite that was read from one layout file, and whether the file is a single entry or a list."""

    suite: Suite
    # This is true if the file holds one board or one `generate`, and not a list of layouts.
    single: bool


def read_file(path: Path, board_format: str | None = None) -> LayoutFile:
    """Read a layout file in the format that `--board-format` names, or else detect the format from its content."""
    data = read_bytes(path)
    where = str(path)
    if board_format is None:
        if bundled.is_suite(path):  # Our own files are UTF-8, and detecting an encoding would slow every start.
            return read_text(data.decode("utf-8"), path)
        return read_data(data, path)
    if board_format == "yaml":
        return read_text(decode(data, where), path)
    from minesweep_cli.layouts.formats.recognition import parser_for

    parser = parser_for(board_format, data, where)
    return _named_after_file(parser(where), path)


def read_data(data: bytes, path: Path) -> LayoutFile:
    """Detect the format of a layout file from its bytes, and parse the file.

    The file's suffix matters only in doubtful cases. In a file with a YAML suffix, a plain grid is detected only if it
    begins with a row or a size line. If no format is detected, the suffix decides which error the user gets.
    """
    where = str(path)
    suffix = path.suffix.lower()
    text = text_or_none(data)
    has_keys = text is not None and ":" in text and _YAML_KEY.search(text) is not None
    # The bytes of a binary MBF board can happen to spell a key, so a file of just the right length gets a closer look.
    has_length_of_mbf = len(data) == 4 + 2 * int.from_bytes(data[2:4])
    if text is not None and has_keys and not has_length_of_mbf:
        return read_text(text, path)
    from minesweep_cli.layouts.formats import mbf, recognition

    parser = recognition.recognise(data, None if has_keys else text, strict=suffix in YAML_SUFFIXES)
    if parser is None and suffix in MBF_SUFFIXES and not has_keys:
        may_be_binary = text is None or len(data) < 4 or b"\0" in data
        if may_be_binary:
            parser = partial(mbf.read_binary, data)
    if parser:
        return _named_after_file(parser(where), path)
    text = decode(data, where)  # This raises the error for a file that is not text.
    if has_keys or suffix in YAML_SUFFIXES or not text.strip() or text.lstrip().startswith(("[", "{", "- ", "---")):
        return read_text(text, path)
    raise InputError(
        f"{where}:1: this is no layout in YAML, MBF, a UC Irvine world, an SJTU board, a .mine file "
        "or a plain grid; "
        "for a grid, write only its rows, with * for a mine and . for a safe cell; "
        "or name its format with --board-format"
    )


def text_or_none(data: bytes) -> str | None:
    """Return a file's text, or None if its bytes are not text."""
    try:
        return decode(data, "")
    except InputError:
        return None


def _named_after_file(boards: Layout | list[Layout], path: Path) -> LayoutFile:
    """Make a suite of boards that have no names. One board is named STEM, and several are STEM-1, STEM-2 and so on."""
    if isinstance(boards, Layout):
        return LayoutFile(Suite(path.stem, (Entry(path.stem, boards),), path), single=True)
    entries = tuple(Entry(f"{path.stem}-{number}", board) for number, board in enumerate(boards, 1))
    return LayoutFile(Suite(path.stem, entries, path), single=False)


def read_text(text: str, path: Path) -> LayoutFile:
    """Read the text of a YAML layout file."""
    reader = Reader(str(path))
    root = parse(text, reader.where)
    if not isinstance(root, Mapping):
        raise reader.error(
            root.line,
            f'the file holds {describe(root)}; put a list of layouts under "layouts:", or one board under "grid: |"',
        )
    # As in Docker Compose files, keys that begin with "x-" are ignored, which gives users a place for anchors.
    pairs = {key: pair for key, pair in root.pairs.items() if pair.key.text[:2].lower() != "x-"}
    root = Mapping(root.line, pairs)
    fields = reader.mapping(root, "the file", (*_LAYOUT_KEYS, "layouts"))
    name = _read_name(root, reader) or path.stem
    if "layouts" in fields:
        _refuse_keys_of_one_layout(root, fields, reader)
        entries = _read_entries(fields["layouts"], Settings().overridden(fields, reader), reader)
        return LayoutFile(Suite(name, entries, path), single=False)
    if not any(key in fields for key in BOARD_KEYS):
        raise reader.error(root.line, "there are no layouts; add layouts, or one grid, mines or generate")
    entry = read_entry(name, fields, root.line, Settings(), Reader(reader.where, f"layout {quoted(name)}"))
    return LayoutFile(Suite(name, (entry,), path), single=True)


def _refuse_keys_of_one_layout(root: Mapping, fields: Fields, reader: Reader) -> None:
    """Raise InputError if a file with a `layouts` list has a top-level key, such as `grid`, meant for one layout."""
    for key in fields:
        if key in (*BOARD_KEYS, "opened"):
            problem = f'{key} belongs to one layout; move it into an item under "layouts:"'
            raise reader.error(root.pairs[key].key.line, problem)
    if "no_guess" in fields:
        raise reader.error(fields["no_guess"].line, "no_guess belongs to one layout; move it into each generate")


def _read_entries(node: Node, defaults: Settings, reader: Reader) -> tuple[Entry, ...]:
    """Read the list under `layouts`, and check that no two of its layouts share a name."""
    items = reader.sequence(node, "layouts")
    if not items:
        raise reader.error(node.line, "the list of layouts is empty; add one with grid, mines or generate")
    entries = []
    layout_count = 0
    for item in items:
        item_reader = Reader(reader.where, f"layout {layout_count + 1}")
        name = _read_name(item, item_reader)
        if name:
            item_reader = Reader(reader.where, f"layout {quoted(name)}")
        fields = item_reader.mapping(item, "a layout", _LAYOUT_KEYS)
        entry = read_entry(name, fields, item.line, defaults, item_reader)
        entries.append(entry)
        layout_count += entry.total
        if layout_count > MAX_GAMES:
            raise item_reader.error(item.line, f"the suite passes the limit of {MAX_GAMES:,} layouts; lower a count")
    if clash := next(Names(entries).clashes(), None):
        raise reader.error(
            items[clash.second].line,
            f"the name {quoted(clash.name)} is used twice (first on line {items[clash.first].line}); "
            "rename one (a layout with no name is named by its number, a generated one NAME-1, NAME-2…)",
        )
    return tuple(entries)


def _read_name(node: Node, reader: Reader) -> str | None:
    """Return the `name` of a suite or a layout, or None if the name is missing or blank."""
    if not isinstance(node, Mapping) or "name" not in node.pairs:
        return None
    value = node.pairs["name"].value
    name = reader.text(value, "name")
    if len(name) > MAX_NAME:
        raise reader.error(value.line, f"the name is over {MAX_NAME} characters long; shorten it")
    return name if name.strip() else None
