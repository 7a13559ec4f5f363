"""One item of a suite: a grid, a list of mines, or a `generate`."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from minesweep_cli.game.layout import MAX_SIDE, FirstClick, Layout
from minesweep_cli.layouts.generate import Generator, centre
from minesweep_cli.layouts.grids import read_grid
from minesweep_cli.layouts.suite import MAX_GAMES, Entry
from minesweep_cli.parsing.yaml_tree import Mapping, Node, NumberPairs, Scalar, Sequence
from minesweep_cli.parsing.yaml_values import Reader, describe, whole_number
from minesweep_cli.text import count

_TYPED_PAIR = re.compile(r"[(\[]? ?([+-]?\d+)(?: ?[,;] ?| )([+-]?\d+) ?[)\]]?")
_AXES = {"y": 0, "row": 0, "x": 1, "col": 1, "column": 1}
SETTING_KEYS = ("rows", "cols", "start", "first_click")
BOARD_KEYS = ("grid", "mines", "generate")
# People also put a layout's settings inside its `generate`.
_GENERATE_KEYS = ("count", "mines", "seed", "no_guess", *SETTING_KEYS)
MIN_SEED, MAX_SEED = -(2**63), 2**64 - 1

Fields = dict[str, Node]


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
    return tuple(sorted(read_cells(node, "mines", "mine", rows, cols, reader)))


def read_cells(node: Node, key: str, noun: str, rows: int, cols: int, reader: Reader) -> list[int]:
    """A list of distinct cells, in its order."""
    if isinstance(node, NumberPairs):
        numbers = node.numbers()
        cells = [y * cols + x for y, x in zip(numbers[::2], numbers[1::2], strict=True) if y < rows and x < cols]
        if 2 * len(set(cells)) == len(numbers):  # else the slow way finds the mistake, and its line
            return cells
    lines: dict[int, int] = {}
    for item in _join_tuples(reader.sequence(node, key)):
        point = read_point(item, f"each {noun}", reader)
        cell = point.cell(rows, cols, f"the {noun}", reader)
        if cell in lines:
            problem = f"the {noun} {point} is listed twice (first on line {lines[cell]}); delete one"
            raise reader.error(point.line, problem)
        lines[cell] = point.line
    return list(lines)


def _read_opened(node: Node, layout: Layout, reader: Reader) -> tuple[int, ...]:
    opened, mines = read_cells(node, "opened", "opened cell", layout.rows, layout.cols, reader), set(layout.mines)
    for at, cell in enumerate(opened):
        if cell in mines:
            line = list(_join_tuples(reader.sequence(node, "opened")))[at].line
            raise reader.error(line, f"the opened cell {list(divmod(cell, layout.cols))} is a mine; list safe cells")
    return tuple(opened)


def _join_tuples(items: list[Node]) -> Iterator[Node]:
    """YAML cuts Python's `[(0, 3), (4, 4)]` at every comma."""
    rest = iter(items)
    for item in rest:
        if isinstance(item, Scalar) and item.text.startswith("(") and not item.text.endswith(")"):
            second = next(rest, None)
            yield Scalar(item.line, f"{item.text}, {second.text}") if isinstance(second, Scalar) else item
        else:
            yield item


class Settings(NamedTuple):
    """What a suite sets for its layouts, and each may override."""

    rows: int = 9
    cols: int = 9
    start: Point | None = None
    first_click: FirstClick = "safe"

    def overridden(self, fields: Fields, reader: Reader) -> "Settings":
        rows = reader.integer(fields["rows"], "rows", 1, MAX_SIDE) if "rows" in fields else self.rows
        cols = reader.integer(fields["cols"], "cols", 1, MAX_SIDE) if "cols" in fields else self.cols
        start, first_click = _given(fields, "start"), _given(fields, "first_click")
        if start and first_click:
            raise reader.error(
                max(start.line, first_click.line),
                "start and first_click exclude each other, since a start is the first click; delete one",
            )
        if start:
            return Settings(rows, cols, read_point(start, "start", reader))
        if first_click:
            return Settings(rows, cols, None, reader.choice(first_click, "first_click", get_args(FirstClick)))
        # `start: null` takes the suite's start away.
        return Settings(rows, cols, None if "start" in fields else self.start, self.first_click)

    def start_cell(self, rows: int, cols: int, reader: Reader) -> int | None:
        return self.start.cell(rows, cols, "start", reader) if self.start else None


def read_entry(name: str | None, fields: Fields, line: int, defaults: Settings, reader: Reader) -> Entry:
    boards = [key for key in fields if key in BOARD_KEYS]
    if not boards:
        raise reader.error(line, "there is no board; add grid, mines or generate")
    if len(boards) > 1:
        raise reader.error(fields[boards[1]].line, f"{boards[0]} and {boards[1]} each give a board; keep one")
    if "generate" in fields:
        if opened := _given(fields, "opened"):
            raise reader.error(
                opened.line, "opened needs mines that are written out; delete it, or give a start instead"
            )
        return _generated(name, fields, defaults, reader)
    if "no_guess" in fields:
        problem = "no_guess belongs to generate; delete it, and test written mines with `minesweep layouts check`"
        raise reader.error(fields["no_guess"].line, problem)
    return Entry(name, _written(fields, defaults, reader))


def crowding(generator: Generator) -> str | None:
    """Why the mines do not fit, if they do not."""
    most = generator.most_mines()
    if generator.mines <= most:
        return None
    opening = generator.start is not None or generator.first_click == "opening"
    return (
        f"a {generator.rows}×{generator.cols} board with {'an opening' if opening else 'a safe cell'} holds "
        f"at most {count(most, 'mine')}, not {generator.mines:,}; use fewer mines or a larger board"
    )


def _written(fields: Fields, defaults: Settings, reader: Reader) -> Layout:
    settings = defaults.overridden(fields, reader)
    if (first_click := _given(fields, "first_click")) and settings.first_click != "any":
        raise reader.error(
            first_click.line,
            f"first_click: {settings.first_click} moves mines, and mines that are written out never move; "
            "delete it, or give a safe start instead",
        )
    if board := fields.get("grid"):
        rows, cols, mines, *_ = read_grid(board, reader)
        for key, noun, said, drawn in (
            ("rows", "row", settings.rows, rows),
            ("cols", "column", settings.cols, cols),
        ):
            if key in fields and said != drawn:
                problem = f"{key} is {said}, but the grid has {count(drawn, noun)}; mend the grid or delete {key}"
                raise reader.error(fields[key].line, problem)
    else:
        board, rows, cols = fields["mines"], settings.rows, settings.cols
        mines = read_mines(board, rows, cols, reader)
    if len(mines) == rows * cols:
        raise reader.error(board.line, "every cell is a mine; leave at least one safe cell")
    start = settings.start_cell(rows, cols, reader)
    if settings.start and start in mines:
        raise reader.error(settings.start.line, f"start {settings.start} is on a mine; choose a safe cell")
    layout, opened = Layout(rows, cols, mines, start), _given(fields, "opened")
    return layout._replace(opened=_read_opened(opened, layout, reader)) if opened else layout


def _generated(name: str | None, outer: Fields, defaults: Settings, reader: Reader) -> Entry:
    inner = reader.mapping(outer["generate"], "generate", _GENERATE_KEYS)
    for key in ("no_guess", *SETTING_KEYS):
        if key in inner and key in outer:
            raise reader.error(inner[key].line, f"{key} is both in generate and beside it; delete one")
    fields = outer | inner
    settings = defaults.overridden(fields, reader)
    total = reader.integer(inner["count"], "count", 1, MAX_GAMES) if "count" in inner else 1
    mines = reader.integer(inner["mines"], "mines", 0, MAX_SIDE**2) if "mines" in inner else 10
    seed = reader.integer(inner["seed"], "seed", MIN_SEED, MAX_SEED) if "seed" in inner else 0
    start = settings.start_cell(settings.rows, settings.cols, reader)
    generator = Generator(settings.rows, settings.cols, mines, seed, start, settings.first_click)
    if "no_guess" in fields and reader.boolean(fields["no_guess"], "no_guess"):
        if first_click := _given(fields, "first_click"):
            raise reader.error(
                first_click.line,
                "first_click and no_guess exclude each other, since a board is no-guess only from its start; "
                "delete first_click, or give a start instead",
            )
        start = centre(settings.rows, settings.cols) if start is None else start
        generator = generator._replace(start=start, first_click="safe", no_guess=True)
    line = inner.get("mines", outer["generate"]).line
    if problem := crowding(generator):
        raise reader.error(line, problem)
    return Entry(name, generator, total, f"{reader.where}:{line}: {reader.subject}" if generator.no_guess else "")


def _given(fields: Fields, key: str) -> Node | None:
    node = fields.get(key)
    return None if isinstance(node, Scalar) and node.is_null else node
