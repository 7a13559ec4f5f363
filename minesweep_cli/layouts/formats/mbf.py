"""MBF: a width byte, a height byte, a 16-bit mine count, then `x y` for each mine. As bytes, or spelled in hex."""

import re
from collections.abc import Callable
from contextlib import suppress

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.formats.lines import Line, TextParser, uncommented
from minesweep_cli.layouts.formats.plain_grid import read_plain_grid
from minesweep_cli.text import count, quoted

_HEADER = 4
_MAX_BYTES = _HEADER + 2 * 255**2
_MAX_HEX = 16 * _MAX_BYTES
_HEX = re.compile(r"[0-9a-fA-F]+")
_HEX_BYTES = re.compile(r"\s*(?:(?:0[xX])?[0-9a-fA-F]{2}(?:[\s,;]+|$)){4}")
_NOT_A_DIGIT = re.compile(r"[^0-9a-fA-F]")
_BETWEEN_DIGITS = re.compile(r"\b0[xX]|[\s,;]+")


def read_binary(data: bytes, where: str) -> Layout:
    return _read(data, lambda _: where)


def read_hex(text: str, where: str) -> Layout:
    if len(text.rstrip()) > _MAX_HEX:
        raise InputError(f"{where}: this is more hex than the largest MBF board takes; give each board its own file")
    lines = hex_lines(text)

    def place(offset: int) -> str:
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


def hex_lines(text: str) -> list[Line]:
    lines = uncommented(text[:_MAX_HEX].split("\n"))
    return [Line(number, digits) for number, typed in lines if (digits := _BETWEEN_DIGITS.sub("", typed))]


def is_whole(data: bytes) -> bool:
    if len(data) != _promised(data):
        return False
    try:
        read_binary(data, "")
    except InputError:
        return False
    return True


def resembles(data: bytes) -> bool:
    """Whether the header could be a board's, and either the length or the mines agree with it."""
    if len(data) < _HEADER or int.from_bytes(data[2:_HEADER]) > data[0] * data[1] or not (data[0] and data[1]):
        return False
    pairs = data[_HEADER : _promised(data)]
    on_board = max(pairs[::2], default=0) < data[0] and max(pairs[1::2], default=0) < data[1]
    return len(data) == _promised(data) or (on_board and len(data) <= 2 * _promised(data))


def _promised(data: bytes) -> int:
    return _HEADER + 2 * int.from_bytes(data[2:_HEADER])


def _read(data: bytes, place: Callable[[int], str]) -> Layout:
    def error(offset: int, problem: str) -> InputError:
        return InputError(f"{place(offset)}: the MBF board {problem}")

    if len(data) < _HEADER:
        raise error(0, f"is cut short, with {len(data)} of the {_HEADER} bytes of its header; copy it again")
    cols, rows, total = data[0], data[1], int.from_bytes(data[2:_HEADER])
    size = f"{cols} wide and {rows} high"
    if total >= rows * cols:
        raise error(0, f"is {size} with {count(total, 'mine')}, which leaves no safe cell; export it again")
    if len(data) != _promised(data):
        lengths = f"with {count(total, 'mine')} it takes {_promised(data):,} bytes, and there are {len(data):,}"
        if len(data) < _promised(data):
            raise error(len(data), f"is cut short: {lengths}; copy it again")
        raise error(_promised(data), f"is too long: {lengths}; mend the mine count, or delete what follows the mines")
    mines: set[int] = set()
    for offset in range(_HEADER, len(data), 2):
        x, y = data[offset : offset + 2]
        if x >= cols or y >= rows:
            raise error(offset, f"is {size}, and has a mine off it at x {x}, y {y}; write x before y, each from 0")
        if y * cols + x in mines:
            raise error(offset, f"has two mines at x {x}, y {y}; move one, or export the board again")
        mines.add(y * cols + x)
    return Layout(rows, cols, tuple(sorted(mines)))


def is_hex_in_pairs(lines: list[str], text: str) -> bool:
    return all(len(word) == 2 for line in lines for word in line.split()) and resembles(_bytes(_digits(text)))


def recognise(lines: list[str], text: str) -> TextParser | None:
    if _HEX_BYTES.match(lines[0]) and not any("*" in line for line in lines):
        return read_hex
    if any("*" in line or "." in line for line in lines):
        return None
    digits = _digits(text)
    data = _bytes(digits)
    if digits.strip("01"):
        return read_hex if resembles(data) else None
    # One line has no shape to vouch for it as a grid, so there a dump that is cut short is as likely.
    if (is_whole(data) and len(digits) % 2 == 0) or (len(lines) == 1 and resembles(data)):
        with suppress(InputError):
            read_plain_grid(text, "")
            return _refuse_two_ways
        return read_hex
    return None


def _digits(text: str) -> str:
    return "".join(line.text for line in hex_lines(text))


def _bytes(digits: str) -> bytes:
    return bytes.fromhex(digits[: len(digits) // 2 * 2]) if _HEX.fullmatch(digits) else b""


def _refuse_two_ways(text: str, where: str) -> Layout:
    raise InputError(
        f"{where}:{hex_lines(text)[0].number}: this reads two ways, as MBF in hex and as a grid of 0 and 1; "
        'write a grid with * and ., or hex on one line with a space after each byte, as in "10 10 00 01"'
    )
