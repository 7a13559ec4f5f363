"""Typed values from a YAML tree, or an error that says where, what and how to mend it."""

import re
from collections.abc import Collection
from typing import NamedTuple, TypeVar

from minesweep_cli.errors import InputError
from minesweep_cli.parsing.yaml_tree import Mapping, Node, Scalar, Sequence, fold
from minesweep_cli.text import quoted

_Word = TypeVar("_Word", bound=str)

# Always decimal, whatever zeros lead. "1.000" is left out: it is one in some countries, a thousand in others.
_INTEGER = re.compile(r"([+-]?(?:\d{1,40}|[1-9]\d{0,2}(?:[,_' \u202f]\d{3}){1,12}))(?:\.00?)?")
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)


def describe(node: Node) -> str:
    if isinstance(node, Scalar):
        return quoted(node.text) if node.text else "an empty value"
    return "a list" if isinstance(node, Sequence) else "a mapping"


class Reader(NamedTuple):
    """Reads the nodes of one file. In each method, `what` is the value's name in a message."""

    where: str
    subject: str = ""  # the part of the file being read, such as `layout "pocket"`

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.where}:{line}: {self.subject}{': ' if self.subject else ''}{message}")

    def mapping(self, node: Node, what: str, keys: Collection[str]) -> dict[str, Node]:
        """The values that are given, under the spellings in `keys`."""
        if not isinstance(node, Mapping):
            raise self._wrong(node, what, f'a mapping of "key: value" ({", ".join(keys)})')
        known = {fold(key): key for key in keys}
        for name, (key, _) in node.pairs.items():
            if name not in known:
                raise self.error(key.line, f"unknown key {quoted(key.text)}; {_advice(name, known)}")
        return {known[name]: value for name, (_, value) in node.pairs.items()}

    def sequence(self, node: Node, what: str) -> list[Node]:
        if not isinstance(node, Sequence):
            raise self._wrong(node, what, 'a list, in [ ] or with "- " before each item')
        return node.items

    def text(self, node: Node, what: str) -> str:
        if not isinstance(node, Scalar):
            raise self._wrong(node, what, "text (in quotes if it holds brackets or a colon)")
        return node.text

    def integer(self, node: Node, what: str, low: int, high: int) -> int:
        number = whole_number(node)
        if number is None or not low <= number <= high:
            raise self._wrong(node, what, f"a whole number from {low:,} to {high:,}")
        return number

    def boolean(self, node: Node, what: str) -> bool:
        if not isinstance(node, Scalar) or (value := _BOOLEANS.get(node.text.strip().lower())) is None:
            raise self._wrong(node, what, "true or false")
        return value

    def choice(self, node: Node, what: str, words: Collection[_Word]) -> _Word:
        for word in words:
            if isinstance(node, Scalar) and fold(node.text.strip()) == fold(word):
                return word
        raise self._wrong(node, what, f"one of {', '.join(words)}")

    def _wrong(self, node: Node, what: str, wanted: str) -> InputError:
        return self.error(node.line, f"{what} must be {wanted}, not {describe(node)}")


def whole_number(node: Node) -> int | None:
    if not isinstance(node, Scalar):
        return None
    if node.text.isdecimal() and len(node.text) <= 40:
        return int(node.text)
    found = _INTEGER.fullmatch(node.text.strip().replace("−", "-"))
    return int(re.sub(r"[^\d-]", "", found[1])) if found else None


def _advice(name: str, known: dict[str, str]) -> str:
    from difflib import get_close_matches  # slow to import, and only errors need it

    if ":" in name:
        return "put a space after the colon"
    if close := get_close_matches(name[:60], known, n=1, cutoff=0.7):
        return f'did you mean "{known[close[0]]}"?'
    return f"the keys here are {', '.join(known.values())}"
