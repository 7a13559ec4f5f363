"""Reads a user's file, and turns its bytes into text, whatever its encoding and line ends."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from minesweep_cli.errors import InputError

MAX_BYTES = 64 * 2**20

_WIDE_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Left to choose among all the encodings that it knows, chardet misreads short files.
_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", *_WIDE_ENCODINGS)
# A file that was converted to Windows line ends twice has "\r\r\n".
_LINE_ENDS = ("\r\r\n", "\r\n", "\r", "\x85", "\u2028", "\u2029")
_BYTE_ORDER_MARK = "\ufeff"
# Some DOS and Windows tools end a file with Ctrl-Z.
_CTRL_Z = "\x1a"


def read_bytes(path: Path) -> bytes:
    """Return the content of a file or pipe. Raise InputError if it cannot be read, or is over `MAX_BYTES`."""
    if os.path.isdir(path):
        raise InputError(f"{path}: this is a folder; name a file in it")
    too_big = InputError(f"{path}: the file is over the limit of {MAX_BYTES // 2**20} MiB; split it")
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_BYTES:
                raise too_big
            data = file.read(size + 1)
            if len(data) > size:  # A pipe reports a size of 0, so there may be more to read.
                data += file.read(MAX_BYTES - size)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path and its rights") from None
    if len(data) > MAX_BYTES:
        raise too_big
    return data


def read_standard_input() -> bytes:
    """Return all of standard input. Raise InputError if it is over `MAX_BYTES`."""
    data = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_BYTES:
        raise InputError(f"stdin: this is over the limit of {MAX_BYTES // 2**20} MiB; check what is piped in")
    return data


def to_text(data: bytes) -> str:
    """Return a file's text, with Unix line ends, for a caller that only searches it.

    This function never raises: bytes that cannot be decoded become U+FFFD. To parse a file, use `decode`.
    """
    return _tidy(data.decode(_detect_encoding(data), "replace"))


def decode(data: bytes, where: str) -> str:
    """Return a file's text, with Unix line ends. Raise InputError, naming the file as `where`, if it is not text."""
    encoding = _detect_encoding(data)
    # In UTF-8 and Windows-1252 a bad byte spoils one character of a name or a comment, and cannot change a board.
    errors = "strict" if encoding in _WIDE_ENCODINGS else "replace"
    try:
        text = _tidy(data.decode(encoding, errors))
    except UnicodeDecodeError:
        raise InputError(f"{where}: this is not text, or it is damaged; save it as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{where}:{line}: this is not text, or it mixes encodings; save it as UTF-8")
    return text


def decode_exactly(data: bytes, where: str) -> tuple[str, str]:
    """Return a file's text and its encoding, for a caller that writes the file out again.

    Encoding the text with the error handler "surrogateescape" gives back every byte. If it would not, raise InputError,
    naming the file as `where`.
    """
    encoding = _detect_encoding(data)
    with suppress(UnicodeError):
        text = data.decode(encoding, "surrogateescape")
        if text.encode(encoding, "surrogateescape") == data:
            return text, encoding
    raise InputError(f"{where}: cannot be written back in its own encoding; save it as UTF-8")


def unify_line_ends(text: str) -> str:
    """Return the text with every kind of line end replaced by a line feed."""
    for line_end in _LINE_ENDS:
        text = text.replace(line_end, "\n")
    return text


def _detect_encoding(data: bytes) -> str:
    """Return the name of the data's encoding. Data that chardet takes for binary counts as UTF-8."""
    import chardet  # The import is slow, and a run on a bundled suite does not need it.

    # A Ctrl-Z would make chardet take a short file for binary.
    sample = data.replace(_CTRL_Z.encode(), b" ")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=MAX_BYTES, compat_names=False)
    return found["encoding"] or "utf-8"


def _tidy(text: str) -> str:
    """Return the text with Unix line ends and without byte-order marks.

    Any Ctrl-Z or NUL characters at the end of the text are removed too.
    """
    text = unify_line_ends(text).lstrip(_BYTE_ORDER_MARK)
    # Files that were concatenated keep a byte-order mark where each of them began.
    text = text.replace("\n" + _BYTE_ORDER_MARK, "\n")
    trimmed = text.rstrip("\n")
    # A tool that writes whole blocks pads the end of a file with NUL characters.
    if trimmed.endswith((_CTRL_Z, "\0")):
        return trimmed.rstrip(_CTRL_Z + "\0")
    return text
