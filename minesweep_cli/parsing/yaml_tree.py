"""YAML text to a tree whose nodes know their lines, counted from 1.

It is built from the parser's events, since PyYAML's own loaders lose lines, retype scalars, take repeated keys, and
recurse as deep as a file asks.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import normalize

import yaml

from minesweep_cli.errors import InputError
from minesweep_cli.parsing.decoding import unify_line_ends
from minesweep_cli.parsing.number_pairs import count_pairs, only_numbers, set_aside
from minesweep_cli.text import one_line, quoted

MAX_DEPTH = 32
MAX_NODES = 8_000_000
# What aliases may stand for in all, in characters. A node weighs its text and `_NODE_WEIGHT` more.
MAX_EXPANSION = 32_000_000
_NODE_WEIGHT = 16

# `yaml.dump` tags the tuples of a script that writes coordinates.
_PLAIN_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{kind}"
    for kind in ("str", "int", "float", "bool", "null", "seq", "map", "merge", "python/tuple")
}
STAR_HINT = 'YAML takes a leading * for an alias: put the row in quotes, or the rows under "grid: |"'

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")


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


class NumberPairs(Sequence):
    """A list of `[y, x]`, kept as it was typed. It becomes nodes only if somebody asks for them."""

    __slots__ = ("_typed",)

    def __init__(self, line: int, typed: str) -> None:
        self.line, self._typed = line, typed

    def numbers(self) -> list[int]:
        return list(map(int, only_numbers(self._typed).split()))

    @property
    def items(self) -> list["Node"]:  # type: ignore[override]
        numbers = [
            Scalar(line, number)
            for line, text in enumerate(only_numbers(self._typed).split("\n"), self.line)
            for number in text.split()
        ]
        return [Sequence(y.line, [y, x]) for y, x in zip(numbers[::2], numbers[1::2], strict=True)]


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


def parse(text: str, where: str) -> Node:
    """The one document in `text`. `where` names the file in errors."""
    text = _unpasted(unify_line_ends(text))
    shortened, lists = set_aside(text)
    builder = _Builder(shortened, where, lists)
    root = builder.build()
    # What looked like such a list may have been part of a comment, of quoted text, or of a longer list.
    return _Builder(text, where, {}).build() if builder.lists else root


def _unpasted(text: str) -> str:
    """Drop what comes along from a web page, no-break spaces and a Markdown fence, and keep the lines."""
    text = text.replace("\xa0", " ")
    if text.lstrip("\n").startswith("```"):
        return re.sub(r"(?m)^```\w* *$", "", text)
    return text


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    line: int
    anchor: str | None
    weight_before: int
    children: list[Node]


class _Builder:
    def __init__(self, text: str, where: str, lists: dict[str, str]) -> None:
        self.lists = lists  # of pairs, whose marks have not come yet
        self.root: Node | None = None
        self._text = text
        self._where = where
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._nodes = 0
        self._weight = 0  # of the tree so far, were its aliases written out
        self._expansion = 0

    def build(self) -> Node:
        try:
            parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(self._text)
            while (event := parser.get_event()) is not None:
                self._take(event)
        # The pure Python scanner lets the last two out, on an escape such as "\UFFFFFFFF".
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            raise _with_hint(error, self._text, self._where) from None
        if self.root is None:
            raise self._error(1, "the file is empty, or holds only comments; check that it was saved")
        return self.root

    def _take(self, event: Any) -> None:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            before = self._weight
            scalar = Scalar(self._begin(event), event.value, event.style or "")
            if scalar.style != "|" and event.end_mark.line >= scalar.line:
                scalar.unfolded = self._unfold(event)
            self._weight += len(scalar.text)
            self._finish(scalar, event.anchor, before)
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            before = self._weight
            line = self._begin(event)
            if len(self._open) == MAX_DEPTH:
                raise self._error(line, f"nested over {MAX_DEPTH} levels deep; check brackets and indentation")
            self._open.append(_Open(line, event.anchor, before, []))
        elif kind is yaml.SequenceEndEvent:
            done = self._open.pop()
            self._finish(self._sequence(done), done.anchor, done.weight_before)
        elif kind is yaml.MappingEndEvent:
            done = self._open.pop()
            self._finish(Mapping(done.line, self._pairs(done.children)), done.anchor, done.weight_before)
        elif kind is yaml.AliasEvent:
            self._alias(event.anchor, event.start_mark.line + 1)

    def _sequence(self, done: _Open) -> Sequence:
        only = done.children[0] if len(done.children) == 1 else None
        if not (isinstance(only, Scalar) and (typed := self.lists.pop(only.text, ""))):
            return Sequence(done.line, done.children)
        self._count(3 * count_pairs(typed) - 1, done.line)
        return NumberPairs(only.line, typed)

    def _begin(self, event: Any) -> int:
        line: int = event.start_mark.line + 1
        if event.tag not in _PLAIN_TAGS:
            raise self._error(line, f"the tag {quoted(event.tag)} is not read; delete it, or quote the text")
        self._count(1, line)
        return line

    def _count(self, nodes: int, line: int) -> None:
        self._nodes += nodes
        self._weight += _NODE_WEIGHT * nodes
        if self._nodes > MAX_NODES:
            raise self._error(line, f"the file holds over {MAX_NODES:,} values; split it")

    def _finish(self, node: Node, anchor: str | None, weight_before: int) -> None:
        # An anchor counts only from its node's end, so no alias can make a cycle.
        if anchor:
            self._anchors[anchor] = node, self._weight - weight_before
        if self._open:
            self._open[-1].children.append(node)
        elif not (isinstance(node, Scalar) and node.is_null):
            if self.root is not None:
                raise self._error(node.line, 'a second document begins after "---"; give it its own file')
            self.root = node

    def _alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            raise self._error(line, f"the alias {quoted('*' + anchor)} follows no finished anchor; {STAR_HINT}")
        node, weight = self._anchors[anchor]
        self._weight += weight
        self._expansion += weight
        if self._expansion > MAX_EXPANSION:
            raise self._error(line, "the aliases expand to too much data; use fewer, or split the file")
        self._finish(node, None, 0)

    def _pairs(self, children: list[Node]) -> dict[str, Pair]:
        pairs: dict[str, Pair] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                raise self._error(key.line, "a key must be a word, not a list or a mapping")
            name = fold(key.text)
            if name in pairs:
                first = pairs[name].key.line
                raise self._error(
                    key.line,
                    f"the key {quoted(key.text)} is repeated (first on line {first}); "
                    'delete one, or begin a new item with "- "',
                )
            pairs[name] = Pair(key, value)
        if merge := pairs.pop("<<", None):
            for source in merge.value.items if isinstance(merge.value, Sequence) else [merge.value]:
                if not isinstance(source, Mapping):
                    raise self._error(merge.key.line, '"<<" takes a mapping or a list of them, as in <<: *base')
                for name, pair in source.pairs.items():
                    pairs.setdefault(name, pair)
        return pairs

    def _unfold(self, event: Any) -> str | None:
        """The source of a scalar of several lines: once YAML has joined them, rows look like spaced cells."""
        start, end = event.start_mark, event.end_mark
        lines = self._lines[start.line : end.line + 1]
        if end.line - start.line < len(lines):
            lines[-1] = lines[-1][: end.column]
        lines[0] = lines[0][start.column :]
        if event.style == ">":
            return "\n".join(lines[1:])
        source = "\n".join(lines)
        if event.anchor:
            source = source.removeprefix(f"&{event.anchor}").lstrip(" ")
        if event.tag or "\\" in source or (event.style and "\n" in event.value.strip()):
            return None  # a program wrote it, and its line breaks are in the value
        return source.replace(event.style, "") if event.style else source

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def _error(self, line: int, message: str) -> InputError:
        return InputError(f"{self._where}:{line}: {message}")


def _with_hint(error: Exception, text: str, where: str) -> InputError:
    """YAML's own error, with a hint on how to mend it."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return _syntax_error(error, error.problem_mark.line, text, where)
    if found := _FORBIDDEN.search(text):
        line = text.count("\n", 0, found.start()) + 1
        return InputError(f"{where}:{line}: YAML forbids the character U+{ord(found[0]):04X}; delete it")
    return InputError(f"{where}: not valid YAML: {one_line(str(error)[:200])}; check the escapes in quotes")


def _syntax_error(error: yaml.MarkedYAMLError, index: int, text: str, where: str) -> InputError:
    lines = text.rstrip("\n").split("\n", index + 1)
    index = min(index, len(lines) - 1)
    context = error.context or ""
    began = min(error.context_mark.line, index) if error.context_mark else index
    if "nesting" in (error.problem or ""):  # newer libyaml reads ahead, and meets its own limit first
        return InputError(f"{where}:{index + 1}: nested too deep; check brackets and indentation")
    if "alias" in context:
        hint = STAR_HINT
    elif re.match(r"[ -]*\t", lines[index]) or "'\\t'" in (error.problem or ""):
        hint = "use spaces, not tabs"
    elif "flow" in context:
        index, hint = began, "close the bracket that opens here, and put commas between its items"
    elif "escape" in (error.problem or ""):
        hint = "put text that holds a backslash in single quotes"
    elif "quoted" in context:
        index, hint = began, "close the quote that opens here"
    elif "simple key" in context:
        index, hint = (
            began,
            'write "key: value" with a space after the colon, and indent a grid\'s rows alike',
        )
    elif "block scalar" in context:
        hint = 'begin the rows on the line after "|", and indent them alike'
    elif "mapping values" in (error.problem or ""):
        hint = 'check the indentation and the space after each colon, and quote text that holds ": "'
    else:
        hint = "check the indentation, and quote text that begins with a sign"
    return InputError(f"{where}:{index + 1}: not valid YAML: {one_line(error.problem or context)}; {hint}")
