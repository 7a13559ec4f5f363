"""Lays out a table for a terminal, without ever cutting or breaking a cell.

Rich's own tables fold a long name in the middle of a word. Here such a name stays whole, and the rest of its row goes
on below it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.text import Text


class Grid:
    """A table that `Screen.show` can write. A heading or a cell may have several lines."""

    def __init__(
        self,
        headings: Sequence[str],
        rows: Iterable[Sequence[str]],
        left: Collection[int] = (0,),
        *,
        gap: int = 2,
        styles: Mapping[int, str] | None = None,
    ) -> None:
        """Create a table whose columns are `gap` spaces apart.

        The columns whose indexes are in `left` hold words, which align left. The others hold figures, which align
        right. `styles` gives a column's style by its index.
        """
        height = max(heading.count("\n") for heading in headings)
        self._heading_lines = _lines_of(["\n" * (height - heading.count("\n")) + heading for heading in headings])
        self._body_lines = [line for row in rows for line in _lines_of(row)]
        self._left = left
        self._gap = gap
        self._styles = styles or {}

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        widths = self._widths(options.max_width)
        for line in self._heading_lines:
            yield self._drawn(line, widths, dict.fromkeys(range(len(widths)), "bold"))
        yield Text(("-" if options.ascii_only else "─") * self._total(widths), overflow="ignore")
        for line in self._body_lines:
            yield self._drawn(line, widths, self._styles)

    def _total(self, widths: Sequence[int]) -> int:
        return sum(widths) + self._gap * (len(widths) - 1)

    def _widths(self, room: int) -> list[int]:
        """Return the width of each column. To fit the room, a column of words may be narrower than its long cells."""
        heading_widths = [max(map(cell_len, column)) for column in zip(*self._heading_lines, strict=True)]
        lines = self._heading_lines + self._body_lines
        cell_widths = [set(map(cell_len, column)) for column in zip(*lines, strict=True)]
        widths = [max(column) for column in cell_widths]
        # A long cell in the last column has no rest of a row that could move to the next line.
        word_columns = [index for index in self._left if index < len(widths) - 1]
        for index in sorted(word_columns, key=lambda index: -widths[index]):
            allowed = widths[index] - (self._total(widths) - room)
            fitting = [width for width in cell_widths[index] if width <= allowed]
            widths[index] = max([heading_widths[index], *fitting])
        return widths

    def _drawn(self, cells: Sequence[str], widths: Sequence[int], styles: Mapping[int, str]) -> Text:
        text = Text(overflow="ignore")
        for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            spare = width - cell_len(cell)
            if index not in self._left:
                text.append(" " * spare)
            text.append(cell, styles.get(index))
            if spare < 0:
                text.append("\n" + " " * self._total(widths[: index + 1]))
            elif index in self._left:
                text.append(" " * spare)
            text.append(" " * self._gap)
        return text


def _lines_of(cells: Sequence[str]) -> list[tuple[str, ...]]:
    """Split a row whose cells may have several lines into rows of one line each."""
    return list(zip_longest(*(cell.split("\n") for cell in cells), fillvalue=""))
