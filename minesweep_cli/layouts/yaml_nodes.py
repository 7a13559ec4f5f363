"""The nodes of a YAML tree. Each knows its line, counted from 1."""

from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from minesweep_cli.text import one_line


@dataclass(slots=True)
class Scalar:
    line: int
    text: str  # never retyped: `0010` and `no` stay as they are
    style: str = ""  # "" when plain, else the quote or block sign
    unfolded: str | None = None  # the lines as typed, where YAML joined them

    @property
    def is_null(self) -> bool:
        return not self.style and self.text in ("", "~", "null", "Null", "NULL")


@dataclass(slots=True)
class Sequence:
    line: int
    items: list["Node"]


@dataclass(slots=True)
class Mapping:
    line: int
    pairs: dict[str, "Pair"]  # by `fold` of the key


Node = Scalar | Sequence | Mapping


class Pair(NamedTuple):
    key: Scalar
    value: Node


def fold(key: str) -> str:
    """Make `first_click`, `First-Click` and `firstClick` one key."""
    if not key.isascii():  # full-width letters, from an East Asian keyboard
        key = normalize("NFKC", key)
    return key.casefold().replace("_", "").replace("-", "").replace(" ", "")


def quoted(text: str) -> str:
    """A stranger's text, fit for a message."""
    return f'"{one_line(text[:60])}{"…" if len(text) > 60 else ""}"'
