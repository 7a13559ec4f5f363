"""A cell keeps its attributes in slots, but a controller must be able to treat it as an ordinary object."""

import gc
import pickle
import weakref
from dataclasses import dataclass

import pytest

from minesweep_cli import Cell


class OrdinaryCell:
    def __init__(self, idx):
        self.idx = idx
        self.use_flag = False
        self.is_revealed = False
        self.mine_count_hint = None


@dataclass
class NotedCell(Cell):
    idx: int
    note: str


def observed(code, cell_class):
    """Run code that sets `seen`. Return that value, or the kind of error, and then the attributes of the cell."""
    names = {"Cell": cell_class, "cell": cell_class(7), "seen": None}
    try:
        exec("import copy, json, pickle, weakref\n" + code, names)
    except (AttributeError, TypeError) as error:
        names["seen"] = type(error)
    cell = names["cell"]
    attributes = [getattr(cell, name, "missing") for name in ("idx", "use_flag", "is_revealed", "mine_count_hint", "x")]
    return names["seen"], attributes, list(vars(cell).items()), isinstance(cell, cell_class)


@pytest.mark.parametrize("before", ["", "cell.x = 1\n", "vars(cell)\n", "cell.use_flag = True\n"])
@pytest.mark.parametrize(
    "code",
    [
        "seen = json.dumps(cell, default=vars)",
        "seen = vars(cell) is cell.__dict__, type(vars(cell))",
        "seen = vars(cell); cell.is_revealed = True; seen = dict(seen)",
        "vars(cell).update(idx=3, x=4)",
        "cell.__dict__.setdefault('x', []).append(2)",
        "cell.__dict__ = {'idx': 1}",
        "cell.__dict__ = 3",
        "del cell.idx",
        "del cell.idx; del cell.idx",
        "vars(cell).pop('use_flag')",
        "old = cell; cell = object.__new__(Cell); cell.__dict__.update(old.__dict__)",
        "old = cell; cell = Cell.__new__(Cell); cell.__dict__ = old.__dict__.copy(); old.idx = 0",
        "old = cell; cell = copy.copy(old); old.idx = 0; seen = type(cell) is Cell",
        "cell.x = cell; cell = copy.deepcopy(cell); seen = cell.x is cell; del cell.x",
        "seen = [vars(pickle.loads(pickle.dumps(cell, protocol))) for protocol in range(6)]",
        "seen = {'idx', 'use_flag', 'is_revealed', 'mine_count_hint'} <= set(dir(cell))",
        "seen = weakref.ref(cell)() is cell, cell in {cell}, cell == Cell(7)",
        "class Own(Cell): pass\ncell = Own(2); cell.x = 3; seen = dict(vars(cell)), type(cell) is Own",
        "class Own(Cell): pass\ncell.__class__ = Own; seen = cell.idx; cell.is_revealed = True",
        "class Own(Cell):\n    idx = property(lambda self: 5, lambda self, idx: None)\ncell = Own(2)",
    ],
)
def test_a_cell_behaves_like_an_ordinary_object(before, code):
    assert observed(before + code, Cell) == observed(before + code, OrdinaryCell)


@pytest.mark.parametrize("look", [repr, vars])
def test_a_cell_keeps_its_name_and_its_text(look):
    cell = Cell(3)
    cell.note = "edge"
    look(cell)
    assert type(cell).__name__ == "Cell"
    assert repr(cell) == "Cell(idx=3, use_flag=False, is_revealed=False, mine_count_hint=None, note='edge')"


def test_a_dataclass_may_derive_from_it():
    assert vars(pickle.loads(pickle.dumps(NotedCell(4, "edge")))) == {"idx": 4, "note": "edge"}


def test_a_cell_that_an_earlier_release_pickled_still_loads():
    attributes = b"(Vidx\nI5\nVuse_flag\nI00\nVis_revealed\nI01\nVmine_count_hint\nI2\nd"
    cell = pickle.loads(b"\x80\x02cminesweep_cli.game.view\nCell\n)\x81" + attributes + b"b.")
    assert repr(cell) == "Cell(idx=5, use_flag=False, is_revealed=True, mine_count_hint=2)"


@pytest.mark.parametrize("name", ["idx", "use_flag", "is_revealed", "mine_count_hint", "note"])
def test_a_long_chain_or_a_ring_of_cells_is_freed(name):
    cells = list(map(Cell, range(100_000)))
    for idx, cell in enumerate(cells):
        setattr(cell, name, cells[idx - 1])
    last = weakref.ref(cell)
    del cell, cells
    gc.collect()
    assert last() is None
