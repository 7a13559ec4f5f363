"""Reads a few fields out of a large YAML file that a Ruby program wrote, such as Gradescope's list of submissions.

Such a file may hold tags that name Ruby classes, anchors, and binary values. It is read from the parser's events, so
that no tag is acted on and the fields that are not wanted take no memory.
"""

import base64
from collections.abc import Collection
from typing import Any, NamedTuple

import yaml

from minesweep_cli.errors import InputError

Value = str | list["Value"] | dict[str, "Value"]
_MAX_DEPTH = 200
_NULLS = ("", "~", "null")


class _Unfinished(NamedTuple):
    """A list or a mapping whose end the parser has not reached yet. A mapping's keys and values alternate."""

    anchor: str | None
    children: list[Value]


def read_ruby_yaml(data: bytes, where: str, keys: Collection[str]) -> Value:
    """Return the file's content as lists, dictionaries and text. A null value is "".

    The outermost mapping is kept whole, and all others keep only these `keys`. `where` names the file in errors.
    """
    try:
        parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(data.decode(errors="replace"))
        return _build(parser, where, keys)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{where}:{mark.line + 1}" if mark else where
        raise InputError(f"{place}: is not valid YAML; export it again") from None


def _build(parser: Any, where: str, keys: Collection[str]) -> Value:
    """Return the value of the first document that the parser reads."""
    unfinished: list[_Unfinished] = []
    anchors: dict[str, Value] = {}
    while (event := parser.get_event()) is not None:
        kind = type(event)
        value: Value
        if kind is yaml.ScalarEvent:
            anchor, value = event.anchor, _text(event)
        elif kind is yaml.AliasEvent:
            anchor, value = None, anchors.get(event.anchor, "")
        elif kind is yaml.SequenceEndEvent:
            anchor, value = unfinished.pop()
        elif kind is yaml.MappingEndEvent:
            anchor, children = unfinished.pop()
            value = _mapping(children, keys if unfinished else None)
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            if len(unfinished) == _MAX_DEPTH:
                line = event.start_mark.line + 1
                raise InputError(f"{where}:{line}: is nested over {_MAX_DEPTH} levels deep; delete that value")
            unfinished.append(_Unfinished(event.anchor, []))
            continue
        else:
            continue
        if not unfinished:
            return value
        if anchor:
            anchors[anchor] = value
        unfinished[-1].children.append(value)
    return ""


def _mapping(children: list[Value], keys: Collection[str] | None) -> dict[str, Value]:
    """Return a mapping from its alternating keys and values. Only `keys` are kept, unless that is None."""
    pairs = zip(children[::2], children[1::2], strict=True)
    return {key: value for key, value in pairs if isinstance(key, str) and (keys is None or key in keys)}


def _text(event: Any) -> str:
    """Return the text of a single value. Ruby writes text whose encoding it does not know as binary, in base 64."""
    text: str = event.value
    if event.tag in ("!binary", "tag:yaml.org,2002:binary"):
        try:
            return base64.b64decode(text).decode(errors="replace")
        except ValueError:
            return ""
    if not event.style and text in _NULLS:
        return ""
    return text
