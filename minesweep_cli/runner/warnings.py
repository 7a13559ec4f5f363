"""What an organiser should know before the first game."""

from collections import Counter
from collections.abc import Iterator, Sequence

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.secrecy import is_predictable
from minesweep_cli.layouts.selection import Selection, shortfall
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.runner.options import Options


def warnings_before(
    controllers: Sequence[ControllerSpec], selection: Selection, options: Options, *, is_contest: bool
) -> list[str]:
    """`is_contest` says that the controllers of several people are ranked, or that marks are given."""
    suites = selection.suites
    lines = [shortfall(suites, options.games), *_missing_openings(controllers, suites), *_doubled_boards(suites)]
    if is_contest:
        lines.append(_knowable_boards(selection, options))
    if selection.seed_is_secret and not any(source.takes_a_seed for source in selection.sources):
        lines.append("--seed random changes nothing here, as these layouts are written out; use a `generate` suite.")
    return list(filter(None, lines))


def _knowable_boards(selection: Selection, options: Options) -> str:
    ways = []
    if is_predictable(selection):
        mend = "start a new run on a suite that has a seed, with --seed random"
        ways.append(f"predict these boards, which are public or have a small seed ({mend})")
    if options.repeat > 1 and not options.fresh_process:
        ways.append("remember a board between repeats (add --fresh-process)")
    return f"Warning: a controller could {' and '.join(ways)}." if ways else ""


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
