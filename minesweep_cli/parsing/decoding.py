"""From a file, however it was saved, to text whose lines end in "\n"."""

import codecs
import os
import sys
from pathlib import Path

from minesweep_cli.errors import InputError

MAX_BYTES = 64 * 2**20

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# "\r\r\n" is what a second conversion to Windows line ends leaves.
_LINE_ENDS = ("\r\r\n", "\r\n", "\r", "\x85", "\u2028", "\u2029")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def read_bytes(path: Path) -> bytes:
    if os.path.isdir(path):
        raise InputError(f"{path}: this is a folder; name a file in it")
    too_big = InputError(f"{path}: the file is over the limit of {MAX_BYTES // 2**20} MiB; split it")
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_BYTES:
                raise too_big
            data = file.read(size + 1)
            if len(data) > size:  # a pipe does not know its size
                data += file.read(MAX_BYTES - size)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path and its rights") from None
    if len(data) > MAX_BYTES:
        raise too_big
    return data


def read_standard_input() -> bytes:
    data = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_BYTES:
        raise InputError(f"stdin: this is over the limit of {MAX_BYTES // 2**20} MiB; check what is piped in")
    return data


def decode(data: bytes, where: str) -> str:
    encoding = _wide_encoding(data)
    try:
        text = data.decode(encoding) if encoding else _narrow_text(data)
    except UnicodeDecodeError:
        raise InputError(f"{where}: this is not text, or it is damaged; save it as UTF-8") from None
    # Files that were joined keep a byte-order mark at each seam.
    text = unify_line_ends(text).lstrip("\ufeff").replace("\n\ufeff", "\n")
    if (end := text.rstrip("\n")).endswith(("\x1a", "\0")):
        text = end.rstrip("\x1a\0")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{where}:{line}: this is not text, or it mixes encodings; save it as UTF-8")
    return text


def unify_line_ends(text: str) -> str:
    for line_end in _LINE_ENDS:
        text = text.replace(line_end, "\n")
    return text


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, told by a mark, or else by the zero bytes that pad ASCII characters."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:4096].rstrip(b"\0")
    zeros = [sample[lane::4].count(0) for lane in range(4)]
    if sum(zeros) * 8 <= len(sample):
        return None
    if data[2:4] == b"\0\0":
        return "utf-32-le"
    if data[:2] == b"\0\0":
        return "utf-32-be"
    return "utf-16-le" if zeros[1] + zeros[3] > zeros[0] + zeros[2] else "utf-16-be"


def _narrow_text(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # Only names and comments hold such bytes, so a wrong guess of code page cannot change a board.
        return data.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES)
