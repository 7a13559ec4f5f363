"""Cells given by their coordinates: the values of `start` and `mines`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from minesweep_cli.layouts.yaml_nodes import Mapping, Node, Scalar, Sequence
from minesweep_cli.layouts.yaml_values import Reader, describe, whole_number

_TYPED_PAIR = re.compile(r"[(\[]? ?([+-]?\d+)(?: ?[,;] ?| )([+-]?\d+) ?[)\]]?")
_AXES = {"y": 0, "row": 0, "x": 1, "col": 1, "column": 1}


class Point(NamedTuple):
    line: int
    y: int
    x: int

    def __str__(self) -> str:
        return f"[{self.y}, {self.x}]"

    def cell(self, rows: int, cols: int, what: str, reader: Reader) -> int:
        if not (0 <= self.y < rows and 0 <= self.x < cols):
            raise reader.error(
                self.line,
                f"{what} {self} is off the {rows}×{cols} board; "
                f"cells are [y, x], row first, from [0, 0] to [{rows - 1}, {cols - 1}]",
            )
        return self.y * cols + self.x


def read_point(node: Node, what: str, reader: Reader) -> Point:
    parts: list[Node] = []
    if isinstance(node, Sequence):
        parts = node.items
    elif isinstance(node, Mapping):
        given = reader.mapping(node, what, _AXES)
        if sorted(_AXES[key] for key in given) == [0, 1]:
            parts = [given[key] for key in sorted(given, key=_AXES.__getitem__)]
    elif found := _TYPED_PAIR.fullmatch(" ".join(node.text[:200].split())):
        parts = [Scalar(node.line, number) for number in found.groups()]
    if len(parts) != 2:
        came = f"a list of {len(parts)}" if parts else describe(node)
        raise reader.error(node.line, f"{what} must be a pair such as [0, 3] or {{y: 0, x: 3}}, not {came}")
    y, x = map(whole_number, parts)
    if y is None or x is None:
        wrong = parts[0] if y is None else parts[1]
        raise reader.error(wrong.line, f"{what} must be two whole numbers, not {describe(wrong)}")
    return Point(node.line, y, x)


def read_mines(node: Node, rows: int, cols: int, reader: Reader) -> tuple[int, ...]:
    if (number := whole_number(node)) is not None:
        raise reader.error(
            node.line,
            f"mines lists cells, as in [[0, 3], [4, 4]]; for random ones write generate: {{mines: {number}}}",
        )
    lines: dict[int, int] = {}
    for item in _join_tuples(reader.sequence(node, "mines")):
        point = read_point(item, "each mine", reader)
        cell = point.cell(rows, cols, "the mine", reader)
        if cell in lines:
            problem = f"the mine {point} is listed twice (first on line {lines[cell]}); delete one"
            raise reader.error(point.line, problem)
        lines[cell] = point.line
    return tuple(sorted(lines))


def _join_tuples(items: list[Node]) -> Iterator[Node]:
    """YAML cuts Python's `[(0, 3), (4, 4)]` at every comma."""
    rest = iter(items)
    for item in rest:
        if isinstance(item, Scalar) and item.text.startswith("(") and not item.text.endswith(")"):
            second = next(rest, None)
            yield Scalar(item.line, f"{item.text}, {second.text}") if isinstance(second, Scalar) else item
        else:
            yield item
