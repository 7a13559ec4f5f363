"""Reads MBF, the Minesweeper Board Format, either as bytes or spelled out in hex.

An MBF board is a width byte, a height byte, a big-endian 16-bit mine count, and then the bytes `x y` for each mine.
"""

import re
from collections.abc import Callable
from contextlib import suppress

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import Line, TextParser, uncommented
from minesweep_cli.layouts.formats.plain_grid import read_plain_grid
from minesweep_cli.text import count, quoted

_HEADER_BYTES = 4
_MAX_BYTES = _HEADER_BYTES + 2 * 255**2
# This many characters leave room for prefixes, separators and comments in the hex of the largest board.
_MAX_HEX = 16 * _MAX_BYTES
_HEX = re.compile(r"[0-9a-fA-F]+")
# This matches four bytes in hex with separators between them, as in "09 09 00 0a" or "0x09, 0x09, 0x00, 0x0a".
_FOUR_SEPARATE_BYTES = re.compile(r"\s*(?:(?:0[xX])?[0-9a-fA-F]{2}(?:[\s,;]+|$)){4}")
_NOT_A_DIGIT = re.compile(r"[^0-9a-fA-F]")
_BETWEEN_DIGITS = re.compile(r"\b0[xX]|[\s,;]+")


def read_binary(data: bytes, where: str) -> Layout:
    """Return the layout of a binary MBF file."""
    return _read(data, lambda offset: where)


def read_hex(text: str, where: str) -> Layout:
    """Return the layout of an MBF board that is spelled out in hex."""
    if len(text.rstrip()) > _MAX_HEX:
        raise InputError(f"{where}: this is more hex than the largest MBF board takes; give each board its own file")
    lines = _hex_lines(text)

    def place(offset: int) -> str:
        """Return FILE:LINE for the hex digit at this offset."""
        for line in lines:
            offset -= len(line.text)
            if offset < 0:
                return f"{where}:{line.number}"
        return f"{where}:{lines[-1].number if lines else 1}"

    digits = "".join(line.text for line in lines)
    if wrong := _NOT_A_DIGIT.search(digits):
        raise InputError(f"{place(wrong.start())}: {quoted(wrong[0])} is not a hex digit; write only 0 to 9 and a to f")
    if len(digits) % 2:
        raise InputError(
            f"{place(len(digits))}: the MBF board has an odd number of hex digits, so it is cut short or has lost one; "
            "copy it again, with two digits for each byte"
        )
    return _read(bytes.fromhex(digits), lambda offset: place(2 * offset))


def _hex_lines(text: str) -> list[Line]:
    """Return the lines that hold hex, without their comments, separators and "0x" prefixes."""
    typed = uncommented(text[:_MAX_HEX].split("\n"))
    lines = [Line(line.number, _BETWEEN_DIGITS.sub("", line.text)) for line in typed]
    return [line for line in lines if line.text]


def is_whole(data: bytes) -> bool:
    """Tell whether the bytes are a valid MBF board."""
    if len(data) != _expected_length(data):
        return False
    try:
        read_binary(data, "")
    except InputError:
        return False
    return True


def resembles(data: bytes) -> bool:
    """Tell whether the bytes look like an MBF board, perhaps a damaged one.

    They do if the header is plausible, and either the length or the mines' coordinates agree with it.
    """
    if len(data) < _HEADER_BYTES:
        return False
    cols, rows = data[:2]
    if rows * cols == 0 or _mine_count(data) > rows * cols:
        return False
    length = _expected_length(data)
    pairs = data[_HEADER_BYTES:length]
    mines_are_on_board = max(pairs[::2], default=0) < cols and max(pairs[1::2], default=0) < rows
    return len(data) == length or (mines_are_on_board and len(data) <= 2 * length)


def _mine_count(data: bytes) -> int:
    return int.from_bytes(data[2:_HEADER_BYTES])


def _expected_length(data: bytes) -> int:
    """Return how many bytes the board should have, given the mine count in its header."""
    return _HEADER_BYTES + 2 * _mine_count(data)


def _read(data: bytes, place: Callable[[int], str]) -> Layout:
    """Return the layout of an MBF board. `place` turns a byte's offset into the location that an error names."""

    def error(offset: int, problem: str) -> InputError:
        return InputError(f"{place(offset)}: the MBF board {problem}")

    if len(data) < _HEADER_BYTES:
        raise error(0, f"is cut short, with {len(data)} of the {_HEADER_BYTES} bytes of its header; copy it again")
    cols, rows = data[:2]
    mine_count = _mine_count(data)
    length = _expected_length(data)
    size = f"{cols} wide and {rows} high"
    if mine_count >= rows * cols:
        raise error(0, f"is {size} with {count(mine_count, 'mine')}, which leaves no safe cell; export it again")
    if len(data) != length:
        lengths = f"with {count(mine_count, 'mine')} it takes {length:,} bytes, and there are {len(data):,}"
        if len(data) < length:
            raise error(len(data), f"is cut short: {lengths}; copy it again")
        raise error(length, f"is too long: {lengths}; mend the mine count, or delete what follows the mines")
    mines: set[int] = set()
    for offset in range(_HEADER_BYTES, len(data), 2):
        x, y = data[offset : offset + 2]
        if x >= cols or y >= rows:
            raise error(offset, f"is {size}, and has a mine off it at x {x}, y {y}; write x before y, each from 0")
        if y * cols + x in mines:
            raise error(offset, f"has two mines at x {x}, y {y}; move one, or export the board again")
        mines.add(y * cols + x)
    return Layout(rows, cols, tuple(sorted(mines)))


def is_hex_in_pairs(lines: list[str], text: str) -> bool:
    """Tell whether the text looks like an MBF board in hex, and every word in `lines` is two characters long."""
    return all(len(word) == 2 for line in lines for word in line.split()) and resembles(_bytes_from_hex(_digits(text)))


def recognise(lines: list[str], text: str) -> TextParser | None:
    """Return a parser if the text looks like an MBF board in hex."""
    if _FOUR_SEPARATE_BYTES.match(lines[0]) and not any("*" in line for line in lines):
        return read_hex
    if any("*" in line or "." in line for line in lines):
        return None
    digits = _digits(text)
    data = _bytes_from_hex(digits)
    if digits.strip("01"):
        return read_hex if resembles(data) else None
    # Text of only 0 and 1 is usually a grid. It is taken for hex if it is a valid board in hex. A single line is taken
    # for hex even if that board is damaged, since one line has no rectangular shape that would speak for a grid.
    is_valid_hex = len(digits) % 2 == 0 and is_whole(data)
    if is_valid_hex or (len(lines) == 1 and resembles(data)):
        with suppress(InputError):
            read_plain_grid(text, "")
            return _refuse_two_ways
        return read_hex
    return None


def _digits(text: str) -> str:
    """Return the text without its comments, separators, line breaks and "0x" prefixes."""
    return "".join(line.text for line in _hex_lines(text))


def _bytes_from_hex(digits: str) -> bytes:
    """Return the bytes that the hex digits spell, ignoring an odd last digit. Text that is not hex gives no bytes."""
    if not _HEX.fullmatch(digits):
        return b""
    even_length = len(digits) - len(digits) % 2
    return bytes.fromhex(digits[:even_length])


def _refuse_two_ways(text: str, where: str) -> Layout:
    """Raise the error for a text that is valid both as hex and as a grid. This function stands in for a parser."""
    raise InputError(
        f"{where}:{_hex_lines(text)[0].number}: this reads two ways, as MBF in hex and as a grid of 0 and 1; "
        'write a grid with * and ., or hex on one line with a space after each byte, as in "10 10 00 01"'
    )
