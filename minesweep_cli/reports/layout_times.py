"""Works out the table that has a row for each controller and a column for each layout, for a run of few layouts."""

from collections.abc import Iterable, Mapping

from minesweep_cli.reports.wording import milliseconds
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.score import Score
from minesweep_cli.verdicts.tally import LayoutKey

TITLE = "By layout: the mean time in ms, if every game was won"


def shown_layouts(report: Report) -> list[LayoutKey]:
    """Return the layouts that get a column, in the run's order. The list is empty if the report has no such table.

    The table is for runs in which times matter: those with rivals, with repeats, or with `--rank-by mean`.
    """
    layouts = layouts_among(row.tally.by_layout for row in report.standings)
    compares_rivals = len(report.standings) > 1 and len(layouts) > 1
    if compares_rivals or report.setup.repeat > 1 or report.rank_by == "mean":
        return layouts
    return []


def layouts_among(scores: Iterable[Mapping[LayoutKey, Score]]) -> list[LayoutKey]:
    """Return the layouts on which any of these controllers has a score, in the run's order."""
    return sorted({layout for by_layout in scores for layout in by_layout})


def headings(layouts: Iterable[LayoutKey]) -> list[str]:
    return ["controller", *(one_line(layout.layout_name) for layout in layouts)]


def rows(report: Report, layouts: list[LayoutKey]) -> list[list[str]]:
    """Return a row for each controller that has played: its name, and then its result on each of these layouts."""
    table = []
    for row in report.standings:
        if row.tally.total.games:
            results = [time_or_losses(row.tally.by_layout.get(layout)) for layout in layouts]
            table.append([one_line(row.controller.label), *results])
    return table


def time_or_losses(score: Score | None) -> str:
    """Return a controller's mean milliseconds on one layout, or how it lost there, or "-" if it did not play."""
    if score is None:
        return "-"
    return losses(score) or milliseconds(score.mean_won_seconds)


def losses(score: Score) -> str:
    """Return "lost" if no game was won, a text such as "won 2/3" if only some were, and otherwise an empty string."""
    if not score.wins:
        return "lost"
    if score.wins < score.games:
        return f"won {score.wins}/{score.games}"
    return ""
