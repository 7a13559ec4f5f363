"""This module defines `Cell`, which is one cell of the board as a Python controller sees it.

A cell keeps its four attributes in slots, where the kernel sets them many times faster than it could in a dictionary.
A controller may still add to a cell, copy it, pickle it, subclass it or pass it to `vars`. So as soon as anybody asks
for a cell's `__dict__`, the four attributes move there for good, and the cell changes to a subclass that reads them
from there.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from minesweep_cli.kernel import kernel

_NAMES = ("idx", "use_flag", "is_revealed", "mine_count_hint")

if TYPE_CHECKING or not kernel:

    class CellSlots:
        """Provides the memory of a cell. The kernel's `cells.h` has its twin."""

        __slots__ = ("__dict__", "__weakref__", "idx", "is_revealed", "mine_count_hint", "use_flag")

else:
    CellSlots = kernel.CellSlots

_SLOTS = {name: vars(CellSlots)[name] for name in _NAMES}
_DICTIONARY = vars(CellSlots)["__dict__"]


class _DictionaryFirst:
    """Stands for a slot in a subclass of Cell. As it has no `__set__`, Python prefers the instance's dictionary."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, cell: "Cell | None", cls: type) -> Any:
        if cell is None:
            raise AttributeError(self._name)
        return _SLOTS[self._name].__get__(cell)


class Cell(CellSlots):
    """Describes one cell of the board. `idx` is `y * cols + x`. `mine_count_hint` is None until the cell is open."""

    __slots__ = ()

    def __init__(self, idx: int) -> None:
        self.idx = idx
        self.use_flag = False
        self.is_revealed = False
        self.mine_count_hint: int | None = None

    def __repr__(self) -> str:
        return f"Cell({', '.join(f'{name}={value!r}' for name, value in _attributes_of(self).items())})"

    def __getstate__(self) -> dict[str, Any]:
        return _attributes_of(self)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            object.__setattr__(self, name, value)

    def __init_subclass__(cls, **options: Any) -> None:
        """Make the instances of a subclass keep the four attributes in their dictionaries."""
        super().__init_subclass__(**options)
        for name, slot in _SLOTS.items():
            if getattr(cls, name, None) is slot:
                setattr(cls, name, _DictionaryFirst(name))

    @property
    def __dict__(self) -> dict[str, Any]:
        if _in_slots(self) or type(self) is Cell:
            self.__dict__ = _attributes_of(self)
        dictionary: dict[str, Any] = _DICTIONARY.__get__(self)
        return dictionary

    @__dict__.setter
    def __dict__(self, attributes: dict[str, Any]) -> None:
        _DICTIONARY.__set__(self, attributes)
        for name in _in_slots(self):
            _SLOTS[name].__delete__(self)
        if type(self) is Cell:
            self.__class__ = _CellWithDictionary


class _CellWithDictionary(Cell):
    """A cell changes to this class when its attributes move to its dictionary."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Cell, (0,), _attributes_of(self)


_CellWithDictionary.__name__ = "Cell"  # Error messages show this name.


def _in_slots(cell: Cell) -> dict[str, Any]:
    """Return the attributes that are in the cell's slots."""
    attributes = {}
    for name, slot in _SLOTS.items():
        with suppress(AttributeError):
            attributes[name] = slot.__get__(cell)
    return attributes


def _attributes_of(cell: Cell) -> dict[str, Any]:
    return {**_in_slots(cell), **_DICTIONARY.__get__(cell)}


def blank_cells(count: int, used: list[Cell]) -> list[Cell]:
    """Return hidden cells with the indexes from 0 up to `count`.

    The kernel takes them from `used` where nobody could tell, because only that list refers to them.
    """
    return kernel.blank_cells(Cell, count, used) if kernel else list(map(Cell, range(count)))
