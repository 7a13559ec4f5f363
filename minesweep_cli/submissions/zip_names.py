"""Decodes the names of a zip's members. Older tools store them in the local code page, without saying which one.

We guess the code page ourselves, because chardet often guesses wrongly on text as short as a single Chinese or Japanese
name.
"""

import re
import struct
import zipfile
from contextlib import suppress
from unicodedata import normalize

# This flag of a member says that its name is in UTF-8.
_UTF8_FLAG = 0x800
# Some tools add the name in UTF-8 as an extra field of this kind. A version byte and a checksum precede the name.
_UNICODE_PATH_FIELD = 0x7075
_BYTES_BEFORE_UNICODE_PATH = 5
# These code pages are tried in order. Each has a pattern that the non-ASCII text must match once it is decoded.
_CODE_PAGES = (
    ("utf-8", ".+"),
    ("euc-kr", "[가-힣]+"),
    ("gb2312", "[一-鿿]+"),
    ("cp866", "[ЁА-яё]{3,}"),
    ("cp932", "[ぁ-ヿ一-鿿]{2,}"),
)


def member_names(archive: zipfile.ZipFile, encoding: str | None) -> list[str]:
    """Return the name of each member in order, with forward slashes. If `encoding` is None, it is guessed."""
    if not encoding:
        unmarked = [member for member in archive.infolist() if not member.flag_bits & _UTF8_FLAG]
        encoding = _guess_code_page(b"\n".join(map(_stored_name, unmarked)))
    return [normalize("NFC", _decoded_name(member, encoding)).replace("\\", "/") for member in archive.infolist()]


def _stored_name(member: zipfile.ZipInfo) -> bytes:
    """Return the bytes of a name that is not marked as UTF-8. `zipfile` has decoded them as code page 437."""
    return member.orig_filename.encode("cp437")


def _guess_code_page(names: bytes) -> str:
    """Guess the code page of a zip's file names.

    Return the first code page that decodes the names into the script that it is meant for, such as Cyrillic for cp866.
    If none does, return the Western European code page, cp850.
    """
    for encoding, script in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            non_ascii_runs = re.findall(r"[^\0-\x7f]+", names.decode(encoding))
            if all(re.fullmatch(script, run) for run in non_ascii_runs):
                return encoding
    return "cp850"


def _decoded_name(member: zipfile.ZipInfo, encoding: str) -> str:
    """Return a member's name. `encoding` is used only if the zip does not hold that name in UTF-8."""
    if member.flag_bits & _UTF8_FLAG:
        return member.orig_filename
    extra = member.extra
    while len(extra) >= 4:  # Each extra field is a 16-bit kind, a 16-bit size, and that many bytes.
        kind, size = struct.unpack("<HH", extra[:4])
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH_FIELD and size > _BYTES_BEFORE_UNICODE_PATH:
            return field[_BYTES_BEFORE_UNICODE_PATH:].decode(errors="replace")
    return _stored_name(member).decode(encoding, errors="replace")
