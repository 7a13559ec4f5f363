"""Tells the formats apart by content. A damaged board still goes to its own parser, which names the damage."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.boards import mbf
from minesweep_cli.layouts.boards.lines import PAIR, SEPARATORS, Line, uncommented
from minesweep_cli.layouts.boards.mine_file import read_mine_file
from minesweep_cli.layouts.boards.plain_grid import read_plain_grid
from minesweep_cli.layouts.boards.world import read_world
from minesweep_cli.layouts.yaml_nodes import quoted

Parser = Callable[[str], Layout]  # takes the file's name, for errors
_TextParser = Callable[[str, str], Layout]

_HEAD_LINES, _HEAD_CHARACTERS = 2000, 2**16
_TITLE_LINES = 5
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_MINE_HEADER = re.compile(r"\s*[1-9][0-9]* *[xX×] *[0-9]+ *(?:[xX×][ 0-9]*)?[\s,;]*")
_WORD = re.compile("[A-Za-z]{2}")
_HEX = re.compile(r"[0-9a-fA-F]+")
_HEX_BYTES = re.compile(r"\s*(?:(?:0[xX])?[0-9a-fA-F]{2}(?:[\s,;]+|$)){4}")
_ROW = re.compile(r"[-+|*.0-9xXoO_?#HMF\s,;]+")


def recognise(data: bytes, text: str | None, *, strict: bool = False) -> Parser | None:
    """`text` is the decoded `data`, if it is text. If `strict`, a grid must begin as one, not only be mostly one."""
    if mbf.is_whole(data):
        return partial(mbf.read_binary, data)
    if text is not None and (parser := _text_parser(text, strict)):
        return partial(parser, text)
    # A few bytes of MBF may pass for UTF-16, but then they hold no word.
    is_text = text is not None and not _CONTROL.search(text) and (b"\0" not in data or _WORD.search(text))
    return partial(mbf.read_binary, data) if not is_text and mbf.resembles(data) else None


def _text_parser(text: str, strict: bool) -> _TextParser | None:
    head = uncommented(text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES)[:_HEAD_LINES])
    lines = [line.text for line in head if line.text.strip(SEPARATORS)]
    if not lines:
        return None
    if _MINE_HEADER.fullmatch(lines[0]):
        return read_mine_file
    if (size := PAIR.fullmatch(lines[0])) and not size[1].startswith("0") and _is_world(lines):
        # Hex at two bytes a line begins as a world does.
        return mbf.read_hex if len(lines) > 1 and _is_hex_in_pairs(lines, text) else read_world
    if parser := _hex_parser(text, lines):
        return parser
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


def _titled(head: list[Line], text: str) -> _TextParser | None:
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


def _is_world(lines: list[str]) -> bool:
    """For lines that begin with two numbers: whether a world follows, as opposed to a grid."""
    rest = "".join(lines[1:])
    if any(sign in rest for sign in "*.|") or (lines[0].split() in (["1", "0"], ["1", "1"]) and _two_columns(lines)):
        return False
    if len(lines) == 1:
        return True
    if PAIR.fullmatch(lines[1]):  # two columns of scores begin so too, but go on with longer numbers
        return len(lines) == 2 or any(not re.search("[2-9][0-9]|[0-9][2-9]", line) for line in lines[2:])
    # Spaced rows of 0 and 1 are a world that has lost its start; a lone number is what is left of one.
    spaced = len(lines[1].split()) > 1 and not rest.strip(f"01{SEPARATORS}")
    return spaced or (len(lines) == 2 and len(rest.strip()) <= 4 and bool(rest.strip(f"01{SEPARATORS}")))


def _two_columns(lines: list[str]) -> bool:
    return all(len(words := line.split()) == 2 and {*words} <= {"0", "1"} for line in lines)


def _is_hex_in_pairs(lines: list[str], text: str) -> bool:
    return all(len(word) == 2 for line in lines for word in line.split()) and mbf.resembles(_bytes(_digits(text)))


def _hex_parser(text: str, lines: list[str]) -> _TextParser | None:
    if _HEX_BYTES.match(lines[0]) and not any("*" in line for line in lines):
        return mbf.read_hex
    if any("*" in line or "." in line for line in lines):
        return None
    digits = _digits(text)
    data = _bytes(digits)
    if digits.strip("01"):
        return mbf.read_hex if mbf.resembles(data) else None
    # One line has no shape to vouch for it as a grid, so there a dump that is cut short is as likely.
    if (mbf.is_whole(data) and len(digits) % 2 == 0) or (len(lines) == 1 and mbf.resembles(data)):
        with suppress(InputError):
            read_plain_grid(text, "")
            return _refuse_two_ways
        return mbf.read_hex
    return None


def _digits(text: str) -> str:
    return "".join(line.text for line in mbf.hex_lines(text))


def _bytes(digits: str) -> bytes:
    return bytes.fromhex(digits[: len(digits) // 2 * 2]) if _HEX.fullmatch(digits) else b""


def _refuse_two_ways(text: str, where: str) -> Layout:
    raise InputError(
        f"{where}:{mbf.hex_lines(text)[0].number}: this reads two ways, as MBF in hex and as a grid of 0 and 1; "
        'write a grid with * and ., or hex on one line with a space after each byte, as in "10 10 00 01"'
    )
