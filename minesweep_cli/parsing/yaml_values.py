"""Reads typed values from a YAML tree. A wrong value raises an error that says where it is and how to mend it."""

import re
from collections.abc import Collection
from typing import NamedTuple, TypeVar

from minesweep_cli.errors import InputError
from minesweep_cli.parsing.yaml_tree import Mapping, Node, Scalar, Sequence, fold
from minesweep_cli.text import quoted

_Word = TypeVar("_Word", bound=str)

# An integer may have thousands separators, and may end in ".0" or ".00". It is decimal even with leading zeros.
# "1.000" does not match, because it means one in some countries and a thousand in others.
_INTEGER = re.compile(r"([+-]?(?:\d{1,40}|[1-9]\d{0,2}(?:[,_' \u202f]\d{3}){1,12}))(?:\.00?)?")
# A decimal number may have a comma for its point, unless that comma could separate thousands, as in "1,000".
_DECIMAL = re.compile(r"(?P<number>[+-]?(?:\d+\.?\d*|\.\d+|0,\d+|\d+,\d\d?)(?:e[+-]?\d\d?)?) ?(?P<percent>%?)")
_TRUE_WORDS = ("true", "yes", "y", "on", "1")
_FALSE_WORDS = ("false", "no", "n", "off", "0")


def describe(node: Node) -> str:
    """Return how an error message refers to a node: by its text in quotes, or by its kind, such as "a list"."""
    if isinstance(node, Scalar):
        return quoted(node.text) if node.text else "an empty value"
    return "a list" if isinstance(node, Sequence) else "a mapping"


class Reader(NamedTuple):
    """Reads typed values from the nodes of one file. In each method, `what` names the value in an error message."""

    # This is the file's name, with which each error message begins.
    where: str
    # This names the part of the file that is being read, such as `layout "pocket"`.
    subject: str = ""

    def error(self, line: int, message: str) -> InputError:
        if self.subject:
            message = f"{self.subject}: {message}"
        return InputError(f"{self.where}:{line}: {message}")

    def mapping(self, node: Node, what: str, keys: Collection[str]) -> dict[str, Node]:
        """Return a mapping's values, with each key spelled as in `keys`. A key that is not in `keys` is an error."""
        if not isinstance(node, Mapping):
            raise self._wrong_value(node, what, f'a mapping of "key: value" ({", ".join(keys)})')
        known = {fold(key): key for key in keys}
        for name, pair in node.pairs.items():
            if name not in known:
                advice = _advice_on_unknown_key(name, known)
                raise self.error(pair.key.line, f"unknown key {quoted(pair.key.text)}; {advice}")
        return {known[name]: pair.value for name, pair in node.pairs.items()}

    def sequence(self, node: Node, what: str) -> list[Node]:
        if not isinstance(node, Sequence):
            raise self._wrong_value(node, what, 'a list, in [ ] or with "- " before each item')
        return node.items

    def text(self, node: Node, what: str) -> str:
        if not isinstance(node, Scalar):
            raise self._wrong_value(node, what, "text (in quotes if it holds brackets or a colon)")
        return node.text

    def integer(self, node: Node, what: str, low: int, high: int) -> int:
        """Return the node's whole number, which must lie from `low` to `high`, both included."""
        number = whole_number(node)
        if number is None or not low <= number <= high:
            raise self._wrong_value(node, what, f"a whole number from {low:,} to {high:,}")
        return number

    def number(self, node: Node, what: str, *, may_be_a_percentage: bool = False) -> float:
        """Return the node's decimal number. A percentage, such as 80%, is returned as a share of 1."""
        found = _DECIMAL.fullmatch(node.text.strip().lower()) if isinstance(node, Scalar) else None
        if not found or (found["percent"] and not may_be_a_percentage):
            raise self._wrong_value(node, what, "a number, such as 2 or 0.5")
        number = float(found["number"].replace(",", "."))
        return number / 100 if found["percent"] else number

    def boolean(self, node: Node, what: str) -> bool:
        word = node.text.strip().lower() if isinstance(node, Scalar) else ""
        if word not in _TRUE_WORDS + _FALSE_WORDS:
            raise self._wrong_value(node, what, "true or false")
        return word in _TRUE_WORDS

    def choice(self, node: Node, what: str, words: Collection[_Word]) -> _Word:
        """Return the word in `words` that matches the node's text, ignoring letter case, dashes and underscores."""
        for word in words:
            if isinstance(node, Scalar) and fold(node.text.strip()) == fold(word):
                return word
        raise self._wrong_value(node, what, f"one of {', '.join(words)}")

    def _wrong_value(self, node: Node, what: str, wanted: str) -> InputError:
        return self.error(node.line, f"{what} must be {wanted}, not {describe(node)}")


def whole_number(node: Node) -> int | None:
    """Return the integer that the node spells, or None if the node is anything else."""
    if not isinstance(node, Scalar):
        return None
    if node.text.isdecimal() and len(node.text) <= 40:  # The usual case is much quicker without the pattern.
        return int(node.text)
    found = _INTEGER.fullmatch(node.text.strip().replace("\N{MINUS SIGN}", "-"))
    return int(re.sub(r"[^\d-]", "", found[1])) if found else None


def _advice_on_unknown_key(name: str, known: dict[str, str]) -> str:
    """Suggest what the user meant by a key. `known` maps each valid key's folded spelling to its usual one."""
    from difflib import get_close_matches  # The import is slow, and only errors need it.

    if ":" in name:
        return "put a space after the colon"
    if close := get_close_matches(name[:60], known, n=1, cutoff=0.7):
        return f'did you mean "{known[close[0]]}"?'
    return f"the keys here are {', '.join(known.values())}"
