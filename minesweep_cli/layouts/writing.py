"""Writes layouts as a YAML suite, with each board drawn as a grid."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.reading import MAX_NAME
from minesweep_cli.layouts.suite import Entry, Suite, refuse_hopeless
from minesweep_cli.parsing.decoding import MAX_BYTES
from minesweep_cli.parsing.yaml_quoting import without_surrogates, yaml_text
from minesweep_cli.parsing.yaml_tree import MAX_NODES
from minesweep_cli.text import one_line

# `suite_yaml` writes at least this many characters around each row, and around each grid.
_AROUND_A_ROW = 7
_AROUND_A_GRID = 24


def suite_yaml(
    layouts: Iterable[tuple[str, Layout]], name: str | None = None, comments: Iterable[str] = ()
) -> Iterator[str]:
    """Yield the text of a layout file piece by piece, given pairs of a layout's name and the layout.

    Mines that are written out never move, so a layout's `first_click` is not written.
    """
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
    """Return the text of a suite, and the number of layouts in it.

    The suite takes the layouts in order, and stops before it would become too large for a layout file.
    """
    layout_names = _made_unique([layout_name[:MAX_NAME] for layout_name, _ in layouts])
    # The size begins with room for the head of the file. A character takes at most four bytes in UTF-8.
    size = 4 * sum(map(len, comments)) + 100
    fitting = []
    for layout_name, (_, layout) in zip(layout_names, layouts, strict=True):
        size += len("".join(suite_yaml([(layout_name, layout)])).encode())
        # A file has a limit on its YAML nodes too. An opened cell takes three, and each is charged its share of bytes.
        size += 3 * len(layout.opened) * MAX_BYTES // MAX_NODES
        if size > MAX_BYTES:
            break
        fitting.append((layout_name, layout))
    return "".join(suite_yaml(fitting, name, comments)), len(fitting)


def merged_yaml(suites: Sequence[Suite], name: str | None) -> str:
    """Return the text of one suite that holds all the layouts of `suites`.

    The text is returned whole, so that a failure never leaves half a suite printed.
    """
    too_big = InputError(
        f"written out, these layouts pass the {MAX_BYTES // 2**20} MiB that a layout file may hold; "
        "import fewer at a time, or give them to --layouts as they are"
    )
    # The size is estimated before any board is drawn, since one `generate` may stand for 100 million boards.
    if sum(_least_size(entry) for suite in suites for entry in suite.entries) > MAX_BYTES:
        raise too_big
    refuse_hopeless(suites)
    layout_names = _made_unique(list(_wanted_names(suites)))
    layouts = (layout for suite in suites for _, layout in suite.layouts())
    text = "".join(suite_yaml(zip(layout_names, layouts, strict=True), name))
    if len(text.encode()) > MAX_BYTES:
        raise too_big
    return text


def _least_size(entry: Entry) -> int:
    """Return a lower bound on the bytes that the entry's layouts take when they are written out."""
    row_size = entry.source.cols + _AROUND_A_ROW
    return entry.total * (entry.source.rows * row_size + _AROUND_A_GRID)


def _wanted_names(suites: Sequence[Suite]) -> Iterator[str]:
    """Yield a name for each layout of a merged suite.

    An unnamed layout is called STEM-N, after the stem of its file and its number in its own suite.
    """
    for suite in suites:
        for entry, layouts_before in suite.entries_with_offsets():
            prefix = f"{suite.path.stem}-" if entry.name is None else ""
            for index in range(entry.total):
                # Surrogates are replaced before the names are made unique, since that may make two names equal.
                layout_name = without_surrogates(prefix + entry.layout_name(index, layouts_before))
                yield layout_name[:MAX_NAME] if layout_name.strip() else "layout"


def _made_unique(wanted: list[str]) -> Iterator[str]:
    """Yield the names, with -2, -3 and so on added to repeats. A number is skipped if the resulting name is taken."""
    taken = set(wanted)
    uses = Counter[str]()
    for name in wanted:
        uses[name] += 1
        if uses[name] == 1:
            yield name
            continue
        stem = name[: MAX_NAME - 10]  # This leaves room for the suffix.
        while f"{stem}-{uses[name]}" in taken:
            uses[name] += 1
        unique = f"{stem}-{uses[name]}"
        taken.add(unique)
        yield unique
