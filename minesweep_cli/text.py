"""Small helpers for text that people read."""

import re
from pathlib import Path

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


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "--" + name.replace("_", "-")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts world2 before world10."""
    pieces = re.findall(r"([0-9]{1,30})|([^0-9]+)", name)
    return [(int(digits), digits) if digits else (-1, word) for digits, word in pieces]
