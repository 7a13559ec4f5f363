"""One layout file to one suite."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.entries import BOARD_KEYS, SETTING_KEYS, Settings, read_entry
from minesweep_cli.layouts.suite import MAX_GAMES, Entry, Names, Suite
from minesweep_cli.parsing.decoding import decode, read_bytes
from minesweep_cli.parsing.yaml_tree import Mapping, Node, parse
from minesweep_cli.parsing.yaml_values import Reader, describe
from minesweep_cli.text import quoted

MAX_NAME = 1000
YAML_SUFFIXES = (".yaml", ".yml")
MBF_SUFFIXES = (".mbf", ".abf")

_LAYOUT_KEYS = ("name", *SETTING_KEYS, *BOARD_KEYS, "no_guess", "opened")
# No board in another format has a key outside its comments.
_KEY = re.compile(r"""^[^#\n]*?[A-Za-z]["']? ?:""", re.MULTILINE)


class LayoutFile(NamedTuple):
    suite: Suite
    single: bool  # it holds one layout at its top level


def read_file(path: Path, board_format: str | None = None) -> LayoutFile:
    data = read_bytes(path)
    if board_format is None:
        return read_data(data, path)
    if board_format == "yaml":
        return read_text(decode(data, str(path)), path)
    from minesweep_cli.layouts.formats.recognition import parser_for

    return _of_boards(parser_for(board_format, data, str(path))(str(path)), path)


def _of_boards(boards: Layout | list[Layout], path: Path) -> LayoutFile:
    if isinstance(boards, Layout):
        return LayoutFile(Suite(path.stem, (Entry(path.stem, boards),), path), single=True)
    entries = tuple(Entry(f"{path.stem}-{number}", board) for number, board in enumerate(boards, 1))
    return LayoutFile(Suite(path.stem, entries, path), single=False)


def read_data(data: bytes, path: Path) -> LayoutFile:
    """The content tells the format. The name only chooses the error, where the content is of no format."""
    where, suffix = str(path), path.suffix.lower()
    text = text_or_none(data)
    keyed = text is not None and ":" in text and _KEY.search(text) is not None
    as_long_as_mbf = len(data) == 4 + 2 * int.from_bytes(data[2:4])
    if text is not None and keyed and not as_long_as_mbf:
        return read_text(text, path)
    from minesweep_cli.layouts.formats import mbf, recognition

    parser = recognition.recognise(data, None if keyed else text, strict=suffix in YAML_SUFFIXES)
    if parser is None and suffix in MBF_SUFFIXES and not keyed and (text is None or len(data) < 4 or b"\0" in data):
        parser = partial(mbf.read_binary, data)
    if parser:
        return _of_boards(parser(where), path)
    text = decode(data, where)
    if keyed or suffix in YAML_SUFFIXES or not text.strip() or text.lstrip().startswith(("[", "{", "- ", "---")):
        return read_text(text, path)
    raise InputError(
        f"{where}:1: this is no layout in YAML, MBF, a UC Irvine world, a .mine file or a plain grid; "
        "for a grid, write only its rows, with * for a mine and . for a safe cell; "
        "or name its format with --board-format"
    )


def text_or_none(data: bytes) -> str | None:
    try:
        return decode(data, "")
    except InputError:
        return None


def read_text(text: str, path: Path) -> LayoutFile:
    reader = Reader(str(path))
    root = parse(text, reader.where)
    if not isinstance(root, Mapping):
        raise reader.error(
            root.line,
            f'the file holds {describe(root)}; put a list of layouts under "layouts:", or one board under "grid: |"',
        )
    # As in Compose files, keys that begin with "x-" are the writer's own: a place for anchors.
    pairs = {name: pair for name, pair in root.pairs.items() if pair.key.text[:2].lower() != "x-"}
    fields = reader.mapping(Mapping(root.line, pairs), "the file", (*_LAYOUT_KEYS, "layouts"))
    name = _name(root, reader) or path.stem
    boards = [key for key in fields if key in BOARD_KEYS]
    if "layouts" in fields:
        if stray := next((key for key in fields if key in (*BOARD_KEYS, "opened")), None):
            problem = f'{stray} belongs to one layout; move it into an item under "layouts:"'
            raise reader.error(pairs[stray].key.line, problem)
        if "no_guess" in fields:
            raise reader.error(fields["no_guess"].line, "no_guess belongs to one layout; move it into each generate")
        entries = _entries(fields["layouts"], Settings().overridden(fields, reader), reader)
        return LayoutFile(Suite(name, entries, path), single=False)
    if not boards:
        raise reader.error(root.line, "there are no layouts; add layouts, or one grid, mines or generate")
    entry = read_entry(name, fields, root.line, Settings(), Reader(reader.where, f"layout {quoted(name)}"))
    return LayoutFile(Suite(name, (entry,), path), single=True)


def _entries(node: Node, defaults: Settings, reader: Reader) -> tuple[Entry, ...]:
    items = reader.sequence(node, "layouts")
    if not items:
        raise reader.error(node.line, "the list of layouts is empty; add one with grid, mines or generate")
    entries = []
    total = 0
    for item in items:
        inner = Reader(reader.where, f"layout {total + 1}")
        if name := _name(item, inner):
            inner = Reader(reader.where, f"layout {quoted(name)}")
        fields = inner.mapping(item, "a layout", _LAYOUT_KEYS)
        entries.append(read_entry(name, fields, item.line, defaults, inner))
        total += entries[-1].total
        if total > MAX_GAMES:
            raise inner.error(item.line, f"the suite passes the limit of {MAX_GAMES:,} layouts; lower a count")
    if clash := next(Names(entries).clashes(), None):
        raise reader.error(
            items[clash.second].line,
            f"the name {quoted(clash.name)} is used twice (first on line {items[clash.first].line}); "
            "rename one (a layout with no name is named by its position, a generated one NAME-1, NAME-2…)",
        )
    return tuple(entries)


def _name(node: Node, reader: Reader) -> str | None:
    if not isinstance(node, Mapping) or "name" not in node.pairs:
        return None
    value = node.pairs["name"].value
    name = reader.text(value, "name")
    if len(name) > MAX_NAME:
        raise reader.error(value.line, f"the name is over {MAX_NAME} characters long; shorten it")
    return name if name.strip() else None
