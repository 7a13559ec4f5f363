"""Detects a board's format from the content of its file, and returns the parser for that format.

A damaged board is still given to the parser of its own format, which can then say what is wrong with it.
"""

import re
from collections.abc import Callable
from functools import partial

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats import BOARD_FORMATS, kata, mbf, mine_file, sjtu, world
from minesweep_cli.layouts.formats.lines import PAIR, Line, TextParser, uncommented
from minesweep_cli.layouts.formats.plain_grid import read_plain_grid, recognise_zeros_and_ones
from minesweep_cli.parsing.decoding import decode
from minesweep_cli.text import quoted

# This parser already holds a file's content. It takes only the file's name, for its error messages.
Parser = Callable[[str], Layout | list[Layout]]

# These functions are tried in order. Each gets a file's first lines, without blank lines and comments, and its whole
# text. A file that none of them recognises may still be a plain grid.
_TEXT_FORMATS = (
    mine_file.recognise,
    sjtu.recognise,
    kata.recognise,
    recognise_zeros_and_ones,
    world.recognise,
    mbf.recognise,
)
_TEXT_PARSERS: dict[str, TextParser] = {
    "hex": mbf.read_hex,
    "world": world.read_world,
    "sjtu": sjtu.read_sjtu,
    "mine": mine_file.read_mine_file,
    "grid": read_plain_grid,
    "kata": kata.read_kata,
}

# A format is recognised from at most this much of a file.
_HEAD_LINES = 2000
_HEAD_CHARACTERS = 2**16
# A board below a title is noticed if it begins within this many lines.
_TITLE_LINES = 5
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_WORD = re.compile("[A-Za-z]{2}")
# This matches a line of the signs that any program uses for cells, borders and separators.
_ROW = re.compile(r"[-+|*.0-9xXoO_?#HMF\s,;]+")


def parser_for(board_format: str, data: bytes, where: str) -> Parser:
    """Return the parser of the format that the user named with `--board-format`."""
    if board_format == "mbf":
        return partial(mbf.read_binary, data)
    if board_format not in _TEXT_PARSERS:
        raise InputError(f"--board-format is {quoted(board_format)}; give one of {', '.join(BOARD_FORMATS)}")
    text = decode(data, where)
    if all(line.is_blank() for line in uncommented(text.split("\n"))):
        raise InputError(f"{where}:1: the file is empty, or holds only comments; check that it was saved")
    return partial(_TEXT_PARSERS[board_format], text)


def recognise(data: bytes, text: str | None, *, strict: bool = False) -> Parser | None:
    """Return the parser for a file's content, or None if no board format is detected. YAML is not handled here.

    `text` is the decoded `data`, or None if the data is not text. If `strict` is true, a plain grid must begin with a
    row. Otherwise a file also counts as a grid if most of its lines are rows.
    """
    if mbf.is_whole(data):
        return partial(mbf.read_binary, data)
    if text is not None:
        if parser := _text_parser(text, strict):
            return partial(parser, text)
        # A few bytes of MBF may decode as UTF-16, but the result then holds no word.
        is_real_text = not _CONTROL.search(text) and (b"\0" not in data or _WORD.search(text))
        if is_real_text:
            return None
    return partial(mbf.read_binary, data) if mbf.resembles(data) else None


def _text_parser(text: str, strict: bool) -> TextParser | None:
    """Detect a board format from the first lines of the text, and return its parser, or None if none is detected."""
    head = uncommented(text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES)[:_HEAD_LINES])
    filled = [line for line in head if not line.is_blank()]
    lines = [line.text for line in filled]
    if not lines:
        return None
    for recognise_format in _TEXT_FORMATS:
        if parser := recognise_format(lines, text):
            return parser
    if not strict and not _ROW.fullmatch(lines[0]) and _has_board_below_title(filled, text):
        return partial(_refuse_title, filled[0])
    if PAIR.fullmatch(lines[0]):  # The first line is a size.
        lines = lines[1:]
        if lines and "*" in lines[0]:
            return read_plain_grid
    return read_plain_grid if _is_grid(lines, strict) else None


def _is_grid(lines: list[str], strict: bool) -> bool:
    """Tell whether the lines look like a plain grid, perhaps a damaged one."""
    # Horizontal borders are no evidence, since a table of results has them too.
    content = [line for line in lines if line.strip("+-=#_ \t")]
    rows = [line for line in content if _ROW.fullmatch(line)]
    if not rows:
        return False
    # Half of the lines must be rows. If the first line is not a row, more than half must be.
    first_is_row = _ROW.fullmatch(content[0]) is not None
    has_enough_rows = 2 * len(rows) >= len(content) if first_is_row else 2 * len(rows) > len(content)
    drawn = "".join(rows)
    has_cells = re.search(r"[*xX|]|\.\s*\.", drawn) or re.fullmatch(r"[01\s,;]+|[.\s]+", drawn)
    if not has_enough_rows or not has_cells:
        return False
    first_is_list_item = content[0].lstrip().startswith("- ")
    if first_is_row and not first_is_list_item:
        return True
    return not strict and len(rows) > 1


def _has_board_below_title(filled: list[Line], text: str) -> bool:
    """Tell whether the text is a title of a few lines, followed by a valid board.

    `filled` holds the first non-blank lines of the text.
    """
    top = next((line for line in filled[:_TITLE_LINES] if _ROW.fullmatch(line.text)), None)
    if top is None or top is filled[-1]:
        return False
    below = text.split("\n", top.number - 1)[-1]
    parser = _text_parser(below, strict=True)
    if parser is None:
        return False
    try:
        parser(below, "")
    except InputError:
        return False
    return True


def _refuse_title(title: Line, text: str, where: str) -> Layout:
    """Raise the error for a board that has a title above it. This function stands in for a parser."""
    raise InputError(
        f"{where}:{title.number}: {quoted(title.text)} is no part of the board below it; "
        'mend it if it is a row, and begin it with "#" if it is a title'
    )
