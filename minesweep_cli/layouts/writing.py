"""Layouts to YAML, for `layouts generate` and `layouts import`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.reading import MAX_NAME
from minesweep_cli.layouts.suite import Suite, refuse_hopeless
from minesweep_cli.parsing.decoding import MAX_BYTES
from minesweep_cli.parsing.yaml_tree import MAX_NODES
from minesweep_cli.text import one_line

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
_RETYPED = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_AROUND_A_ROW, _AROUND_A_GRID = 7, 24  # the fewest characters that YAML adds


def suite_yaml(
    layouts: Iterable[tuple[str, Layout]], name: str | None = None, comments: Iterable[str] = ()
) -> Iterator[str]:
    """Pieces of a layout file. Mines that are written out never move, so `first_click` is not kept."""
    for comment in comments:
        yield f"# {one_line(comment)}\n"
    if name is not None:
        yield f"name: {yaml_text(name)}\n"
    yield "layouts:\n"
    for layout_name, layout in layouts:
        lines = [f"  - name: {yaml_text(layout_name)}"]
        if layout.start is not None:
            y, x = divmod(layout.start, layout.cols)
            lines.append(f"    start: [{y}, {x}]")
        if layout.opened:
            lines.append(f"    opened: {[list(divmod(cell, layout.cols)) for cell in layout.opened]}")
        lines.append("    grid: |")
        lines.extend(f"      {row}" for row in layout.grid())
        yield "\n".join(lines) + "\n"


def fitting_yaml(layouts: Sequence[tuple[str, Layout]], name: str, comments: Sequence[str]) -> tuple[str, int]:
    """A suite of as many of the first layouts as a layout file may hold, and their number."""
    fitting, size = [], sum(map(len, comments)) * 4 + 100
    for named in zip(_unique([name[:MAX_NAME] for name, _ in layouts]), (each for _, each in layouts), strict=True):
        # A pair of coordinates is three YAML values, and those have a limit of their own.
        size += len("".join(suite_yaml([named])).encode()) + 3 * len(named[1].opened) * MAX_BYTES // MAX_NODES
        if size > MAX_BYTES:
            break
        fitting.append(named)
    return "".join(suite_yaml(fitting, name, comments)), len(fitting)


def yaml_text(text: str) -> str:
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


def merged_yaml(suites: Sequence[Suite], name: str | None) -> str:
    """All of the text at once, so that a failure leaves no half of a suite behind."""
    too_big = InputError(
        f"written out, these layouts pass the {MAX_BYTES // 2**20} MiB that a layout file may hold; "
        "import fewer at a time, or give them to --layouts as they are"
    )
    entries = (entry for suite in suites for entry in suite.entries)
    # Estimated first, since one `generate` may stand for 100 million boards.
    if sum(e.total * (e.source.rows * (e.source.cols + _AROUND_A_ROW) + _AROUND_A_GRID) for e in entries) > MAX_BYTES:
        raise too_big
    refuse_hopeless(suites)
    names = _unique(list(_wanted_names(suites)))
    layouts: Iterator[Layout] = (layout for suite in suites for _, layout in suite.layouts())
    text = "".join(suite_yaml(zip(names, layouts, strict=True), name))
    if len(text.encode()) > MAX_BYTES:
        raise too_big
    return text


def _wanted_names(suites: Sequence[Suite]) -> Iterator[str]:
    for suite in suites:
        position = 0
        for entry in suite.entries:
            prefix = f"{suite.path.stem}-" if entry.name is None else ""
            for index in range(entry.total):
                # As YAML will hold it: two names in a legacy encoding may become one.
                name = re.sub("[\ud800-\udfff]", "\ufffd", prefix + entry.layout_name(index, position))
                yield name[:MAX_NAME] if name.strip() else "layout"
            position += entry.total


def _unique(wanted: list[str]) -> Iterator[str]:
    """The first of a name keeps it. Later ones get -2, -3 and so on, but never another layout's own name."""
    taken = set(wanted)
    uses = Counter[str]()
    for name in wanted:
        uses[name] += 1
        unique = name
        if uses[name] > 1:
            while (unique := f"{name[: MAX_NAME - 10]}-{uses[name]}") in taken:
                uses[name] += 1
            taken.add(unique)
        yield unique
