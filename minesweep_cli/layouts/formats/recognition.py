"""Tells the formats apart by content. A damaged board still goes to its own parser, which names the damage."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats import BOARD_FORMATS, kata, mbf, mine_file, world
from minesweep_cli.layouts.formats.lines import PAIR, SEPARATORS, Line, TextParser, uncommented
from minesweep_cli.layouts.formats.plain_grid import read_plain_grid
from minesweep_cli.parsing.decoding import decode
from minesweep_cli.text import quoted

Parser = Callable[[str], Layout | list[Layout]]  # takes the file's name, for errors

# Asked in turn, with a file's first lines and its whole text. What none of them takes may be a plain grid.
_TEXT_FORMATS = (mine_file.recognise, kata.recognise, world.recognise, mbf.recognise)
_TEXT_PARSERS: dict[str, TextParser] = {
    "hex": mbf.read_hex,
    "world": world.read_world,
    "mine": mine_file.read_mine_file,
    "grid": read_plain_grid,
    "kata": kata.read_kata,
}

_HEAD_LINES, _HEAD_CHARACTERS = 2000, 2**16
_TITLE_LINES = 5
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_WORD = re.compile("[A-Za-z]{2}")
_ROW = re.compile(r"[-+|*.0-9xXoO_?#HMF\s,;]+")


def parser_for(board_format: str, data: bytes, where: str) -> Parser:
    """For `--board-format`, which leaves nothing to tell."""
    if board_format == "mbf":
        return partial(mbf.read_binary, data)
    if board_format not in _TEXT_PARSERS:
        raise InputError(f"--board-format is {quoted(board_format)}; give one of {', '.join(BOARD_FORMATS)}")
    text = decode(data, where)
    if not any(line.text.strip(SEPARATORS) for line in uncommented(text.split("\n"))):
        raise InputError(f"{where}:1: the file is empty, or holds only comments; check that it was saved")
    return partial(_TEXT_PARSERS[board_format], text)


def recognise(data: bytes, text: str | None, *, strict: bool = False) -> Parser | None:
    """`text` is the decoded `data`, if it is text. If `strict`, a grid must begin as one, not only be mostly one."""
    if mbf.is_whole(data):
        return partial(mbf.read_binary, data)
    if text is not None and (parser := _text_parser(text, strict)):
        return partial(parser, text)
    # A few bytes of MBF may pass for UTF-16, but then they hold no word.
    is_text = text is not None and not _CONTROL.search(text) and (b"\0" not in data or _WORD.search(text))
    return partial(mbf.read_binary, data) if not is_text and mbf.resembles(data) else None


def _text_parser(text: str, strict: bool) -> TextParser | None:
    head = uncommented(text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES)[:_HEAD_LINES])
    lines = [line.text for line in head if line.text.strip(SEPARATORS)]
    if not lines:
        return None
    for recognise_format in _TEXT_FORMATS:
        if parser := recognise_format(lines, text):
            return parser
    size = PAIR.fullmatch(lines[0])
    if not strict and not _ROW.fullmatch(lines[0]) and (titled := _titled(head, text)):
        return titled
    if size and len(lines) > 1 and "*" in lines[1]:
        return read_plain_grid
    return read_plain_grid if _is_grid(lines[1:] if size else lines, strict) else None


def _is_grid(lines: list[str], strict: bool) -> bool:
    inside = [line for line in lines if line.strip("+-=#_ \t")]  # a table of results has rules too
    rows = [line for line in inside if _ROW.fullmatch(line)]
    if not rows or 2 * len(rows) < len(inside) + (not _ROW.fullmatch(inside[0])):
        return False
    begins = _ROW.fullmatch(inside[0]) and not inside[0].lstrip().startswith("- ")
    drawn = "".join(rows)
    has_cells = re.search(r"[*xX|]|\.\s*\.", drawn) or re.fullmatch(r"[01\s,;]+|[.\s]+", drawn)
    return bool(has_cells and (begins or (not strict and len(rows) > 1)))


def _titled(head: list[Line], text: str) -> TextParser | None:
    """A parser that refuses the title, if a whole board stands below one."""
    filled = [line for line in head if line.text.strip(SEPARATORS)]
    top = next((line for line in filled[:_TITLE_LINES] if _ROW.fullmatch(line.text)), None)
    if top is None or top is filled[-1]:
        return None
    below = text.split("\n", top.number - 1)[-1]
    if parser := _text_parser(below, strict=True):
        with suppress(InputError):
            parser(below, "")
            return partial(_refuse_title, filled[0])
    return None


def _refuse_title(title: Line, text: str, where: str) -> Layout:
    raise InputError(
        f"{where}:{title.number}: {quoted(title.text)} is no part of the board below it; "
        'mend it if it is a row, and begin it with "#" if it is a title'
    )
