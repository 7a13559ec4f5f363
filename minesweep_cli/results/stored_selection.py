"""Reads and writes the JSON in which a results file keeps its suites and its seed.

The keys, and their order, are part of the file format.
"""

import json
from pathlib import Path
from typing import Any

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.selection import Selection, Source
from minesweep_cli.layouts.suite import Entry, Suite


def selection_to_json(selection: Selection) -> str:
    stored = {
        "games": selection.games,
        "seed": selection.seed,
        "secret": selection.seed_is_secret,
        "stages": selection.stages,
        "first_click": selection.first_click,
        "bot_seeds_follow_indexes": selection.bot_seeds_follow_indexes,
        "sources": [_write_source(source) for source in selection.sources],
    }
    return json.dumps(stored, separators=(",", ":"))


def selection_from_json(text: str) -> Selection:
    """Read what `selection_to_json` wrote. The store has checked the text against its hash, so it is trusted."""
    stored = json.loads(text)
    return Selection(
        [_read_source(source) for source in stored["sources"]],
        games=stored["games"],
        seed=stored["seed"],
        seed_is_secret=stored["secret"],
        stages=stored["stages"],
        first_click=stored["first_click"],
        bot_seeds_follow_indexes=stored["bot_seeds_follow_indexes"],
    )


def _write_source(source: Source) -> dict[str, Any]:
    suites = [_write_suite(suite) for suite in source.suites]
    return {"typed": source.typed, "suites": suites, "standard": source.is_standard, "seed": source.secret_seed}


def _read_source(stored: dict[str, Any]) -> Source:
    suites = [_read_suite(suite) for suite in stored["suites"]]
    return Source(stored["typed"], suites, is_standard=stored["standard"], secret_seed=stored["seed"])


def _write_suite(suite: Suite) -> dict[str, Any]:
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


def _read_suite(stored: dict[str, Any]) -> Suite:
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
