"""Reads the file of `--config`, which holds options under their long names, and may hold a rubric."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from minesweep_cli import bundled
from minesweep_cli.controllers.naming import read_reference
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.suite import MAX_SEED, MIN_SEED
from minesweep_cli.options import TABLE, Size, check_value, parse_size
from minesweep_cli.parsing.decoding import decode, read_bytes
from minesweep_cli.parsing.yaml_tree import Mapping, Node, Scalar, parse
from minesweep_cli.parsing.yaml_values import Reader, describe, whole_number
from minesweep_cli.reports.formats import FORMATS
from minesweep_cli.rubric import Rubric, SuitePoints
from minesweep_cli.text import quoted

# The file may also set `--format` and `--controller`, although the table of options does not list them.
_FORMAT = "format"
_CONTROLLER = "controller"
_COMMANDS_WITH_A_CONTROLLER = ("run", "tournament")
_KEYS = [name.replace("_", "-") for name in (*TABLE, _FORMAT, _CONTROLLER) if name != "config"]
_MAX_POINTS = 1_000_000


def read_config(path: str, command: str) -> dict[str, Any]:
    """Return the options that the file sets for this command, by name. Paths become relative to the working folder.

    Every key is checked, also those that only other commands take.
    """
    reader = Reader(path)
    root = parse(decode(read_bytes(Path(path)), path), path)
    values = {}
    for key, node in reader.mapping(root, "the file", _KEYS).items():
        if isinstance(node, Scalar) and node.is_null:
            raise reader.error(node.line, f"{key} has no value; give one, or delete the key")
        name = key.replace("-", "_")
        value = _value(name, key, node, reader)
        if value is False or value == () or not _applies(name, command):
            continue
        if name != _CONTROLLER or command == "tournament":
            values[name] = value
        elif len(value) == 1:  # `run` plays one controller, so a list of several is meant for `tournament`.
            values[name] = value[0]
    return values


def _applies(name: str, command: str) -> bool:
    if name == _CONTROLLER:
        return command in _COMMANDS_WITH_A_CONTROLLER
    return name == _FORMAT or command in TABLE[name].commands


def _value(name: str, key: str, node: Node, reader: Reader) -> Any:
    """Return the value of the option `name`, which the file's messages call `key`."""
    folder = os.path.dirname(reader.where)
    if name == _FORMAT:
        return reader.choice(node, key, FORMATS)
    if name == _CONTROLLER:
        return tuple(_path_or_name(each, folder, bundled.controllers()) for each in _texts(node, key, reader))
    if name == "layouts":
        return tuple(_path_or_name(each, folder, bundled.suites()) for each in _texts(node, key, reader))
    if name == "rubric":
        return _rubric(node, reader)
    row = TABLE[name]
    if row.default == ():
        return tuple(_path(each, folder) if row.is_path else each for each in _texts(node, key, reader))
    if row.is_path:
        return _path(_text(node, key, reader), folder)
    if row.type is Size:
        return _at_its_line(parse_size, reader.text(node, key), node, reader)
    value = _single_value(name, key, node, reader)
    _at_its_line(lambda each: check_value(name, each), value, node, reader)
    return value


def _single_value(name: str, key: str, node: Node, reader: Reader) -> Any:
    """Return the value of an option that is one word, one number, or true or false."""
    row = TABLE[name]
    types = get_args(row.type) or (row.type,)
    if row.choices:
        return reader.choice(node, key, row.choices)
    if name == "seed" and isinstance(node, Scalar) and node.text.lower() == "random":
        return "random"
    if name == "seed":
        return reader.integer(node, key, MIN_SEED, MAX_SEED)
    if bool in types:
        return reader.boolean(node, key)
    if float in types:
        return reader.number(node, key, may_be_a_percentage=row.metavar in ("RATE", "SHARE"))
    if int not in types:
        return reader.text(node, key)
    number = whole_number(node)
    if number is None:
        raise reader.error(node.line, f"{key} must be a whole number, not {describe(node)}")
    return number


def _at_its_line(check: Callable[[Any], Any], value: Any, node: Node, reader: Reader) -> Any:
    """Return `check(value)`. If that raises InputError, put the file's name and the node's line before its message."""
    try:
        return check(value)
    except InputError as error:
        raise reader.error(node.line, str(error)) from None


def _texts(node: Node, key: str, reader: Reader) -> list[str]:
    """Return the values of an option that may be repeated. A single value needs no list around it."""
    items = [node] if isinstance(node, Scalar) else reader.sequence(node, key)
    return [_text(item, key, reader) for item in items]


def _text(node: Node, key: str, reader: Reader) -> str:
    text = reader.text(node, key)
    if "\0" in text:
        raise reader.error(node.line, f"{key} holds a zero byte; write a path with / in place of a backslash")
    return text


def _path(text: str, folder: str) -> str:
    """Return a path that is relative to `folder` as a path that is relative to the working folder."""
    return os.path.join(folder, os.path.expanduser(text))


def _path_or_name(text: str, folder: str, bundled_files: dict[str, Path]) -> str:
    """Resolve a value that is either a path relative to `folder`, or the name of a bundled suite or controller."""
    reference = read_reference(text)
    name = reference.path.lower()
    if name not in bundled_files or os.path.exists(_path(reference.path, folder)):
        return _path(text, folder)
    # If the working folder holds a file or folder of this name, perhaps a student's, the bare name would mean that one.
    if os.path.exists(reference.path):
        return str(bundled_files[name]) + reference.suffix
    return text


def _rubric(node: Node, reader: Reader) -> Rubric:
    if not isinstance(node, Mapping) or not node.pairs:
        raise reader.error(node.line, "rubric must give points to at least one suite, as in: easy: {points: 40}")
    return tuple(_suite_points(pair.key.text, pair.value, reader) for pair in node.pairs.values())


def _suite_points(suite: str, node: Node, reader: Reader) -> SuitePoints:
    """Read one suite's entry in the rubric. A bare number is the suite's points."""
    reader = reader._replace(subject=f"the rubric's suite {quoted(suite)}")
    fields = {"points": node}
    if not isinstance(node, Scalar):
        fields = reader.mapping(node, "its entry", ("points", "zero_at", "full_at"))
    if "points" not in fields:
        raise reader.error(node.line, 'it has no points; add them, as in "points: 40"')
    points = reader.number(fields["points"], "points")
    if not 0 <= points <= _MAX_POINTS:
        raise reader.error(fields["points"].line, f"points must be from 0 to {_MAX_POINTS:,}")
    rates = {key: _win_rate(fields[key], key, reader) for key in ("zero_at", "full_at") if key in fields}
    entry = SuitePoints(suite, points, **rates)
    if entry.zero_at >= entry.full_at:
        raise reader.error(node.line, "zero_at must be below full_at, which is 1 by default")
    return entry


def _win_rate(node: Node, key: str, reader: Reader) -> float:
    rate = reader.number(node, key, may_be_a_percentage=True)
    if not 0 <= rate <= 1:
        raise reader.error(node.line, f"{key} is {describe(node)}; give a win rate from 0 to 1, such as 0.8 or 80%")
    return rate
