"""What an organiser should know before the first game."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.game.geometry import neighbours
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.referee.access import readable_by_all
from minesweep_cli.referee.settings import Entrant, Settings
from minesweep_cli.running.describing import short

_SHOWN = 5


def exposures(entrants: Sequence[Entrant], suites: Sequence[Suite], out: Path | None, settings: Settings) -> list[str]:
    """Secrets that lie where the sandbox lets a controller read. What is bundled is no secret."""
    if settings.isolation != "sandbox":
        return []
    public = {*bundled.suites().values(), *bundled.controllers().values(), Path(__file__).with_name("check.yaml")}
    readers = {_real(entrant.home): entrant.name for entrant in entrants}
    readers |= {_real(Path(path)): "every controller" for path in (*settings.allow_read, *readable_by_all())}
    secrets = [(suite.path, "the layouts", None) for suite in suites] + [(out, "the results", None)] * bool(out)
    rivals = [(entrant.path, f"its rival {entrant.name}", _real(entrant.home)) for entrant in entrants]
    found = []
    for path, what, own in dict.fromkeys([*secrets, *(rivals if len(entrants) > 1 else [])]):
        if path and path not in public:
            real = (_real(path.parent) / path.name) if own else _real(path)
            if place := next((each for each in (real, *real.parents) if each in readers and each != own), None):
                found.append(f"Warning: {readers[place]} can read {what}, as {short(path)} lies in {short(place)}.")
    return found[:_SHOWN] + [f"Warning: and {len(found) - _SHOWN:,} more like that."] * (len(found) > _SHOWN)


def missing_openings(entrants: Sequence[Entrant], suites: Sequence[Suite]) -> Iterator[str]:
    if any(entrant.interface == "uci" for entrant in entrants):
        for suite in suites:
            if not all(_has_an_opening(entry.source) for entry in suite.entries):
                yield f'MyAI.py bots assume an opening at the start, and "{suite.name}" has layouts without one.'
                return


def _has_an_opening(source: Layout | Generator) -> bool:
    if isinstance(source, Generator):
        return source.start is not None or source.first_click == "opening"
    return source.start is not None and set(neighbours(source.rows, source.cols, source.start)).isdisjoint(source.mines)


def doubled_boards(suites: Sequence[Suite]) -> Iterator[str]:
    sources = (entry.source for suite in suites for entry in suite.entries)
    deals = Counter((s.rows, s.cols, s.mines, s.seed, s.start) for s in sources if isinstance(s, Generator))
    for (rows, cols, mines, seed, _), entries in deals.items():
        if entries > 1:
            yield (
                f"Warning: {entries} `generate` entries deal the same {rows}×{cols}/{mines} boards from seed {seed}, "
                "and the statistics take them for new ones; give each its own seed."
            )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it survives a link to itself
