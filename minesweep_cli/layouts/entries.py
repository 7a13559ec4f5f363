"""Reads one entry of a suite from YAML. An entry is a drawn `grid`, a list of `mines`, or a `generate`."""

from typing import NamedTuple, get_args

from minesweep_cli.game.layout import MAX_SIDE, FirstClick, Layout
from minesweep_cli.layouts.coordinates import Point, read_mines, read_opened, read_point
from minesweep_cli.layouts.generate import Generator, centre
from minesweep_cli.layouts.grids import read_grid
from minesweep_cli.layouts.suite import MAX_GAMES, MAX_SEED, MIN_SEED, Entry, crowding
from minesweep_cli.parsing.yaml_tree import Node, Scalar
from minesweep_cli.parsing.yaml_values import Reader
from minesweep_cli.text import count

SETTING_KEYS = ("rows", "cols", "start", "first_click")
BOARD_KEYS = ("grid", "mines", "generate")
# People also put a layout's settings inside its `generate`, so those keys are accepted there.
_GENERATE_KEYS = ("count", "mines", "seed", "no_guess", *SETTING_KEYS)

Fields = dict[str, Node]


class Settings(NamedTuple):
    """The defaults that a suite sets for its layouts. Each layout may override them."""

    rows: int = 9
    cols: int = 9
    start: Point | None = None
    first_click: FirstClick = "safe"

    def overridden(self, fields: Fields, reader: Reader) -> "Settings":
        """Return a copy of these settings, changed by any rows, cols, start or first_click among the YAML `fields`."""
        rows = reader.integer(fields["rows"], "rows", 1, MAX_SIDE) if "rows" in fields else self.rows
        cols = reader.integer(fields["cols"], "cols", 1, MAX_SIDE) if "cols" in fields else self.cols
        start = _given(fields, "start")
        first_click = _given(fields, "first_click")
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
        """Return the start as a cell of a board of this size, or None if there is no start."""
        return self.start.cell(rows, cols, "start", reader) if self.start else None


def read_entry(name: str | None, fields: Fields, line: int, defaults: Settings, reader: Reader) -> Entry:
    """Read the entry that begins on `line`, and whose keys and values are `fields`."""
    board_keys = [key for key in fields if key in BOARD_KEYS]
    if not board_keys:
        raise reader.error(line, "there is no board; add grid, mines or generate")
    if len(board_keys) > 1:
        first, second = board_keys[:2]
        raise reader.error(fields[second].line, f"{first} and {second} each give a board; keep one")
    if "generate" in fields:
        if opened := _given(fields, "opened"):
            problem = "opened needs mines that are written out; delete it, or give a start instead"
            raise reader.error(opened.line, problem)
        return _read_generated(name, fields, defaults, reader)
    if "no_guess" in fields:
        problem = "no_guess belongs to generate; delete it, and test written mines with `minesweep layouts check`"
        raise reader.error(fields["no_guess"].line, problem)
    return Entry(name, _read_written(fields, defaults, reader))


def _read_written(fields: Fields, defaults: Settings, reader: Reader) -> Layout:
    """Read a layout whose mines are written out, under `grid` or `mines`."""
    settings = defaults.overridden(fields, reader)
    first_click = _given(fields, "first_click")
    if first_click and settings.first_click != "any":
        raise reader.error(
            first_click.line,
            f"first_click: {settings.first_click} moves mines, and mines that are written out never move; "
            "delete it, or give a safe start instead",
        )
    if "grid" in fields:
        board = fields["grid"]
        drawn = read_grid(board, reader)
        _check_stated_size(drawn, settings, fields, reader)
        rows, cols, mines = drawn.rows, drawn.cols, drawn.mines
    else:
        board = fields["mines"]
        rows, cols = settings.rows, settings.cols
        mines = read_mines(board, rows, cols, reader)
    if len(mines) == rows * cols:
        raise reader.error(board.line, "every cell is a mine; leave at least one safe cell")
    start = settings.start_cell(rows, cols, reader)
    if settings.start and start in mines:
        raise reader.error(settings.start.line, f"start {settings.start} is on a mine; choose a safe cell")
    layout = Layout(rows, cols, mines, start)
    if opened := _given(fields, "opened"):
        return layout._replace(opened=read_opened(opened, layout, reader))
    return layout


def _check_stated_size(drawn: Layout, settings: Settings, fields: Fields, reader: Reader) -> None:
    """Raise InputError if `rows` or `cols` stands beside a grid and disagrees with it."""
    sides = (("rows", "row", settings.rows, drawn.rows), ("cols", "column", settings.cols, drawn.cols))
    for key, noun, stated, actual in sides:
        if key in fields and stated != actual:
            problem = f"{key} is {stated}, but the grid has {count(actual, noun)}; mend the grid or delete {key}"
            raise reader.error(fields[key].line, problem)


def _read_generated(name: str | None, outer: Fields, defaults: Settings, reader: Reader) -> Entry:
    """Read a suite entry that has the key `generate`.

    `outer` holds the entry's own keys. A setting may be one of those keys, or be nested under `generate`.
    """
    inner = reader.mapping(outer["generate"], "generate", _GENERATE_KEYS)
    for key in ("no_guess", *SETTING_KEYS):
        if key in inner and key in outer:
            raise reader.error(inner[key].line, f"{key} is both in generate and beside it; delete one")
    fields = outer | inner
    settings = defaults.overridden(fields, reader)
    layout_count = reader.integer(inner["count"], "count", 1, MAX_GAMES) if "count" in inner else 1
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
        if start is None:
            start = centre(settings.rows, settings.cols)
        generator = generator._replace(start=start, first_click="safe", no_guess=True)
    line = inner.get("mines", outer["generate"]).line
    if problem := crowding(generator):
        raise reader.error(line, problem)
    where = f"{reader.where}:{line}: {reader.subject}" if generator.no_guess else ""
    return Entry(name, generator, layout_count, where)


def _given(fields: Fields, key: str) -> Node | None:
    """Return the value of a key, or None if the key is missing or its value is null."""
    node = fields.get(key)
    if isinstance(node, Scalar) and node.is_null:
        return None
    return node
