"""Builds the notices about a run's layouts that an organiser should read before the first game."""

from collections.abc import Sequence

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.secrecy import is_predictable
from minesweep_cli.layouts.selection import Selection, shortfall
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.options import Options


def about_the_layouts(controllers: Sequence[ControllerSpec], selection: Selection, options: Options) -> list[str]:
    """Return the notices about a run's layouts.

    One says that there are fewer layouts than the user asked for. The others apply if a bot for the course CS171 plays,
    since such a bot expects its first cell to show 0.
    """
    suites = selection.suites
    notices = [shortfall(suites, options.games)]
    if any(controller.interface.needs_an_opening for controller in controllers):
        notices.append(_missing_opening(suites))
        if selection.first_clicks == {"opening"} and not options.first_click:
            notices.append(
                "On generated layouts, the first click is an opening for everyone, as CS171 agents rely on one."
            )
    return [notice for notice in notices if notice]


def about_predictable_boards(selection: Selection) -> list[str]:
    if not is_predictable(selection):
        return []
    return [
        "Warning: a controller could predict these boards, as they are public or their seed is short. "
        "For a contest, start a new run with --seed random."
    ]


def _missing_opening(suites: Sequence[Suite]) -> str:
    """Return a notice about the first suite whose games do not begin as a bot for the course CS171 expects.

    Such a bot expects to be given one open cell, which shows 0. Return an empty string if there is no such suite.
    """
    for suite in suites:
        if any(isinstance(entry.source, Layout) and entry.source.opened for entry in suite.entries):
            return f'CS171 bots are told of only one open cell, so in "{suite.name}" they must open the others.'
        if not all(_has_an_opening(entry.source) for entry in suite.entries):
            return f'CS171 bots assume an opening at the start, and "{suite.name}" has layouts without one.'
    return ""


def _has_an_opening(source: Layout | Generator) -> bool:
    """Tell whether the first open cell has no mine around it."""
    if isinstance(source, Generator):
        return source.start is not None or source.first_click == "opening"
    return source.start is not None and set(neighbours(source.rows, source.cols, source.start)).isdisjoint(source.mines)
