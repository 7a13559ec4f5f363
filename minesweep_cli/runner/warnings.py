"""What an organiser should know before the first game."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.referee.confinement import readable_by_all
from minesweep_cli.referee.settings import Settings
from minesweep_cli.text import short_path

_SHOWN = 5


def exposures(
    controllers: Sequence[ControllerSpec], suites: Sequence[Suite], out: Path | None, settings: Settings
) -> list[str]:
    """Secrets that lie where the sandbox lets a controller read. What is bundled is no secret."""
    if settings.isolation != "sandbox":
        return []
    public = {*bundled.suites().values(), *bundled.controllers().values(), Path(__file__).with_name("check.yaml")}
    readers = {_real(controller.home): controller.name for controller in controllers}
    readers |= {_real(Path(path)): "every controller" for path in (*settings.allow_read, *readable_by_all())}
    secrets = [(suite.path, "the layouts", None) for suite in suites] + [(out, "the results", None)] * bool(out)
    rivals = [(controller.path, f"its rival {controller.name}", _real(controller.home)) for controller in controllers]
    found = []
    for path, what, own in dict.fromkeys([*secrets, *(rivals if len(controllers) > 1 else [])]):
        if path and path not in public:
            real = (_real(path.parent) / path.name) if own else _real(path)
            if place := next((each for each in (real, *real.parents) if each in readers and each != own), None):
                found.append(
                    f"Warning: {readers[place]} can read {what}, as {short_path(path)} lies in {short_path(place)}."
                )
    return found[:_SHOWN] + [f"Warning: and {len(found) - _SHOWN:,} more like that."] * (len(found) > _SHOWN)


def missing_openings(controllers: Sequence[ControllerSpec], suites: Sequence[Suite]) -> Iterator[str]:
    if any(controller.interface == "uci" for controller in controllers):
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
    generators = Counter((s.rows, s.cols, s.mines, s.seed, s.start) for s in sources if isinstance(s, Generator))
    for (rows, cols, mines, seed, _), entries in generators.items():
        if entries > 1:
            yield (
                f"Warning: {entries} `generate` entries draw the same {rows}×{cols}/{mines} boards from seed {seed}, "
                "and the statistics take them for new ones; give each its own seed."
            )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it survives a link to itself
