"""Reads and writes the JSON in which a results file keeps its suites and its seed.

The keys, and their order, are part of the file format.
"""

import json
from typing import Any

from minesweep_cli.layouts.selection import Selection, Source
from minesweep_cli.layouts.suite_json import suite_from_json, suite_to_json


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
    suites = [suite_to_json(suite) for suite in source.suites]
    return {"typed": source.typed, "suites": suites, "standard": source.is_standard, "seed": source.secret_seed}


def _read_source(stored: dict[str, Any]) -> Source:
    suites = [suite_from_json(suite) for suite in stored["suites"]]
    return Source(stored["typed"], suites, is_standard=stored["standard"], secret_seed=stored["seed"])
