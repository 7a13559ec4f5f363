"""Converts a suite to and from the values of JSON. The keys, and their order, are part of a results file's format."""

from pathlib import Path
from typing import Any

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import Entry, Suite


def suite_to_json(suite: Suite) -> dict[str, Any]:
    """Write each entry as a list. A written layout has seven items, and a generator has nine."""
    entries = []
    for entry in suite.entries:
        board = entry.source
        items: list[object] = [entry.name, board.rows, board.cols, board.start, board.first_click, board.mines]
        if isinstance(board, Layout):
            items.append(board.opened)
        else:
            items += [board.seed, board.no_guess, entry.total]
        entries.append(items)
    return {"name": suite.name, "path": str(suite.path), "entries": entries}


def suite_from_json(stored: dict[str, Any]) -> Suite:
    entries = []
    for name, rows, cols, start, first_click, mines, *rest in stored["entries"]:
        if len(rest) == 1:
            layout = Layout(rows, cols, tuple(mines), start=start, first_click=first_click, opened=tuple(rest[0]))
            entries.append(Entry(name, layout))
        else:
            seed, no_guess, total = rest
            generator = Generator(rows, cols, mines, seed, start=start, first_click=first_click, no_guess=no_guess)
            entries.append(Entry(name, generator, total, where=stored["path"]))
    return Suite(stored["name"], tuple(entries), Path(stored["path"]))
