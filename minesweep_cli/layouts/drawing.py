"""Layouts in words and as plain text, for people to read."""

from collections.abc import Iterable, Iterator

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.text import count, one_line


def board_lines(name: str, layout: Layout) -> Iterator[str]:
    if layout.start is None:
        opening = f"first click {layout.first_click}"
    else:
        opening = f"start (S) at {list(divmod(layout.start, layout.cols))}"
    yield f"{one_line(name)}: {layout.rows}×{layout.cols}, {count(len(layout.mines), 'mine')}, {opening}"
    margin = len(str(layout.rows - 1))
    # Column numbers read downwards, so that an expert board fits 80 columns.
    digits = len(str(layout.cols - 1))
    for place in zip(*(str(x).rjust(digits) for x in range(layout.cols)), strict=True):
        yield f"{'':{margin}}  {' '.join(place)}"
    for y, row in enumerate(layout.grid()):
        cells = list(row)
        if layout.start is not None and layout.start // layout.cols == y:
            cells[layout.start % layout.cols] = "S"
        yield f"{y:{margin}}  {' '.join(cells)}"


def sizes(suite: Suite) -> str:
    return _some(_size(entry.source) for entry in suite.entries)


def first_clicks(suite: Suite) -> str:
    sources = (entry.source for entry in suite.entries)
    return _some(source.first_click if source.start is None else "start" for source in sources)


def _size(source: Layout | Generator) -> str:
    return f"{source.rows}×{source.cols}/{len(source.mines) if isinstance(source, Layout) else source.mines}"


def _some(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(distinct) if len(distinct) <= 3 else f"{', '.join(distinct[:2])} and {len(distinct) - 2:,} more"
