"""Layouts to YAML, one at a time, so that a suite of any length takes no memory."""

import re
from collections.abc import Iterable, Iterator

from minesweep_cli.game.layout import Layout
from minesweep_cli.text import one_line

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
_RETYPED = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


def suite_yaml(
    layouts: Iterable[tuple[str, Layout]], name: str | None = None, comments: Iterable[str] = ()
) -> Iterator[str]:
    """Pieces of a layout file. Mines that are written out never move, so `first_click` is not kept."""
    for comment in comments:
        yield f"# {one_line(comment)}\n"
    if name is not None:
        yield f"name: {_scalar(name)}\n"
    yield "layouts:\n"
    for layout_name, layout in layouts:
        lines = [f"  - name: {_scalar(layout_name)}"]
        if layout.start is not None:
            y, x = divmod(layout.start, layout.cols)
            lines.append(f"    start: [{y}, {x}]")
        lines.append("    grid: |")
        lines.extend(f"      {row}" for row in layout.grid())
        yield "\n".join(lines) + "\n"


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.lower() not in _RETYPED:
        return text
    return f'"{"".join(map(_escaped, text))}"'


def _escaped(char: str) -> str:
    if char in '"\\':
        return "\\" + char
    if char.isprintable():
        return char
    if "\ud800" <= char <= "\udfff":  # from a file name in a legacy encoding; YAML cannot hold it
        return "\ufffd"
    return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"
