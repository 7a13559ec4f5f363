"""A Rich console for strangers' text: no markup, and no escapes unless a terminal wants colour."""

import os
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table


class Screen:
    def __init__(self, out: TextIO) -> None:
        self._out = out
        self.console = Console(
            file=out,
            markup=False,
            emoji=False,
            highlight=False,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
        )

    def show(self, drawing: RenderableType = "", style: str = "") -> None:
        with self.console.capture() as captured:
            self.console.print(drawing, style=style)
        self._out.writelines(line.rstrip(" ") + "\n" for line in captured.get().splitlines())

    def line(self, text: str) -> None:
        """Never wrapped, so that it can be copied."""
        self._out.write(text + "\n")


def grid(headings: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = (0,)) -> Table:
    """The columns in `left` hold words, which fold; the others hold figures, which never do."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1), collapse_padding=True)
    for index, heading in enumerate(headings):
        words = index in left
        table.add_column(heading, justify="left" if words else "right", no_wrap=not words, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table
