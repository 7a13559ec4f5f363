"""Chooses the notes below the main table of the HTML page."""

from dataclasses import replace

from minesweep_cli.reports import wording
from minesweep_cli.verdicts.report import Report

_OWN_COLUMNS = (
    "“cleared” is the average share of safe cells opened by the end of a game. "
    "“p95 ms” is the time within which 95% of the won games ended."
)


def below_the_table(report: Report) -> list[str]:
    """Return the notes that all formats share, without those that the page has no use for, and then its own."""
    # The section "Faults" lists the controllers that did not load.
    rows = [row for row in report.standings if row.tally.total.games or not row.controller.load_error]
    if not rows:
        return []
    if report.has_rivals:
        lines = wording.notes(replace(report, standings=rows))
    else:
        # With one row, the shared notes say nothing about ranks. Earlier versions add only what is unusual in them.
        newest, *earlier = rows
        alone = newest._replace(rank=1, has_next=False, behind_leader=False)
        lines = wording.notes(replace(report, standings=[alone], alone_among=0))
        if len({row.tally.total.games for row in rows}) > 1:
            lines.append("The versions did not all play the same layouts, so compare them under History, and not here.")
        for row in earlier:
            lines += wording.controller_notes(row.controller.label, row.controller, row.tally.total)
    return [*lines, _OWN_COLUMNS]
