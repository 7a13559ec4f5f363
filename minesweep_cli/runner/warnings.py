"""What an organiser should know before the first game."""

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
    lines = [shortfall(suites, options.games), *_missing_openings(controllers, suites)]
    has_agent = any(controller.is_cs171_agent for controller in controllers)
    if has_agent and selection.first_clicks == {"opening"} and not options.first_click:
        lines.append("On generated layouts, the first click is an opening for everyone, as CS171 agents rely on one.")
    if is_contest and is_predictable(selection):
        lines.append(
            "Warning: a controller could predict these boards, which are public or have a small seed "
            "(start a new run on a suite that has a seed, with --seed random)."
        )
    return list(filter(None, lines))


def _missing_openings(controllers: Sequence[ControllerSpec], suites: Sequence[Suite]) -> Iterator[str]:
    if any(controller.is_cs171_agent for controller in controllers):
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
