"""Checks the arguments of the Python API's functions by the table of options, and converts them to its types."""

import os
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import msgspec

from minesweep_cli.errors import InputError
from minesweep_cli.options import TABLE, Size, parse_size

STRINGS = tuple[str, ...]
# The API takes none of these options. They read a file of options, give marks, print, or choose another kind of report.
_ONLY_FOR_COMMANDS = ("config", "rubric", "late_penalty", "verbose", "each", "allow_new")


def options_of(command: str) -> list[str]:
    """Return the names of a command's options that a Python function can take as keywords."""
    return [name for name, row in TABLE.items() if command in row.commands and name not in _ONLY_FOR_COMMANDS]


class Keywords(NamedTuple):
    """Checks the arguments of one function of the API. Each method raises InputError for a wrong argument."""

    function: str  # Error messages call the function by this name.
    known: Collection[str]  # The function takes these options of the table.

    def options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return keyword arguments, each converted to the type of its option. Those that are None are dropped."""
        checked: dict[str, Any] = {}
        for name, value in given.items():
            if name not in self.known:
                raise InputError(f"{self.function}() has no option {name}; it takes {', '.join(sorted(self.known))}")
            if value is None:
                continue
            if TABLE[name].type is Size:
                checked[name] = parse_size(value)
            else:
                checked[name] = self.converted(name, value, TABLE[name].type)
        return checked

    def converted(self, name: str, value: Any, wanted: Any) -> Any:
        """Return an argument converted to the `wanted` type. Where STRINGS are wanted, a single one is accepted too."""
        if wanted == STRINGS and isinstance(value, str | os.PathLike):
            value = [value]
        is_a_list = wanted == STRINGS and isinstance(value, Iterable)
        try:
            return msgspec.convert([_plain(item) for item in value] if is_a_list else _plain(value), wanted)
        except msgspec.ValidationError as error:
            choices = TABLE[name].choices if name in TABLE else ()
            mend = f"give one of {', '.join(choices)}" if choices else str(error)
            raise InputError(f"{self.function}(): {name} cannot be {value!r}: {mend}") from None


def _plain(value: Any) -> Any:
    """Convert a path to `str`, and a number to a built-in `int` or `float`. Return any other value unchanged.

    This lets a caller pass the numbers of another library, such as NumPy.
    """
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    return value
