"""Reads the cells that a layout file gives as coordinates: its `start`, `mines` and `opened`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from minesweep_cli.game.layout import Layout
from minesweep_cli.parsing.yaml_tree import Mapping, Node, NumberPairs, Scalar, Sequence
from minesweep_cli.parsing.yaml_values import Reader, describe, whole_number

# This matches a pair that YAML reads as text, such as (0, 3) or "0,3".
_PAIR_AS_TEXT = re.compile(r"[(\[]? ?([+-]?\d+)(?: ?[,;] ?| )([+-]?\d+) ?[)\]]?")
_ROW_KEYS = ("y", "row")
_COLUMN_KEYS = ("x", "col", "column")


class Point(NamedTuple):
    """A pair of coordinates from a line of a file. They have not yet been checked against a board's size."""

    line: int
    y: int
    x: int

    def __str__(self) -> str:
        return f"[{self.y}, {self.x}]"

    def cell(self, rows: int, cols: int, what: str, reader: Reader) -> int:
        """Return the cell at these coordinates, as `y * cols + x`. Raise InputError if they are off the board."""
        if not (0 <= self.y < rows and 0 <= self.x < cols):
            raise reader.error(
                self.line,
                f"{what} {self} is off the {rows}×{cols} board; "
                f"cells are [y, x], row first, from [0, 0] to [{rows - 1}, {cols - 1}]",
            )
        return self.y * cols + self.x


def read_point(node: Node, what: str, reader: Reader) -> Point:
    """Read a pair of coordinates, written as `[0, 3]`, `{y: 0, x: 3}`, `(0, 3)` or `"0,3"`."""
    parts = _parts_of_point(node, what, reader)
    if len(parts) != 2:
        given = f"a list of {len(parts)}" if parts else describe(node)
        raise reader.error(node.line, f"{what} must be a pair such as [0, 3] or {{y: 0, x: 3}}, not {given}")
    y, x = map(whole_number, parts)
    if y is None or x is None:
        wrong = parts[0] if y is None else parts[1]
        raise reader.error(wrong.line, f"{what} must be two whole numbers, not {describe(wrong)}")
    return Point(node.line, y, x)


def _parts_of_point(node: Node, what: str, reader: Reader) -> list[Node]:
    """Return the nodes of a point's coordinates, row first.

    The list is empty if the node is a mapping or a text that cannot be read as a point. If the node is a list, its
    items are returned unchecked.
    """
    if isinstance(node, Sequence):
        return node.items
    if isinstance(node, Mapping):
        fields = reader.mapping(node, what, _ROW_KEYS + _COLUMN_KEYS)
        ys = [fields[key] for key in _ROW_KEYS if key in fields]
        xs = [fields[key] for key in _COLUMN_KEYS if key in fields]
        return ys + xs if len(ys) == len(xs) == 1 else []
    found = _PAIR_AS_TEXT.fullmatch(" ".join(node.text[:200].split()))
    if not found:
        return []
    return [Scalar(node.line, number) for number in found.groups()]


def read_mines(node: Node, rows: int, cols: int, reader: Reader) -> tuple[int, ...]:
    """Read the value of `mines`, and return its cells in ascending order."""
    number = whole_number(node)
    if number is not None:
        raise reader.error(
            node.line,
            f"mines lists cells, as in [[0, 3], [4, 4]]; for random ones write generate: {{mines: {number}}}",
        )
    return tuple(sorted(_read_cells(node, "mines", "mine", rows, cols, reader)))


def read_opened(node: Node, layout: Layout, reader: Reader) -> tuple[int, ...]:
    """Read the value of `opened`, whose cells must all be safe in the layout."""
    opened = _read_cells(node, "opened", "opened cell", layout.rows, layout.cols, reader)
    mines = set(layout.mines)
    for index, cell in enumerate(opened):
        if cell in mines:
            line = list(_join_tuples(reader.sequence(node, "opened")))[index].line
            raise reader.error(line, f"the opened cell {list(divmod(cell, layout.cols))} is a mine; list safe cells")
    return tuple(opened)


def _read_cells(node: Node, key: str, noun: str, rows: int, cols: int, reader: Reader) -> list[int]:
    """Read a list of distinct cells, in the order given. Errors call the list `key`, and one of its cells `noun`."""
    if isinstance(node, NumberPairs):
        # A long list is converted at once. If a cell is repeated or off the board, the loop below finds its line.
        numbers = node.numbers()
        cells = [y * cols + x for y, x in zip(numbers[::2], numbers[1::2], strict=True) if y < rows and x < cols]
        if 2 * len(set(cells)) == len(numbers):
            return cells
    line_of_cell: dict[int, int] = {}
    for item in _join_tuples(reader.sequence(node, key)):
        point = read_point(item, f"each {noun}", reader)
        cell = point.cell(rows, cols, f"the {noun}", reader)
        if cell in line_of_cell:
            problem = f"the {noun} {point} is listed twice (first on line {line_of_cell[cell]}); delete one"
            raise reader.error(point.line, problem)
        line_of_cell[cell] = point.line
    return list(line_of_cell)


def _join_tuples(items: list[Node]) -> Iterator[Node]:
    """Yield a list's items, with Python's tuples made whole again: YAML reads `[(0, 3)]` as "(0" and "3)"."""
    rest = iter(items)
    for item in rest:
        if isinstance(item, Scalar) and item.text.startswith("(") and not item.text.endswith(")"):
            second = next(rest, None)
            yield Scalar(item.line, f"{item.text}, {second.text}") if isinstance(second, Scalar) else item
        else:
            yield item
