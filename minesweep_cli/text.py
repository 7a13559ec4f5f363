"""Small helpers for text that people read."""

import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

# Control characters, direction overrides, lone surrogates, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey. Line breaks and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """As `printable`, for a name that must not break a row."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def quoted(text: str) -> str:
    """A user's text in quotes, cut to fit a message."""
    return f'"{one_line(text[:60])}{"…" if len(text) > 60 else ""}"'


def short_path(path: Path) -> str:
    """From the working folder, if it lies below that."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def command_line(words: Iterable[str]) -> str:
    """To paste into this platform's shell. Windows's knows only double quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(
        word if re.fullmatch(r"[\w.:/\\~-]+", word) else '"' + word.replace('"', '""') + '"' for word in words
    )


def file_name(name: str, taken: set[str]) -> str:
    """As near to `name` as every platform allows, not hidden, and new among `taken`, to which it is added."""
    plain = re.sub(r'[<>:"/\\|?*]', "_", _UNPRINTABLE.sub("_", " ".join(normalize("NFC", name).split())))
    plain = plain.encode()[:120].decode(errors="ignore").strip("._ ") or "unnamed"
    if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d|node_modules)(\..*)?", plain, re.IGNORECASE):
        plain = f"_{plain}"
    tries = (plain, *(f"{plain}-{number}" for number in range(2, len(taken) + 3)))
    chosen = next(each for each in tries if each.casefold() not in taken)
    taken.add(chosen.casefold())
    return chosen


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "--" + name.replace("_", "-")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts world2 before world10."""
    pieces = re.findall(r"([0-9]{1,30})|([^0-9]+)", name)
    return [(int(digits), digits) if digits else (-1, word) for digits, word in pieces]
