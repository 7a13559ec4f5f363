"""Reads a CSV file so that some of its cells can be replaced while every other byte stays as it is.

The standard library's `csv` cannot do that, since it does not say where a cell lies, or whether it had quotes.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from minesweep_cli.errors import InputError

SEPARATORS = (",", ";", "\t")
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_LINE_END = re.compile(r"\r\n|\r|\n")


class Row(NamedTuple):
    """Holds one row of a sheet. Joining `raw_cells` with the separator, and adding `line_end`, gives back its text."""

    raw_cells: list[str]  # These are the cells as they stand in the file, with their quotes.
    line_end: str

    def cell(self, column: int) -> str:
        """Return a cell's text without its quotes and the spaces around it. A cell past the row's end is empty."""
        text = self.raw_cells[column] if column < len(self.raw_cells) else ""
        if _QUOTED.fullmatch(text):
            text = text[1:-1].replace('""', '"')
        return text.strip()

    @property
    def cells(self) -> list[str]:
        return [self.cell(column) for column in range(len(self.raw_cells))]


class Sheet(NamedTuple):
    """Holds the rows of a CSV file."""

    rows: list[Row]
    separator: str

    @classmethod
    def of(cls, text: str, separator: str) -> "Sheet":
        """Split a file's text into rows, and split each row into cells at this separator."""
        cell_pattern = re.compile(
            rf"(?P<cell>(?:{_QUOTED.pattern})?[^{separator}\r\n]*)(?P<end>{separator}|{_LINE_END.pattern}|\Z)"
        )
        rows = []
        raw_cells = []
        for found in cell_pattern.finditer(text):
            raw_cells.append(found["cell"])
            if found["end"] != separator:
                rows.append(Row(raw_cells, found["end"]))
                raw_cells = []
        return cls(rows, separator)

    def refuse_stray_quotes(self, where: str) -> None:
        """Raise InputError if a cell opens a quote and does not end with it, since the rows after it may be misread."""
        line = 1
        for row in self.rows:
            if any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in row.raw_cells):
                raise InputError(f"{where}:{line}: a quote is not closed at its cell's end; download the sheet again")
            line += 1 + len(_LINE_END.findall(self.separator.join(row.raw_cells)))

    def text_with(self, column: int, texts: Mapping[int, str]) -> str:
        """Return the file's text with new texts in one column. `texts` holds them by row index, and has no quotes."""
        lines = []
        for index, row in enumerate(self.rows):
            raw_cells = row.raw_cells
            if index in texts:
                raw_cells = raw_cells + [""] * (column + 1 - len(raw_cells))
                needs_quotes = self.separator in texts[index] or raw_cells[column].startswith('"')
                raw_cells[column] = f'"{texts[index]}"' if needs_quotes else texts[index]
            lines.append(self.separator.join(raw_cells) + row.line_end)
        return "".join(lines)
