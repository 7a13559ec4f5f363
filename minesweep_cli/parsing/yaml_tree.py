"""Parses YAML text into a tree whose nodes know their line numbers, counted from 1.

The tree is built from the parser's events, because PyYAML's own loaders lose line numbers, convert scalars to other
types, accept repeated keys, and recurse as deep as a file asks.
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
from minesweep_cli.parsing.yaml_errors import STAR_HINT, explained
from minesweep_cli.text import quoted

MAX_DEPTH = 32
MAX_NODES = 8_000_000
# A node's weight is the length of its text plus `_NODE_WEIGHT`, plus the weights of its children.
_NODE_WEIGHT = 16
# The nodes that a file's aliases refer to may weigh this much in all. The limit stops a "billion laughs" file.
MAX_EXPANSION = 32_000_000

# These tags are accepted and ignored. `yaml.dump` writes python/tuple when a script gives it coordinates as tuples.
_HARMLESS_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{kind}"
    for kind in ("str", "int", "float", "bool", "null", "seq", "map", "merge", "python/tuple")
}


@dataclass(slots=True)
class Scalar:
    """A single value. It is always kept as text, so `0010` and `no` stay as they were typed."""

    line: int
    text: str
    # The style is the quote or block sign that introduces the value, or "" if there is none.
    style: str = ""
    # If YAML joined several lines to make `text`, this field holds those lines as they were typed.
    unfolded: str | None = None

    @property
    def is_null(self) -> bool:
        return not self.style and self.text in ("", "~", "null", "Null", "NULL")


@dataclass(slots=True)
class Sequence:
    """A YAML list."""

    line: int
    items: list["Node"]


class NumberPairs(Sequence):
    """A long list of `[y, x]`, kept as text to save time and memory. Its nodes are made only when `items` is read."""

    __slots__ = ("_typed",)

    def __init__(self, line: int, typed: str) -> None:
        self.line = line
        self._typed = typed

    def numbers(self) -> list[int]:
        """Return the numbers of all the pairs in one flat list: y, x, y, x and so on."""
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
    """A YAML mapping. `pairs` is indexed by each key's canonical spelling, which the function `fold` returns."""

    line: int
    pairs: dict[str, "Pair"]


Node = Scalar | Sequence | Mapping


class Pair(NamedTuple):
    key: Scalar
    value: Node


def fold(key: str) -> str:
    """Return a key's canonical spelling, which is the same for `first_click`, `First-Click` and `firstClick`."""
    if not key.isascii():  # An East Asian keyboard may type full-width letters.
        key = normalize("NFKC", key)
    return key.casefold().replace("_", "").replace("-", "").replace(" ", "")


def parse(text: str, where: str) -> Node:
    """Return the root of the one YAML document in `text`. `where` names the file in error messages."""
    text = _without_paste_damage(unify_line_ends(text))
    shortened, lists = set_aside(text)
    builder = _TreeBuilder(shortened, where, lists)
    root = builder.build()
    if builder.unclaimed_lists:
        # What looked like a list of pairs was part of a comment, of quoted text or of a longer list.
        return _TreeBuilder(text, where, {}).build()
    return root


def _without_paste_damage(text: str) -> str:
    """Clean up text that was pasted from a web page, without changing its line numbers.

    No-break spaces become ordinary spaces, and a Markdown code fence around the text is removed.
    """
    text = text.replace("\xa0", " ")
    if text.lstrip("\n").startswith("```"):
        return re.sub(r"(?m)^```\w* *$", "", text)
    return text


@dataclass(slots=True)
class _Unfinished:
    """A list or mapping whose end the parser has not reached yet."""

    line: int
    anchor: str | None
    weight_before: int
    children: list[Node]


class _Anchored(NamedTuple):
    """A node that has an anchor, so that aliases can refer to it."""

    node: Node
    weight: int


class _TreeBuilder:
    """Builds the tree of one file from the parser's events, and enforces the limits on its size."""

    def __init__(self, text: str, where: str, lists: dict[str, str]) -> None:
        # These lists of pairs were taken out by `set_aside`, and the parser has not met their placeholders yet.
        self.unclaimed_lists = lists
        self._root: Node | None = None
        self._text = text
        self._where = where
        self._unfinished: list[_Unfinished] = []
        self._anchors: dict[str, _Anchored] = {}
        self._node_count = 0
        # This is what the tree so far would weigh if each alias were written out.
        self._weight = 0
        self._weight_of_aliases = 0

    def build(self) -> Node:
        try:
            parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(self._text)
            while (event := parser.get_event()) is not None:
                self._handle(event)
        # The pure Python scanner raises ValueError or OverflowError on an escape such as "\UFFFFFFFF".
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            raise explained(error, self._text, self._where) from None
        if self._root is None:
            raise self._error(1, "the file is empty, or holds only comments; check that it was saved")
        return self._root

    def _handle(self, event: Any) -> None:
        """Add one of the parser's events to the tree."""
        kind = type(event)
        weight_before = self._weight
        if kind is yaml.ScalarEvent:
            scalar = Scalar(self._begin_node(event), event.value, event.style or "")
            # PyYAML counts lines from 0, so this tests whether the scalar ends below its first line.
            if scalar.style != "|" and event.end_mark.line >= scalar.line:
                scalar.unfolded = self._unfold(event)
            self._weight += len(scalar.text)
            self._finish_node(scalar, event.anchor, weight_before)
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            line = self._begin_node(event)
            if len(self._unfinished) == MAX_DEPTH:
                raise self._error(line, f"nested over {MAX_DEPTH} levels deep; check brackets and indentation")
            self._unfinished.append(_Unfinished(line, event.anchor, weight_before, []))
        elif kind is yaml.SequenceEndEvent:
            ended = self._unfinished.pop()
            self._finish_node(self._sequence(ended), ended.anchor, ended.weight_before)
        elif kind is yaml.MappingEndEvent:
            ended = self._unfinished.pop()
            self._finish_node(Mapping(ended.line, self._pairs(ended.children)), ended.anchor, ended.weight_before)
        elif kind is yaml.AliasEvent:
            self._follow_alias(event.anchor, event.start_mark.line + 1)

    def _sequence(self, ended: _Unfinished) -> Sequence:
        """Return the node for a list whose end the parser has reached.

        Before parsing, each long list of `[y, x]` pairs was replaced with a list of one placeholder. For such a list,
        the node holds the original pairs.
        """
        if len(ended.children) == 1:
            child = ended.children[0]
            if isinstance(child, Scalar) and child.text in self.unclaimed_lists:
                typed = self.unclaimed_lists.pop(child.text)
                # A pair is three nodes: a list and two numbers. The placeholder has been counted as one already.
                self._count_nodes(3 * count_pairs(typed) - 1, ended.line)
                return NumberPairs(child.line, typed)
        return Sequence(ended.line, ended.children)

    def _begin_node(self, event: Any) -> int:
        """Count the node that this event begins, check its tag, and return its line number."""
        line: int = event.start_mark.line + 1
        if event.tag not in _HARMLESS_TAGS:
            raise self._error(line, f"the tag {quoted(event.tag)} is not read; delete it, or quote the text")
        self._count_nodes(1, line)
        return line

    def _count_nodes(self, node_count: int, line: int) -> None:
        self._node_count += node_count
        self._weight += _NODE_WEIGHT * node_count
        if self._node_count > MAX_NODES:
            raise self._error(line, f"the file holds over {MAX_NODES:,} values; split it")

    def _finish_node(self, node: Node, anchor: str | None, weight_before: int) -> None:
        """Add a complete node to its parent, or make it the root."""
        # An anchor is registered only when its node has ended, so no alias can make a cycle.
        if anchor:
            self._anchors[anchor] = _Anchored(node, self._weight - weight_before)
        if self._unfinished:
            self._unfinished[-1].children.append(node)
            return
        if isinstance(node, Scalar) and node.is_null:  # A stray "---" makes an empty document.
            return
        if self._root is not None:
            raise self._error(node.line, 'a second document begins after "---"; give it its own file')
        self._root = node

    def _follow_alias(self, anchor: str, line: int) -> None:
        """Add the node that an alias refers to. The node is shared, not copied."""
        if anchor not in self._anchors:
            raise self._error(line, f"the alias {quoted('*' + anchor)} follows no finished anchor; {STAR_HINT}")
        node, weight = self._anchors[anchor]
        self._weight += weight
        self._weight_of_aliases += weight
        if self._weight_of_aliases > MAX_EXPANSION:
            raise self._error(line, "the aliases expand to too much data; use fewer, or split the file")
        self._finish_node(node, anchor=None, weight_before=0)

    def _pairs(self, children: list[Node]) -> dict[str, Pair]:
        """Return the pairs of a mapping, whose `children` alternate between keys and values.

        A repeated key is an error.
        """
        pairs: dict[str, Pair] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                raise self._error(key.line, "a key must be a word, not a list or a mapping")
            name = fold(key.text)
            if name in pairs:
                first_line = pairs[name].key.line
                raise self._error(
                    key.line,
                    f"the key {quoted(key.text)} is repeated (first on line {first_line}); "
                    'delete one, or begin a new item with "- "',
                )
            pairs[name] = Pair(key, value)
        if "<<" in pairs:
            self._merge(pairs.pop("<<"), pairs)
        return pairs

    def _merge(self, merge: Pair, pairs: dict[str, Pair]) -> None:
        """Apply YAML's merge key, `<<`, by copying into `pairs` the keys of the mappings that it refers to.

        A key that is already in `pairs` keeps its value.
        """
        sources = merge.value.items if isinstance(merge.value, Sequence) else [merge.value]
        for source in sources:
            if not isinstance(source, Mapping):
                raise self._error(merge.key.line, '"<<" takes a mapping or a list of them, as in <<: *base')
            for name, pair in source.pairs.items():
                pairs.setdefault(name, pair)

    def _unfold(self, event: Any) -> str | None:
        """Return the lines of a multi-line scalar as they were typed, or None if the parsed value can be used as it is.

        YAML joins the lines of such a scalar with spaces. In the joined text, a break between two rows of a grid would
        look the same as a space between two cells.
        """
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
            return None  # A program wrote this scalar, and took care to keep its line breaks.
        quote = event.style
        return source.replace(quote, "") if quote else source

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def _error(self, line: int, message: str) -> InputError:
        return InputError(f"{self._where}:{line}: {message}")
