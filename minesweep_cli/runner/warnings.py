"""What an organiser should know before the first game."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.selection import GUESSABLE, Selection, shortfall
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.referee.confinement import readable_by_all
from minesweep_cli.referee.settings import Settings
from minesweep_cli.runner.options import Options
from minesweep_cli.text import short_path

_SHOWN = 5


def warnings_before(
    controllers: Sequence[ControllerSpec],
    selection: Selection,
    options: Options,
    settings: Settings,
    *,
    is_tournament: bool,
) -> list[str]:
    suites, out = selection.suites, Path(options.out).absolute() if options.out else None
    people = len({each.location for each in controllers if each.location})  # the variants of one bot are one person's
    lines = [
        shortfall(suites, options.games),
        *_exposures(controllers, suites, out, settings),
        *_missing_openings(controllers, suites),
        *_doubled_boards(suites),
        _knowable_boards(suites, options) if is_tournament and people > 1 else "",
    ]
    if selection.seed_is_secret and not any(isinstance(e.source, Generator) for suite in suites for e in suite.entries):
        lines.append("--seed random changes nothing here, as these layouts are written out; use a `generate` suite.")
    return list(filter(None, lines))


def _knowable_boards(suites: Sequence[Suite], options: Options) -> str:
    ways = []
    if any(map(_is_predictable, suites)):
        ways.append(
            "predict these boards, which are public or have a small seed (use --seed random on a generated suite)"
        )
    if options.repeat > 1 and not options.fresh_process:
        ways.append("remember a board between repeats (add --fresh-process)")
    return f"Warning: a controller could {' and '.join(ways)}." if ways else ""


def _is_predictable(suite: Suite) -> bool:
    sources = [entry.source for entry in suite.entries]
    # `--seed` gives a second generator of one size the same seed, plus a multiple of 2**64.
    if any(isinstance(each, Generator) and min(each.seed % 2**64, -each.seed % 2**64) < GUESSABLE for each in sources):
        return True
    if all(isinstance(each, Generator) for each in sources):
        return False
    with suppress(OSError):
        if suite.path.is_file():
            with suite.path.open("rb") as file:  # `layouts generate` begins its output with its command
                made = re.search(
                    rb"# minesweep layouts generate .*--seed -?(\d{1,30})", file.read(400).replace(b"\0", b"")
                )
            return suite.path in bundled.suites().values() or bool(made and int(made[1]) < GUESSABLE)
    return False


def _exposures(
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


def _missing_openings(controllers: Sequence[ControllerSpec], suites: Sequence[Suite]) -> Iterator[str]:
    if any(controller.interface.startswith("uci") for controller in controllers):
        for suite in suites:
            if any(isinstance(entry.source, Layout) and entry.source.opened for entry in suite.entries):
                yield f'CS171 bots hear of one open cell, so in "{suite.name}" they open the `opened` ones themselves.'
                return
            if not all(_has_an_opening(entry.source) for entry in suite.entries):
                yield f'CS171 bots assume an opening at the start, and "{suite.name}" has layouts without one.'
                return


def _has_an_opening(source: Layout | Generator) -> bool:
    if isinstance(source, Generator):
        return source.start is not None or source.first_click == "opening"
    return source.start is not None and set(neighbours(source.rows, source.cols, source.start)).isdisjoint(source.mines)


def _doubled_boards(suites: Sequence[Suite]) -> Iterator[str]:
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
